package game_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/param"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func randomProfile(g game.Game) []float64 {
	random, x := rand.New(rand.NewPCG(5, 5)), make([]float64, g.Sets().Size())
	for j := range x {
		x[j] = 0.5 + random.Float64()
	}
	return x
}

// difference returns the central difference of f, a vector of size n, along coordinate j.
func difference(n int, x []float64, j int, f func(dst, x []float64)) []float64 {
	const h = 1e-6
	up, down, moved := make([]float64, n), make([]float64, n), slices.Clone(x)
	moved[j] += h
	f(up, moved)
	moved[j] -= 2 * h
	f(down, moved)
	for k := range up {
		up[k] = (up[k] - down[k]) / (2 * h)
	}
	return up
}

func agree(a, b float64) bool { return math.Abs(a-b) <= 1e-5*(1+math.Abs(b)) }

// checkDerivatives compares the gradients with differences of the payoffs, and their
// Jacobian with differences of the gradients.
func checkDerivatives(t *testing.T, name string, g *game.Formula) {
	t.Helper()
	x, sets := randomProfile(g), g.Sets()
	v, inBlocks := make([]float64, len(x)), make([]float64, len(x))
	g.Gradient(v, x, 0)
	game.Evaluator(g)(inBlocks, x, 0)
	flat := must(problem.Of(g).Jacobian(1e6))(x, 0).Flatten()
	jacobian := flat.Dense()
	for j := range x {
		want := difference(sets.Players(), x, j, func(u, x []float64) { g.Payoffs(u, x, 0) })[sets.Owner(j)]
		if !agree(v[j], want) || !agree(inBlocks[j], want) {
			t.Fatalf("%s: gradient %d is %v, and in blocks %v; want %v", name, j, v[j], inBlocks[j], want)
		}
		for k, want := range difference(len(x), x, j, func(v, x []float64) { g.Gradient(v, x, 0) }) {
			if !agree(jacobian[k][j], want) {
				t.Fatalf("%s: entry %d, %d of the Jacobian is %v, want %v", name, k, j, jacobian[k][j], want)
			}
		}
	}
}

// holdings has plants g, stores s, a trader z and a buyer y, some with the same owners.
func holdings(plants int, payoff string, constraints ...game.Definition) game.FormulaSpec {
	owners, box := make([]string, plants), boxSpec(param.All(0), param.All(9))
	for i := range owners {
		owners[i] = "cabab"[i%5:][:1]
	}
	cost, _ := param.Range(1, 2).Expand("cost", plants, param.Finite)
	return game.FormulaSpec{
		Params: map[string]param.Array{"cost": {Values: cost}},
		Let: []game.Definition{
			{Name: "n", Formula: "len(cost)"},
			{Name: "supply", Formula: "sum(u in 0..n - 1, g[u]) + s[0] + s[1]"},
			{Name: "price", Formula: "50 / (supply + z)"},
			{Name: "margin", Formula: "price - cost[i]"},
		},
		Players: []game.FormulaPlayer{
			{Name: "y", Set: box, Maximize: "y * sum(price) - y^2"},
			{Name: "g", Count: plants, Size: 2, Owner: owners, Set: box, Maximize: payoff, Constraints: constraints},
			{Name: "s", Count: 2, Size: 2, Owner: []string{"d", "b"}, Set: box, Maximize: "dot(price, s[i]) * g[0][i]"},
			{Name: "z", Owner: []string{"a"}, Set: box, Minimize: "z * sum(price^2) * y"},
		},
	}
}

func TestOwnersFollowTheSumOfTheirPayoffs(t *testing.T) {
	for _, plants := range []int{1, 2, 7, 40} {
		for _, payoff := range []string{
			"sum(margin * g[i])",
			"sum(margin * margin * g[i]) + sum(sum(j in 0..n - 1, supply * g[j]))",
			"g[i][0] * g[(i + 1) % n][1]^2 * g[0][0] * s[i % 2][1] * z",
			"sum(j in 0..i, g[j][0]) * g[i][1] + g[0][i % 2]^3",
			"sum(j in 0..n - 1, g[i][0] / (g[i][1] + cost[j] * g[j][0]))",
			"max(g[i]) * max(supply) * log(sum(g))",
		} {
			checkDerivatives(t, fmt.Sprint(plants, " plants, ", payoff), must(game.NewFormula(holdings(plants, payoff))))
		}
	}
}

func TestOwnersKeepTheJacobianInProportion(t *testing.T) {
	const plants = 5000
	g := must(game.NewFormula(holdings(plants, "sum(margin * g[i])")))
	if _, err := problem.Of(g).Jacobian(60 * plants); err != nil {
		t.Error(err)
	}
}

// The curvature of the constraints is the derivative of what their owners pay.
func TestOwnConstraintsArePaidByTheirOwners(t *testing.T) {
	spec := holdings(7, "sum(g[i])",
		game.Definition{Name: "mix", Formula: "1 <= g[i][k] * supply[k] * g[(i + 2) % n][0] <= 9 for k in 0..1"},
		game.Definition{Formula: "sum(g[i]^2) * z == y"})
	spec.NamedShared = []game.Definition{{Name: "cap", Formula: "price[k] * y <= 3 for k in 1..1"}}
	g := must(game.NewFormula(spec))
	system, x := must(problem.Of(g).Constraints()), randomProfile(g)
	prices, _ := param.Range(1, 3).Expand("prices", system.Len(), param.Finite)
	rows := system.Linearize()
	paid := func(v, x []float64) {
		rows.MoveTo(x)
		rows.Charge(v, prices)
	}
	flat := must(system.Curvature())(x, prices).Flatten()
	for j := range x {
		for k, want := range difference(len(x), x, j, paid) {
			if got := -flat.Dense()[k][j]; !agree(got, want) {
				t.Fatalf("entry %d, %d is %v, want %v", k, j, got, want)
			}
		}
	}
	for row, want := range map[int]string{0: "cap[1]", 4: "g[1].mix[1] (lower)", 15: "g[0].mix[0] (upper)", 32: "g[1].constraints.1"} {
		if got := g.RowName(row); got != want {
			t.Errorf("row %d is %s, want %s", row, got, want)
		}
	}
}

// oneByOne returns a contest among players who are written one by one.
func oneByOne(count int) game.FormulaSpec {
	var spec game.FormulaSpec
	terms := make([]string, count)
	for k := range count {
		name := fmt.Sprint("q", k)
		terms[k] = "sum(" + name + ")"
		spec.Players = append(spec.Players, game.FormulaPlayer{
			Name: name, Size: 1 + k%2, Set: boxSpec(param.All(0), param.All(9)), Maximize: fmt.Sprintf("sum(%s * price - %d * %[1]s^2)", name, k),
		})
	}
	spec.Let = []game.Definition{{Name: "price", Formula: "1000 / (" + strings.Join(terms, " + ") + ")"}}
	return spec
}

func TestPlayersWrittenOneByOneShareATotal(t *testing.T) {
	checkDerivatives(t, "one by one", must(game.NewFormula(oneByOne(90))))
}

func BenchmarkCompileOneByOne(b *testing.B) {
	spec := oneByOne(5000)
	for b.Loop() {
		must(problem.Of(must(game.NewFormula(spec))).Jacobian(1e6))
	}
}

func TestAChainOfNamesDoesNotDouble(t *testing.T) {
	spec := game.FormulaSpec{
		Let:     []game.Definition{{Name: "a0", Formula: "x"}},
		Players: []game.FormulaPlayer{{Name: "x", Size: 2, Set: boxSpec(param.All(0), param.All(9)), Maximize: "sum(a80)"}},
	}
	for k := range 80 {
		spec.Let = append(spec.Let, game.Definition{Name: fmt.Sprint("a", k+1), Formula: fmt.Sprintf("sin(a%d) + a%[1]d / 9", k)})
	}
	checkDerivatives(t, "chain", must(game.NewFormula(spec)))
}

func TestPricedPayoffsChargeEveryRowOfAnOwner(t *testing.T) {
	g := must(game.NewFormula(holdings(7, "sum(margin * g[i])", game.Definition{Formula: "g[i] + 2 * g[(i + 2) % n] + z <= 3"})))
	priced := must(problem.NewPriced(t.Context(), problem.Of(g))).Problem()
	x, sets := randomProfile(priced), priced.Sets()
	v := make([]float64, len(x))
	priced.Gradient(v, x, 0)
	for j := range g.Sets().Size() {
		if want := difference(sets.Players(), x, j, func(u, x []float64) { priced.Payoffs(u, x, 0) })[sets.Owner(j)]; math.Abs(v[j]-want) > 1e-3*(1+math.Abs(want)) {
			t.Fatalf("gradient %d is %v, want %v", j, v[j], want)
		}
	}
}
