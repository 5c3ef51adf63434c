package cli

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

func playFleet(ctx context.Context, s *scenario.Scenario) (*report.Result, int, error) {
	f := s.Fleet
	region, err := f.Region()
	if err != nil {
		return nil, 0, err
	}
	end, err := sim.RunFleet(ctx, f, s.Learner, s.Config)
	if err != nil {
		return nil, 0, err
	}
	if end.Rounds == 0 && end.Partial { // there is no optimum to measure against
		return nil, 0, ctx.Err()
	}
	r := new(report.Result)
	r.Fact("fleet", "%s, %s", report.Count(f.Loss.Agents(), "agent"), report.Count(f.Limits.Sensors(), "limit"))
	r.Set("method", end.Learner.Method)
	learner := end.Learner.Method
	if learner == safe.OGD {
		r.Set("explore", end.Learner.Explore)
		learner += ", exploring for " + report.Count(end.Learner.Explore, "round")
	}
	if step := end.Learner.Step; step != nil {
		r.Set("step", step)
		learner += fmt.Sprintf(", step %v", step)
	}
	r.Fact("learner", "%s", learner)
	r.Fact("played", "%s, seed %d", report.Count(end.Rounds, "round"), s.Config.Seed)
	r.Fleet(end, loss.NewMean(f.Loss).Eval(nil, region.Inside, max(end.Rounds-1, 0)), s.Tolerance)
	if distance := floats.Distance(end.Optimum.Action, region.Inside, 2); distance > region.Radius*(1+1e-6) {
		r.Notes = append(r.Notes, fmt.Sprintf(
			"The optimum is %.3g from the baseline, and agents stay within %.3g of it; raise fleet.limits.radius.", distance, region.Radius))
	}
	return r, end.Rounds, nil
}
