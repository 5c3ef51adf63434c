package solve_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// custom is a user's own game, of which the package knows only the gradients.
type custom struct {
	sets     set.Product
	gradient func(v, x []float64)
	matrix   [][]float64
	upper    []float64
}

func (g custom) Sets() set.Product                { return g.sets }
func (g custom) Gradient(v, x []float64, _ int)   { g.gradient(v, x) }
func (g custom) Shared() ([][]float64, []float64) { return g.matrix, g.upper }

// affine is a game that vouches for a constant Hessian.
type affine struct{ custom }

func (affine) Affine() bool { return true }

// opaque hides what a built-in game knows of itself.
func opaque(g game.Game) custom {
	evaluate := game.Evaluator(g)
	return custom{sets: g.Sets(), gradient: func(v, x []float64) { evaluate(v, x, 0) }}
}

// intervals returns the sets of n players who each pick a number.
func intervals(n int, lower, upper float64) set.Product {
	return set.Product{set.Repeat(set.Box{Lower: []float64{lower}, Upper: []float64{upper}}, n)}
}

// linear returns the game on [−1, 1]ⁿ whose gradients are a·x.
func linear(a ...[]float64) affine {
	return affine{custom{sets: intervals(len(a), -1, 1), gradient: func(v, x []float64) {
		for i, row := range a {
			v[i] = dot(row, x)
		}
	}}}
}

// contest is Tullock's, which is undefined where nobody spends.
func contest(n int, upper float64) custom {
	return custom{sets: intervals(n, 0, upper), gradient: func(v, x []float64) {
		total := sum(x)
		for i := range x {
			v[i] = (total-x[i])/(total*total) - 1
		}
	}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dot(a, b []float64) (total float64) {
	for k := range a {
		total += a[k] * b[k]
	}
	return total
}

func sum(x []float64) (total float64) {
	for _, entry := range x {
		total += entry
	}
	return total
}

func scaled(factor float64, x []float64) []float64 {
	return fill(len(x), func(k int) float64 { return factor * x[k] })
}

func fill(n int, entry func(k int) float64) []float64 {
	x := make([]float64, n)
	for k := range x {
		x[k] = entry(k)
	}
	return x
}

// dice draws the parts of random games.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 7))} }

// scale returns a number within so many powers of ten of 1.
func (d dice) scale(powers float64) float64 { return math.Pow(10, powers*(2*d.Float64()-1)) }

func (d dice) normals(n int) []float64 { return fill(n, func(int) float64 { return d.NormFloat64() }) }

func (d dice) scales(n int, unit, powers float64) param.Vector {
	return param.List(fill(n, func(int) float64 { return unit * d.scale(powers) })...)
}

// set returns a set of any type, of about the given size.
func (d dice) set(n int, unit float64) set.Set {
	switch d.IntN(6) {
	case 0:
		return set.Simplex{N: n, Total: unit}
	case 1:
		return set.Budget{N: n, Total: unit}
	case 2:
		return set.Ball{Center: scaled(unit, d.normals(n)), Radius: unit}
	case 3:
		return unknownSet{set.Budget{N: n, Total: unit}}
	case 4:
		return set.Box{Lower: make([]float64, n), Upper: slices.Repeat([]float64{1e9 * unit}, n)}
	default:
		return set.Box{Lower: slices.Repeat([]float64{-unit}, n), Upper: slices.Repeat([]float64{unit}, n)}
	}
}

// unknownSet is a user's own set, as a polytope is to the solver.
type unknownSet struct{ set.Set }

// planted returns a stable game, in odd units, that is built around its one
// equilibrium. Some of its shared constraints bind.
func (d dice) planted(players, constraints int) (custom, []float64) {
	var (
		g                   custom
		answer, push        []float64
		units, payoffs      []float64
		actionUnit, payUnit = d.scale(6), d.scale(6)
	)
	for range players {
		n, unit, pay := 1+d.IntN(4), actionUnit*d.scale(1), payUnit
		if constraints == 0 {
			pay *= d.scale(3)
		}
		s, y, x := d.set(n, unit), scaled(unit, d.normals(n)), make([]float64, n)
		s.Project(x, y)
		g.sets, answer = append(g.sets, set.Repeat(s, 1)), append(answer, x...)
		firmness := float64(d.IntN(5)) / 2 // 0 makes a bound degenerate
		for k := range x {
			push, units, payoffs = append(push, firmness*(y[k]-x[k])/unit), append(units, unit), append(payoffs, pay)
		}
	}
	n := len(answer)
	a, u, skew := make([][]float64, n), d.normals(n), float64(d.IntN(3))
	for i := range a {
		a[i] = scaled(u[i], u)
		a[i][i] += d.scale(1)
		for j := range i {
			turn := skew * d.NormFloat64()
			a[i][j], a[j][i] = a[i][j]+turn, a[j][i]-turn
		}
	}
	for range constraints {
		row, price := d.normals(n), float64(d.IntN(3))
		rowUnit := d.scale(4)
		g.matrix = append(g.matrix, fill(n, func(k int) float64 { return rowUnit * row[k] / units[k] }))
		g.upper = append(g.upper, dot(g.matrix[len(g.upper)], answer))
		if price == 0 {
			g.upper[len(g.upper)-1] += rowUnit
		}
		push = fill(n, func(k int) float64 { return push[k] + price*row[k] })
	}
	cubic := float64(d.IntN(2))
	g.gradient = func(v, x []float64) {
		e := fill(n, func(k int) float64 { return (x[k] - answer[k]) / units[k] })
		for i := range v {
			v[i] = payoffs[i] / units[i] * (push[i] - dot(a[i], e) - cubic*e[i]*e[i]*e[i])
		}
	}
	return g, answer
}

// market returns a Cournot game in odd units, perhaps with owners and ties.
func (d dice) market(plants int) *game.Cournot {
	money, amount := d.scale(6), d.scale(6)
	spec := game.CournotSpec{
		Intercept: 100 * money, Slope: money / amount * d.scale(1),
		Cost:     param.List(fill(plants, func(int) float64 { return money * 10 * float64(d.IntN(8)) })...),
		Capacity: d.scales(plants, amount*[]float64{3, 1e9}[d.IntN(2)], 1),
	}
	if d.IntN(2) == 0 {
		spec.QuadraticCost = param.List(fill(plants, func(int) float64 { return float64(d.IntN(2)) * money / amount * d.scale(2) })...)
	}
	if owners := d.IntN(2) * (1 + d.IntN(plants)); owners > 0 {
		for range plants {
			spec.Owner = append(spec.Owner, string(rune('A'+d.IntN(owners))))
		}
	}
	return must(game.NewCournot(spec))
}

// auction returns a Kelly game in odd units, in which some resources have no barrier.
func (d dice) auction(players, resources int) *game.Kelly {
	money, amount, barrier := d.scale(6), d.scale(6), d.scale(2)
	return must(game.NewKelly(game.KellySpec{
		Gain: d.scales(players, money/amount, d.Float64()), Supply: d.scales(resources, amount, 1),
		Budget:  d.scales(players, money*[]float64{0.01, 0.3, 1, 1e9}[d.IntN(4)], 1),
		Barrier: param.List(fill(resources, func(int) float64 { return float64(d.IntN(3)) * money * barrier * d.scale(1) })...),
	}))
}

// network returns a congestion game in odd units, whose routes overlap.
func (d dice) network(model string, players, resources int) *game.Congestion {
	spec := game.CongestionSpec{Model: model, Resources: map[string][]float64{}}
	cost, load, degree := d.scale(6), d.scale(6), 1+d.IntN(4)
	name := func(s int) string { return string(rune('A' + s)) }
	for s := range resources {
		spec.Resources[name(s)] = fill(degree+1, func(power int) float64 {
			return float64(d.IntN(3)) * cost * d.scale(1) / math.Pow(load*math.Sqrt(float64(players)), float64(power))
		})
	}
	for range players {
		player := game.CongestionPlayer{Load: load * d.scale(1)}
		for range 1 + d.IntN(5) {
			var route []string
			for _, s := range d.Perm(resources)[:1+d.IntN(min(3, resources))] {
				route = append(route, name(s))
			}
			player.Routes = append(player.Routes, route)
		}
		spec.Players = append(spec.Players, player)
	}
	return must(game.NewCongestion(spec))
}

// solved returns an equilibrium of g, which must meet the default tolerance.
func solved(t *testing.T, g game.Game) *solve.Solution {
	t.Helper()
	s, err := solve.Equilibrium(t.Context(), g, solve.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !s.Settled(solve.DefaultTolerance) {
		t.Fatalf("relative gap %g, gap %g", s.Relative, s.Gap)
	}
	return s
}

func near(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if distance := solve.Distance(got, want); !(distance <= tolerance) {
		t.Errorf("got %.9g, want %.9g: a relative distance of %g", got[:min(len(got), 8)], want[:min(len(want), 8)], distance)
	}
}

func relative(t *testing.T, g game.Game, x ...float64) float64 {
	t.Helper()
	c, err := solve.Certify(g, solve.Point{Actions: x})
	if err != nil {
		t.Fatal(err)
	}
	return c.Relative
}
