// Package sweep runs experiments: each of several settings over many seeds, with
// confidence intervals. Cells that differ only in their learner meet the same
// delays and noise on a seed, so their differences are the learners' own.
package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

// The limits of a plan.
const (
	maxCells = 100_000
	maxRuns  = 10_000_000
)

// A Plan says what to run. Its runs are numbered from 0, cell after cell, and a
// cell's seeds count up from the seed of its scenario.
type Plan struct {
	Cells     []Cell
	Seeds     int
	Tolerance float64 // the relative gap that counts as settled; 0 leaves it to each scenario
	Curves    bool    // measure along each run too, not only at its end
}

// A Cell is one combination of settings.
type Cell struct {
	Settings Settings // what sets it apart from the other cells
	Source   Source
}

// A Source builds what a cell runs. A [*scenario.Document] is one.
type Source interface {
	Build() (*scenario.Scenario, error)
}

// Game returns the source of a game and a method, either of which may be your own.
func Game(g game.Game, m learn.Method, cfg sim.Config) Source {
	return ready{Game: g, Method: m, Config: cfg, Tolerance: scenario.DefaultTolerance}
}

// Fleet returns the source of a fleet.
func Fleet(f *sim.Fleet, learner safe.Learner, cfg sim.Config) Source {
	return ready{Fleet: f, Learner: learner, Config: cfg}
}

type ready scenario.Scenario

func (r ready) Build() (*scenario.Scenario, error) { return (*scenario.Scenario)(&r), nil }

// Runs returns the number of runs.
func (p *Plan) Runs() int { return len(p.Cells) * p.Seeds }

// Run plays the whole plan on so many threads, where 0 means one for each
// processor. If the context ends first, it returns the runs done and its error.
func (p *Plan) Run(ctx context.Context, threads int) (*Results, error) {
	if _, err := p.Check(); err != nil {
		return nil, err
	}
	results := NewResults(p)
	return results, p.Play(ctx, results.Missing(), threads, func(run Run) error {
		results.Add(run)
		return nil
	})
}

// Check builds every cell and returns the first fault, so that none comes to light
// hours into a sweep. Otherwise it returns a rough count of the numbers that the
// longest run updates, by which to share out the work.
func (p *Plan) Check() (work float64, err error) {
	switch {
	case len(p.Cells) == 0:
		return 0, errors.New("the plan has no cells")
	case p.Seeds < 1 || p.Seeds > maxRuns/len(p.Cells):
		return 0, fmt.Errorf("a sweep has from 1 to 10,000,000 runs: %d cells over %d seeds", len(p.Cells), p.Seeds)
	}
	for _, cell := range p.Cells {
		s, err := cell.Source.Build()
		size := 0
		if err == nil {
			size, err = rehearse(s)
		}
		if err != nil {
			if len(cell.Settings) > 0 {
				err = fmt.Errorf("with %v: %w", cell.Settings, err)
			}
			return 0, err
		}
		work = max(work, float64(size)*float64(s.Config.Rounds))
	}
	return work, nil
}

// A Setting is a key with a value that JSON can hold.
type Setting struct {
	Key   string
	Value any
}

// Text returns the value as a table shows it.
func (s Setting) Text() string {
	if text, ok := s.Value.(string); ok {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(s.Value) != nil {
		return fmt.Sprint(s.Value)
	}
	return strings.TrimSpace(text.String())
}

// Settings lists the keys that a sweep varies, with one cell's values.
type Settings []Setting

func (s Settings) String() string {
	parts := make([]string, len(s))
	for i, setting := range s {
		parts[i] = setting.Key + "=" + setting.Text()
	}
	return strings.Join(parts, ", ")
}

// MarshalJSON writes an object.
func (s Settings) MarshalJSON() ([]byte, error) {
	object := make(map[string]any, len(s))
	for _, setting := range s {
		object[setting.Key] = setting.Value
	}
	return json.Marshal(object)
}
