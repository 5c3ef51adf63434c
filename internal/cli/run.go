package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/output/figure"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

type runOptions struct {
	options
	tolerance tolerance
	trace     traceOptions
	flows     flowsOption
	figures   figureOptions
	tables    tablesOption
}

func newRun() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Play the learners, and say where they ended",
		Long: `Play the learners of a scenario, and say where they ended and how far that is
from equilibrium or the optimum. Give - to read the scenario from standard input.
Ctrl-C prints the result so far.`,
		Example: `  tatonne run market.yaml
  tatonne run market.yaml --set feedback.delay.max=200 --set seed=7 --json
  tatonne run market.yaml --report market.html
  tatonne run market.yaml --trace play.csv --trace-every 100
  tatonne example kelly | tatonne run -`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.bind(cmd)
	o.tolerance.bind(cmd, "1e-3 for traffic and finite games, else 1e-2")
	o.trace.bind(cmd)
	o.flows.bind(cmd)
	o.figures.bind(cmd)
	o.tables.bind(cmd)
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, path string) error {
	s, err := o.load(cmd, path, (*scenario.Document).BuildToRun)
	if err != nil {
		return err
	}
	s.Tolerance = o.tolerance.or(s.Tolerance)

	var recorder figure.Recorder
	draw := func(r *report.Result) []figure.Figure { return recorder.Figures(r) }
	files, err := openOutputs(cmd, s.Document, o.figures.opener(s.Document, draw), o.flows.opener(s), o.tables.open, o.trace.opener(s))
	if err != nil {
		return err
	}
	defer files.discard()
	if o.figures.wanted() {
		recorder = figure.Record(cmd.Context(), s)
		s.Config.Observers = append(s.Config.Observers, recorder)
	}
	bar := newProgress(cmd.ErrOrStderr(), s.Config.Rounds, "rounds")
	s.Config.Observers = append(s.Config.Observers, bar)

	result, rounds, err := play(cmd.Context(), s)
	bar.clear()
	if err != nil {
		return s.Locate(err)
	}
	result.Set("rounds", rounds)
	result.Set("seed", s.Config.Seed)
	complete := rounds >= s.Config.Rounds
	if !complete {
		result.Interrupted(rounds, s.Config.Rounds)
	}
	if err := o.finish(cmd, files, result, complete); err != nil || complete {
		return err
	}
	return exitf(statusInterrupted, "interrupted; the result is partial%s", files.unwritten())
}

// play runs the scenario, and returns its result and the rounds that it played.
func play(ctx context.Context, s *scenario.Scenario) (*report.Result, int, error) {
	if s.Fleet != nil {
		return playFleet(ctx, s)
	}
	if g, ok := s.Game.(*traffic.Game); ok {
		return playTraffic(ctx, s, g)
	}
	return playGame(ctx, s)
}

// names says whose coordinates are whose in the frames of a run.
func names(s *scenario.Scenario) report.Names {
	if s.Fleet != nil {
		return report.Names{Shapes: []set.Layout{set.Even(s.Fleet.Loss.Agents(), s.Fleet.Loss.Size())}}
	}
	return report.NamesOf(s.Game)
}

func playGame(ctx context.Context, s *scenario.Scenario) (*report.Result, int, error) {
	end, err := sim.Run(ctx, s.Game, s.Method, s.Config)
	if err != nil {
		return nil, 0, err
	}
	r := new(report.Result)
	r.Fact("game", "%s, %s", s.Type, report.Players(s.Game))
	describeLearners(r, s, end)
	r.Fact("played", "%s, seed %d", report.Count(end.Rounds, "round"), s.Config.Seed)
	at := solve.Point{Actions: end.Actions, Prices: end.Prices, Round: max(end.Rounds-1, 0)}
	r.Point = at
	judge, err := solve.NewJudge(s.Game)
	if err != nil {
		return nil, 0, err
	}
	certificate, err := judge.Certify(ctx, end.Play(s.Config))
	if err != nil {
		return nil, 0, err
	}
	r.Certify(s.Game, certificate, s.Tolerance)
	r.Game(s.Game, at.Actions, at.Round)
	r.Prices(s.Game, at.Prices)
	r.Safety(end.Safety)
	return r, end.Rounds, nil
}
