// Package sweep runs experiments: each of several settings over many seeds, with
// confidence intervals. Cells that differ only in their learner meet the same
// delays and noise on a seed, so their differences are the learners' own.
package sweep

import (
	"context"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

// A Plan says what to run: at most 100,000 cells, and 10,000,000 runs. A cell's
// seeds count up from the seed of its scenario.
type Plan struct {
	Cells     []Cell
	Seeds     int
	Tolerance float64 // the relative gap that counts as settled; 0 leaves it to each scenario
	Curves    bool    // measure along each run too, not only at its end
}

// A Cell is one combination of settings. It has two fields: the [Settings] that set
// it apart from the other cells, and the [Source] of what it runs.
type Cell = experiment.Cell

// Settings lists the keys that a sweep varies, with one cell's values.
type Settings = experiment.Settings

// A Setting is a Key, with a Value that JSON can hold.
type Setting = experiment.Setting

// A Source builds what a cell runs. It is a [*scenario.Document], or comes from
// [Game] or [Fleet].
type Source = experiment.Source

// Grid returns a cell for every combination of the axes, the last changing
// fastest. An axis is KEY=A,B,C: a dotted path into the scenario, and the inside
// of a YAML list.
func Grid(doc *scenario.Document, axes ...string) ([]Cell, error) {
	return experiment.Grid(doc, axes...)
}

// Game returns the source of a game and a method, either of which may be your own.
func Game(g game.Game, m learn.Method, cfg sim.Config) Source {
	return built{Game: g, Method: m, Config: cfg, Tolerance: scenario.DefaultTolerance}
}

// Fleet returns the source of a fleet.
func Fleet(f *sim.Fleet, learner safe.Learner, cfg sim.Config) Source {
	return built{Fleet: f, Learner: learner, Config: cfg}
}

type built scenario.Scenario

func (b built) Build() (*scenario.Scenario, error) { return (*scenario.Scenario)(&b), nil }

// Runs returns the number of runs.
func (p *Plan) Runs() int { return (*experiment.Plan)(p).Runs() }

// Run checks every cell, and then plays the whole plan on so many threads, where 0
// means one for each processor. If the context ends first, it returns the runs done
// and its error.
func (p *Plan) Run(ctx context.Context, threads int) (*Results, error) {
	results, err := (*experiment.Plan)(p).Run(ctx, threads)
	return (*Results)(results), err
}
