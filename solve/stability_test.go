package solve_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// judged returns the verdict on g, which must be as wanted, and checks any witness.
func judged(t *testing.T, g game.Game, want solve.Finding) *solve.Verdict {
	t.Helper()
	v, err := solve.Stability(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	if v.Stability != want || len(v.Reasons) == 0 {
		t.Fatalf("got %s, want %s: %q", v.Stability, want, v.Reasons)
	}
	if weighed := want != solve.Refuted && want != solve.Unknown; weighed && len(v.Weights) != g.Sets().Players() {
		t.Errorf("got %d weights for %d players", len(v.Weights), g.Sets().Players())
	}
	if want == solve.Refuted {
		checkWitness(t, g, v.Witness)
	}
	return v
}

// gains returns what the players could gain at x by following their gradients.
func gains(g game.Game, x []float64) (total float64) {
	v := make([]float64, len(x))
	g.Gradient(v, x, 0)
	for lo, s := range g.Sets().Members() {
		total += s.Gap(v[lo:lo+s.Size()], x[lo:lo+s.Size()])
	}
	return total
}

func checkWitness(t *testing.T, g game.Game, w *solve.Witness) {
	t.Helper()
	for _, x := range w.Equilibria {
		if gain := gains(g, x); gain > 1e-6*gains(g, w.Profile) {
			t.Errorf("the witness %v is no equilibrium: players gain %g", x, gain)
		}
	}
	a, x := w.Equilibria[0], w.Profile
	if len(w.Equilibria) == 2 {
		near(t, x, fill(len(x), func(k int) float64 { return (a[k] + w.Equilibria[1][k]) / 2 }), 1e-15)
		if gain := gains(g, x); gain <= 0 {
			t.Errorf("the midpoint %v is an equilibrium", x)
		}
		return
	}
	v, away := make([]float64, len(x)), fill(len(x), func(k int) float64 { return x[k] - a[k] })
	g.Gradient(v, x, 0)
	for lo, s := range g.Sets().Members() {
		if dot(v[lo:lo+s.Size()], away[lo:]) < 0 || dot(v, away) <= 0 {
			t.Errorf("at %v a gradient leads toward %v", x, a)
		}
	}
}

func TestWeightsPassWhereEqualOnesFail(t *testing.T) {
	w := judged(t, linear([]float64{-1, 8}, []float64{0.1, -1}), solve.Proved).Weights
	if cross := (8*w[0] + 0.1*w[1]) / 2; w[0] <= 0 || cross*cross >= w[0]*w[1] {
		t.Errorf("the weights %v leave the Hessian indefinite", w)
	}
}

// positiveDefinite eliminates without pivoting.
func positiveDefinite(a [][]float64) bool {
	for k := range a {
		if !(a[k][k] > 0) {
			return false
		}
		for i := k + 1; i < len(a); i++ {
			factor := a[i][k] / a[k][k]
			a[i] = fill(len(a), func(j int) float64 { return a[i][j] - factor*a[k][j] })
		}
	}
	return true
}

// Each game is a barely definite matrix plus a large skew one, behind weights and
// units that span many powers of ten.
func TestHiddenWeightsAreFound(t *testing.T) {
	for name, d := range trials(60) {
		t.Run(name, func(t *testing.T) {
			n := 2 + d.IntN(7)
			a, u, hidden, units := make([][]float64, n), d.normals(n), make([]float64, n), make([]float64, n)
			for i := range a {
				a[i], hidden[i], units[i] = scaled(-u[i], u), d.scale(5), d.scale(3)
				a[i][i] -= 0.05
				for j := range i {
					turn := 2 * d.NormFloat64()
					a[i][j], a[j][i] = a[i][j]+turn, a[j][i]-turn
				}
			}
			for i := range a {
				a[i] = fill(n, func(j int) float64 { return a[i][j] * units[i] * units[j] / hidden[i] })
			}
			w, h := judged(t, linear(a...), solve.Proved).Weights, make([][]float64, n)
			for i := range h {
				h[i] = fill(n, func(j int) float64 { return -w[i]*a[i][j] - w[j]*a[j][i] })
			}
			if !positiveDefinite(h) {
				t.Errorf("the weights %v do not pass", w)
			}
		})
	}
}

func bimatrix(a, b [][]float64) game.Game { return must(game.NewBimatrix(a, b)) }

// links returns a congestion game of three players on two parallel links.
func links(model string, cost ...float64) game.Game {
	player := game.CongestionPlayer{Load: 1, Routes: [][]string{{"a"}, {"b"}}}
	return must(game.NewCongestion(game.CongestionSpec{
		Model: model, Resources: map[string][]float64{"a": cost, "b": {1, 0.001}},
		Players: []game.CongestionPlayer{player, player, player},
	}))
}

func scalar(lower, upper float64, slope func(x float64) float64) custom {
	return custom{sets: intervals(1, lower, upper), gradient: func(v, x []float64) { v[0] = slope(x[0]) }}
}

func TestVerdicts(t *testing.T) {
	rps := func(win, loss float64) [][]float64 {
		return [][]float64{{0, loss, win}, {win, 0, loss}, {loss, win, 0}}
	}
	auction := must(game.NewKelly(game.KellySpec{
		Gain: param.List(1, 3, 30), Budget: param.All(1), Supply: param.List(1, 2), Barrier: param.All(0.1),
	}))
	// Along the simplex the payoff x₀² − 3x₁² is concave, though off it not.
	saddle := affine{custom{sets: set.Product{set.Repeat(set.Simplex{N: 2, Total: 1}, 1)}, gradient: func(v, x []float64) {
		v[0], v[1] = x[0], -3*x[1]
	}}}
	for _, c := range []struct {
		name string
		game game.Game
		want solve.Finding
	}{
		{"market", ladder(5), solve.Proved},
		{"auction", auction, solve.Proved},
		{"wardrop of degree 8", links("wardrop", 0, 0, 0, 0, 0, 0, 0, 0, 1), solve.Proved},
		{"atomic of degree 3", links("atomic", 0, 0, 0, 1), solve.Proved},
		{"atomic of degree 8", links("atomic", 0, 0, 0, 0, 0, 0, 0, 0, 1), solve.Unknown},
		{"falling costs", links("wardrop", 2, -1), solve.Refuted},
		{"along a simplex", saddle, solve.Proved},
		{"a line of equilibria", linear([]float64{-1, -1}, []float64{-5, -5}), solve.Proved},
		{"one-way influence", linear([]float64{-1, 1e6}, []float64{0, -1}), solve.Proved},
		{"tiny coordination", linear([]float64{0, 1e-12}, []float64{1e-12, 0}), solve.Refuted},
		{"coordination", linear([]float64{-1, 3}, []float64{3, -1}), solve.Refuted},
		{"rotation", linear([]float64{0, 1}, []float64{-7, 0}), solve.Neutral},
		{"own auction", opaque(auction), solve.Likely},
		{"own market", opaque(ladder(5)), solve.Likely},
		{"contest", contest(3, 1), solve.Likely},
		{"loose contest", contest(2, 1e9), solve.Likely},
		{"flat optimum", scalar(-1, 2, func(x float64) float64 { return -x * x * x }), solve.Likely},
		{"two hills", scalar(-2, 2, func(x float64) float64 { return x - x*x*x }), solve.Refuted},
		{"stable but not concave", scalar(-3, 3, func(x float64) float64 { return -x * math.Exp(-x*x) }), solve.Unknown},
		{"zero sum", bimatrix(rps(1, -1), rps(-1, 1)), solve.Neutral},
		{"zero sum in disguise", bimatrix(rps(3, -3), [][]float64{{5, 6, 4}, {4, 5, 6}, {6, 4, 5}}), solve.Neutral},
		{"stag hunt", bimatrix([][]float64{{4, 0}, {3, 3}}, [][]float64{{4, 3}, {0, 3}}), solve.Refuted},
		{"shapley", bimatrix(rps(1, 0), rps(0, 1)), solve.Refuted},
		{"no choice", bimatrix([][]float64{{0}}, [][]float64{{0}}), solve.Proved},
	} {
		t.Run(c.name, func(t *testing.T) { judged(t, c.game, c.want) })
	}
}

func TestVerdictsOnLargeGames(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	const n = 600
	// crowd returns v_i = gain(i)·(1 − Σx/n − own(i)·x_i).
	crowd := func(gain, own func(i int) float64) custom {
		return custom{sets: intervals(n, 0, 2), gradient: func(v, x []float64) {
			mean := sum(x) / n
			for i := range v {
				v[i] = gain(i) * (1 - mean - own(i)*x[i])
			}
		}}
	}
	one, rising := func(int) float64 { return 1 }, func(i int) float64 { return float64(1+i) / n }
	judged(t, affine{crowd(one, rising)}, solve.Proved)
	judged(t, crowd(one, rising), solve.Likely)

	w := judged(t, affine{crowd(rising, func(int) float64 { return 1e-3 })}, solve.Proved).Weights
	near(t, scaled(1/w[0], w), fill(n, func(i int) float64 { return 1 / float64(1+i) }), 1e-9)

	oneConvex := affine{crowd(one, func(i int) float64 { return math.Copysign(1, math.Abs(float64(i-377))-0.5) })}
	if v := must(solve.Stability(t.Context(), oneConvex)); v.Stability == solve.Proved || v.Stability == solve.Likely {
		t.Errorf("one convex payoff among %d went unseen: %s", n, v.Stability)
	}
	judged(t, affine{custom{sets: intervals(n, -1, 1), gradient: func(v, x []float64) {
		for i := range v {
			v[i] = x[(i+1)%n] - x[(i+n-1)%n]
		}
	}}}, solve.Neutral)
}

func TestKnownWeightsOfAnAuction(t *testing.T) {
	g := must(game.NewKelly(game.KellySpec{Gain: param.List(1, 2, 4), Budget: param.All(1), Supply: param.List(1)}))
	if w := judged(t, g, solve.Proved).Weights; !slices.Equal(w, []float64{1, 0.5, 0.25}) {
		t.Errorf("got the weights %v", w)
	}
}

func TestAnAuctionWithNoEquilibriumIsNotProved(t *testing.T) {
	one := param.List(1)
	lone := must(game.NewKelly(game.KellySpec{Gain: one, Supply: one, Budget: one}))
	if must(solve.Stability(t.Context(), lone)).Stability == solve.Proved {
		t.Error("proved, though a lone bidder always gains by bidding less")
	}
}

func TestStabilityStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := solve.Stability(ctx, contest(3, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
