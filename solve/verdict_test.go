package solve_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// A roughFirm sells u, from 0 to its capacity, in each of one or two hours. It acts in
// x = offset + unit·u, and is paid its profit times a weight, plus a constant.
type roughFirm struct {
	offset, unit, weight, constant float64
	capacity, cost                 float64
	fixed                          float64 // paid once it sells anything
	knee, extra                    float64 // beyond the knee a unit costs extra, which may be negative
	block, step                    float64 // it pays step for each block that it begins
	ramp                           float64 // for each unit of change between the hours
}

// A roughMarket has its payoffs twice: as formulas, and as code for brute force.
type roughMarket struct {
	firms   []roughFirm
	demand  []float64 // the price in each hour when nothing is sold
	ceiling float64   // on the price
}

func (d dice) roughMarket() roughMarket {
	sometimes := func(x float64) float64 { return x * float64(d.IntN(3)/2) }
	m := roughMarket{demand: []float64{100, 60 + 50*d.Float64()}[:1+d.IntN(4)/3], ceiling: 1000 - sometimes(945+15*d.Float64())}
	for range 2 + d.IntN(2) {
		f := roughFirm{
			unit: d.scale(sometimes(4)), weight: d.scale(sometimes(6)), capacity: 30 + 70*d.Float64(), cost: 30 * d.Float64(),
			fixed: sometimes(500 * d.Float64()), knee: 30 * d.Float64(), extra: sometimes(40*d.Float64() - 15),
			block: 5 + 15*d.Float64(), step: sometimes(150 * d.Float64()), ramp: 10 * d.Float64(),
		}
		f.offset, f.constant = sometimes(f.unit*1e4*d.Float64()), sometimes(f.weight*1e6*d.NormFloat64())
		m.firms = append(m.firms, f)
	}
	return m
}

func (m roughMarket) game() game.Game {
	hours := len(m.demand)
	spec, sales := game.FormulaSpec{Params: map[string]param.Array{"a": {Values: m.demand}}}, []string{}
	for i, f := range m.firms {
		sales = append(sales, fmt.Sprintf("((x%d - %v) / %v)", i, f.offset, f.unit))
	}
	for i, f := range m.firms {
		u := sales[i]
		profit := fmt.Sprintf("sum(%s * (min(%v, a - %s) - %v))", u, m.ceiling, strings.Join(sales, " - "), f.cost)
		if m.ceiling == 1000 {
			profit = fmt.Sprintf("sum(%s * (a - %s - %v))", u, strings.Join(sales, " - "), f.cost)
		}
		profit += fmt.Sprintf(" - %v * min(1, 100 * sum(%s)) - %v * sum(max(0, %s - %v))", f.fixed, u, f.extra, u, f.knee)
		profit += fmt.Sprintf(" - %v * sum(floor(%s / %v))", f.step, u, f.block)
		if hours == 2 {
			profit += fmt.Sprintf(" - %v * abs(%[2]s[1] - %[2]s[0])", f.ramp, u)
		}
		spec.Players = append(spec.Players, game.FormulaPlayer{
			Name: fmt.Sprint("x", i), Size: hours, Maximize: fmt.Sprintf("%v * (%s) + %v", f.weight, profit, f.constant),
			Set: set.Spec{Type: "box", Lower: param.All(f.offset), Upper: param.All(f.offset + f.unit*f.capacity)},
		})
	}
	return must(game.NewFormula(spec))
}

// profit returns what firm i earns by selling own, while the others sell as in u.
func (m roughMarket) profit(i int, own [2]float64, u [][2]float64) float64 {
	f, profit, total := m.firms[i], 0.0, 0.0
	for h, price := range m.demand {
		for k := range u {
			if k != i {
				price -= u[k][h]
			}
		}
		profit += own[h]*(min(m.ceiling, price-own[h])-f.cost) - f.extra*max(0, own[h]-f.knee) - f.step*math.Floor(own[h]/f.block)
		total += own[h]
	}
	if len(m.demand) == 2 {
		profit -= f.ramp * math.Abs(own[1]-own[0])
	}
	return profit - f.fixed*min(1, 100*total)
}

// bestReply tries a grid and every break, and then ever finer grids around the best.
func (m roughMarket) bestReply(i int, u [][2]float64) (best [2]float64, gain float64) {
	f := m.firms[i]
	marks := append(fill(61, func(k int) float64 { return f.capacity * float64(k) / 60 }), f.knee, u[i][0], u[i][1])
	for edge := f.block; edge < f.capacity; edge += f.block {
		marks = append(marks, edge-1e-7)
	}
	best, most := u[i], m.profit(i, u[i], u)
	try := func(first, second []float64) {
		for _, a := range first {
			for _, b := range second[:1+(len(second)-1)*(len(m.demand)-1)] {
				own := [2]float64{min(max(a, 0), f.capacity), min(max(b, 0), f.capacity)}
				if profit := m.profit(i, own, u); profit > most {
					best, most = own, profit
				}
			}
		}
	}
	try(marks, marks)
	for width := 1.0; width > 1e-6; width /= 3 {
		around := func(x float64) []float64 {
			return fill(7, func(k int) float64 { return x + width*float64(k-3)/2 })
		}
		try(around(best[0]), around(best[1]))
	}
	return best, most - m.profit(i, u[i], u)
}

// regret returns the most that a firm could gain.
func (m roughMarket) regret(u [][2]float64) (most float64) {
	for i := range u {
		_, gain := m.bestReply(i, u)
		most = max(most, gain)
	}
	return most
}

// replies lets the firms reply in turn, and reports whether they came to rest.
func (m roughMarket) replies(u [][2]float64) bool {
	for range 40 {
		before := slices.Clone(u)
		for i := range u {
			u[i], _ = m.bestReply(i, u)
		}
		if slices.Equal(before, u) {
			return true
		}
	}
	return false
}

func (m roughMarket) actions(u [][2]float64) (x []float64) {
	for i, f := range m.firms {
		for h := range m.demand {
			x = append(x, f.offset+f.unit*u[i][h])
		}
	}
	return x
}

func (m roughMarket) sales(x []float64) [][2]float64 {
	u := make([][2]float64, len(m.firms))
	for j, action := range x {
		f := m.firms[j/len(m.demand)]
		u[j/len(m.demand)][j%len(m.demand)] = (action - f.offset) / f.unit
	}
	return u
}

// smoothed returns the market without what its slopes do not show, whose equilibrium is a
// stationary point of the rough one.
func (m roughMarket) smoothed() roughMarket {
	m.firms = slices.Clone(m.firms)
	for i := range m.firms {
		m.firms[i].fixed, m.firms[i].step = 0, 0
	}
	return m
}

// Profits are in the hundreds. A verdict at a tolerance of 1e-4 leaves a firm less than 1
// to gain, and one at 1e-10 less than 1e-4.
func TestVerdictsAgreeWithBruteForce(t *testing.T) {
	var settled, refuted, equilibria, refused, solvable, unsolved int
	for name, d := range trials(120) {
		m := d.roughMarket()
		g := m.game()
		judge := func(u [][2]float64) bool {
			ok := must(solve.Certify(g, solve.Point{Actions: m.actions(u)})).Settled(1e-4)
			if ok {
				if settled++; m.regret(m.sales(m.actions(u))) > 1 {
					refuted++
					t.Errorf("game %s: %v is called settled, but a firm can gain %g", name, u, m.regret(u))
				}
			}
			return ok
		}
		u := make([][2]float64, len(m.firms))
		m.smoothed().replies(u)
		judge(u)
		exists := m.replies(u)
		if exists {
			if equilibria++; !judge(u) {
				refused++
				t.Logf("game %s: the equilibrium %v is refused: %+v", name, u, must(solve.Certify(g, solve.Point{Actions: m.actions(u)})))
			}
			u[0][0] = min(u[0][0]+1e-3, m.firms[0].capacity) // perhaps over an edge
			judge(u)
			solvable++
		}
		switch s := must(solve.Equilibrium(t.Context(), g, solve.Options{})); {
		case s.Settled(solve.DefaultTolerance):
			if settled++; m.regret(m.sales(s.Actions)) > 1e-4 {
				refuted++
				t.Errorf("game %s: solved as %v, but a firm can gain %g", name, m.sales(s.Actions), m.regret(m.sales(s.Actions)))
			}
		case exists:
			unsolved++
			t.Logf("game %s is not solved: %+v", name, s.Certificate)
		}
	}
	t.Logf("%d settled verdicts, of which brute force refutes %d; %d true equilibria, of which %d are refused; %d games with one, of which %d are not solved",
		settled, refuted, equilibria, refused, solvable, unsolved)
	if refused > equilibria/50 || unsolved > solvable/50 {
		t.Error("too many refusals")
	}
}
