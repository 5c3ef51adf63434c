package solve

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/kernel"
	"github.com/tatonne/tatonne/internal/memory"
)

// DefaultTolerance is the relative gap that [Equilibrium] aims for.
const DefaultTolerance = 1e-10

// Options adjusts [Equilibrium]. The zero value suits every game.
type Options struct {
	Tolerance float64 // the relative gap to reach; 0 means DefaultTolerance
	Round     int     // the round to solve, in a game that changes
}

// A Solution is the best point that a search reached, with a certificate
// computed afresh from it.
type Solution struct {
	Point
	Certificate
}

// Equilibrium computes an equilibrium of g; with shared constraints, the
// variational one. Missing the tolerance is no error, nor is the end of ctx: the
// solution is then the best point reached, and is not [Certificate.Settled].
func Equilibrium(ctx context.Context, g game.Game, o Options) (*Solution, error) {
	if err := checkGame(g); err != nil {
		return nil, err
	}
	switch {
	case o.Tolerance == 0:
		o.Tolerance = DefaultTolerance
	case !(o.Tolerance > 0):
		return nil, fmt.Errorf("the tolerance is %v; it must be positive", o.Tolerance)
	}
	if own, ok := g.(Solver); ok {
		x, err := own.Equilibrium(ctx, o.Tolerance)
		if err != nil {
			return nil, err
		}
		return certified(g, Point{Actions: x, Round: o.Round})
	}
	if finite, ok := g.(*game.Finite); ok {
		x, err := finiteEquilibrium(ctx, finite, o.Tolerance)
		if err != nil {
			return nil, err
		}
		return certified(g, Point{Actions: x, Round: o.Round})
	}
	p := newProblem(g, o.Round)
	if own, ok := g.(Locator); ok && p.size == p.actions {
		if x := p.vector(); own.Locate(x, p.vector()) {
			return certified(g, Point{Actions: x, Round: o.Round})
		}
	}
	if err := memory.Check("solving this game", 8*float64(p.size)*float64(40+directions(p.size))); err != nil {
		return nil, err
	}
	return p.search(ctx, o.Tolerance)
}

func certified(g game.Game, at Point) (*Solution, error) {
	c, err := Certify(g, at)
	if err != nil {
		return nil, err
	}
	return &Solution{at, c}, nil
}

// search descends from the game's start and, until that succeeds, from others.
func (p *problem) search(ctx context.Context, tolerance float64) (*Solution, error) {
	attempts := 24
	if p.size > denseLimit {
		attempts = 2
	}
	var best *Solution
	random := newRandom()
	for attempt := range attempts {
		x, v, err := p.start(random, attempt)
		if err != nil {
			return nil, err
		}
		// Strong damping follows the players' own dynamics to an equilibrium that
		// attracts them. Weak damping finds those that repel them too.
		p.settle(ctx, x, v, [...]float64{1, 1, leastDamping}[attempt%3], tolerance)
		at := Point{Actions: x[:p.actions:p.actions], Round: p.round}
		if p.size > p.actions {
			at.Prices = x[p.actions:]
		}
		found, err := certified(p.game, at)
		if err != nil {
			return nil, err
		}
		if best == nil || found.Relative < best.Relative {
			best = found
		}
		if best.Settled(tolerance) || ctx.Err() != nil {
			break
		}
	}
	return best, nil
}

// settle moves x, where the field is v, as near to an equilibrium as it can.
func (p *problem) settle(ctx context.Context, x, v []float64, damping, tolerance float64) {
	goal, previous, first := tolerance/1000*math.Sqrt(float64(p.size)), math.Inf(1), length(x[:p.actions])
	_, origin := p.origin()
	vanished := func() bool { return origin && length(x[:p.actions]) <= 1e-13*first }
	newNewton(p, x, v).descend(ctx, damping, 200, func(s stride) bool {
		stalled := s.taken > previous*0.9 && s.taken < 1e-7
		previous = s.taken
		return s.taken <= max(goal, s.left) || stalled || vanished()
	})
	if vanished() {
		clear(x)
	}
}

// start returns a point at which the field is defined, and the field. The first
// attempt begins where the game says, or else in the middle of the sets.
func (p *problem) start(random *rand.Rand, attempt int) (x, v []float64, err error) {
	x, v = p.middle(), p.vector()
	for b, start := range p.starts {
		copy(x[b.Lo:b.Hi], start)
	}
	if attempt == 0 {
		if p.field(v, x) {
			return x, v, nil
		}
		err = p.undefined(v)
	}
	for try := range min(1000, 1e7/p.size+10) {
		if p.sample(x, random, attempt+try); p.field(v, x) {
			return x, v, nil
		}
	}
	if err == nil {
		return p.start(random, 0)
	}
	return nil, nil, fmt.Errorf("found no point at which every payoff is defined; at the start, %w", err)
}

// sample writes a random profile to x. Loose bounds would hide what happens near
// 0, so samples of odd number shrink toward it, by up to twelve powers of ten.
func (p *problem) sample(x []float64, random *rand.Rand, number int) {
	shrink := 1.0
	if number%2 == 1 {
		shrink = math.Pow(10, -12*math.Pow(random.Float64(), 2))
	}
	var way []float64
	for lo, s := range p.game.Sets().Members() {
		x := x[lo : lo+s.Size()]
		s.Middle(x)
		way = append(way[:0], x...)
		for k, diameter := 0, s.Diameter(); k < len(way); k++ {
			way[k] += diameter * random.NormFloat64()
		}
		s.Project(way, way)
		kernel.Sub(way, way, x)
		kernel.Axpy(x, math.Pow(random.Float64(), 1/float64(min(len(x), 3))), way)
		if shrink < 1 {
			clear(way)
			s.Project(way, way)
			kernel.Affine(x, shrink, x, 0)
			kernel.Axpy(x, 1-shrink, way)
		}
	}
}
