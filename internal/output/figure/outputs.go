package figure

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
)

// mostOutputs is how many outputs get a figure.
const mostOutputs = 12

// outputName names the figure of the k-th output. A user's name might not suit a file.
func outputName(k int, name string) string {
	for _, c := range name {
		if c != '_' && (c < 'a' || c > 'z') && (c < '0' || c > '9') || len(name) > 64 {
			return "output-" + strconv.Itoa(k)
		}
	}
	return "output-" + name
}

// outputs follows a game's outputs, and a few entries of those that are arrays, along an axis.
type outputs []Figure

func (o *outputs) add(x float64, quantities []game.Quantity) {
	for _, q := range quantities[:min(len(quantities), mostOutputs)] {
		entries := spread(len(q.Values), chart.Colors)
		at := slices.IndexFunc(*o, func(f Figure) bool { return f.Title == q.Name })
		if at < 0 {
			f := Figure{Name: outputName(len(*o), q.Name), Chart: chart.Chart{Title: q.Name, Y: chart.Axis{Label: q.Name}}}
			for _, e := range entries {
				f.Series = append(f.Series, chart.Series{Name: q.Entry(e), Width: 1.3})
			}
			if len(entries) < len(q.Values) {
				f.Caption = fmt.Sprintf(" These are %d of %s, evenly spaced.", len(entries), report.Count(len(q.Values), "number"))
			}
			at, *o = len(*o), append(*o, f)
		}
		for _, e := range entries { // by name, since a shape may change along the axis
			if s := slices.IndexFunc((*o)[at].Series, func(s chart.Series) bool { return s.Name == q.Entry(e) }); s >= 0 {
				(*o)[at].Series[s].Add(x, q.Values[e])
			}
		}
	}
}

// overTime returns the figures of outputs that were added round by round.
func (o *outputs) overTime() (figures []Figure) {
	for _, f := range *o {
		figures = append(figures, overTime(f.Name, f.Title, "This output, at what was played."+f.Caption, f.Y, f.Series...))
	}
	return figures
}
