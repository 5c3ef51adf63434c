package solve_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/solve"
)

// trio returns a market whose equilibrium is (30, 20, 10) times amount.
func trio(money, amount, capacity float64) *game.Cournot {
	return must(game.NewCournot(game.CournotSpec{
		Intercept: 100 * money, Slope: money / amount,
		Cost: param.List(10*money, 20*money, 30*money), Capacity: param.All(capacity * amount),
	}))
}

func between(t *testing.T, name string, got, least, most float64) {
	t.Helper()
	if !(least <= got && got <= most) {
		t.Errorf("%s is %g, want it from %g to %g", name, got, least, most)
	}
}

func TestGapByHand(t *testing.T) {
	// At (10, 10, 10) the gradients are 50, 40 and 30, and each firm has 40 to spare.
	c := must(solve.Certify(trio(1, 1, 50), solve.Point{Actions: []float64{10, 10, 10}}))
	if c.Gap != 4800 || c.Stationary {
		t.Errorf("got %+v", c)
	}
}

func TestRelativeGapIsFreeOfUnitsAndLooseBounds(t *testing.T) {
	x, want := []float64{31, 19, 10}, 1.0/20
	for _, money := range []float64{1e-9, 1, 1e12} {
		for _, amount := range []float64{1e-9, 1, 1e12} {
			for _, capacity := range []float64{50, 1e9} {
				g := trio(money, amount, capacity)
				for _, g := range []game.Game{g, opaque(g)} {
					between(t, "the relative gap", relative(t, g, scaled(amount, x)...), want*(1-1e-6), want*(1+1e-6))
					between(t, "the relative gap at equilibrium", relative(t, g, 30*amount, 20*amount, 10*amount), 0, 1e-14)
					near(t, solved(t, g).Actions, []float64{30 * amount, 20 * amount, 10 * amount}, 1e-12)
				}
			}
		}
	}
}

// started is a game whose one family has a start.
type started struct {
	custom
	start []float64
}

func (g started) Start(int) []float64 { return g.start }

func TestEquilibriumAtZero(t *testing.T) {
	bowl := func(bound float64) custom { return scalar(-bound, 2*bound, func(x float64) float64 { return -x }) }
	between(t, "at 0", relative(t, bowl(1), 0), 0, 0)
	between(t, "near 0", relative(t, bowl(1), 1e-6), 1e-7, 1e-5)
	between(t, "in a loose set", relative(t, bowl(1e9), 0.5), 0.1, 1)
	between(t, "in a tiny set", relative(t, bowl(1e-9), 0.5e-9), 0.1, 1)
	between(t, "from a start", relative(t, started{bowl(1e9), []float64{1e6}}, 100), 0.99e-4, 1.01e-4)

	// No firm covers its cost: each would like to make −100 times amount.
	for _, amount := range []float64{1e-6, 1, 1e6} {
		g := must(game.NewCournot(game.CournotSpec{
			Players: 1, Intercept: 100, Slope: 1 / amount, Cost: param.All(300), Capacity: param.All(1e9 * amount),
		}))
		between(t, "out of the market", relative(t, g, amount), 0.0099, 0.0101)
	}
	flat := scalar(-1, 2, func(x float64) float64 { return -x * x * x })
	for _, g := range []game.Game{bowl(1), bowl(1e9), flat, started{linear([]float64{-1, 8}, []float64{0.1, -1}).custom, []float64{1, 0.3}}} {
		near(t, solved(t, g).Actions, make([]float64, g.Sets().Size()), 1e-12)
	}
}

func TestEquilibriaThatFormASet(t *testing.T) {
	// Any split that puts a load of 1.5 on each link is an equilibrium.
	player := game.CongestionPlayer{Load: 1, Routes: [][]string{{"a"}, {"b"}}}
	g := must(game.NewCongestion(game.CongestionSpec{
		Model: "wardrop", Resources: map[string][]float64{"a": {1000, 0, 1}, "b": {1000, 0, 1}},
		Players: []game.CongestionPlayer{player, player, player},
	}))
	between(t, "on the set", relative(t, g, 0.9, 0.1, 0.2, 0.8, 0.4, 0.6), 0, 1e-12)
	x := []float64{0.91, 0.09, 0.21, 0.79, 0.41, 0.59}
	want := 0.01 / 0.6
	between(t, "off the set", relative(t, g, x...), 0.8*want, 1.05*want)

	twins := must(game.NewCournot(game.CournotSpec{
		Intercept: 30, Slope: 1, Cost: param.All(10), Capacity: param.All(50), Owner: []string{"a", "a"},
	}))
	between(t, "a firm's equal plants", relative(t, twins, 9, 1), 0, 1e-15)
}

func TestSingularAndIllConditionedJacobians(t *testing.T) {
	flat := scalar(0, 3, func(x float64) float64 { return (1 - x) * (1 - x) * (1 - x) })
	between(t, "near a flat optimum", relative(t, flat, 1.01), 0.005, 0.012)
	near(t, solved(t, flat).Actions, []float64{1}, 1e-9)

	between(t, "with a linear payoff", relative(t, scalar(0, 1e9, func(float64) float64 { return 1e-30 }), 5), 0.9, 1)
	between(t, "with no payoff", relative(t, scalar(0, 1, func(float64) float64 { return 0 }), 0.3), 0, 0)

	// The equilibrium (1, 1) lies in a valley that is nearly level.
	valley := custom{sets: intervals(2, -5, 5), gradient: func(v, x []float64) {
		across, along := x[0]-x[1], 1e-9*(x[0]+x[1]-2)
		v[0], v[1] = -across-along, across-along
	}}
	between(t, "along a valley", relative(t, valley, 2, 2), 0.05, 1)
}

func TestSmallActionsAreNotLostBesideLargeOnes(t *testing.T) {
	g := custom{sets: append(intervals(1, 0, 1e7), intervals(1, 0, 1)...), gradient: func(v, x []float64) {
		v[0], v[1] = 1e6-x[0], 0.2-x[1]
	}}
	between(t, "the relative gap", relative(t, g, 1e6, 0.3), 0.49, 0.51)
}

func TestSharedConstraintsCountViolationAndComplementarity(t *testing.T) {
	// Capped at 30, the firms make (20, 10, 0) at a price of 40.
	g := opaque(trio(1, 1, 50))
	g.matrix, g.upper = [][]float64{{1, 1, 1}}, []float64{30}
	s := solved(t, g)
	near(t, append(s.Actions, s.Prices...), []float64{20, 10, 0, 40}, 1e-12)

	for name, at := range map[string]solve.Point{
		"a violation":   {Actions: []float64{30, 20, 10}},
		"a wrong price": {Actions: []float64{20, 10, 0}, Prices: []float64{30}},
		"paid-for room": {Actions: []float64{15, 5, 0}, Prices: []float64{55}},
	} {
		if c := must(solve.Certify(g, at)); c.Gap < 100 || c.Relative < 0.05 {
			t.Errorf("%s gives %+v", name, c)
		}
	}
}

func TestStationaryPointsAreCalledSo(t *testing.T) {
	hills := scalar(-2, 2, func(x float64) float64 { return x - x*x*x + 0.1*x*x })
	for _, x := range []float64{0, -0.95, 1.05} {
		if !must(solve.Certify(hills, solve.Point{Actions: []float64{x}})).Stationary {
			t.Errorf("at %v the payoff passed for concave", x)
		}
	}
	for _, g := range []game.Game{contest(3, 1), opaque(trio(1, 1, 1e9)), linear([]float64{0, 1}, []float64{-1, 0})} {
		if solved(t, g).Stationary {
			t.Errorf("a concave payoff was doubted")
		}
	}
}

func TestAGradientThatUnderflowsIsNoEquilibrium(t *testing.T) {
	// A seller at the price x earns (x − 1)·e^−x, which is greatest at 2.
	g := scalar(0, 1e9, func(x float64) float64 { return (2 - x) * math.Exp(-x) })
	if c := must(solve.Certify(g, solve.Point{Actions: []float64{5e8}})); !math.IsNaN(c.Relative) || c.Reason == "" {
		t.Errorf("got %+v", c)
	}
	near(t, solved(t, g).Actions, []float64{2}, 1e-12)
}

func TestBadPointsAreErrors(t *testing.T) {
	for want, c := range map[string]struct {
		game game.Game
		at   solve.Point
	}{
		"no players":         {nil, solve.Point{}},
		"has 1 coordinates":  {contest(2, 1), solve.Point{Actions: []float64{1}}},
		"must be finite":     {contest(2, 1), solve.Point{Actions: []float64{1, math.NaN()}}},
		"1 prices for 0":     {contest(2, 1), solve.Point{Actions: []float64{1, 1}, Prices: []float64{1}}},
		"of player 0 is NaN": {contest(2, 1), solve.Point{Actions: []float64{0, 0}}},
		"the shared constraints: row 0 has 1 entries": {custom{intervals(2, 0, 1), func(_, _ []float64) {}, [][]float64{{1}}, []float64{1}}, solve.Point{Actions: []float64{0, 0}}},
	} {
		if _, err := solve.Certify(c.game, c.at); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCertifyLeavesThePointAlone(t *testing.T) {
	g := opaque(must(game.NewKelly(game.KellySpec{Gain: param.List(1, 2), Budget: param.All(1), Supply: param.List(1, 3)})))
	x := []float64{0.1, 0.2, 0.3, 0.4}
	before := slices.Clone(x)
	if relative(t, g, x...); !slices.Equal(x, before) {
		t.Errorf("the profile changed from %v to %v", before, x)
	}
}
