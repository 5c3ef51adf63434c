package game_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

func taxedMarket(t *testing.T, vary []string, tax, limit float64, emits ...float64) *game.Formula {
	t.Helper()
	g, err := game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"tax": {Values: []float64{tax}}, "limit": {Values: []float64{limit}}, "emits": {Values: emits}},
		Players: []game.FormulaPlayer{{
			Name: "q", Count: 3, Set: boxSpec(param.All(0), param.All(100)), Maximize: "q[i] * (100 - sum(q) - tax * emits[i])",
		}},
		Shared: []string{"dot(emits, q) <= limit", "q[0] == q[1]"},
		Vary:   vary,
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// behaviour lists what a game does at one profile.
func behaviour(g *game.Formula) []any {
	x, v, u, split := []float64{1, 2, 3}, make([]float64, 3), make([]float64, 3), make([]float64, 3)
	g.Gradient(v, x, 0)
	g.Payoffs(u, x, 0)
	game.Evaluator(g)(split, x, 0)
	matrix, upper := g.Shared()
	return []any{v, u, split, matrix, upper, g.Sets()[0]}
}

func TestWithParamsIsTheGameWrittenWithThem(t *testing.T) {
	g := taxedMarket(t, []string{"tax", "limit", "emits"}, 0, 50, 1, 1, 1)
	changed, err := g.WithParams(5, 40, 1, 2, 4)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := behaviour(changed), behaviour(taxedMarket(t, nil, 5, 40, 1, 2, 4)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := behaviour(g), behaviour(taxedMarket(t, nil, 0, 50, 1, 1, 1)); !reflect.DeepEqual(got, want) {
		t.Errorf("the first game became %v, want %v", got, want)
	}
	for want, values := range map[string][]float64{"hold 5 numbers, not 1": {1}, "finite": {0, math.Inf(1), 1, 1, 1}} {
		if _, err := g.WithParams(values...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestVariedParamsMoveBoundsTotalsAndOwnConstraints(t *testing.T) {
	g := must(must(game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"cap": {Values: []float64{1, 2}}},
		Vary:   []string{"cap"},
		Players: []game.FormulaPlayer{
			{Name: "x", Count: 2, Set: boxSpec(param.All(0), param.Vector{}), SetFormulas: game.SetFormulas{Upper: "2 * cap[i]"}, Maximize: "x[i]"},
			{
				Name: "y", Size: 2, Set: set.Spec{Type: "budget"}, SetFormulas: game.SetFormulas{Total: "sum(cap)"}, Maximize: "2 * y[0] + y[1]",
				Constraints: []game.Definition{{Formula: "y[0]^2 <= cap[0]"}},
			},
		},
	})).WithParams(4, 5))
	found := must(solve.Equilibrium(t.Context(), g, solve.Options{}))
	if want := []float64{8, 10, 2, 7}; !slices.EqualFunc(found.Actions, want, agree) {
		t.Errorf("got %v, want %v", found.Actions, want)
	}
}
