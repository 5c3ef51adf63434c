package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/sim"
)

// A tracking follows a run whose limits have readings. It sees every round and keeps a few
// hundred spans of them, so that no crossing falls between its points.
type tracking struct {
	rounds, span int

	gauges                []sim.Gauge // over the span so far
	readings              []chart.Series
	value, best, baseline chart.Series
	sums                  [3]float64 // of those three, over the span so far
}

func newTracking(rounds int) *tracking {
	const spans = 400
	return &tracking{rounds: rounds, span: (rounds-1)/spans + 1}
}

func (r *tracking) add(f *sim.Frame) {
	now, seen := f.Tracking, f.Round%r.span+1
	if seen == 1 {
		r.gauges, r.sums = append(r.gauges[:0], now.Gauges...), [3]float64{}
	}
	for k, g := range now.Gauges {
		r.gauges[k].Least, r.gauges[k].Most = min(r.gauges[k].Least, g.Least), max(r.gauges[k].Most, g.Most)
	}
	r.sums = [...]float64{r.sums[0] + now.Value, r.sums[1] + now.Best, r.sums[2] + now.Baseline}
	if seen < r.span && f.Round+1 < r.rounds {
		return
	}
	if r.readings == nil {
		r.readings = make([]chart.Series, len(r.gauges))
	}
	played := float64(f.Round + 1)
	for k, g := range r.gauges {
		nearest := g.Most
		if math.IsInf(g.Upper, 1) {
			nearest = g.Least
		} else if !math.IsInf(g.Lower, -1) {
			nearest = (g.Least + g.Most) / 2
		}
		r.readings[k].AddRange(played, nearest, g.Least, g.Most)
	}
	for k, s := range [...]*chart.Series{&r.value, &r.best, &r.baseline} {
		s.Add(played, r.sums[k]/float64(seen))
	}
}

// figures draws the tightest readings, and the value of play, which has the given name.
func (r *tracking) figures(value, best string) (figures []Figure) {
	const shown = 4
	room := func(k int) float64 { // that play left, over the way that it went
		g, least, most := r.gauges[k], slices.Min(r.readings[k].Low), slices.Max(r.readings[k].High)
		return min(g.Upper-most, least-g.Lower) / (most - least)
	}
	for _, k := range slices.Sorted(slices.Values(topIndices(len(r.readings), shown, func(i, j int) int { return cmp.Compare(room(i), room(j)) }))) {
		figures = append(figures, r.reading(k))
	}
	if len(r.readings) > shown {
		figures[0].Caption += fmt.Sprintf(" The page has the %d tightest of %s.", shown, report.Count(len(r.readings), "reading"))
	}
	r.value.Name, r.value.Color = "played", chart.Blue
	r.best.Name, r.best.Color, r.best.Mark = "best", chart.Ink, chart.Dashed
	r.baseline.Name, r.baseline.Color = "baseline", chart.Green
	caption := fmt.Sprintf("The %s, beside that at each round's %s and at the baseline.", value, best)
	return append(figures, evenly(overTime("value", "Value against each round's best", caption, chart.Axis{Label: value}, r.value, r.best, r.baseline)))
}

func (r *tracking) reading(k int) Figure {
	g, s := r.gauges[k], r.readings[k]
	s.Name, s.Color, s.Width = "true reading", chart.Blue, 1.1
	f := overTime(fmt.Sprint("reading-", k), "Limits on "+g.Name,
		"The reading without its noise, which no agent sees. The band holds every agent and every round.", chart.Axis{Label: g.Name}, s)
	for side, limit := range [...]float64{g.Upper, g.Lower} {
		if !math.IsInf(limit, 0) {
			f.Series = append(f.Series, chart.Series{
				Name: [...]string{"upper limit", "lower limit"}[side], Mark: chart.Dashed, Color: [...]string{chart.Red, chart.Pink}[side],
				X: []float64{0, float64(r.rounds)}, Y: []float64{limit, limit},
			})
		}
	}
	return evenly(f)
}

// evenly gives the rounds a linear axis, on which drift shows as it happens.
func evenly(f Figure) Figure {
	f.X.Log = false
	return f
}

// A plantRecorder records a game whose limits have readings.
type plantRecorder struct {
	*tracking
	actions *actions
}

func (*plantRecorder) Next(t int) int { return t }

func (r *plantRecorder) Observe(f *sim.Frame) error {
	if r.add(f); f.Round%r.span == 0 {
		r.actions.add(f.Round, f.Actions)
	}
	return nil
}

func (r *plantRecorder) Figures(*report.Result) []Figure {
	return drawable(append(r.figures("total payoff", "equilibrium"), evenly(r.actions.figure(nil)))...)
}
