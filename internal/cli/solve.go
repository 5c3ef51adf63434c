package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/output/figure"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

type solveOptions struct {
	options
	tolerance tolerance
	timeout   time.Duration
	flows     flowsOption
	figures   figureOptions
	tables    tablesOption
}

func newSolve() *cobra.Command {
	var o solveOptions
	cmd := &cobra.Command{
		Use:   "solve SCENARIO",
		Short: "Compute the equilibrium or the safe optimum directly",
		Long: `Compute a game's equilibrium, or a fleet's safe optimum, with full knowledge.
The scenario's learner and feedback play no part, and a game that changes is
solved for its last round. The gap is computed afresh from the answer. If it
misses the tolerance, the best answer is still printed and the exit status is 3.`,
		Example: `  tatonne solve market.yaml
  tatonne solve market.yaml --set game.slope=2 --json
  tatonne solve roads.yaml --flows flows.csv`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.bind(cmd)
	o.tolerance.bind(cmd, "1e-10")
	o.flows.bind(cmd)
	o.figures.bind(cmd)
	o.tables.bind(cmd)
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "stop after this `TIME`, such as 30s (default: no limit)")
	return cmd
}

func (o *solveOptions) run(cmd *cobra.Command, path string) error {
	if o.timeout < 0 {
		return usagef("--timeout must be positive, not %v", o.timeout)
	}
	ctx, cancel := limitTime(cmd, o.timeout)
	defer cancel()
	s, err := o.load(cmd, path, (*scenario.Document).Build)
	if err != nil {
		return err
	}
	s.Tolerance = o.tolerance.or(solve.DefaultTolerance)
	draw := func(r *report.Result) []figure.Figure { return figure.Solution(s, r) }
	files, err := openOutputs(cmd, s.Document, o.figures.opener(s.Document, draw), o.flows.opener(s), o.tables.open)
	if err != nil {
		return err
	}
	defer files.discard()

	result, err := answer(ctx, s)
	if err != nil {
		return s.Locate(err)
	}
	if err := o.finish(cmd, files, result, result.Good || cmd.Context().Err() == nil); err != nil {
		return err
	}
	switch {
	case result.Good:
		return nil
	case cmd.Context().Err() != nil:
		return exitf(statusUnsettled, "interrupted before reaching the tolerance of %g%s", s.Tolerance, files.unwritten())
	case ctx.Err() != nil:
		return exitf(statusUnsettled, "did not reach the tolerance of %g in %v", s.Tolerance, o.timeout)
	default:
		return exitf(statusUnsettled, "did not reach the tolerance of %g", s.Tolerance)
	}
}

// answer solves the scenario. The result is Good if it met the tolerance.
func answer(ctx context.Context, s *scenario.Scenario) (*report.Result, error) {
	if s.Fleet != nil {
		return solveFleet(ctx, s)
	}
	if g, ok := s.Game.(*traffic.Game); ok {
		return solveTraffic(ctx, s, g.Network())
	}
	return solveGame(ctx, s)
}

func solveGame(ctx context.Context, s *scenario.Scenario) (*report.Result, error) {
	options := solve.Options{Tolerance: s.Tolerance, Round: max(s.Config.Rounds-1, 0)}
	if limited, ok := s.Game.(*sim.Limited); ok {
		options.Start = limited.Approach(ctx)
	}
	found, err := solve.Equilibrium(ctx, s.Game, options)
	if err != nil {
		return nil, err
	}
	r := &report.Result{Point: found.Point}
	r.Fact("game", "%s, %s", s.Type, report.Players(s.Game))
	if problem.Of(s.Game).Varies {
		r.Fact("round", "%d, the last", found.Round)
		r.Set("round", found.Round)
	}
	r.Certify(s.Game, found.Certificate, s.Tolerance)
	r.Game(s.Game, found.Actions, found.Round)
	r.Prices(s.Game, found.Prices)
	if found.Obstacle != nil {
		r.Notes = append(r.Notes, "Why it fell short: "+found.Obstacle.Error()+".")
	}
	return r, nil
}
