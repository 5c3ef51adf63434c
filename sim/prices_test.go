package sim_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

func tiedFirms(t *testing.T, count int, capacity float64, payoff string, shared ...string) *game.Formula {
	t.Helper()
	g, err := game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"c": {Values: []float64{10, 8, 6}}},
		Players: []game.FormulaPlayer{{
			Name: "q", Count: count, Maximize: payoff,
			Set: set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(capacity)},
		}},
		Shared: shared,
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestPlayersLearnTheVariationalEquilibrium(t *testing.T) {
	const market = "q[i] * (100 - sum(q) - c[i])"
	for name, c := range map[string]struct {
		game            *game.Formula
		actions, prices []float64
	}{
		"cap":          {tiedFirms(t, 3, 100, market, "sum(q) <= 60"), []float64{18, 20, 22}, []float64{12}},
		"loose bounds": {tiedFirms(t, 3, 1e9, market, "sum(q) <= 60"), []float64{18, 20, 22}, []float64{12}},
		"other units":  {tiedFirms(t, 3, 100, "1e6 * "+market, "sum(q) / 1e5 <= 60 / 1e5"), []float64{18, 20, 22}, []float64{12e11}},
		"slack":        {tiedFirms(t, 3, 100, market, "sum(q) <= 1e9"), []float64{21, 23, 25}, []float64{0}},
		"equation":     {tiedFirms(t, 3, 100, market, "sum(q) == 75"), []float64{23, 25, 27}, []float64{-8}},
		"two":          {tiedFirms(t, 3, 100, market, "q[0] >= 40", "q[1] + q[2] <= 30"), []float64{40, 14, 16}, []float64{20, 8}},
		"flat payoffs": {tiedFirms(t, 3, 10, "c[i] * q[i]", "sum(q) <= 15"), []float64{10, 5, 0}, []float64{8}},
	} {
		end, err := sim.Run(t.Context(), c.game, learn.DMD{Regularizer: learn.Euclidean}, sim.Config{Rounds: 10000})
		if err != nil {
			t.Fatal(err)
		}
		near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-4*max(math.Abs(want), 1) }
		if prices := c.game.NetPrices(end.Prices); !slices.EqualFunc(end.Actions, c.actions, near) || !slices.EqualFunc(prices, c.prices, near) {
			t.Errorf("%s: ended at %v with prices %v, want %v and %v", name, end.Actions, prices, c.actions, c.prices)
		}
	}
}

func TestThreadsChangeNoBitOfAPricedFormula(t *testing.T) {
	g := tiedFirms(t, 3000, 1, "q[i] * (c[i % 3] - 20 * q[i] - q[(i + 1) % 3000] - sum(q) / 3000)", "sum(q) <= 300")
	var first string
	for _, threads := range []int{1, 3} {
		end, err := sim.Run(t.Context(), g, learn.Adaptive{}, sim.Config{Rounds: 50, Threads: threads})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(end.Prices, end.Actions); threads == 1 {
			first = got
		} else if got != first {
			t.Errorf("%d threads give %.60s, and one %.60s", threads, got, first)
		}
	}
}

func TestInfeasibleConstraintsAreRefused(t *testing.T) {
	const market = "q[i] * (100 - sum(q) - c[i])"
	for name, g := range map[string]*game.Formula{
		"linear":                 tiedFirms(t, 3, 100, market, "sum(q) >= 301"),
		"beside a nonlinear one": tiedFirms(t, 3, 100, market, "sum(q) >= 301", "sum(q^2) <= 1e5"),
		"with a player's own":    aiming(nil, "x[i][0] >= 1", "x[i][0] + x[(i + 1) % 3][0] <= 1"),
	} {
		if _, err := sim.Run(t.Context(), g, learn.Adaptive{}, sim.Config{Rounds: 1}); !errors.Is(err, solve.ErrInfeasible) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
	// The search for a feasible point cannot leave the middle, but that proves nothing.
	ring := tiedFirms(t, 3, 100, market, "sum((q - 50)^2) >= 1")
	if _, err := sim.Run(t.Context(), ring, learn.Adaptive{}, sim.Config{Rounds: 1}); err != nil {
		t.Error(err)
	}
}
