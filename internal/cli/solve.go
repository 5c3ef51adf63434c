package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/output/figure"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/solve"
)

// solverOptions holds the flags that solve and design share.
type solverOptions struct {
	options
	tolerance tolerance
	timeout   time.Duration
	figures   figureOptions
	tables    tablesOption
}

func (o *solverOptions) bind(cmd *cobra.Command) {
	o.options.bind(cmd)
	o.tolerance.bind(cmd, "1e-10")
	o.figures.bind(cmd)
	o.tables.bind(cmd)
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "stop after this `TIME`, such as 30s (default: no limit)")
}

// limited does the work within --timeout.
func (o *solverOptions) limited(cmd *cobra.Command, work func(context.Context) error) error {
	if o.timeout < 0 {
		return usagef("--timeout must be positive, not %v", o.timeout)
	}
	ctx, cancel := limitTime(cmd, o.timeout)
	defer cancel()
	return work(ctx)
}

// conclude writes the result, and fails if it fell short of the goal.
func (o *solverOptions) conclude(ctx context.Context, cmd *cobra.Command, files *outputs, result *report.Result, goal string) error {
	if err := o.finish(cmd, files, result, result.Good || cmd.Context().Err() == nil); err != nil {
		return err
	}
	switch {
	case result.Good:
		return nil
	case cmd.Context().Err() != nil:
		return exitf(statusUnsettled, "interrupted before reaching %s%s", goal, files.unwritten())
	case ctx.Err() != nil:
		return exitf(statusUnsettled, "did not reach %s in %v", goal, o.timeout)
	default:
		return exitf(statusUnsettled, "did not reach %s", goal)
	}
}

type solveOptions struct {
	solverOptions
	questions
	flows flowsOption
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
  tatonne solve market.yaml --vary game.slope=1,2,4 --tables results
  tatonne solve market.yaml --sensitivity cost
  tatonne solve roads.yaml --flows flows.csv`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.solverOptions.bind(cmd)
	o.questions.bind(cmd)
	o.flows.bind(cmd)
	return cmd
}

func (o *solveOptions) run(cmd *cobra.Command, path string) error {
	return o.limited(cmd, func(ctx context.Context) error {
		if o.vary != nil && o.flows != (flowsOption{}) {
			return usagef("--flows and --skims are for one network; with --vary, --tables DIR writes the flows of every cell")
		}
		doc, err := o.open(cmd, path)
		if err != nil {
			return err
		}
		cells, err := o.plan(cmd.Context(), doc)
		if err != nil {
			return err
		}
		s := cells.tasks[0].Scenario
		draw := func(r *report.Result) []figure.Figure { return figure.Solution(s, r) }
		files, err := openOutputs(cmd, doc, o.figures.opener(doc, draw), o.flows.opener(s), o.tables.open)
		if err != nil {
			return err
		}
		defer files.discard()

		result, err := o.answer(ctx, cells)
		if err != nil {
			return err
		}
		return o.conclude(ctx, cmd, files, result, fmt.Sprintf("the tolerance of %g", s.Tolerance))
	})
}

func describeSolution(s *scenario.Scenario, found *solve.Solution) *report.Result {
	r := &report.Result{Point: found.Point}
	r.Fact("game", "%s, %s", s.Type, report.Players(s.Game))
	if problem.Of(s.Game).Varies {
		r.Fact("round", "%d, the last", found.Round)
		r.Set("round", found.Round)
	}
	r.Solution(s.Game, found, s.Tolerance)
	r.Game(s.Game, found.Actions, found.Round)
	r.Prices(s.Game, found.Prices)
	return r
}
