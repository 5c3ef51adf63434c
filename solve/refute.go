package solve

import (
	"context"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// refute searches for a witness against stability. A stable game's stationary
// points are all equilibria, so either would do, but it passes over those that a
// player is seen to leave.
func (p *inequality) refute(ctx context.Context) *Witness {
	var found [][]float64
	random, gap := newRandom(), 0.0
	// Stability is a matter of the gradients alone, so no payoffs are searched.
	e := &examination{inequality: p, study: &study{bounds: p.game.Sets().Bounds(), smooth: p.game}, original: p.game, profile: p.actions}
	attempts := 24
	switch {
	case p.size > 5000:
		return nil
	case p.size > 50:
		attempts = 3
	}
	for attempt := range attempts {
		x, v, err := p.start(random, attempt)
		if err != nil || ctx.Err() != nil {
			break
		}
		c, ok := e.localEquilibrium(ctx, x, v, dampings[attempt%len(dampings)])
		same := func(y []float64) bool { return p.relative(x, y) < 1e-4 }
		if !ok || slices.ContainsFunc(found, same) {
			continue
		}
		gap = max(gap, c.Gap)
		for _, other := range found {
			middle := p.vector()
			kernel.Add(middle, x, other)
			kernel.Affine(middle, 0.5, middle, 0)
			if c, _, err := e.certify(ctx, middle); err == nil && c.Relative > 1e-5 && c.Gap > 1e3*gap {
				return &Witness{[][]float64{other, x}, middle}
			}
		}
		found = append(found, x)
	}
	for _, equilibrium := range found {
		if x := p.findRepulsion(equilibrium); x != nil {
			return &Witness{[][]float64{equilibrium}, x}
		}
	}
	return nil
}

// localEquilibrium moves x, where the field is v, to a point that no player is seen to leave,
// and reports whether it found one.
func (e *examination) localEquilibrium(ctx context.Context, x, v []float64, damping float64) (Certificate, bool) {
	for range 4 {
		e.settle(ctx, x, v, damping, DefaultTolerance)
		c, _, err := e.certify(ctx, x)
		if err != nil || !e.field(v, x) || !c.Settled(DefaultTolerance) {
			break
		}
		if e.curvatureAt(x, v) == concave || !e.deviate(x) {
			return c, true
		}
		if damping = followDamping; !e.field(v, x) {
			break
		}
	}
	return Certificate{}, false
}

// findRepulsion returns a profile at which every player who has left the equilibrium
// wants to go farther, or nil if it finds none.
func (p *inequality) findRepulsion(equilibrium []float64) []float64 {
	random, x, v, away := newRandom(), p.vector(), p.vector(), p.vector()
	for try := range min(2000, 1e6/p.size) {
		p.sample(x, random, try)
		stay := random.Float64() * float64(try/2%2)
		for lo, hi := range p.players {
			if random.Float64() < stay {
				copy(x[lo:hi], equilibrium[lo:])
			}
		}
		kernel.Sub(away, x, equilibrium)
		if dense.Norm(away) > 0 && p.field(v, x) && p.leaves(v, away, 1e-3*dense.Norm(equilibrium)) {
			return x
		}
	}
	return nil
}

// leaves reports whether each player has either not moved, or has moved by more
// than least and along its gradient.
func (p *inequality) leaves(v, away []float64, least float64) bool {
	for lo, hi := range p.players {
		moved := dense.Norm(away[lo:hi])
		if moved > 0 && (moved < least || kernel.Dot(v[lo:hi], away[lo:]) <= 1e-5*moved*dense.Norm(v[lo:hi])) {
			return false
		}
	}
	return true
}
