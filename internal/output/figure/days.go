package figure

import (
	"context"
	"slices"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// A daysRecorder follows traffic, which measures itself in every round.
type daysRecorder struct {
	gameRecorder
	game        *traffic.Game
	rounds      schedule
	flowRounds  schedule
	equilibrium func() []float64 // the link flows, or nil

	times  []chart.Series // each class's mean trip
	played []float64
	flows  [][]float64 // of all links, since only the end shows which matter
}

func newDaysRecorder(ctx context.Context, s *scenario.Scenario, g *traffic.Game) *daysRecorder {
	const points, mostFlows = 300, 1 << 21
	r := &daysRecorder{gameRecorder: gameRecorder{Scenario: s}, game: g, rounds: newSchedule(s.Config.Rounds, points)}
	if g.Varies() { // time is then drawn evenly, and most happens just after a change
		r.rounds = spread(s.Config.Rounds, points)
		for turn, ok := 0, true; ok && turn < s.Config.Rounds && len(r.rounds) < 10*points; turn, ok = g.Network().NextChange(turn) {
			for _, after := range newSchedule(s.Config.Rounds-turn, points/5) {
				r.rounds = append(r.rounds, max(turn+after-1, 0))
			}
		}
		slices.Sort(r.rounds)
		r.rounds = slices.Compact(r.rounds)
	}
	for _, k := range spread(len(r.rounds), max(mostFlows/len(g.Network().Links()), 20)) {
		r.flowRounds = append(r.flowRounds, r.rounds[k])
	}
	r.equilibrium = func() []float64 {
		flows, _ := g.EquilibriumOutcome(ctx) // the other figures stand without it
		return flows
	}
	for _, name := range g.Network().Classes() {
		r.times = append(r.times, chart.Series{Name: name})
	}
	return r
}

func (r *daysRecorder) Next(t int) int { return r.rounds.next(t) }

func (r *daysRecorder) Observe(f *sim.Frame) error {
	r.blocks = f.Blocks
	_, a := f.Roads.Measured()
	r.add(f.Round, a, r.flowRounds.has(f.Round))
	return nil
}

func (r *daysRecorder) add(played int, a *traffic.Assignment, withFlows bool) {
	r.addGaps(played, a.Gap, a.RelativeGap)
	r.outputs.add(float64(played), a.Outputs())
	for k, c := range a.Classes {
		if c.Trips > 0 {
			r.times[k].Add(float64(played), c.TotalTime/c.Trips)
		}
	}
	if withFlows {
		r.played, r.flows = append(r.played, float64(played)), append(r.flows, a.Flows)
	}
}

func (r *daysRecorder) Figures(end *report.Result) []Figure {
	r.add(r.Config.Rounds, end.Roads.Assignment, true)
	if equilibrium := r.equilibrium(); equilibrium != nil {
		for k, flows := range r.flows {
			r.distance.Add(r.played[k], solve.Distance(flows, equilibrium))
		}
	}
	distance := r.distanceFigure("From the link flows to those of the equilibrium, over their size.")
	times := overTime("times", "Time of a trip", "The mean over all trips of each class.", chart.Axis{Label: "time"}, r.times...)
	figures := append([]Figure{times, r.gapFigure(), distance, r.flowFigure(end.Roads)}, r.outputs.overTime()...)
	for k := range figures {
		figures[k].X.Log = !r.game.Varies()
	}
	return drawable(slices.Concat(roadFigures(end.Roads), figures, []Figure{delays(r.Config, r.blocks)})...)
}

func (r *daysRecorder) flowFigure(roads *report.Roads) Figure {
	rank, caption := roads.Flows, "On the links that were the busiest at the end."
	if r.game.Varies() {
		rank, caption = make([]float64, len(rank)), "On the links that moved the furthest from their first flows."
		for _, flows := range r.flows {
			for i, flow := range flows {
				rank[i] = max(rank[i], flow-r.flows[0][i], r.flows[0][i]-flow)
			}
		}
	}
	var series []chart.Series
	for _, i := range busiest(rank, chart.Colors) {
		s := chart.Series{Name: roads.LinkName(i)}
		for k, played := range r.played {
			s.Add(played, r.flows[k][i])
		}
		series = append(series, s)
	}
	return overTime("flows", "Link flows", caption, chart.Axis{Label: "flow"}, series...)
}
