package report

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

const localOptimum = "The loss and the safe set are not both known to be convex, so the optimum is the one reached from the baseline:\na better action may exist."

// Optimum gives the verdict on a fleet's safe optimum in a round, and the limits
// that it rests on.
func (r *Result) Optimum(f *sim.Fleet, region solve.Region, best solve.Optimum, round int, tolerance float64) {
	r.Fact("fleet", "%s, %s", Count(f.Loss.Agents(), "agent"), Count(f.Limits.Sensors(), "limit"))
	if loss.Period(f.Loss) != 1 || f.Readings != nil {
		r.Fact("round", "%d, the last", round)
		r.Set("round", round)
	}
	r.Judge(best.Gap, best.Relative, tolerance)
	r.Fact("optimum", "%s, the least mean loss", Number(best.Value))
	r.Fact("action", "%s", Numbers(best.Action))
	r.Set("optimum", best.Value)
	r.Set("action", best.Action)
	r.tabulateActions(Names{Shapes: []set.Layout{set.Even(1, len(best.Action))}, Players: []string{"all"}}, best.Action)

	slack, binding := f.Slack(best.Action, round), []float64{}
	r.Slack = make([]float64, len(slack))
	for k, atBaseline := range f.Slack(region.Inside, round) {
		if slack[k]/atBaseline <= 1e-9 {
			binding = append(binding, float64(k))
		} else {
			r.Slack[k] = slack[k]
		}
	}
	if len(binding) > 0 {
		r.Fact("binding rows", "%s", Numbers(binding))
	}
	r.Set("slack", slack)
	if math.Abs(floats.Distance(best.Action, region.Inside, 2)-region.Radius) <= 1e-12*region.Radius && region.Known == nil {
		r.Notes = append(r.Notes, "The action is as far from the baseline as limits.radius allows.")
	}
	if best.BestFound {
		r.Set("best_found", true)
	}
	if best.BestFound && f.Readings != nil {
		r.Notes = append(r.Notes, localOptimum)
	} else if best.BestFound {
		r.Notes = append(r.Notes, "The loss is not known to be convex, so this is only the best found from many starts:\na better action may exist.")
	}
}
