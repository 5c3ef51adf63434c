package solve_test

import (
	"flag"
	"iter"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

var effort = flag.Int("games", 1, "multiply the number of random games by this")

// trials yields the names and dice of n random games.
func trials(n int) iter.Seq2[string, dice] {
	if testing.Short() {
		n = n/10 + 1
	}
	return func(yield func(string, dice) bool) {
		for seed := range n * *effort {
			if !yield(strconv.Itoa(seed), newDice(seed)) {
				return
			}
		}
	}
}

// stray returns a profile in which each action is off by about the given share of itself.
func (d dice) stray(g game.Game, x []float64, share float64) []float64 {
	y := slices.Clone(x)
	for lo, s := range g.Sets().Members() {
		own := y[lo:][:s.Size()]
		step := share * math.Sqrt(dot(own, own)/float64(len(own)))
		for k := range own {
			own[k] += step * d.NormFloat64()
		}
	}
	g.Sets().Project(y, y)
	return y
}

// tracksError checks that the relative gap follows the error, near a game's one
// equilibrium: it is no more than the worst coordinate's own, unless that is at 0, and is
// not far below that of the whole profile.
func tracksError(t *testing.T, d dice, g game.Game, s *solve.Solution) {
	t.Helper()
	bounds := g.Sets().Bounds()
	for _, share := range []float64{1e-7, 1e-3, 0.1} {
		x := d.stray(g, s.Actions, share)
		c, err := solve.Certify(g, solve.Point{Actions: x, Prices: s.Prices})
		if err != nil {
			continue // the stray left the payoffs' domain
		}
		most := 1e-12
		for j, z := range s.Actions {
			if x[j] != z {
				most = max(most, math.Abs(x[j]-z)/math.Abs(z-min(max(0, bounds.Lower[j]), bounds.Upper[j])))
			}
		}
		if least := solve.Distance(x, s.Actions) / math.Sqrt(float64(len(x))); least > 1e-12 && !(least/1.5 <= c.Relative && c.Relative <= 1.5*most) {
			t.Errorf("relative gap %g, want it from %g to %g", c.Relative, least, most)
		}
	}
}

func TestPlantedEquilibria(t *testing.T) {
	for name, d := range trials(150) {
		t.Run(name, func(t *testing.T) {
			g, want := d.planted(1+d.IntN(6), 0)
			s := solved(t, g)
			near(t, s.Actions, want, 1e-9)
			tracksError(t, d, g, s)
		})
	}
}

func TestPlantedEquilibriaWithSharedConstraints(t *testing.T) {
	for name, d := range trials(100) {
		t.Run(name, func(t *testing.T) {
			g, want := d.planted(2+d.IntN(5), 1+d.IntN(3))
			near(t, solved(t, g).Actions, want, 1e-9)
		})
	}
}

func TestLargePlantedEquilibria(t *testing.T) {
	for name, d := range trials(2) {
		t.Run(name, func(t *testing.T) {
			g, want := d.planted(70, d.IntN(2))
			near(t, solved(t, g).Actions, want, 1e-9)
		})
	}
}

// Each player's payoff is concave in its own action, so an equilibrium exists, but
// the players push each other about at random.
func TestRandomUnstableGames(t *testing.T) {
	for name, d := range trials(60) {
		t.Run(name, func(t *testing.T) {
			var g custom
			var owner []int
			unit := d.scale(6)
			for player := range 2 + d.IntN(4) {
				s := d.set(1+d.IntN(3), unit)
				if box, ok := s.(set.Box); ok && box.Lower[0] == 0 {
					s = set.Box{Lower: box.Lower, Upper: scaled(1e-9, box.Upper)}
				}
				g.sets, owner = append(g.sets, set.Repeat(s, 1)), append(owner, slices.Repeat([]int{player}, s.Size())...)
			}
			a, b, own := make([][]float64, len(owner)), d.normals(len(owner)), float64(d.IntN(3))/2
			for i := range a {
				a[i] = fill(len(a), func(j int) float64 { return min(math.Abs(float64(owner[i]-owner[j])), 1) * 2 * d.NormFloat64() })
			}
			g.gradient = func(v, x []float64) {
				for i := range v {
					v[i] = b[i] + math.Tanh(dot(a[i], x)/unit) + (dot(a[i], x)-own*x[i])/unit
				}
			}
			if gain := gains(g, solved(t, g).Actions); gain > 1e-8*unit {
				t.Errorf("the players could gain %g units", gain/unit)
			}
		})
	}
}

// With linear payoffs and shared constraints a game is a linear program, whose
// answer is proved by its prices.
func TestRandomLinearPrograms(t *testing.T) {
	for name, d := range trials(40) {
		t.Run(name, func(t *testing.T) {
			n, unit, money := 2+d.IntN(12), d.scale(6), d.scale(6)
			worth := fill(n, func(int) float64 { return money * float64(1+d.IntN(4)) })
			g := custom{sets: intervals(n, 0, unit*[]float64{1, 1e9}[d.IntN(2)]), gradient: func(v, _ []float64) { copy(v, worth) }}
			for k := range 1 + d.IntN(4) {
				g.matrix = append(g.matrix, fill(n, func(int) float64 { return float64(d.IntN(3) + 1 - min(k, 1)) }))
				g.upper = append(g.upper, unit*float64(1+d.IntN(n)))
			}
			s, bound := solved(t, g), 0.0
			for j := range n {
				margin := worth[j] - dot(s.Prices, fill(len(g.upper), func(k int) float64 { return g.matrix[k][j] }))
				if margin > 1e-9*money {
					bound += margin * g.sets[0].Member(j).Diameter()
				}
			}
			near(t, []float64{dot(worth, s.Actions)}, []float64{bound + dot(s.Prices, g.upper)}, 1e-8)
		})
	}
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
	for name, d := range trials(100) {
		t.Run(name, func(t *testing.T) {
			g := d.market(1 + d.IntN(12))
			agree(t, d, g, g.Sets().Players() == g.Sets().Size())
		})
	}
}

func TestLargeRandomMarkets(t *testing.T) {
	for name, d := range trials(6) {
		t.Run(name, func(t *testing.T) {
			g := d.market(1000)
			agree(t, d, g, g.Sets().Players() == g.Sets().Size())
		})
	}
}

func TestRandomAuctions(t *testing.T) {
	for name, d := range trials(60) {
		t.Run(name, func(t *testing.T) { agree(t, d, d.auction(2+d.IntN(6), 1+d.IntN(4)), true) })
	}
}

func TestLargeRandomAuctions(t *testing.T) {
	for name, d := range trials(4) {
		t.Run(name, func(t *testing.T) { agree(t, d, d.auction(10+d.IntN(90), 10+d.IntN(10)), true) })
	}
}

// congested checks an equilibrium by the routes' costs alone, and that points
// near the set of equilibria are said to be near.
func congested(t *testing.T, d dice, g *game.Congestion) {
	t.Helper()
	s, v := solved(t, g), make([]float64, g.Sets().Size())
	g.Gradient(v, s.Actions, 0)
	middle := make([]float64, len(v))
	g.Sets().Project(middle, middle)
	cost := -dot(v, s.Actions)
	if g.Gradient(v, middle, 0); s.Gap > 1e-10*max(cost, -1e-6*dot(v, middle)) {
		t.Errorf("gap %g at a cost of %g", s.Gap, cost)
	}
	for _, share := range []float64{1e-7, 1e-3} {
		x := d.stray(g, s.Actions, share)
		if r := relative(t, g, x...); !(r <= 8*share) {
			t.Errorf("relative gap %g within %g of an equilibrium", r, share)
		}
	}
}

func TestRandomCongestion(t *testing.T) {
	for _, model := range []string{"atomic", "wardrop"} {
		t.Run(model, func(t *testing.T) {
			for name, d := range trials(60) {
				t.Run(name, func(t *testing.T) { congested(t, d, d.network(model, 1+d.IntN(8), 2+d.IntN(8))) })
			}
		})
	}
}

func TestLargeRandomCongestion(t *testing.T) {
	for _, model := range []string{"atomic", "wardrop"} {
		t.Run(model, func(t *testing.T) {
			for name, d := range trials(2) {
				t.Run(name, func(t *testing.T) { congested(t, d, d.network(model, 200, 20)) })
			}
		})
	}
}
