package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/set"
)

// gauges are readings with the limits on them: those of a fleet's action, or those of all
// the players of a game, of its profile.
type gauges struct {
	*Readings
	list     []gauge   // one for each of the values that the readings give
	baseline []float64 // as long as the action or profile
	rounds   int       // that will be played
	rows     []limitRow
	convex   bool // the safe set is known to be, in every round
}

// A gauge is reading k of one agent.
type gauge struct {
	*truth
	k      int
	form   int    // which of the readings' forms it is a value of
	owner  string // the player, or "" in a fleet
	family string // the name of its entry
	key    string // of its limits, in a scenario
	action int    // where its agent's action begins
}

func (g gauge) String() string {
	if g.owner == "" {
		return fmt.Sprint("reading ", g.k)
	}
	return fmt.Sprintf("reading %d of %s", g.k, g.owner)
}

// A limitRow is one side of a gauge's limits: sign·reading ≤ upper.
type limitRow struct {
	gauge       int
	sign, upper float64
}

func newGauges(r *Readings, list []gauge, baseline []float64, rounds int) *gauges {
	g := &gauges{Readings: r, list: list, baseline: baseline, rounds: rounds}
	for n, e := range list {
		for _, row := range [...]limitRow{{n, 1, e.upper[e.k]}, {n, -1, -e.lower[e.k]}} {
			if !math.IsInf(row.upper, 1) {
				g.rows = append(g.rows, row)
			}
		}
	}
	g.convex = r.forms != nil && !slices.ContainsFunc(g.rows, func(row limitRow) bool {
		form := r.forms[list[row.gauge].form]
		return row.sign > 0 && !form.Convex || row.sign < 0 && !form.Concave
	})
	return g
}

// display returns a [Gauge] for each formula, or each reading of a function.
func (g *gauges) display() []Gauge {
	shown := make([]Gauge, g.list[len(g.list)-1].form+1)
	for _, e := range g.list {
		e.owner = e.family
		shown[e.form] = Gauge{Name: e.String(), Lower: e.lower[e.k], Upper: e.upper[e.k]}
	}
	return shown
}

// at returns the readings of x in round t.
func (g *gauges) at(x []float64, t int) []float64 {
	y := make([]float64, len(g.list))
	g.read(y, x, t)
	return y
}

// broken returns the first gauge whose limits the readings y do not strictly keep, or −1.
func (g *gauges) broken(y []float64) int {
	for n, e := range g.list {
		if !(e.slack(e.k, y[n]) > 0) {
			return n
		}
	}
	return -1
}

// scanned yields the rounds in which the baseline is checked before play: all of them or,
// in a very long run, a million that are evenly spread. Play checks the rest.
func (g *gauges) scanned(yield func(int) bool) {
	if !g.varies {
		yield(0)
		return
	}
	for t := 0; t < g.rounds; t += g.rounds>>20 + 1 {
		if !yield(t) {
			return
		}
	}
}

// tightest returns the baseline's tightest value of each reading.
func (g *gauges) tightest() []tightest {
	found, y := make([]tightest, len(g.list)), make([]float64, len(g.list))
	for t := range g.scanned {
		g.read(y, g.baseline, t)
		for n, e := range g.list {
			if !g.varies {
				found[n] = tightest{y[n], -1}
			} else if t == 0 || e.slack(e.k, y[n]) < e.slack(e.k, found[n].reading) {
				found[n] = tightest{y[n], t}
			}
		}
	}
	return found
}

// constraints returns a function that gives, for each round, the rows of base followed by
// those of the limits, whose prices all players pay.
func (g *gauges) constraints(base *constraint.System) func(t int) *constraint.System {
	first := base.Len()
	s := constraint.System{Jacobian: sparse.Matrix{Columns: g.size}, Upper: slices.Clone(base.Upper), Players: base.Players}
	for k := range first {
		s.Jacobian.Append(base.Jacobian.Row(k))
		s.Linear = append(s.Linear, base.IsLinear(k))
	}
	known := len(s.Jacobian.Values)
	s.Opposite = slices.Repeat([]int32{-1}, first+len(g.rows))
	copy(s.Opposite, base.Opposite)
	for n, row := range g.rows {
		s.Jacobian.Append(g.pattern.Row(row.gauge))
		s.Upper, s.Linear = append(s.Upper, row.upper), append(s.Linear, false)
		if k := int32(first + n); n > 0 && g.rows[n-1].gauge == row.gauge {
			s.Opposite[k], s.Opposite[k-1] = k-1, k
		}
	}
	if base.Owners != nil {
		s.Owners = slices.Concat(base.Owners, slices.Repeat([]constraint.Owner{{Hi: g.size}}, len(g.rows)))
	}
	s.Name = func(k int) string {
		if k < first {
			return base.Name(k)
		}
		return g.list[g.rows[k-first].gauge].String()
	}
	return func(t int) *constraint.System {
		round := s
		round.Nonlinear = func(value, slopes, x []float64) {
			if base.Nonlinear != nil {
				base.Nonlinear(value[:first], slopes[:known], x)
			} else if first > 0 {
				base.Jacobian.Mul(value[:first], x)
				copy(slopes, base.Jacobian.Values)
			}
			g.linearize(value[first:], slopes[known:], x, t)
		}
		return &round
	}
}

// linearize writes the values of the limits' rows, and their slopes one after another.
func (g *gauges) linearize(value, slopes, x []float64, t int) {
	work := make([]float64, len(g.list)+len(g.pattern.Index))
	y, all := work[:len(g.list)], work[len(g.list):]
	g.read(y, x, t)
	g.slopes(all, x, t)
	if !g.convex {
		g.barPoles(y, x, t)
	}
	for n, row := range g.rows {
		own := all[g.pattern.Start[row.gauge]:g.pattern.Start[row.gauge+1]]
		kernel.Affine(slopes[:len(own)], row.sign, own, 0)
		value[n], slopes = row.sign*y[row.gauge], slopes[len(own):]
	}
}

// barPoles mends the readings y of x that seem safe only because x lies past a pole, such as
// that of a queue's latency. Each becomes the worst on the way from the baseline, if that is
// farther outside its limits than the baseline is inside.
func (g *gauges) barPoles(y, x []float64, t int) {
	const points = 16
	base, met, between := g.at(g.baseline, t), make([]float64, len(y)), make([]float64, len(x))
	for k := 1.0; k < points; k++ {
		kernel.Affine(between, k/points, x, 0)
		kernel.Axpy(between, 1-k/points, g.baseline)
		g.read(met, between, t)
		for n, e := range g.list {
			if e.slack(e.k, met[n]) < min(e.slack(e.k, y[n]), -e.slack(e.k, base[n])) && !math.IsNaN(met[n]) {
				y[n] = met[n]
			}
		}
	}
}

// prices names the prices of the limits' rows, as a formula game does its constraints'.
func (g *gauges) prices(values []float64) (named []game.Prices) {
	places := map[limitRow]int{}
	for n, row := range g.rows {
		e := g.list[row.gauge]
		kind := limitRow{gauge: e.form, sign: row.sign}
		if _, ok := places[kind]; !ok {
			p := game.Prices{Quantity: game.Quantity{Name: fmt.Sprint("readings.", e.k)}, Player: e.family, Side: "upper"}
			if row.sign < 0 {
				p.Side = "lower"
			}
			places[kind], named = len(named), append(named, p)
		}
		p := &named[places[kind]]
		if p.Values = append(p.Values, values[n]); len(p.Values) > 1 {
			p.Shape, p.First = []int{len(p.Values)}, []int{0}
		}
	}
	return named
}

// A coupling is a family of no players that carries constraints, as in a formula game.
type coupling struct {
	set.Boxes
	system *constraint.System
}

// Coupling returns the constraints on the families before it.
func (c coupling) Coupling() *constraint.System { return c.system }
