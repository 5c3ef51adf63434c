package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// DefaultTolerance is the relative gap that [Equilibrium] aims for.
const DefaultTolerance = 1e-10

// Options adjusts [Equilibrium]. The zero value suits every game.
type Options struct {
	Tolerance float64 // the relative gap to reach; 0 means DefaultTolerance
	Round     int     // the round to solve, in a game that changes
	// Start, if it has actions, is tried first. From the equilibrium of a game that
	// differs a little it takes a few Newton steps, and keeps to that equilibrium's
	// branch. Its Round is ignored.
	Start Point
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
	var best *Solution
	var failure error
	obstacle, err := p.search(ctx, o.Start, o.Tolerance, func(x []float64) bool {
		var found *Solution
		if found, failure = p.conclude(x); failure == nil && (best == nil || found.Relative < best.Relative) {
			best = found
		}
		return failure != nil || best.Settled(o.Tolerance)
	})
	switch {
	case err != nil || failure != nil:
		return nil, cmp.Or(err, failure)
	case best.Settled(o.Tolerance):
		best.Stationary = best.Stationary || p.curvesUp(slices.Concat(best.Actions, best.Prices))
		return p.improve(ctx, best, 12, o.Tolerance), nil
	case ctx.Err() != nil:
		best.Obstacle = errors.New("the search was stopped")
	case obstacle != nil:
		best.Obstacle = obstacle
	case p.violation(best.Actions) > 1e-6:
		best.Obstacle = errors.New("the shared constraints are still violated; perhaps no actions in the players' sets meet them all")
	}
	return best, nil
}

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

// improve goes on from a stationary point that some player would leave, so many
// times at most, and returns the last that it reached.
func (p *inequality) improve(ctx context.Context, s *Solution, times int, tolerance float64) *Solution {
	if times == 0 || !s.Stationary {
		return s
	}
	x, v := slices.Concat(s.Actions, s.Prices), p.vector()
	if p.deviate(x) && p.field(v, x) {
		p.settle(ctx, x, v, followDamping, tolerance)
		if found, err := p.conclude(x); err == nil && found.Settled(tolerance) {
			found.Stationary = true
			return p.improve(ctx, found, times-1, tolerance)
		}
	}
	return s
}

// conclude certifies where a search has ended.
func (p *inequality) conclude(x []float64) (*Solution, error) {
	if z, ok := p.searchBySigns(x); ok && p.relative(x, z) > signAccuracy {
		x = z
	}
	at := Point{Actions: x[:p.actions:p.actions], Round: p.round}
	if p.size > p.actions {
		at.Prices = x[p.actions:]
	}
	return certified(p.game, at)
}
