package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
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
	j, err := NewJudge(g)
	if err != nil {
		return nil, err
	}
	switch {
	case o.Tolerance == 0:
		o.Tolerance = DefaultTolerance
	case !(o.Tolerance > 0):
		return nil, fmt.Errorf("the tolerance is %v; it must be positive", o.Tolerance)
	}
	own := j.game.Equilibrium
	if j.game.Finite != nil {
		own = func(ctx context.Context, tolerance float64) ([]float64, error) {
			return finiteEquilibrium(ctx, j.game.Finite, tolerance)
		}
	}
	if own != nil {
		x, err := own(ctx, o.Tolerance)
		if err != nil {
			return nil, err
		}
		return j.certified(ctx, Point{Actions: x, Round: o.Round})
	}
	if j.game.Locate != nil && !j.game.Constrained() {
		return j.locate(ctx, o.Round)
	}
	e, err := j.examine(o.Round)
	if err != nil {
		return nil, err
	}
	if err := memory.Check("solving this game", workspace(e.size)); err != nil {
		return nil, err
	}
	if o.Start.Actions != nil {
		if err := j.check(o.Start); err != nil {
			return nil, fmt.Errorf("the start: %w", err)
		}
		x := e.embed(o.Start)
		o.Start.Actions = x[:e.actions] // with the weights of any kinks
	}
	return e.solve(ctx, o.Start, o.Tolerance)
}

func (j *Judge) certified(ctx context.Context, at Point) (*Solution, error) {
	c, err := j.Certify(ctx, Play{End: at})
	if err != nil {
		return nil, err
	}
	return &Solution{Point: at, Certificate: c}, nil
}

// locate lets the game find its own equilibrium.
func (j *Judge) locate(ctx context.Context, round int) (*Solution, error) {
	x := make([]float64, j.game.Sets().Size())
	obstacle := j.game.Locate(x, make([]float64, len(x)))
	if obstacle != nil {
		j.game.Sets().Middle(x)
	}
	found, err := j.certified(ctx, Point{Actions: x, Round: round})
	if err != nil {
		return nil, cmp.Or(obstacle, err)
	}
	found.Obstacle = obstacle
	return found, nil
}

// solve seeks stationary points, and goes on from those that a player would leave.
func (e *examination) solve(ctx context.Context, start Point, tolerance float64) (*Solution, error) {
	var best *Solution
	var failure error
	// keep certifies x, and reports whether the search is over.
	keep := func(x []float64) bool {
		found, err := e.conclude(ctx, x, tolerance)
		if best == nil {
			best, failure = found, err
		} else if err == nil && found.betterThan(best, tolerance) {
			best = found
		}
		illConditioned := failure == nil && e.concave && e.prices() == 0 && best.Reason != "" && !math.IsNaN(best.Relative)
		return failure != nil || illConditioned || best.Settled(tolerance)
	}
	random, tries := newRandom(), 0
	obstacle, err := e.search(ctx, start, tolerance, func(x []float64) bool {
		if over := keep(x); over || e.replies == nil {
			return over
		}
		const work = 3 * searchWork
		if tries++; tries%2 == 0 { // many starts end at the same stationary point
			x = slices.Clone(x)
			e.sample(x, random, tries/2)
			e.reweigh(x)
		}
		x = e.pursue(ctx, x, random, work)
		return x != nil && keep(x) || e.replies.Work > work
	})
	switch {
	case err != nil || failure != nil:
		return nil, cmp.Or(err, failure)
	case best.Settled(tolerance):
		return e.improve(ctx, best, tolerance), nil
	case ctx.Err() != nil:
		best.Obstacle = errors.New("the search was stopped")
	case obstacle != nil:
		best.Obstacle = obstacle
	case e.violation(e.embed(best.Point)) > 1e-6:
		best.Obstacle = errors.New("the constraints are still violated; perhaps no actions in the players' sets meet them all")
	case best.Deviation != nil && best.Deviation.Relative > tolerance:
		best.Obstacle = errors.New("at every point that it reached some player had a better reply; the game may have no equilibrium in pure strategies")
	}
	return best, nil
}

// betterThan reports whether s is the better answer. Of two that players would leave, the
// first stands: it is the stationary point that the game's start leads to.
func (s *Solution) betterThan(other *Solution, tolerance float64) bool {
	if math.IsNaN(other.Relative) {
		return !math.IsNaN(s.Relative)
	}
	return s.Settled(tolerance) || s.Relative < other.Relative && (s.Deviation == nil || other.Deviation == nil)
}

// conclude certifies where a search has ended.
func (e *examination) conclude(ctx context.Context, x []float64, tolerance float64) (*Solution, error) {
	c, found, err := e.certify(ctx, x)
	if found != nil && !c.Settled(tolerance) && (found.newton == nil || e.lifted || e.poles != nil) && found.distance(x) > tolerance {
		x = found.z // which the search could not reach, on a kink or beside a pole
		c, _, err = e.certify(ctx, x)
	}
	if err != nil {
		return nil, err
	}
	return &Solution{Point: e.pointOf(x), Certificate: c}, nil
}

// improve is for a game that gives only its gradients, of which s is a solution already. It
// goes on for as long as they show that some player would leave, and returns the last.
func (e *examination) improve(ctx context.Context, s *Solution, tolerance float64) *Solution {
	if e.replies != nil || e.original.Formulas != nil {
		return s
	}
	s.Stationary = s.Stationary || e.curvesUp(e.embed(s.Point))
	for range 12 {
		x, v := slices.Clone(e.embed(s.Point)), e.vector()
		if !s.Stationary || !e.deviate(x) || !e.field(v, x) {
			break
		}
		e.settle(ctx, x, v, followDamping, tolerance)
		found, err := e.conclude(ctx, x, tolerance)
		if err != nil || !found.Settled(tolerance) {
			break
		}
		s, found.Stationary = found, true
	}
	return s
}
