package game_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/param"
)

// A writer makes up formulas over the names of holdings. Their values stay positive
// and moderate, and so are defined and can be checked by differences.
type writer struct {
	*rand.Rand
	indices []string // each from 0 to n − 1
}

func (w writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w writer) index() string {
	form := w.pick("#", "#", "#", "n - 1 - #", "(# + 1) % n", "floor(# / 2)", "min(# + 1, n - 1)", "0")
	return strings.ReplaceAll(form, "#", w.pick(w.indices...))
}

// fill replaces N by a number, V by a vector of two, I by an index, and J by a new one
// that holds from there on.
func (w writer) fill(form string, depth int) string {
	var text strings.Builder
	outer, fresh := w, fmt.Sprint("j", len(w.indices))
	for _, r := range form {
		switch r {
		case 'N':
			text.WriteString("(" + w.number(depth-1) + ")")
		case 'V':
			text.WriteString("(" + w.vector(depth-1) + ")")
		case 'I':
			text.WriteString(outer.index())
		case 'J':
			w.indices = append(slices.Clip(outer.indices), fresh, fresh)
			text.WriteString(fresh)
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (w writer) number(depth int) string {
	if depth <= 0 {
		return w.fill(w.pick("g[I][0]", "g[I][(I) % 2]", "cost[I]", "z", "s[(I) % 2][1]", "price[1] / 9"), 0)
	}
	forms := []string{"N + N", "N * N", "N / (1 + N)", "sqrt(N)", "sum(V)", "dot(V, V)", "V[(I) % 2]", "N^cost[I]", "max(V * [1, 1.37])"}
	if len(w.indices) < 5 {
		forms = append(forms, "sum(J in 0..n - 1, N) / n", "1 + sum(J in 0..I, N) / n", "1 + sum(J in I..n - 1, N) / n",
			"1 + sum(J in 0..n - 1 if J % 3 == I, N) / n", "1 + sum(J in 1..n - 1 if J != I, N) / n", "[N for J in 0..n - 1][I]")
	}
	return w.fill(w.pick(forms...), depth)
}

func (w writer) vector(depth int) string {
	if depth <= 0 {
		return w.fill(w.pick("g[I]", "s[0]", "supply / n", "dot(cost, g) / n"), 0)
	}
	return w.fill(w.pick("V * V", "V + N", "[N, N]", "[V[1], N, N][1..2]", "log(1 + V)", "dot([V, V], V)"), depth)
}

// checkParamDerivatives compares the gradients' Jacobian in the params with differences.
func checkParamDerivatives(t *testing.T, name string, g *game.Formula) {
	t.Helper()
	x := randomProfile(g)
	model, params := g.Model()
	flat := must(model.Field.Jacobian(formula.Params, formula.NoLimit)).Evaluator(nil)(formula.Point{Profile: x, Params: params}).Flatten()
	jacobian := flat.Dense()
	for j := range params {
		for k, want := range difference(len(x), params, j, func(v, params []float64) { must(g.WithParams(params...)).Gradient(v, x, 0) }) {
			if !agree(jacobian[k][j], want) {
				t.Fatalf("%s: gradient %d changes with param %d by %v, want %v", name, k, j, jacobian[k][j], want)
			}
		}
	}
}

func TestRandomFormulasHaveTheirDerivatives(t *testing.T) {
	for seed := range uint64(120) {
		w, plants := writer{rand.New(rand.NewPCG(seed, 1)), []string{"i"}}, []int{1, 2, 5, 6, 7, 34}[seed%6]
		spec := holdings(plants, "g[i][1] * log(1 + "+w.number(3)+")")
		if seed%5 < 2 {
			spec.Players[1].Owner = nil
		}
		name := fmt.Sprint("seed ", seed, ": ", spec.Players[1].Maximize)
		checkDerivatives(t, name, must(game.NewFormula(spec)))
		if spec.Vary = []string{"cost"}; plants < 10 {
			checkParamDerivatives(t, name, must(game.NewFormula(spec)))
		}
	}
}

func TestSumsByGroupStayInProportion(t *testing.T) {
	const plants, buses = 20_000, 5000
	bus := make([]float64, plants)
	for u := range bus {
		bus[u] = float64(u * 7 % buses)
	}
	g := must(game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"bus": {Values: bus}},
		Let:    []game.Definition{{Name: "supply", Formula: "[sum(u in 0..len(g) - 1 if bus[u] == n, g[u]) for n in 0..4999]"}},
		Players: []game.FormulaPlayer{
			{Name: "g", Count: plants, Set: boxSpec(param.All(0), param.All(9)), Maximize: "g[i] * (9 - supply[bus[i]])"},
		},
		Shared: []string{"supply <= 7"},
	}))
	model, _ := g.Model()
	if _, err := model.Field.Jacobian(formula.Actions, 10*plants); err != nil {
		t.Error(err)
	}
	v := make([]float64, plants)
	if g.Gradient(v, slices.Repeat([]float64{1}, plants), 0); slices.Min(v) != 4 || slices.Max(v) != 4 {
		t.Errorf("the gradients run from %v to %v, want 4", slices.Min(v), slices.Max(v))
	}
}
