package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/system/memory"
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
	Obstacle error // why the search fell short, where that is known
}

// Equilibrium computes a Nash equilibrium of g; with shared constraints, the variational
// one among its generalized Nash equilibria. Missing the tolerance is no error, nor
// is the end of ctx: the solution is then the best point reached, and is not
// [Certificate.Settled].
func Equilibrium(ctx context.Context, g game.Game, o Options) (*Solution, error) {
	p, err := read(g)
	if err != nil {
		return nil, err
	}
	switch {
	case o.Tolerance == 0:
		o.Tolerance = DefaultTolerance
	case !(o.Tolerance > 0):
		return nil, fmt.Errorf("the tolerance is %v; it must be positive", o.Tolerance)
	}
	return equilibrium(ctx, p, o)
}

func equilibrium(ctx context.Context, g *problem.Problem, o Options) (*Solution, error) {
	own := g.Equilibrium
	if g.Finite != nil {
		own = func(ctx context.Context, tolerance float64) ([]float64, error) {
			return finiteEquilibrium(ctx, g.Finite, tolerance)
		}
	}
	if own != nil {
		x, err := own(ctx, o.Tolerance)
		if err != nil {
			return nil, err
		}
		return certified(g, Point{Actions: x, Round: o.Round})
	}
	p, err := newInequality(g, o.Round)
	if err != nil {
		return nil, err
	}
	if p.locates() {
		return p.locate()
	}
	if err := memory.Check("solving this game", workspace(p.size)); err != nil {
		return nil, err
	}
	return p.search(ctx, o.Tolerance)
}

// workspace returns the most bytes that the general method needs.
func workspace(size int) float64 { return 8 * float64(size) * float64(40+directions(size)) }

func certified(g *problem.Problem, at Point) (*Solution, error) {
	c, err := certify(g, at)
	if err != nil {
		return nil, err
	}
	return &Solution{Point: at, Certificate: c}, nil
}

// locate lets the game find its own equilibrium.
func (p *inequality) locate() (*Solution, error) {
	x := p.vector()
	obstacle := p.game.Locate(x, p.vector())
	if obstacle != nil {
		x = p.middle()
	}
	found, err := certified(p.game, Point{Actions: x, Round: p.round})
	if err != nil {
		return nil, cmp.Or(obstacle, err)
	}
	found.Obstacle = obstacle
	return found, nil
}

// dampings holds the first damping of each attempt. A strong one follows the
// players' own dynamics to an equilibrium that attracts them; a weak one finds
// those that repel them too.
var dampings = [...]float64{1, 1, weakDamping}

// followDamping is strong enough not to undo a player's move to a better reply.
const followDamping = 10

// search descends from the game's start and, until that succeeds, from others.
func (p *inequality) search(ctx context.Context, tolerance float64) (*Solution, error) {
	attempts := 24
	if p.size > denseLimit {
		attempts = 2
	}
	var best *Solution
	random := newRandom()
	for k := range attempts {
		x, v, err := p.start(random, k)
		if err != nil {
			return nil, err
		}
		found, err := p.attempt(ctx, x, v, dampings[k%len(dampings)], tolerance)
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
	switch {
	case best.Settled(tolerance):
		best.Stationary = best.Stationary || p.curvesUp(slices.Concat(best.Actions, best.Prices))
		return p.improve(ctx, best, attempts/2, tolerance), nil
	case ctx.Err() != nil:
		best.Obstacle = errors.New("the search was stopped")
	case p.violation(best.Actions) > 1e-6:
		best.Obstacle = errors.New("the shared constraints are still violated; perhaps no actions in the players' sets meet them all")
	case p.game.Kinked:
		best.Obstacle = errors.New("the payoffs have kinks, which Newton's method may not resolve")
	}
	return best, nil
}

// improve goes on from a stationary point that some player would leave, so many
// times at most, and returns the last that it reached.
func (p *inequality) improve(ctx context.Context, s *Solution, times int, tolerance float64) *Solution {
	if times == 0 || !s.Stationary {
		return s
	}
	x, v := slices.Concat(s.Actions, s.Prices), p.vector()
	if p.deviate(x) && p.field(v, x) {
		if found, err := p.attempt(ctx, x, v, followDamping, tolerance); err == nil && found.Settled(tolerance) {
			found.Stationary = true
			return p.improve(ctx, found, times-1, tolerance)
		}
	}
	return s
}

// attempt settles x, and certifies where it ends.
func (p *inequality) attempt(ctx context.Context, x, v []float64, damping, tolerance float64) (*Solution, error) {
	p.settle(ctx, x, v, damping, tolerance)
	if z, ok := p.searchBySigns(x); ok && p.relative(x, z) > signAccuracy {
		x = z
	}
	at := Point{Actions: x[:p.actions:p.actions], Round: p.round}
	if p.size > p.actions {
		at.Prices = x[p.actions:]
	}
	return certified(p.game, at)
}

// settle moves x, where the field is v, as near to an equilibrium as it can,
// and reports whether it arrived.
func (p *inequality) settle(ctx context.Context, x, v []float64, damping, tolerance float64) bool {
	n, first := newNewton(p, x, v), dense.Norm(x[:p.actions])
	goal, shortest, idle := tolerance/1000*math.Sqrt(float64(p.size)), math.Inf(1), 0
	_, origin := p.origin()
	vanished := func() bool { return origin && dense.Norm(x[:p.actions]) <= 1e-13*first }
	arrived := n.descend(ctx, damping, 200, func(s proximalStep) bool {
		way := s.taken + s.left
		if idle++; way < 0.9*shortest || way > 1e-6 {
			shortest, idle = way, 0
		}
		return way <= goal || n.negligible(way) || idle == 3 || vanished()
	})
	if vanished() {
		clear(x)
	}
	return arrived
}
