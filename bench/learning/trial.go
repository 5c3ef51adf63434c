package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// floor is the distance below which all results count as equal.
const floor = 1e-6

// A trial is a scenario with its equilibrium.
type trial struct {
	*scenario.Scenario
	equilibrium []float64
	seeds       int
}

func newTrial(ctx context.Context, path string, seeds int) (*trial, error) {
	s, err := scenario.Load(path)
	if err != nil {
		return nil, err
	}
	if s.Game == nil {
		return nil, fmt.Errorf("%s: is not a game", path)
	}
	const tolerance = 1e-10
	found, err := solve.Equilibrium(ctx, s.Game, solve.Options{Tolerance: tolerance, Round: s.Config.Rounds - 1})
	if err != nil {
		return nil, err
	}
	if !found.Settled(tolerance) {
		return nil, fmt.Errorf("%s: found no equilibrium", path)
	}
	return &trial{s, found.Actions, seeds}, nil
}

// distance returns how far from equilibrium a run ends, relative to its size.
func (t *trial) distance(ctx context.Context, m learn.Method, seed int) (float64, error) {
	cfg := t.Config
	cfg.Seed = uint64(seed)
	end, err := sim.Run(ctx, t.Game, m, cfg)
	if err != nil {
		return math.Inf(1), err
	}
	return max(solve.Distance(end.Actions, t.equilibrium), floor), nil
}

// median returns the median distance over the seeds, and +Inf if a run fails.
func (t *trial) median(ctx context.Context, m learn.Method) (float64, error) {
	distances := make([]float64, t.seeds)
	for k := range distances {
		var err error
		if distances[k], err = t.distance(ctx, m, 1+k); err != nil {
			return math.Inf(1), err
		}
	}
	slices.Sort(distances)
	return distances[t.seeds/2], nil
}

// tune returns the step on the grid that gives DMD the least median distance. To
// save time, it drops the steps whose first run ends 8 times farther out than the
// best first run. A step that makes a run fail simply loses.
func (t *trial) tune(ctx context.Context) (best learn.Step, least float64) {
	var steps []learn.Step
	var firsts []float64
	for _, power := range []float64{0, 0.5, 0.6, 0.75, 0.9, 1} {
		for exponent := -14; exponent <= 8; exponent++ {
			step := learn.Step{Scale: math.Ldexp(1, exponent), Power: power}
			first, _ := t.distance(ctx, learn.DMD{Step: step}, 1)
			steps, firsts = append(steps, step), append(firsts, first)
		}
	}
	least, worthwhile := math.Inf(1), 8*slices.Min(firsts)
	for k, step := range steps {
		if firsts[k] > worthwhile || least == floor {
			continue
		}
		if distance, _ := t.median(ctx, learn.DMD{Step: step}); distance < least {
			best, least = step, distance
		}
	}
	return best, least
}
