package cli

import (
	"context"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/tntp"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
)

// flowsOption holds --flows.
type flowsOption struct{ path string }

func (o *flowsOption) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.path, "flows", "", "write a road network's link flows to `FILE`: .tntp or .csv")
}

// opener opens the file, if one was asked for.
func (o *flowsOption) opener(s *scenario.Scenario) opener {
	return func(cmd *cobra.Command, files *outputs) error {
		if !cmd.Flags().Changed("flows") {
			return nil
		}
		if _, ok := s.Game.(*traffic.Game); !ok {
			return usagef("--flows needs a game of type traffic, not %s", s.Type)
		}
		separator, ok := map[string]string{".tntp": "\t", ".txt": "\t", ".csv": ","}[strings.ToLower(filepath.Ext(o.path))]
		if !ok {
			return usagef("--flows needs a file that ends in .tntp or .csv, not %q", o.path)
		}
		w, err := files.create(o.path)
		if err != nil {
			return err
		}
		files.onCommit(func(r *report.Result) error {
			return tntp.WriteFlows(w, r.Roads.Links(), r.Roads.Assignment, separator)
		})
		return nil
	}
}

// newTeam returns the threads that the scenario may use.
func newTeam(s *scenario.Scenario) *team.Team { return team.New(s.Config.Threads, math.MaxInt) }

// prepareRoutes lets threads share, and Ctrl-C end, the building of a traffic
// game's routes.
func prepareRoutes(ctx context.Context, s *scenario.Scenario) error {
	g, ok := s.Game.(*traffic.Game)
	if !ok {
		return nil
	}
	threads := newTeam(s)
	defer threads.Close()
	return g.Prepare(ctx, threads)
}

// assessRoutes adds the verdict on the route flows x.
func assessRoutes(r *report.Result, s *scenario.Scenario, g *traffic.Game, x []float64) {
	threads := newTeam(s)
	defer threads.Close()
	r.Fact("in play", "%s; the gap counts all others too", report.Count(len(x), "route"))
	r.Traffic(g.Network(), g.Assess(x, threads), s.Tolerance)
}

// solveTraffic works on the links, and never builds the game's routes.
func solveTraffic(ctx context.Context, s *scenario.Scenario, n *traffic.Network) (*report.Result, error) {
	threads := newTeam(s)
	defer threads.Close()
	a, err := n.Solve(ctx, s.Tolerance, threads)
	if err != nil {
		return nil, err
	}
	r := new(report.Result)
	r.Fact("game", "%s, %s", s.Type, report.Count(n.Pairs(), "player"))
	r.Traffic(n, a, s.Tolerance)
	return r, nil
}
