package figure

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/sweep"
)

const intervalsNote = "Means over the seeds, with 95% confidence intervals."

// Sweep draws the intervals of each cell's main metrics and of these outputs, and its curve.
func Sweep(cells []sweep.Summary, outputs ...string) []Figure {
	labels := newLabeler(cells[0].Settings)
	figures := drawable(
		intervals(cells, labels, "relative_gap", "Gap at the end", "relative gap"),
		intervals(cells, labels, "distance", "Distance to equilibrium at the end", "relative distance"),
		intervals(cells, labels, "regret", "Regret at the end", "regret"),
		intervals(cells, labels, "min_slack", "Least slack to a limit", "least slack"),
	)
	for k, name := range outputs[:min(len(outputs), mostOutputs)] {
		f := intervals(cells, labels, name, name+" at the end", name)
		f.Name, f.Y.Log, f.X.Log = outputName(k, name), false, false
		figures = append(figures, drawable(f)...)
	}
	return append(curves(cells, labels), figures...)
}

// groups cuts the cells into runs that differ only in their last setting.
func groups(cells []sweep.Summary) [][]sweep.Summary {
	size := 1
	for size < len(cells) && allButLast(cells[size]).String() == allButLast(cells[0]).String() {
		size++
	}
	return slices.Collect(slices.Chunk(cells, size))
}

func allButLast(c sweep.Summary) sweep.Settings { return c.Settings[:max(len(c.Settings)-1, 0)] }

func addEstimate(s *chart.Series, x float64, e sweep.Estimate) {
	switch {
	case e.Count == 0:
		s.AddRange(x, math.NaN(), math.NaN(), math.NaN())
	case e.Low == nil:
		s.AddRange(x, e.Mean, math.NaN(), math.NaN())
	default:
		s.AddRange(x, e.Mean, *e.Low, *e.High)
	}
}

// curves draws the cells' curves, on as many figures as it takes to tell them apart.
func curves(cells []sweep.Summary, labels labeler) []Figure {
	const mostFigures = 24
	title, label := "Gap", "relative gap"
	if slices.ContainsFunc(cells, func(c sweep.Summary) bool { return c.Metrics["regret"].Count > 0 }) {
		title, label = "Regret", "regret"
	}
	var figures []Figure
	drawn := 0
	for _, group := range groups(cells) {
		for panel := range slices.Chunk(group, chart.Colors) {
			f := overTime("curves", title, intervalsNote, logarithmic(label))
			f.Heading = labels.of(allButLast(panel[0]))
			for _, cell := range panel {
				s := chart.Series{Name: cell.Settings.String()}
				for _, p := range cell.Curve {
					addEstimate(&s, float64(p.Round), p.Estimate)
				}
				f.Numbers = append(f.Numbers, s)
				s.Name = labels.of(cell.Settings[len(allButLast(cell)):])
				f.Series = append(f.Series, s)
			}
			if len(figures) < mostFigures {
				figures, drawn = append(figures, f), drawn+len(panel)
			} else {
				figures[mostFigures-1].Numbers = append(figures[mostFigures-1].Numbers, f.Numbers...)
			}
		}
	}
	if drawn < len(cells) {
		figures[0].Caption += fmt.Sprintf(" Curves are drawn for the first %d of %s; --history has them all.", drawn, report.Count(len(cells), "cell"))
	}
	for k := 0; k < len(figures) && len(figures) > 1; k++ {
		figures[k].Name += "-" + strconv.Itoa(k+1)
	}
	return drawable(figures...)
}

// intervals draws a metric: against the last setting if that is a number, or else a
// row for each cell, or a dot for each if they are many.
func intervals(cells []sweep.Summary, labels labeler, metric, title, label string) Figure {
	const mostRows, mostDots = 16, 2000
	f := Figure{Name: metric, Caption: intervalsNote, Chart: chart.Chart{Title: title, Y: logarithmic(label)}}
	for k, cell := range cells {
		s := chart.Series{Name: cell.Settings.String()}
		addEstimate(&s, float64(k), cell.Metrics[metric])
		f.Numbers = append(f.Numbers, s)
	}
	switch all := groups(cells); {
	case len(all) <= chart.Colors && len(cells) <= mostDots && numeric(all[0]):
		key := cells[0].Settings[len(cells[0].Settings)-1].Key
		f.X = logarithmic(labels[key])
		for _, group := range all {
			f.Series = append(f.Series, trend(group, labels, metric, key == "rounds"))
		}
	case len(cells) <= mostRows:
		f.Layout, f.Series = chart.Rows, slices.Clone(f.Numbers)
		for k, cell := range cells {
			f.Series[k].Name, f.Series[k].Mark, f.Series[k].Color = labels.of(cell.Settings), chart.Dots, chart.Blue
		}
	default:
		s := chart.Series{Mark: chart.Dots, Width: 2}
		for _, k := range spread(len(cells), mostDots) {
			addEstimate(&s, float64(k), cells[k].Metrics[metric])
		}
		if len(cells) > mostDots {
			f.Caption += fmt.Sprintf(" These are %d of %s, evenly spaced.", mostDots, report.Count(len(cells), "cell"))
		}
		f.X, f.Series = chart.Axis{Label: "cell, in the order of the table", Whole: true}, []chart.Series{s}
	}
	return f
}

// lastNumber returns the value of a cell's last setting, or NaN if that is no number.
func lastNumber(settings sweep.Settings) float64 {
	if len(settings) > 0 {
		if x, err := strconv.ParseFloat(settings[len(settings)-1].Text(), 64); err == nil {
			return x
		}
	}
	return math.NaN()
}

func numeric(group []sweep.Summary) bool {
	return len(group) > 2 && !slices.ContainsFunc(group, func(c sweep.Summary) bool { return math.IsNaN(lastNumber(c.Settings)) })
}

// trend follows a metric along the last setting. With rate, its name gives the power
// of that setting which fits it best.
func trend(group []sweep.Summary, labels labeler, metric string, rate bool) chart.Series {
	s := chart.Series{Name: labels.of(allButLast(group[0])), Mark: chart.Joined}
	var logX, logY []float64
	for _, k := range topIndices(len(group), len(group), func(i, j int) int { return cmp.Compare(lastNumber(group[i].Settings), lastNumber(group[j].Settings)) }) {
		x, e := lastNumber(group[k].Settings), group[k].Metrics[metric]
		addEstimate(&s, x, e)
		logX, logY = append(logX, math.Log(x)), append(logY, math.Log(e.Mean))
	}
	if _, slope := stat.LinearRegression(logX, logY, nil, false); rate && !math.IsNaN(slope) {
		s.Name = strings.TrimPrefix(fmt.Sprintf("%s: slope %.2f", s.Name, slope), ": ")
	}
	return s
}

// A labeler holds, for each key that varies, the shortest ending that is its alone.
type labeler map[string]string

func newLabeler(settings sweep.Settings) labeler {
	l := labeler{}
	for _, s := range settings {
		parts := strings.Split(s.Key, ".")
		ending := "." + strings.Join(parts[max(len(parts)-2, 0):], ".")
		l[s.Key] = strings.TrimPrefix(strings.TrimPrefix(ending[1:], "feedback."), "params.")
		if slices.ContainsFunc(settings, func(other sweep.Setting) bool { return other.Key != s.Key && strings.HasSuffix(other.Key, ending) }) {
			l[s.Key] = s.Key
		}
	}
	return l
}

// of names some settings as briefly as a legend needs: a word, or a learner,
// speaks for itself.
func (l labeler) of(settings sweep.Settings) string {
	parts := make([]string, len(settings))
	for k, s := range settings {
		if _, word := s.Value.(string); word || s.Key == "learner" {
			parts[k] = brief(s.Value)
		} else {
			parts[k] = l[s.Key] + ": " + brief(s.Value)
		}
	}
	return strings.Join(parts, "; ")
}

// brief writes {type: uniform, max: 9} as "uniform, max 9".
func brief(value any) string {
	fields, ok := value.(map[string]any)
	switch {
	case value == nil:
		return "none"
	case !ok:
		return sweep.Setting{Value: value}.Text()
	}
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch {
		case key == "type" || key == "method":
			parts = slices.Insert(parts, 0, brief(fields[key]))
		case fields[key] == true:
			parts = append(parts, key)
		default:
			parts = append(parts, key+" "+brief(fields[key]))
		}
	}
	return strings.Join(parts, ", ")
}
