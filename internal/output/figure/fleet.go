package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

var phases = [...]safe.Phase{safe.Exploring, safe.Agreeing, safe.Descending}

type fleetRecorder struct {
	fleet   *sim.Fleet
	watched schedule

	regret, leastSlack, disagreement chart.Series
	slack                            [][]float64 // by round watched, and limit
	phases                           [len(phases)]chart.Series
	trajectory                       *trajectory // in two dimensions
	tracking                         *tracking   // if the limits have readings
}

func newFleetRecorder(s *scenario.Scenario) *fleetRecorder {
	const most, slacksKept = 400, 1 << 20
	count := min(most, slacksKept/(s.Fleet.Limits.Sensors()+1)+10)
	r := &fleetRecorder{fleet: s.Fleet, watched: newSchedule(s.Config.Rounds, count)}
	for k, color := range [...]string{chart.Orange, chart.Pink, chart.Blue} {
		r.phases[k] = chart.Series{Name: string(phases[k]), Mark: chart.Stack, Color: color}
	}
	if s.Fleet.Readings != nil {
		r.tracking = newTracking(s.Config.Rounds)
	}
	if s.Fleet.Loss.Size() == 2 {
		r.trajectory = &trajectory{rounds: s.Config.Rounds}
	}
	return r
}

func (r *fleetRecorder) Next(t int) int {
	if r.tracking != nil {
		return t
	}
	return r.watched.next(t)
}

func (r *fleetRecorder) Observe(f *sim.Frame) error {
	if r.tracking != nil {
		r.tracking.add(f)
	}
	if !r.watched.has(f.Round) {
		return nil
	}
	score, played := f.Fleet, float64(f.Round+1)
	r.regret.AddRange(played, stat.Mean(score.Regret, nil), slices.Min(score.Regret), slices.Max(score.Regret))
	r.slack = append(r.slack, slices.Clone(score.Slack))
	r.leastSlack.Add(played, score.MinSlack)
	r.disagreement.Add(played, score.Disagreement)
	var counts [len(phases)]float64
	for _, m := range score.Members {
		counts[slices.Index(phases[:], m.Status().Phase)]++
	}
	for k, count := range counts {
		r.phases[k].Add(played, count)
	}
	if r.trajectory != nil {
		r.trajectory.add(f)
	}
	return nil
}

func (r *fleetRecorder) Figures(*report.Result) []Figure {
	var figures []Figure
	if r.tracking != nil {
		figures = r.tracking.figures("mean loss", "safe optimum")
	}
	if r.trajectory != nil {
		figures = append(figures, r.trajectory.figure(r.fleet))
	}
	figures = append(figures, overTime("regret", "Regret",
		"The fleet's loss at an agent's actions, less that at each round's safe optimum, summed. The line is the agents' mean, and the band their range.",
		logarithmic("regret"), r.regret), r.slackFigure())
	if r.fleet.Loss.Agents() > 1 {
		figures = append(figures, overTime("disagreement", "Disagreement",
			"The largest distance from an agent's action to the mean action.", logarithmic("disagreement"), r.disagreement))
	}
	met := slices.DeleteFunc(r.phases[:], func(s chart.Series) bool { return slices.Max(s.Y) == 0 })
	return drawable(append(figures, overTime("phases", "Phases",
		"Agents stay near the baseline until they have an estimate of the limits, and then descend within it.",
		chart.Axis{Label: "agents", Whole: true}, met...))...)
}

func limitName(k int) string { return fmt.Sprint("limit ", k) }

func (r *fleetRecorder) slackFigure() Figure {
	const shown = chart.Colors - 2
	all, least := make([]chart.Series, r.fleet.Limits.Sensors()), make([]float64, r.fleet.Limits.Sensors())
	for k := range all {
		all[k], least[k] = chart.Series{Name: limitName(k), X: r.regret.X, Width: 1.1}, math.Inf(1)
		for _, slack := range r.slack {
			all[k].Y, least[k] = append(all[k].Y, slack[k]), min(least[k], slack[k])
		}
	}
	caption := "The least room that any agent left to each true limit. Below 0 is unsafe, and the dashed line misses no round."
	if len(all) > shown {
		caption += fmt.Sprintf(" These are the %d tightest of %s.", shown, report.Count(len(all), "limit"))
	}
	f := overTime("slack", "Slack to the limits", caption, logarithmic("slack"))
	for _, k := range slices.Sorted(slices.Values(topIndices(len(all), shown, func(i, j int) int { return cmp.Compare(least[i], least[j]) }))) {
		f.Series = append(f.Series, all[k])
	}
	r.leastSlack.Name, r.leastSlack.Mark, r.leastSlack.Color = "least so far", chart.Dashed, chart.Ink
	f.Series, f.Numbers = append(f.Series, r.leastSlack), slices.Concat(all, []chart.Series{r.leastSlack})
	return f
}
