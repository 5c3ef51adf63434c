package cli

import (
	"context"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/solve"
)

// solveFleet finds the safe optimum of a fleet's last round.
func solveFleet(ctx context.Context, s *scenario.Scenario) (*report.Result, error) {
	region, err := s.Fleet.Region()
	if err != nil {
		return nil, err
	}
	round := max(s.Config.Rounds-1, 0)
	best, err := s.Fleet.Optimum(ctx, round)
	if err != nil {
		return nil, err
	}
	r := &report.Result{Point: solve.Point{Actions: best.Action, Round: round}}
	r.Optimum(s.Fleet, region, best, round, s.Tolerance)
	return r, nil
}
