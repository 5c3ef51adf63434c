// Package figure shows runs, solutions and sweeps as figures: on a page, as SVG
// files, and as the table of numbers behind them. Its recorders only watch a run,
// and keep a few hundred of its rounds however long it is.
package figure

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/format/table"
	"github.com/tatonne/tatonne/internal/output/chart"
)

// A Figure is a chart with the words that go with it.
type Figure struct {
	Name    string // of its file, and in the history
	Caption string
	chart.Chart
	// Numbers, if not nil, are the history's in place of the chart's series.
	Numbers []chart.Series
}

// drawable leaves out the figures that have nothing to show.
func drawable(figures ...Figure) []Figure {
	return slices.DeleteFunc(figures, func(f Figure) bool { return f.Empty() })
}

// WriteHistory writes a CSV row for each point of each figure.
func WriteHistory(w io.Writer, figures []Figure) error {
	out := csv.NewWriter(w)
	write := func(row ...string) { _ = out.Write(row) } // out.Error keeps it
	write("figure", "series", "x", "y", "low", "high")
	for _, f := range figures {
		if f.Numbers == nil {
			f.Numbers = f.Series
		}
		for _, s := range f.Numbers {
			name := f.Name
			if s.Name != "" {
				name = table.Literal(s.Name)
			}
			for i := range s.Points() {
				low, high := "", ""
				if s.HasRange(i) {
					low, high = exact(s.Low[i]), exact(s.High[i])
				}
				write(f.Name, name, exact(s.X[i]), exact(s.Y[i]), low, high)
			}
		}
	}
	out.Flush()
	return out.Error()
}

// exact writes all of x's digits, and a round with no exponent.
func exact(x float64) string {
	if x > -1e15 && x < 1e15 && x == float64(int64(x)) {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// overTime returns a figure with the rounds played across it.
func overTime(name, title, caption string, y chart.Axis, series ...chart.Series) Figure {
	x := chart.Axis{Label: "rounds played", Log: true, Whole: true}
	return Figure{Name: name, Caption: caption, Chart: chart.Chart{Title: title, X: x, Y: y, Series: series}}
}

func logarithmic(label string) chart.Axis { return chart.Axis{Label: label, Log: true} }

// spread returns up to most indices below n, evenly spaced.
func spread(n, most int) []int {
	picks := make([]int, min(n, most))
	for k := 1; k < len(picks); k++ {
		picks[k] = k * (n - 1) / (len(picks) - 1)
	}
	return picks
}

// topIndices returns the first few indices below n, in the order that compare gives.
func topIndices(n, few int, compare func(i, j int) int) []int {
	order := spread(n, n)
	slices.SortStableFunc(order, compare)
	return order[:min(n, few)]
}
