package cli

import (
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/solve"
)

// solveFleet finds the safe optimum of a fleet's last round.
func solveFleet(s *scenario.Scenario) (*report.Result, error) {
	region, err := s.Fleet.Region()
	if err != nil {
		return nil, err
	}
	optimizer, err := solve.NewOptimizer(s.Fleet.Loss, region)
	if err != nil {
		return nil, param.At("fleet", err)
	}
	round := max(s.Config.Rounds-1, 0)
	best, err := optimizer.At(round)
	if err != nil {
		return nil, param.At("fleet", err)
	}
	r := &report.Result{Point: solve.Point{Actions: best.Action, Round: round}}
	r.Optimum(s.Fleet.Loss, region, best, round, s.Tolerance)
	return r, nil
}
