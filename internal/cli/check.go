package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

func newCheck() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "check SCENARIO",
		Short: "Say whether the game is stable, and which guarantee covers the learner",
		Long: `Say whether a scenario's game is variationally stable, and which theorem covers
its method, step, delays and noise, or what to change so that one does. For a
fleet, say what is promised of its safety and regret. Nothing is played, and the
exit status is 0 whatever the verdict. Constraints that cannot be met are refused.`,
		Example: `  tatonne check market.yaml
  tatonne check market.yaml --set learner.method=dmd --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := o.load(cmd, args[0], (*scenario.Document).Build)
			if err != nil {
				return err
			}
			result, err := check(cmd.Context(), s)
			if err != nil {
				return s.Locate(err)
			}
			return o.print(cmd, result)
		},
	}
	o.bind(cmd)
	return cmd
}

func check(ctx context.Context, s *scenario.Scenario) (*report.Result, error) {
	r := new(report.Result)
	if s.Fleet != nil {
		guarantee, obstacles := s.Fleet.Guarantee(s.Learner, s.Config)
		r.Fact("learner", "%s", s.MethodName)
		r.Check(s.Fleet.Stability(), guarantee, obstacles)
		return r, nil
	}
	if err := solve.Feasible(ctx, s.Game); err != nil {
		return nil, param.At("game", err)
	}
	verdict, err := solve.Stability(ctx, s.Game)
	if err != nil {
		return nil, err
	}
	guarantee, obstacles := solve.Guarantee(s.Game, verdict.Stability, s.Method, s.Config.Feedback)
	if len(s.Cohorts) > 0 {
		guarantee, obstacles = "", append(obstacles, "The theorems need one learner and one model of feedback for all players; "+
			"remove those of "+s.Cohorts[0].Name+" and of any other entry.")
	}
	if limited, ok := s.Game.(*sim.Limited); ok {
		// What can be promised of these players is their safety.
		guarantee, obstacles = limited.Guarantee(ctx)
		obstacles = append(obstacles, "Nothing is proved of where players who learn their limits end up.")
	}
	r.Fact("game", "%s", s.Type)
	r.Fact("learner", "%s", s.MethodName)
	r.Check(verdict, guarantee, obstacles)
	return r, nil
}
