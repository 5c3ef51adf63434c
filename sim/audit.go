package sim

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/param"
)

// An audit holds declared bounds against true readings, on the way from the baseline to the
// best action of some rounds. It can refute a bound, and cannot prove one.
type audit struct {
	gauges *gauges
	worst  map[string]finding // by the bound's key
}

// A finding is a size that the truth reaches, above its declared bound.
type finding struct {
	gauge       gauge
	what        string
	size, bound float64
	round       int
}

// auditedRounds is how many rounds of a run are examined.
const auditedRounds = 32

// due reports whether round t is one of those.
func (a *audit) due(t int) bool { return t%(a.gauges.rounds/auditedRounds+1) == 0 }

// examine looks at round t, whose best action is given.
func (a *audit) examine(best []float64, t int) {
	const points = 8
	g := a.gauges
	way, base := floats.Distance(best, g.baseline, 2), g.at(g.baseline, t)
	x, slopes, before := make([]float64, len(best)), make([]float64, len(g.pattern.Index)), make([]float64, len(g.pattern.Index))
	for point := range points + 1 {
		floats.ScaleTo(x, float64(point)/points, best)
		floats.AddScaled(x, 1-float64(point)/points, g.baseline)
		now, next := g.at(x, t), g.at(x, min(t+1, max(g.rounds-1, 0)))
		slopes, before = before, slopes
		g.slopes(slopes, x, t)
		for n, e := range g.list {
			lo, hi := g.pattern.Start[n], g.pattern.Start[n+1]
			// An excess counts if, over the way or the run, it could use up a part of the slack.
			slight := 1e-6 * e.slack(e.k, base[n])
			a.note("drift", finding{e, "drift", math.Abs(next[n] - now[n]), e.declared(e.limits.Drift), t}, slight/float64(max(g.rounds, 1)))
			a.note("row_norm", finding{e, "slope", floats.Norm(slopes[lo:hi], 2), e.rowNorm(), t}, slight/way)
			if point > 0 {
				bend := floats.Distance(slopes[lo:hi], before[lo:hi], 2) * points / way
				a.note("curvature", finding{e, "curvature", bend, e.declared(e.limits.Curvature), t}, slight/way/way)
			}
			for place, j := range g.pattern.Index[lo:hi] {
				if own := int(j) - e.action; e.k < len(e.limits.Slopes) && own >= 0 && own < len(e.limits.Slopes[e.k]) {
					a.note("slopes", finding{e, "slope", math.Abs(slopes[lo+place]), e.limits.Slopes[e.k][own], t}, slight/way)
				}
			}
		}
	}
}

// watch looks for drift between the baseline's readings in round t and in the one before.
func (a *audit) watch(now, before []float64, t int) {
	for n, e := range a.gauges.list {
		if !e.limits.Drift.IsZero() {
			a.note("drift", finding{e, "drift", math.Abs(now[n] - before[n]), e.declared(e.limits.Drift), t - 1}, 1e-6*e.slack(e.k, now[n])/float64(a.gauges.rounds))
		}
	}
}

func (a *audit) note(setting string, f finding, slight float64) {
	if f.size > f.bound*1.001+slight {
		if key := f.gauge.key + "." + setting; f.size-f.bound > a.worst[key].size-a.worst[key].bound {
			a.worst[key] = f
		}
	}
}

// declared returns the gauge's entry of an optional bound, which is infinite if left out.
func (g gauge) declared(bound param.Vector) float64 {
	if entries := bound.Entries(g.sensors()); !bound.IsZero() && g.k < len(entries) {
		return entries[g.k]
	}
	return math.Inf(1)
}

func (g gauge) rowNorm() float64 {
	if g.k < len(g.limits.RowNorms) {
		return g.limits.RowNorms[g.k]
	} else if g.limits.RowNorm > 0 {
		return g.limits.RowNorm
	}
	return math.Inf(1)
}

// remarks returns a sentence for each bound that is untrue.
func (a *audit) remarks() (list []string) {
	for key, f := range a.worst {
		list = append(list, fmt.Sprintf("The declared %s of %v is untrue: in round %d the %s of %v reaches %.3g. Raise it.", key, f.bound, f.round, f.what, f.gauge, f.size))
	}
	slices.Sort(list)
	return list
}
