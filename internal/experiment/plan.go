// Package experiment does the runs of a sweep: on threads, as a job that can travel
// to workers, and into a folder that resumes. Package sweep is its public face.
package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/scenario"
)

// The limits of a plan.
const (
	maxCells = 100_000
	maxRuns  = 10_000_000
)

// A Plan is sweep.Plan, which documents its fields. Its runs are numbered from 0,
// cell after cell.
type Plan struct {
	Cells     []Cell
	Seeds     int
	Tolerance float64
	Curves    bool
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

// Runs returns the number of runs.
func (p *Plan) Runs() int { return len(p.Cells) * p.Seeds }

// Run plays the whole plan on so many threads, where 0 means one for each
// processor. If the context ends first, it returns the runs done and its error.
func (p *Plan) Run(ctx context.Context, threads int) (*Results, error) {
	if _, err := p.Check(); err != nil {
		return nil, err
	}
	results := NewResults(p)
	return results, p.Play(ctx, results, threads, results.Add)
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
	const leastBytesPerRun = 1 + 8 + 3*8 // done, the seed, and a fleet's metrics
	if err := memory.Check("keeping the sweep's results", leastBytesPerRun*float64(p.Runs())); err != nil {
		return 0, err
	}
	for _, cell := range p.Cells {
		s, err := cell.Source.Build()
		size := 0
		if err == nil {
			size, err = dryRun(s)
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
