// Package report presents results: as a screen of text, as JSON and as traces.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/solve"
)

// A Result is what a command found. Its exported fields make the text, which fits
// a screen; the keys given to Set make the JSON, which is complete.
type Result struct {
	Verdict string // one sentence, shown first
	Good    bool   // whether the verdict is the one hoped for
	Facts   []Fact
	Table   Table
	Notes   []string // caveats, which the JSON has too

	// For figures.
	Cells            []Cell // nil unless it gathers several results
	Outputs          []game.Quantity
	Point            solve.Point // where play or the solver ended
	Gap, RelativeGap float64
	Roads            *Roads    // nil unless the game is traffic
	Slack            []float64 // of a fleet's optimum to each limit; 0 where it binds

	tables []*Tidy
	prose  []string // paragraphs of the text alone
	fields []field
}

// A Fact is a labelled line of text.
type Fact struct{ Label, Value string }

// A Table shows a few rows of what may be millions.
type Table struct {
	Header []string
	Rows   [][]string
}

type field struct {
	key   string
	value any
}

// Fact adds a line to the text.
func (r *Result) Fact(label, format string, args ...any) {
	r.Facts = append(r.Facts, Fact{label, fmt.Sprintf(format, args...)})
}

// Set adds a key to the JSON, or replaces its value. A float64, []float64,
// [][]float64 or [Profile] is written fast, with null for what is not finite; a
// func() any is called only if JSON is wanted; the rest goes to encoding/json.
func (r *Result) Set(key string, value any) {
	if i := slices.IndexFunc(r.fields, func(f field) bool { return f.key == key }); i >= 0 {
		r.fields[i].value = value
		return
	}
	r.fields = append(r.fields, field{key, value})
}

// Interrupted marks the result of a run that was cut short. That is never settled:
// the last stretch of play was not sampled, and a cycle can pass through an equilibrium.
func (r *Result) Interrupted(played, planned int) {
	if slices.Contains(r.fields, field{"settled", true}) {
		r.Verdict = strings.Replace(r.Verdict, "Settled:", "Too early to call settled, though", 1)
		r.Set("settled", false)
		r.Set("verdict", "unknown")
	}
	r.Verdict = fmt.Sprintf("Partial result: interrupted after %s of %s.\n%s", Count(played, "round"), grouped(planned), r.Verdict)
	r.Good = false
	r.Set("partial", true)
}
