package reply

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// An edge is the half-space normal·y ≤ upper, beyond which a player's payoff drops at once.
type edge struct {
	normal []float64
	upper  float64
}

// Ledges narrows the bounds of player i's boxes to the nearest jumps that it would climb up
// to or is close to, and reports whether there are any. A jump that ties coordinates, as in
// floor(sum(x)), is no bound. The player's row then gets a polytope among the narrowed sets,
// and bend says how far the slopes of its faces may be off, if the edges are curved.
func (p *Profile) Ledges(ctx context.Context, i int, bounds set.Box, narrowed map[int]set.Set) (found bool, bend float64) {
	me, coordinates, cost := p.player(i)
	if me.project != nil {
		return false, 0
	}
	defer func() { p.Work -= cost * float64(me.effort) }()
	me.stopped = ctx.Done()
	var edges []edge
	here := me.stand()
	for k, j := range coordinates {
		if me.isStopped() {
			return false, 0
		}
		if slices.ContainsFunc(edges, func(e edge) bool { return e.normal[k] != 0 }) {
			continue
		}
		place, way := me.ledge(here, k)
		if way == 0 {
			continue
		}
		brink := slices.Clone(here.y)
		found, brink[k] = true, place
		if e, ok := me.edge(brink, k, way*edgeStep); ok && len(p.players[i]) == 1 {
			nearer, ok := me.edge(brink, k, way*edgeStep/2)
			if ok {
				floats.Scale(e.normal[k]/nearer.normal[k], nearer.normal)
			}
			edges, bend = append(edges, e), max(bend, 2*floats.Distance(e.normal, nearer.normal, 2)/kernel.Norm(e.normal))
		} else if way > 0 {
			bounds.Upper[j], me.upper[k] = place, place
		} else {
			bounds.Lower[j], me.lower[k] = place, place
		}
	}
	if edges != nil {
		if within, err := me.polytope(edges); err == nil {
			narrowed[p.players[i][0].number] = within
		}
	}
	return found, bend
}

// polytope returns the part of the player's box that is within some edges, and not very far.
func (p *player) polytope(edges []edge) (*set.Polytope, error) {
	var matrix [][]float64
	var upper []float64
	for _, e := range edges {
		matrix, upper = append(matrix, e.normal), append(upper, e.upper)
	}
	for k, y := range p.action {
		up, down := make([]float64, len(p.action)), make([]float64, len(p.action))
		up[k], down[k] = 1, -1
		matrix, upper = append(matrix, up, down), append(upper, min(p.upper[k], y+p.far()), -max(p.lower[k], y-p.far()))
	}
	return set.NewPolytope(matrix, upper)
}

// edgeStep is the share of its size by which a coordinate steps back to measure an edge.
const edgeStep = 0.01

// edge returns the plane of the drop that y is about to fall over along coordinate k. It steps
// back by a signed share, and sees how far each can then go. It reports false if only k matters.
func (p *player) edge(y []float64, k int, share float64) (e edge, oblique bool) {
	inside := slices.Clone(y)
	inside[k] = min(max(y[k]-share*p.size[k], p.lower[k]), p.upper[k])
	step := math.Abs(inside[k] - y[k])
	e.normal = make([]float64, len(y))
	for j := range y {
		for _, way := range [...]float64{1, -1} {
			if step == 0 || p.isStopped() || !p.drops(p.axis(y, j), y[j], way) {
				continue
			}
			// A drop of its own is as near as before.
			if room := p.room(p.axis(inside, j), way, step/1000); math.Abs(room) > 10*hair(p.size[j], y[j]) {
				e.normal[j], oblique = step/room, oblique || j != k
			}
		}
	}
	// It stays so far short that the rounding of a projection does not fall over.
	e.upper = kernel.Dot(e.normal, inside) + step
	for j, a := range e.normal {
		e.upper -= math.Abs(a) * (1e-12*p.size[j] + 8*epsilon*math.Abs(y[j]))
	}
	return e, oblique && e.normal[k] != 0
}

// room returns the move to the first drop along a line, looking ever farther, or 0 if it sees none.
func (p *player) room(l line, way, reach float64) float64 {
	for far := p.far(); reach < far; reach *= 2 {
		if t := p.steepest(l, l.here, l.here+way*reach); p.drops(l, t, way) {
			return t - l.here
		}
	}
	return 0
}

// ledge climbs from y along coordinate k. If the payoff drops at once where the climb ends,
// or close by, it returns the way to the drop, ±1, and a place so far short of it that other
// rounding would not fall over. Otherwise the way is 0.
func (p *player) ledge(here point, k int) (place, way float64) {
	l := p.axis(here.y, k)
	if !(l.lo < l.hi) {
		return 0, 0
	}
	summit, _ := p.ascend(l, here.value)
	// A kink may hold the coordinate short of a drop that it would reach along with others.
	for _, reach := range [...]float64{0, 0.01 * l.size} {
		for _, way := range [...]float64{1, -1} {
			if t := p.steepest(l, summit, summit+way*reach); p.drops(l, t, way) {
				return min(max(t-way*(1e-13*l.size+4*epsilon*math.Abs(t)), l.lo), l.hi), way
			}
		}
	}
	return 0, 0
}

// steepest halves the way from one place to another, each time keeping the half in which the
// payoff falls more, and returns the last place before that fall. It gives up if the fall
// dwindles with the way, as it does where there is no jump.
func (p *player) steepest(l line, from, to float64) float64 {
	to = min(max(to, l.lo), l.hi)
	high, low := p.unconstrained(l, from), p.unconstrained(l, to)
	for least := (high - low) / 16; high-low > max(least, 0); {
		middle := from + (to-from)/2
		if middle == from || middle == to {
			break
		}
		if there := p.unconstrained(l, middle); high-there > there-low {
			to, low = middle, there
		} else {
			from, high = middle, there
		}
	}
	return from
}

// drops reports whether the payoff jumps down just beyond t, so that a step a hundred times
// as long loses hardly any more; or falls as a jump would that is written as a steep slope.
func (p *player) drops(l line, t, way float64) bool {
	top, step := p.unconstrained(l, t), way*hair(l.size, t)
	near, far, back := top-p.unconstrained(l, t+step/100), top-p.unconstrained(l, t+step), top-p.unconstrained(l, t-step)
	rounding := 1e3 * epsilon * math.Abs(top)
	jump := near > far/2 && near > 1e-7*p.stake+rounding && near > 10*math.Abs(back)
	steep := back >= 0 && far > 30*back+rounding && far/math.Abs(step)*slices.Max(p.size) > 30*p.stake
	return (jump || steep) && !math.IsInf(near, 1)
}

// unconstrained returns the payoff at t even if that breaks a constraint, which would hide a drop.
func (p *player) unconstrained(l line, t float64) float64 {
	p.spend(1)
	l.place(p.trial, t)
	p.confine(p.trial)
	return p.payoff(p.trial)
}
