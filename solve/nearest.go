package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A stationary point is one that no player would leave by a small move.
type stationary struct {
	z      []float64
	sizes  []float64 // of the profile's coordinates; see [examination.sizes]. Nil if z is the very point that was given
	left   float64   // how far z itself may be off, relative to those
	newton *newton   // as it stood on arriving, if it found z
}

// distance returns the most that a coordinate of a profile is off, over its size.
func (s *stationary) distance(x []float64) float64 {
	worst := 0.0
	for j, size := range s.sizes {
		if off := beyondRounding(x[j]-s.z[j], x[j]); off > worst*size {
			worst = off / size
		}
	}
	return worst
}

// nearest returns the stationary point nearest to x, or else why it found none.
func (e *examination) nearest(ctx context.Context, x []float64) (_ *stationary, failure string) {
	var found *stationary
	switch {
	case e.locates():
		z := e.vector()
		if err := e.game.Locate(z, x); err != nil {
			return nil, err.Error()
		}
		if found = (&stationary{z: z, left: e.residual(z)}); e.replies == nil && slices.Equal(x, z) {
			return found, "" // with no sizes, which would take longer than all else
		}
	default:
		found = e.descendFrom(ctx, x)
	}
	// Within a difference step of a kink, Newton's method takes the jump for a slope.
	if e.game.Kinked && !e.lifted && !e.locates() && (found == nil ||
		found.newton.inequality == e.inequality && e.relative(x, found.z) < differenceStep && e.relative(x, found.z) > signAccuracy) {
		if z, ok := e.searchBySigns(x); ok {
			found = &stationary{z: z, left: signAccuracy}
		}
	}
	if found == nil && e.actions > e.profile && e.size <= largestRefitted {
		found = e.descendFrom(ctx, e.refit(x, e.inequality))
	}
	if found == nil && e.poles != nil {
		found = e.descendFrom(ctx, e.ontoPoles(x))
	}
	// Where prices and weights are not unique, rounding alone sends Newton's method along them.
	if e.size > e.profile && (found == nil || e.relative(x[:e.profile], found.z) < DefaultTolerance && found.priceError(x, e.profile) > DefaultTolerance/10) {
		found = cmp.Or(e.resting(x), found)
	}
	if found == nil && e.concave && e.actions > e.profile {
		found = e.anyEquilibrium(ctx, x)
	}
	if found == nil {
		return nil, "Newton's method reaches no equilibrium from here"
	}
	found.sizes = e.sizes(found.z)
	return e.nearestOfSet(ctx, x, found), ""
}

// standing returns a newton that is centered on a copy of x, where the field must be finite.
func (p *inequality) standing(x []float64) *newton {
	v := p.vector()
	p.field(v, x)
	n := newNewton(p, slices.Clone(x), v)
	n.damping = weakDamping
	n.rescale()
	return n
}

// resting returns x as a stationary point if a gradient step from it is negligible, and else nil.
func (p *inequality) resting(x []float64) *stationary {
	n := p.standing(x)
	kernel.Mul(n.now.y, n.rate, n.slope)
	kernel.Add(n.now.y, n.now.y, x)
	if n.evaluate(n.now); !n.negligible(n.distanceInUnits(n.now.z, x)) {
		return nil
	}
	return &stationary{z: n.center, newton: n}
}

// anyEquilibrium returns what the interior-point method reaches from x, or nil. It may not
// be the nearest, but it finds its way among more kinks than Newton's method does.
func (p *inequality) anyEquilibrium(ctx context.Context, x []float64) *stationary {
	n := p.standing(x)
	if n.impatient = true; n.leap(ctx, x) != nil {
		return nil
	}
	return cmp.Or(p.approach(ctx, n.center, weakDamping, nil), p.resting(n.center))
}

// priceError returns the most that a price of a shared constraint is off in x, over its size.
func (s *stationary) priceError(x []float64, profile int) (worst float64) {
	n := s.newton
	for k := n.actions; k < n.size; k++ {
		if owner := n.rows.Owner(k - n.actions); owner.Hi-owner.Lo >= profile {
			worst = max(worst, (math.Abs(x[k]-s.z[k])-n.drift(k))/max(x[k], n.unit[k]))
		}
	}
	return worst
}

func (e *examination) descendFrom(ctx context.Context, x []float64) *stationary {
	if e.replies != nil && (e.game.Kinked || e.game.Formulas == nil) {
		return e.betweenJumps(ctx, x, weakDamping)
	}
	return e.approach(ctx, x, weakDamping, nil)
}

// approach moves from x to a stationary point of p, which is the game or a part of it,
// within a bounded effort. It returns nil if it does not arrive. Reluctance may be nil.
func (p *inequality) approach(ctx context.Context, x []float64, damping float64, reluctance []float64) *stationary {
	limit := p.maxEffort
	defer func() { p.maxEffort = limit }()
	p.limitEffort()
	p.maxEffort += p.effort

	z, v := slices.Clone(x), p.vector()
	if p.sets.Project(z, z); !p.field(v, z) {
		return nil
	}
	n := newNewton(p, z, v)
	if reluctance != nil {
		n.linear = reluctant{n.linear, n.rate, reluctance}
	}
	if !n.arrive(ctx, damping) {
		return nil
	}
	return &stationary{z: z, newton: n}
}

// arrive descends until the steps are down to rounding, and reports whether they came so
// far. A short step alone proves nothing: it may be all that the damping allows along a
// direction in which the payoffs are nearly flat.
func (n *newton) arrive(ctx context.Context, damping float64) bool {
	first, shortest, idle, travelled := dense.Norm(n.center[:n.actions]), math.Inf(1), 0, 0.0
	origin := n.origin()
	vanished := func() bool { return origin && dense.Norm(n.center[:n.actions]) <= 1e-6*first }
	arrived := n.descend(ctx, damping, min(max(1e6/n.size, 20), 200), func(s proximalStep) bool {
		way := s.taken + s.left
		if idle++; way < 0.9*shortest || way > 1e-6 {
			shortest, idle = way, 0
		}
		travelled += s.taken
		far := travelled > near*math.Sqrt(float64(n.size)) && way < travelled/100 && damping == weakDamping
		return n.negligible(way) || idle == 3 || vanished() || far
	})
	if vanished() {
		clear(n.center)
		return true
	}
	return arrived
}

// betweenJumps is approach for a game whose payoffs may jump. The edge of a drop that a
// player would climb up to holds it as a bound does.
func (e *examination) betweenJumps(ctx context.Context, x []float64, damping float64) *stationary {
	var found *stationary
	for from := x; ctx.Err() == nil; from = found.z {
		bounds, narrowed := set.Box{Lower: slices.Clone(e.bounds.Lower), Upper: slices.Clone(e.bounds.Upper)}, map[int]set.Set{}
		profile, held, bend, budget := e.replies.At(from[:e.profile], e.sizes(from)), false, 0.0, e.replies.Work+searchWork/4
		for i := 0; i < e.replies.Players() && e.replies.Work < budget && ctx.Err() == nil; i++ {
			ledges, curved := profile.Ledges(ctx, i, bounds, narrowed)
			held, bend = held || ledges, max(bend, curved)
		}
		if !held {
			if found == nil {
				found = e.approach(ctx, x, damping, nil)
			}
			return found
		}
		piece := e.game.Within(bounds, narrowed)
		piece.Kinked = piece.Kinked && !e.lifted // or Newton's method would difference across its edges
		p, err := newInequality(piece, e.round)
		if err != nil {
			return nil
		}
		// An edge can move with the rivals, so look for it again where they end.
		next, step := p.approach(ctx, from, damping, nil), math.Inf(1)
		if next == nil {
			return nil
		}
		if found != nil {
			step = found.left
		}
		found = next
		if found.left = e.relative(from, found.z); found.left <= 1e-14 || found.left > 0.9*step {
			found.left = max(found.left, bend)
			return found
		}
	}
	return nil
}

// residual returns how far a projected gradient step moves z, over its length, so
// that a game's Locate is not taken at its word. The step is as long as the slope of
// the field along z allows.
func (p *inequality) residual(z []float64) float64 {
	v, y, size := p.vector(), p.vector(), dense.Norm(z)
	if !p.field(v, z) {
		return 1
	}
	if size == 0 {
		if p.gap(v, z) > 0 {
			return 1
		}
		return 0
	}
	const shrink = 1e-3
	moved := p.vector()
	kernel.Affine(y, 1-shrink, z, 0)
	if !p.field(moved, y) {
		copy(moved, v)
	}
	stiffness := dense.Norm(v) + separation(moved, v)/shrink
	if stiffness == 0 {
		return 0
	}
	kernel.Affine(y, 1/stiffness, v, 0)
	kernel.Affine(y, size, y, 0)
	kernel.Add(y, y, z)
	p.sets.Project(y, y)
	return separation(y, z) / size
}
