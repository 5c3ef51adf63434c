package sim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// Optimum returns the safe action at which the fleet's mean loss is least in a round.
func (f *Fleet) Optimum(ctx context.Context, round int) (solve.Optimum, error) {
	t, err := f.truth(round + 1)
	if err != nil {
		return solve.Optimum{}, param.At("fleet", err)
	}
	o, err := t.optimizer()
	if err != nil {
		return solve.Optimum{}, err
	}
	return o.at(ctx, round)
}

// An optimizer finds a fleet's safe optimum, round after round.
type optimizer struct {
	linear *solve.Optimizer // for a matrix

	// Under readings, the optimum is the equilibrium of a game of one player.
	follower
	mean   *loss.Mean
	convex bool
}

func (t *fleetTruth) optimizer() (*optimizer, error) {
	l, region := t.fleet.Loss, t.region()
	if t.gauges == nil {
		linear, err := solve.NewOptimizer(l, region)
		return &optimizer{linear: linear}, param.At("fleet", err)
	}
	if !(region.Radius > 0 && region.Radius <= math.MaxFloat64) {
		return nil, param.Errorf("fleet.limits.radius", "missing; say how far from the baseline a safe action can be, or give a bounded set")
	}
	known, base := region.Known, new(constraint.System)
	if known == nil {
		known = set.Ball{Center: region.Inside, Radius: region.Radius}
	} else if math.IsInf(known.Diameter(), 1) {
		base = within(region.Inside, region.Radius)
	}
	o := &optimizer{mean: loss.NewMean(l), convex: loss.Convex(l) && t.gauges.convex}
	constraints := t.gauges.constraints(base)
	o.follower = newFollower(t.gauges, loss.Period(l) != 1, func(round int) game.Game {
		return descent{o.mean, set.Product{set.Repeat(known, 1), coupling{system: constraints(round)}}, region.Inside}
	})
	return o, nil
}

// within returns the constraint |x − center|² ≤ radius².
func within(center []float64, radius float64) *constraint.System {
	s, _ := constraint.FromDense([][]float64{slices.Repeat([]float64{1}, len(center))}, []float64{radius * radius}, len(center))
	s.Name = func(int) string { return "radius" }
	s.Nonlinear = func(value, slopes, x []float64) {
		floats.SubTo(slopes, x, center)
		value[0] = floats.Dot(slopes, slopes)
		floats.Scale(2, slopes)
	}
	return s
}

// at returns the optimum of round t, whose action lasts until the next call.
func (o *optimizer) at(ctx context.Context, t int) (solve.Optimum, error) {
	if o.linear != nil {
		best, err := o.linear.At(t)
		return best, param.At("fleet", err)
	}
	found, err := o.follower.at(ctx, t)
	if err != nil {
		return solve.Optimum{}, param.At("fleet", err)
	}
	best := solve.Optimum{Action: found.Actions, Value: o.mean.Eval(nil, found.Actions, t), Gap: found.Gap, Relative: found.Relative, BestFound: !o.convex}
	if math.IsNaN(best.Relative) {
		best.Relative = 1
	}
	return best, nil
}

// A descent is the game of one player who minimises a mean loss. It serves one goroutine.
type descent struct {
	mean  *loss.Mean
	sets  set.Product
	start []float64
}

func (d descent) Sets() set.Product { return d.sets }

func (d descent) Gradient(v, x []float64, t int) {
	d.mean.Eval(v, x, t)
	kernel.Affine(v, -1, v, 0)
}

func (d descent) Payoffs(u, x []float64, t int) { u[0] = -d.mean.Eval(nil, x, t) }

func (d descent) Start(family int) []float64 {
	if family > 0 {
		return nil
	}
	return d.start
}
