package cli

import (
	"context"
	"io"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/tntp"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// flowsOption holds --flows and --skims.
type flowsOption struct{ path, skims string }

func (o *flowsOption) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.path, "flows", "", "write a road network's link flows to `FILE`: .csv, .geojson or .tntp")
	cmd.Flags().StringVar(&o.skims, "skims", "", "write the cost, time, distance and toll between a road network's zones to `FILE`.csv")
}

// opener opens the files that were asked for.
func (o *flowsOption) opener(s *scenario.Scenario) opener {
	return func(cmd *cobra.Command, files *outputs) error {
		g, roads := s.Game.(*traffic.Game)
		for _, flag := range []string{"flows", "skims"} {
			if cmd.Flags().Changed(flag) && !roads {
				return usagef("--%s needs a game of type traffic, not %s", flag, s.Type)
			}
		}
		skims, err := createIfAsked(cmd, files, "skims", o.skims, ".csv")
		if skims != nil && err == nil {
			files.onCommit(func(r *report.Result) error {
				threads := newTeam(s)
				defer threads.Close()
				if err := r.Roads.WriteSkims(cmd.Context(), skims, threads); cmd.Context().Err() == nil {
					return err
				}
				return exitf(statusInterrupted, "interrupted%s", files.unwritten())
			})
		}
		if err != nil || !cmd.Flags().Changed("flows") {
			return err
		}
		write, err := o.writer(g.Network())
		if err != nil {
			return err
		}
		w, err := files.create(o.path)
		files.onCommit(func(r *report.Result) error { return write(*r.Roads, w) })
		return err
	}
}

// writer returns that of the format which the name of the flow file asks for.
func (o *flowsOption) writer(n *traffic.Network) (func(report.Roads, io.Writer) error, error) {
	switch strings.ToLower(filepath.Ext(o.path)) {
	case ".csv":
		return report.Roads.WriteCSV, nil
	case ".tntp", ".txt":
		return func(r report.Roads, w io.Writer) error { return tntp.WriteFlows(w, r.Network, r.Assignment) }, nil
	case ".geojson":
		if len(n.Nodes()) == 0 && !slices.ContainsFunc(n.Links(), func(l traffic.Link) bool { return l.Shape != "" }) {
			return nil, usagef("--flows %s needs the nodes' positions; give them as game.nodes", o.path)
		}
		return report.Roads.WriteGeoJSON, nil
	default:
		return nil, usagef("--flows needs a file that ends in .geojson, .tntp or .csv, not %q", o.path)
	}
}

// newTeam returns the threads that the scenario may use.
func newTeam(s *scenario.Scenario) *team.Team { return team.New(s.Config.Threads, math.MaxInt) }

// playTraffic has the drivers learn from day to day.
func playTraffic(ctx context.Context, s *scenario.Scenario, g *traffic.Game) (*report.Result, int, error) {
	end, err := sim.Run(ctx, g, s.Method, s.Config)
	if err != nil {
		return nil, 0, err
	}
	if end.Days == nil {
		return nil, 0, exitf(statusInterrupted, "interrupted before the first round")
	}
	r := &report.Result{Point: solve.Point{Actions: end.Actions, Round: max(end.Rounds-1, 0)}}
	r.Fact("game", "%s, %s", s.Type, report.Count(g.Network().Pairs(), "player"))
	describeLearners(r, s, end)
	r.Fact("played", "%s, seed %d", report.Count(end.Rounds, "round"), s.Config.Seed)
	r.Days(end.Days, s.Tolerance)
	threads := newTeam(s)
	defer threads.Close()
	_, err = compareTraffic(ctx, r, solve.DefaultTolerance, threads)
	return r, end.Rounds, err
}

// solveTraffic works on the links, and builds no routes.
func solveTraffic(ctx context.Context, s *scenario.Scenario, n *traffic.Network) (*report.Result, error) {
	threads := newTeam(s)
	defer threads.Close()
	a, err := n.Solve(ctx, s.Tolerance, threads)
	if err != nil && ctx.Err() != nil {
		return nil, exitf(statusUnsettled, "%w", err)
	} else if err != nil {
		return nil, param.At("game", err)
	}
	r := new(report.Result)
	r.Fact("game", "%s, %s", s.Type, report.Count(n.Pairs(), "player"))
	if _, varies := n.NextChange(0); varies {
		r.Fact("round", "%d, the last", s.Config.Rounds-1)
		r.Set("round", s.Config.Rounds-1)
	}
	r.Traffic(n, a, s.Tolerance)
	whole, err := compareTraffic(ctx, r, s.Tolerance, threads)
	r.Good = r.Good && whole
	return r, err
}

// compareTraffic adds what the result's network asks to be compared with: itself without
// its changes, and its drivers' own equilibrium. It reports whether all were reached.
func compareTraffic(ctx context.Context, r *report.Result, tolerance float64, threads *team.Team) (whole bool, err error) {
	n, whole := r.Roads.Network, true
	reach := func(other *traffic.Network, what string) (a *traffic.Assignment) {
		if ctx.Err() == nil && err == nil {
			runtime.GC() // so that this solver takes the last one's memory
			a, err = other.Solve(ctx, tolerance, threads)
		}
		if ctx.Err() != nil {
			err = nil
		}
		// Rounding may stop a solver short of the tolerance, and still far within what a comparison needs.
		if a == nil || a.RelativeGap > max(tolerance, 1e-8) {
			r.Notes, whole = append(r.Notes, "The equilibrium "+what+" was not reached, so there is no comparison with it."), false
			return nil
		}
		return a
	}
	if len(n.Changes()) > 0 {
		if before := reach(n.Unchanged(), "of the unchanged network"); before != nil {
			r.Before(before)
		}
	}
	if n.System() && r.Good {
		if selfish := reach(n.Selfish(), "of drivers who choose for themselves"); selfish != nil {
			r.Anarchy(r.Roads.PriceOfAnarchy(selfish))
		}
	}
	return whole, err
}
