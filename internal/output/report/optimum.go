package report

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/solve"
)

// Optimum gives the verdict on a fleet's safe optimum in a round, and the limits
// that it rests on.
func (r *Result) Optimum(l loss.Loss, region solve.Region, best solve.Optimum, round int, tolerance float64) {
	r.Fact("fleet", "%s, %s", Count(l.Agents(), "agent"), Count(len(region.Upper), "limit"))
	if loss.Period(l) != 1 {
		r.Fact("round", "%d, the last", round)
		r.Set("round", round)
	}
	r.Judge(best.Gap, best.Relative, tolerance)
	r.Fact("optimum", "%s, the least mean loss", Number(best.Value))
	r.Fact("action", "%s", Numbers(best.Action))
	r.Set("optimum", best.Value)
	r.Set("action", best.Action)

	slack, binding := make([]float64, len(region.Upper)), []float64{}
	r.Slack = make([]float64, len(slack))
	for k, row := range region.Matrix {
		slack[k] = region.Upper[k] - floats.Dot(row, best.Action)
		if atBaseline := region.Upper[k] - floats.Dot(row, region.Inside); slack[k] <= 1e-9*atBaseline {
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
		r.Notes = append(r.Notes, "The loss is not known to be convex, so this is only the best found from many starts:\na better action may exist.")
	}
}
