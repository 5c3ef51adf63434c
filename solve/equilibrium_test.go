package solve_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/solve"
)

func TestPublishedEquilibria(t *testing.T) {
	var expected struct{ Cases map[string][]float64 }
	if err := json.Unmarshal(must(os.ReadFile("testdata/equilibria/expected.json")), &expected); err != nil || len(expected.Cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for name, want := range expected.Cases {
		t.Run(name, func(t *testing.T) {
			s := solved(t, must(scenario.Load(filepath.Join("testdata/equilibria", name+".yaml"))).Game)
			if !slices.EqualFunc(s.Actions, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-6 }) || s.Stationary {
				t.Errorf("got %+v, want %v", s, want)
			}
		})
	}
}

func TestContestsWhosePayoffsAreUndefinedAtZero(t *testing.T) {
	for _, n := range []int{2, 5, 400} {
		want := slices.Repeat([]float64{float64(n-1) / float64(n*n)}, n)
		for _, bound := range []float64{1, 1e9} {
			near(t, solved(t, contest(n, bound)).Actions, want, 1e-10)
			auction := must(game.NewKelly(game.KellySpec{Players: n, Gain: param.All(1), Budget: param.All(bound), Supply: param.List(1)}))
			near(t, solved(t, auction).Actions, want, 1e-12)
		}
		near(t, solved(t, started{contest(n, 1), make([]float64, n)}).Actions, want, 1e-10)
	}
}

func TestLargeMarkets(t *testing.T) {
	const n = 20_000
	alike := must(game.NewCournot(game.CournotSpec{
		Players: n, Intercept: 100, Slope: 1e-3, Cost: param.All(10), Capacity: param.All(1e9),
	}))
	want := slices.Repeat([]float64{90 / 1e-3 / (n + 1)}, n)
	near(t, solved(t, alike).Actions, want, 1e-13)
	near(t, solved(t, opaque(alike)).Actions, want, 1e-10)
	near(t, solved(t, opaque(ladder(n))).Actions, solved(t, ladder(n)).Actions, 1e-10)
}

func TestOwnersRunTheirPlantsAtOneMarginalCost(t *testing.T) {
	// A monopolist's marginal revenue 100 − 2Q meets 10 + 2x and 20 at x = 5 and Q = 40.
	g := must(game.NewCournot(game.CournotSpec{
		Intercept: 100, Slope: 1, Cost: param.List(10, 20, 30), QuadraticCost: param.List(1, 0, 0),
		Capacity: param.All(1e9), Owner: []string{"a", "a", "a"},
	}))
	near(t, solved(t, g).Actions, []float64{5, 35, 0}, 1e-14)
}

func TestGamesWithNothingAtStake(t *testing.T) {
	shut := must(game.NewCournot(game.CournotSpec{Intercept: 5, Slope: 1, Cost: param.List(1, 2), Capacity: param.All(0)}))
	broke := must(game.NewKelly(game.KellySpec{Gain: param.List(1, 2), Budget: param.All(0), Supply: param.List(1), Barrier: param.All(1)}))
	for _, g := range []game.Game{shut, opaque(shut), broke, opaque(broke)} {
		near(t, solved(t, g).Actions, []float64{0, 0}, 0)
	}
	empty := must(game.NewKelly(game.KellySpec{Gain: param.List(1, 1), Budget: param.All(1), Supply: param.List(1, 0)}))
	near(t, solved(t, empty).Actions, []float64{0.25, 0, 0.25, 0}, 1e-14)
}

func TestAPayoffsMinimumIsNoAnswer(t *testing.T) {
	// The middle of the set is stationary, and the worst that the player can do.
	s := solved(t, scalar(-2, 2, func(x float64) float64 { return x - x*x*x }))
	near(t, []float64{math.Abs(s.Actions[0])}, []float64{1}, 1e-10)
}

// jumpy is a game that owns up to kinks.
type jumpy struct{ custom }

func (jumpy) Smooth() bool { return false }

func TestEquilibriaAtKinks(t *testing.T) {
	// Each seller earns 4 a unit until its demand, 2 + i − Σx/10, is met, and then loses 1.
	g := jumpy{custom{sets: intervals(3, 0, 10), gradient: func(v, x []float64) {
		for i := range v {
			if v[i] = 4; x[i] > float64(2+i)-sum(x)/10 {
				v[i] = -1
			}
		}
	}}}
	want := []float64{17.0 / 13, 30.0 / 13, 43.0 / 13}
	near(t, solved(t, g).Actions, want, 1e-10)
	between(t, "the relative gap", relative(t, g, scaled(1.001, want)...), 0.0009, 0.0011)
}

func TestMissesAreHonest(t *testing.T) {
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	infeasible := opaque(trio(1, 1, 50))
	infeasible.matrix, infeasible.upper = [][]float64{{1, 1, 1}}, []float64{-1}
	lone := must(game.NewKelly(game.KellySpec{Gain: param.List(1), Budget: param.All(1), Supply: param.List(1)}))
	for name, s := range map[string]*solve.Solution{
		"stopped":        must(solve.Equilibrium(stopped, contest(3, 1), solve.Options{})),
		"infeasible":     must(solve.Equilibrium(t.Context(), infeasible, solve.Options{})),
		"no equilibrium": must(solve.Equilibrium(t.Context(), lone, solve.Options{})),
	} {
		if s.Settled(1e-2) || math.IsNaN(s.Gap) || math.IsNaN(s.Relative) && s.Reason == "" {
			t.Errorf("%s: got %+v", name, s)
		}
	}
	nowhere := scalar(0, 1, func(float64) float64 { return math.NaN() })
	if _, err := solve.Equilibrium(t.Context(), nowhere, solve.Options{}); err == nil || !strings.Contains(err.Error(), "player 0") {
		t.Errorf("a payoff that is nowhere defined gave %v", err)
	}
}

func TestRulerMeasuresToTheNearestEquilibrium(t *testing.T) {
	coordination := linear([]float64{-1, 3}, []float64{3, -1})
	line := linear([]float64{-1, 1}, []float64{1, -1})
	for _, c := range []struct {
		game    game.Game
		x, want []float64
	}{
		{trio(1, 1, 50), []float64{1, 2, 3}, []float64{30, 20, 10}},
		{contest(2, 1), []float64{0, 0}, []float64{0.25, 0.25}},
		{coordination, []float64{0.9, 1}, []float64{1, 1}},
		{coordination, []float64{-0.9, -1}, []float64{-1, -1}},
		{line, []float64{0.4, 0.6}, []float64{0.5, 0.5}},
	} {
		ruler, at := must(solve.NewRuler(t.Context(), c.game, 0)), solve.Point{Actions: c.x}
		near(t, ruler.Nearest(at), c.want, 0.02)
		want := solve.Distance(c.x, c.want)
		between(t, "the distance", ruler.Distance(at), 0.98*want, 1.02*want)
		if d := ruler.Distance(solve.Point{}); !math.IsNaN(d) {
			t.Errorf("an empty point is %v away", d)
		}
	}
}
