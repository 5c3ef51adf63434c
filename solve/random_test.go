package solve_test

import (
	"flag"
	"math"
	"strconv"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/solve"
)

var effort = flag.Int("games", 1, "multiply the number of random games by this")

// trials runs a test on n random games.
func trials(t *testing.T, n int, test func(t *testing.T, d dice)) {
	t.Helper()
	if testing.Short() {
		n = n/10 + 1
	}
	for seed := range n * *effort {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { test(t, newDice(seed)) })
	}
}

// stray returns a profile whose distance from x is about the given share of |x|.
func (d dice) stray(g game.Game, x []float64, share float64) []float64 {
	step := share * math.Sqrt(dot(x, x)/float64(len(x)))
	y := fill(len(x), func(k int) float64 { return x[k] + step*d.NormFloat64() })
	g.Sets().Project(y, y)
	return y
}

// tracksError checks that the relative gap is the relative error, near a game's
// one equilibrium.
func tracksError(t *testing.T, d dice, g game.Game, s *solve.Solution) {
	t.Helper()
	for _, share := range []float64{1e-7, 1e-3, 0.1} {
		x := d.stray(g, s.Actions, share)
		c, err := solve.Certify(g, solve.Point{Actions: x, Prices: s.Prices})
		if err != nil {
			continue // the stray left the payoffs' domain
		}
		// Only a family with a small set, or a price, may count for more.
		most := 1.5
		if len(g.Sets()) > 1 {
			most = 300
		}
		if want := solve.Distance(x, s.Actions); want > 1e-12 && (c.Relative < want/1.5 || c.Relative > want*most) {
			t.Errorf("relative gap %g at a relative error of %g", c.Relative, want)
		}
	}
}

func TestPlantedEquilibria(t *testing.T) {
	trials(t, 150, func(t *testing.T, d dice) {
		g, want := d.planted(1+d.IntN(6), 0)
		s := solved(t, g)
		near(t, s.Actions, want, 1e-9)
		tracksError(t, d, g, s)
	})
}

func TestPlantedEquilibriaWithSharedConstraints(t *testing.T) {
	trials(t, 100, func(t *testing.T, d dice) {
		g, want := d.planted(2+d.IntN(5), 1+d.IntN(3))
		near(t, solved(t, g).Actions, want, 1e-9)
	})
}

func TestLargePlantedEquilibria(t *testing.T) {
	trials(t, 2, func(t *testing.T, d dice) {
		g, want := d.planted(70, d.IntN(2))
		near(t, solved(t, g).Actions, want, 1e-9)
	})
}

// agree checks a game's own solver against the general one.
func agree(t *testing.T, d dice, g game.Game, unique bool) {
	t.Helper()
	s := solved(t, g)
	if r := relative(t, opaque(g), s.Actions...); r > 1e-10 {
		t.Errorf("the general certificate of the game's own answer is %g", r)
	}
	general := solved(t, opaque(g))
	if r := relative(t, g, general.Actions...); r > 1e-9 {
		t.Errorf("the game's own certificate of the general answer is %g", r)
	}
	if unique {
		tracksError(t, d, opaque(g), s)
	}
}

func TestRandomMarkets(t *testing.T) {
	trials(t, 100, func(t *testing.T, d dice) {
		g := d.market(1 + d.IntN(12))
		agree(t, d, g, g.Sets().Players() == g.Sets().Size())
	})
}

func TestLargeRandomMarkets(t *testing.T) {
	trials(t, 6, func(t *testing.T, d dice) {
		g := d.market(1000)
		agree(t, d, g, g.Sets().Players() == g.Sets().Size())
	})
}

func TestRandomAuctions(t *testing.T) {
	trials(t, 60, func(t *testing.T, d dice) { agree(t, d, d.auction(2+d.IntN(6), 1+d.IntN(4)), true) })
}

func TestLargeRandomAuctions(t *testing.T) {
	trials(t, 4, func(t *testing.T, d dice) { agree(t, d, d.auction(10+d.IntN(90), 10+d.IntN(10)), true) })
}

// congested checks an equilibrium by the routes' costs alone, and that points
// near the set of equilibria are said to be near.
func congested(t *testing.T, d dice, g *game.Congestion) {
	t.Helper()
	s, v := solved(t, g), make([]float64, g.Sets().Size())
	g.Gradient(v, s.Actions, 0)
	middle := fill(len(v), func(int) float64 { return 0 })
	g.Sets().Project(middle, middle)
	cost := -dot(v, s.Actions)
	if g.Gradient(v, middle, 0); s.Gap > 1e-10*max(cost, -1e-6*dot(v, middle)) {
		t.Errorf("gap %g at a cost of %g", s.Gap, cost)
	}
	for _, share := range []float64{1e-7, 1e-3} {
		x := d.stray(g, s.Actions, share)
		if r, bound := relative(t, g, x...), solve.Distance(x, s.Actions); r > 5*bound+1e-12 {
			t.Errorf("relative gap %g within %g of an equilibrium", r, bound)
		}
	}
}

func TestRandomCongestion(t *testing.T) {
	for _, model := range []string{"atomic", "wardrop"} {
		t.Run(model, func(t *testing.T) {
			trials(t, 60, func(t *testing.T, d dice) { congested(t, d, d.network(model, 1+d.IntN(8), 2+d.IntN(8))) })
		})
	}
}

func TestLargeRandomCongestion(t *testing.T) {
	for _, model := range []string{"atomic", "wardrop"} {
		t.Run(model, func(t *testing.T) {
			trials(t, 2, func(t *testing.T, d dice) { congested(t, d, d.network(model, 200, 20)) })
		})
	}
}
