package cli

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/output/figure"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/solve"
)

type designOptions struct{ solverOptions }

func newDesign() *cobra.Command {
	var o designOptions
	cmd := &cobra.Command{
		Use:   "design SCENARIO",
		Short: "Choose params for the equilibrium that they cause",
		Long: `Choose the params under design.choose so that the equilibrium which follows is
best by design.maximize or design.minimize: a tax, a leader's move, or the costs
that explain what was observed. The search follows derivatives through the
equilibrium, from several starts. If it ends short of a local optimum, the best
choice is still printed and the exit status is 3.`,
		Example: `  tatonne example tax | tatonne design -
  tatonne design market.yaml --set 'design={choose: {tax: {lower: 0, upper: 30}}, maximize: welfare}'`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.bind(cmd)
	return cmd
}

func (o *designOptions) run(cmd *cobra.Command, path string) error {
	return o.limited(cmd, func(ctx context.Context) error {
		s, err := o.load(cmd, path, (*scenario.Document).Build)
		if err != nil {
			return err
		}
		if s.Design == nil {
			return usagef("%s has no key `design`; beside a game, add one such as design: {choose: {tax: {lower: 0, upper: 30}}, maximize: welfare}", s.Document.Name())
		}
		s.Tolerance = o.tolerance.or(solve.DefaultTolerance)
		g, err := s.Parametric(slices.Sorted(maps.Keys(s.Design.Choose))...)
		if err != nil && !is[*scenario.Error](err) {
			err = s.Locate(param.At("design.choose", err))
		}
		if err != nil {
			return err
		}
		draw := func(r *report.Result) []figure.Figure { return figure.Solution(s, r) }
		files, err := openOutputs(cmd, s.Document, o.figures.opener(s.Document, draw), o.tables.open)
		if err != nil {
			return err
		}
		defer files.discard()

		choice, err := solve.Design(ctx, g, *s.Design, solveSettings(s))
		switch {
		case is[*param.Error](err):
			return s.Locate(param.At("design", err))
		case errors.Is(err, context.DeadlineExceeded):
			return exitf(statusUnsettled, "found no equilibrium in %v", o.timeout)
		case err != nil:
			return err
		}
		if s.Game, err = chosenGame(s, choice); err != nil {
			return err
		}
		r := describeSolution(s, choice.Solution)
		r.Design(choice)
		return o.conclude(ctx, cmd, files, r, "a local optimum")
	})
}

// chosenGame returns the game at the chosen params. A built-in game stays one, with its own names.
func chosenGame(s *scenario.Scenario, choice *solve.Choice) (game.Game, error) {
	if s.Type == "formula" {
		return choice.Game, nil
	}
	return s.WithNumbers(choice.Params)
}
