package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// questions holds --vary, --sensitivity and --all.
type questions struct {
	vary, sensitivity []string
	all               bool
}

func (q *questions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&q.vary, "vary", nil, "solve for each value in `KEY=A,B,C`; repeat it for every combination")
	flags.StringSliceVar(&q.sensitivity, "sensitivity", nil, "give the derivatives of the actions and outputs in `PARAM`, or in one entry, as in 'cost[1]' (repeatable)")
	flags.BoolVar(&q.all, "all", false, "seek every equilibrium")
}

// A task is a scenario to solve, with the questions that are asked of it.
type task struct {
	*scenario.Scenario
	parametric *game.Formula // nil without --sensitivity
	asked      []selection
	all        bool
}

// prepare builds a scenario, and refuses the questions that it cannot answer.
func (o *solveOptions) prepare(source experiment.Source) (*task, error) {
	s, err := source.Build()
	if err != nil {
		return nil, err
	}
	s.Config.Threads, s.Tolerance = o.threads, o.tolerance.or(solve.DefaultTolerance)
	t := &task{Scenario: s, all: o.all}
	if _, roads := s.Game.(*traffic.Game); o.all && (roads || s.Fleet != nil) {
		return nil, usagef("--all is for games that may have several equilibria, not for type %s", s.Type)
	}
	if err = t.ask(o.sensitivity); err != nil && !is[*scenario.Error](err) {
		return nil, usagef("--sensitivity: %w", err)
	}
	return t, err
}

// A selection is one of the varied params, by its place, or else one of its entries.
type selection struct{ param, entry int }

const allEntries = -1

// ask prepares for derivatives in some params, such as cost, and entries, such as cost[1].
func (t *task) ask(names []string) (err error) {
	if names == nil {
		return nil
	}
	params := make([]string, len(names))
	for k, name := range names {
		params[k], _, _ = strings.Cut(name, "[")
	}
	if t.parametric, err = t.Parametric(params...); err != nil {
		return err
	}
	varied := t.parametric.Varied()
	for k, name := range names {
		s := selection{slices.IndexFunc(varied, func(p game.Quantity) bool { return strings.HasSuffix("."+params[k], "."+p.Name) }), allEntries}
		if p, index := varied[s.param], name[len(params[k]):]; index != "" {
			for s.entry = 0; p.Entry(s.entry) != p.Name+index; s.entry++ {
				if s.entry == len(p.Values)-1 {
					return fmt.Errorf("there is no %s; the last entry is %s, counted from 0", p.Name+index, p.Entry(s.entry))
				}
			}
		}
		if !slices.Contains(t.asked, s) {
			t.asked = append(t.asked, s)
		}
	}
	return nil
}

// selected returns those sensitivities that were asked for.
func (t *task) selected(all []solve.Sensitivity) []solve.Sensitivity {
	asked := make([]solve.Sensitivity, len(t.asked))
	for k, s := range t.asked {
		if asked[k] = all[s.param]; s.entry != allEntries {
			asked[k] = asked[k].Entry(s.entry)
		}
	}
	return asked
}

// answer solves the task, from the start if that fits. The result is Good if it met the tolerance.
func (t *task) answer(ctx context.Context, start solve.Point) (*report.Result, error) {
	if t.Fleet != nil {
		return solveFleet(ctx, t.Scenario)
	}
	if g, ok := t.Game.(*traffic.Game); ok {
		return solveTraffic(ctx, t.Scenario, g.Network())
	}
	options := solveSettings(t.Scenario)
	if limited, ok := t.Game.(*sim.Limited); ok {
		options.Start = limited.Approach(ctx)
	} else if start.Actions != nil && len(start.Actions) == t.Game.Sets().Size() {
		if rows, err := problem.Of(t.Game).Constraints(); err == nil && rows.Len() == len(start.Prices) {
			options.Start = start
		}
	}
	if t.all {
		return t.answerAll(ctx, options)
	}
	found, err := solve.Equilibrium(ctx, t.Game, options)
	if err != nil {
		return nil, err
	}
	return t.describe(ctx, found)
}

func solveSettings(s *scenario.Scenario) solve.Options {
	return solve.Options{Tolerance: s.Tolerance, Round: max(s.Config.Rounds-1, 0)}
}

func (t *task) answerAll(ctx context.Context, options solve.Options) (*report.Result, error) {
	found, err := solve.All(ctx, t.Game, options)
	if err != nil {
		return nil, err
	}
	each := make([]*report.Result, len(found.Solutions))
	for k, solution := range found.Solutions {
		if each[k], err = t.describe(ctx, solution); err != nil {
			return nil, err
		}
	}
	r := new(report.Result)
	r.Fact("game", "%s, %s", t.Type, report.Players(t.Game))
	r.Equilibria(found, each, ctx.Err() != nil && !found.Complete && !found.Continuum)
	return r, nil
}

// describe reports a solution, with its sensitivities if they were asked for.
func (t *task) describe(ctx context.Context, found *solve.Solution) (*report.Result, error) {
	r := describeSolution(t.Scenario, found)
	if t.parametric == nil {
		return r, nil
	}
	err := errors.New("the point is not an equilibrium")
	if r.Good {
		var all []solve.Sensitivity
		if all, err = solve.Sensitivities(ctx, t.parametric, found.Point); err == nil {
			r.Sensitivities(t.Game, t.selected(all))
			return r, nil
		} else if status(err) == statusBadInput {
			return nil, err
		}
	}
	r.Good, r.Notes = false, append(r.Notes, "There are no sensitivities: "+err.Error()+".")
	return r, nil
}

// A grid holds the cells of --vary, with those tasks that were worth keeping.
type grid struct {
	cells []experiment.Cell
	tasks []*task
}

// plan builds every cell, so that a fault in the last costs no work. Without --vary there is one.
func (o *solveOptions) plan(ctx context.Context, doc *scenario.Document) (*grid, error) {
	cells, err := experiment.Grid(doc, o.vary...)
	if err != nil {
		return nil, err
	}
	if err := checkOverrides("--vary", o.vary, doc, cells[0].Source.(*scenario.Document)); err != nil {
		return nil, err
	}
	const mostKept = 32
	g := &grid{cells, make([]*task, len(cells))}
	for k := 0; k < len(cells) && ctx.Err() == nil; k++ {
		t, err := o.prepare(cells[k].Source)
		if err != nil {
			return nil, inCell(cells[k], err)
		}
		if k < mostKept {
			g.tasks[k] = t
		}
	}
	return g, ctx.Err()
}

func inCell(cell experiment.Cell, err error) error {
	if len(cell.Settings) == 0 {
		return err
	}
	return fmt.Errorf("with %v: %w", cell.Settings, err)
}

// answer solves each cell from the last equilibrium.
func (o *solveOptions) answer(ctx context.Context, g *grid) (*report.Result, error) {
	var solved []report.Cell
	var start solve.Point
	for k := 0; k == 0 || k < len(g.cells) && ctx.Err() == nil; k++ {
		r, err := o.answerCell(ctx, g, k, start)
		switch {
		case err == nil && o.vary == nil:
			return r, nil
		case err == nil:
			if solved = append(solved, report.Cell{Settings: g.cells[k].Settings, Result: r}); r.Good {
				start = r.Point
			}
		case k == 0 || ctx.Err() == nil: // else the cells so far are the result
			return nil, inCell(g.cells[k], err)
		}
	}
	r := new(report.Result)
	r.Varied(solved, len(g.cells))
	return r, nil
}

func (o *solveOptions) answerCell(ctx context.Context, g *grid, k int, start solve.Point) (_ *report.Result, err error) {
	t := g.tasks[k]
	if t == nil {
		if t, err = o.prepare(g.cells[k].Source); err != nil {
			return nil, err
		}
	}
	r, err := t.answer(ctx, start)
	return r, t.Locate(err)
}
