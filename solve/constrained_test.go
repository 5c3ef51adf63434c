package solve_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// fromYAML returns the formula game with these lines of YAML.
func fromYAML(t *testing.T, lines ...string) game.Game {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game.yaml")
	if err := os.WriteFile(path, []byte("game:\n  type: formula\n  "+strings.Join(lines, "\n  ")), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := scenario.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return s.Game
}

// fleet returns vehicles that charge for eight hours, with ramps, under one feeder limit.
func fleet(t *testing.T, count int, tariff, feeder float64) game.Game {
	t.Helper()
	return fromYAML(t,
		fmt.Sprintf("params: {n: %d, tariff: %v, feeder: %v}", count, tariff, feeder),
		`let: {load: "sum(j in 0..n-1, x[j]) / n", price: "[tariff * sin(h) for h in 0..7] + load"}`,
		"players:",
		fmt.Sprintf("- name: x\n    count: %d\n    size: 8\n    set: {type: box, lower: 0, upper: 3}", count),
		"  minimize: sum((price + (0.2 + 0.1*sin(i)) * x[i]) * x[i])",
		`  constraints: {need: "sum(x[i]) == 8 + 4*cos(i)", ramp: "-1 <= x[i][1..7] - x[i][0..6] <= 1"}`,
		"shared: {feeder: load <= feeder}")
}

// cyclic returns players on a ring who push each other about, with no potential, and
// their equilibrium. Every third is held by a limit that it shares with its neighbour.
func cyclic(n int) (custom, []float64) {
	want := fill(n, func(i int) float64 { return 2 + math.Sin(float64(i)) })
	g := custom{sets: intervals(n, 0, math.Inf(1)), gradient: func(v, x []float64) {
		e := func(i int) float64 { return x[(i+n)%n] - want[(i+n)%n] }
		for i := range v {
			v[i] = float64(min(2-i%3, 1)) - 1e-3*e(i) - e(i)*e(i)*e(i) + 10*(e(i+1)-e(i-1))
		}
	}}
	for i := 0; i < n; i += 3 {
		row := make([]float64, n)
		row[i], row[i+1] = 1, 1
		g.matrix, g.upper = append(g.matrix, row), append(g.upper, want[i]+want[i+1])
	}
	return g, want
}

func TestALargeGameWithNoPotentialAndNoDerivatives(t *testing.T) {
	g, want := cyclic(600)
	near(t, solved(t, g).Actions, want, 1e-10)
}

// No firm may have over one and a half times the mean share. Given the total, each
// firm's reply is in closed form, and the total follows by iteration.
func TestOwnConstraintsOnOneTotal(t *testing.T) {
	const n = 600
	market := func(limit string) game.Game {
		return fromYAML(t, "let: {mean: sum(q) / 600}", "players:", `- {name: q, count: 600, set: {type: box, lower: 0.01, upper: 100},`,
			`  maximize: "q[i] * (200 - 100*mean - 50*i/600 - 10*q[i])", constraints: {share: "`+limit+`"}}`)
	}
	var want []float64
	for mean, k := 1.5, 0; k < 400; k++ {
		want = fill(n, func(i int) float64 { return min((200-100*mean-50*float64(i)/n)/(20+100.0/n), 1.5*mean) })
		mean += (floats.Sum(want)/n - mean) / 10
	}
	for _, limit := range []string{"q[i] <= 1.5 * mean", "0 <= q[i] / mean <= 1.5"} {
		g := market(limit)
		near(t, solved(t, g).Actions, want, 1e-9)
		if system := must(problem.Of(g).Constraints()); len(system.Jacobian.Index) > 2*n {
			t.Errorf("%s takes %d slopes", limit, len(system.Jacobian.Index))
		}
	}
	if matrix, _ := market("q[i] <= 1.5 * mean").(game.Constrained).Shared(); math.Abs(matrix[7][9]+1.5/n) > 1e-15 {
		t.Errorf("a rival's slope is %v", matrix[7][9])
	}
	s := must(solve.Equilibrium(t.Context(), market("q[i] <= 0.5 * mean"), solve.Options{}))
	if !errors.Is(s.Obstacle, solve.ErrInfeasible) || !strings.Contains(s.Obstacle.Error(), ".share") {
		t.Errorf("all are to be below the mean, and the obstacle is %v", s.Obstacle)
	}
}

func TestAnIllConditionedRing(t *testing.T) {
	// A sine of the ring's own period is an eigenvector.
	const n = 1000
	g := fromYAML(t, "players:", `- {name: x, count: 1000, set: {type: box, lower: -inf, upper: inf},`,
		`  maximize: "x[i]*(x[(i+1)%1000] + x[(i+999)%1000] + sin(2*pi*i/1000)) - (1+1e-6)*x[i]^2"}`)
	stiffness := 2e-6 + 4*math.Pow(math.Sin(math.Pi/n), 2)
	near(t, solved(t, g).Actions, fill(n, func(i int) float64 { return math.Sin(2*math.Pi*float64(i)/n) / stiffness }), 1e-9)
}

func TestOwnNonlinearConstraintsThatDependOnRivals(t *testing.T) {
	// Each wants all it can have, so x² + next/2 = 5 binds, at x = 2 and a price of 6/4.
	g := fromYAML(t, "players:", `- {name: x, count: 300, set: {type: box, lower: 0, upper: inf},`,
		`  maximize: "10*x[i] - x[i]^2", constraints: ["x[i]^2 + x[(i+1)%300]/2 <= 5"]}`)
	s := solved(t, g)
	near(t, s.Actions, slices.Repeat([]float64{2}, 300), 1e-12)
	near(t, s.Prices, slices.Repeat([]float64{1.5}, 300), 1e-12)
}

func TestManyDenseRowsOfWhichFewBind(t *testing.T) {
	// The rows are tangents of the unit ball, and the first is the nearest to the target.
	d, n := newDice(1), 30
	g := custom{sets: intervals(n, -9, 9)}
	for range 400 {
		row := d.normals(n)
		g.matrix, g.upper = append(g.matrix, scaled(1/math.Sqrt(dot(row, row)), row)), append(g.upper, 1)
	}
	g.gradient = func(v, x []float64) {
		for j := range v {
			v[j] = 3*g.matrix[0][j] - x[j]
		}
	}
	near(t, solved(t, g).Actions, g.matrix[0], 1e-12)
}

func TestRedundantConstraintsLeaveTheirPricesOpen(t *testing.T) {
	for name, d := range trials(20) {
		t.Run(name, func(t *testing.T) {
			// Each further row is a sum of the first two, so all bind together.
			g, want := cyclic(6)
			for range 50 {
				a, b := d.scale(2), d.scale(2)
				g.matrix = append(g.matrix, fill(6, func(j int) float64 { return a*g.matrix[0][j] + b*g.matrix[1][j] }))
				g.upper = append(g.upper, a*g.upper[0]+b*g.upper[1])
			}
			near(t, solved(t, g).Actions, want, 1e-10)
		})
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	g := fleet(t, 700, 1, 1.6)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := solved(t, g)
	runtime.GOMAXPROCS(4)
	if together := solved(t, g); !slices.Equal(alone.Actions, together.Actions) || !slices.Equal(alone.Prices, together.Prices) {
		t.Error("the solutions differ")
	}
}

func TestTheCertificateMeasuresFromAfarAmongManyConstraints(t *testing.T) {
	g := fleet(t, 100, 1, 1.6)
	s := solved(t, g)
	x := newDice(1).stray(g, s.Actions, 0.02)
	c := must(must(solve.NewJudge(g)).Certify(t.Context(), solve.Play{End: solve.Point{Actions: x, Prices: s.Prices}, Noise: math.Inf(1)}))
	between(t, "the relative gap", c.Relative, solve.Distance(x, s.Actions)/1.5, 0.2)
}

func TestImpossibleModelsSayWhy(t *testing.T) {
	box := "set: {type: box, lower: 0, upper: inf}"
	for _, c := range []struct {
		game           game.Game
		kind           error
		named, unnamed string
	}{
		{fleet(t, 40, 1, 0.5), solve.ErrInfeasible, "feeder", "ramp"},
		{fromYAML(t, "players:", `- {name: x, count: 3, `+box+`, maximize: "-x[i]^2", constraints: {least: "x[i] >= 2 + i", fine: "x[i] <= 9"}}`,
			`shared: {cap: "x[1] <= 2.999"}`), solve.ErrInfeasible, "x[1].least", "x[0]"},
		{fromYAML(t, "players:", `- {name: x, size: 2, `+box+`, maximize: "-sum(x)", constraints: {disc: "sum(x^2) <= 1", far: "sum(x) >= 2"}}`),
			solve.ErrInfeasible, "disc", "unbounded"},
		{fromYAML(t, "players:", `- {name: x, `+box+`, maximize: "x"}`, `- {name: y, `+box+`, maximize: "y - y^2"}`), solve.ErrUnbounded, "player x", "player y"},
		{fromYAML(t, "players:", `- {name: x, count: 500, `+box+`, maximize: "log(1 + x[i])", constraints: ["x[i] >= 1"]}`), solve.ErrUnbounded, "x[0]", "infeasible"},
	} {
		s := must(solve.Equilibrium(t.Context(), c.game, solve.Options{}))
		text := fmt.Sprint(s.Obstacle)
		if s.Settled(1e-2) || !errors.Is(s.Obstacle, c.kind) || !strings.Contains(text, c.named) || strings.Contains(text, c.unnamed) {
			t.Errorf("got %q at a relative gap of %g; want %q for %s", text, s.Relative, c.kind, c.named)
		}
	}
}

// A counting game ends a context after so many gradients, and counts on.
type counting struct {
	custom
	left   *int
	cancel context.CancelFunc
}

func (g counting) Gradient(v, x []float64, t int) {
	if *g.left--; *g.left == 0 {
		g.cancel()
	}
	g.custom.Gradient(v, x, t)
}

func TestEveryPhaseStopsWithItsContext(t *testing.T) {
	g, _ := cyclic(300)
	for _, after := range []int{1, 20, 200, 350, 400} {
		ctx, cancel := context.WithCancel(t.Context())
		left := after
		if s := must(solve.Equilibrium(ctx, counting{g, &left, cancel}, solve.Options{})); left < -100 {
			t.Errorf("%d gradients followed a stop after %d, to a gap of %g", -left, after, s.Relative)
		}
		cancel()
	}
}

func TestAWarmStartKeepsToItsBranch(t *testing.T) {
	coordination := linear([]float64{-1, 3}, []float64{3, -1})
	for _, side := range []float64{-1, 1} {
		s := must(solve.Equilibrium(t.Context(), coordination, solve.Options{Start: solve.Point{Actions: []float64{0.9 * side, 7 * side}}}))
		near(t, s.Actions, []float64{side, side}, 0)
	}
	before := solved(t, fleet(t, 60, 1, 1.6))
	for _, tariff := range []float64{1.001, -2} {
		g := fleet(t, 60, tariff, 1.6)
		near(t, must(solve.Equilibrium(t.Context(), g, solve.Options{Start: before.Point})).Actions, solved(t, g).Actions, 1e-10)
	}
	if _, err := solve.Equilibrium(t.Context(), coordination, solve.Options{Start: before.Point}); err == nil {
		t.Error("a start of another size was taken")
	}
}

func TestResponsesMatchDifferences(t *testing.T) {
	for name, d := range trials(30) {
		t.Run(name, func(t *testing.T) {
			// The first player's upper bounds, the gradients and the limits all move with θ.
			sets := []set.Set{nil, set.Simplex{N: 3, Total: 1}, set.Budget{N: 3, Total: 1}, set.Ball{Center: make([]float64, 3), Radius: 1}}
			const n = 12
			a, b, push, loosen := make([][]float64, n), scaled(3, d.normals(n)), d.normals(n), d.normals(2)
			for i := range a {
				a[i] = scaled(0.2, d.normals(n))
			}
			rows := [][]float64{d.normals(n), d.normals(n)}
			at := func(theta float64) custom {
				sets[0] = set.Box{Lower: []float64{-1, -1, -1}, Upper: slices.Repeat([]float64{0.5 + theta}, 3)}
				g := custom{matrix: rows, upper: fill(2, func(k int) float64 { return 0.5 + theta*loosen[k] })}
				for _, s := range sets {
					g.sets = append(g.sets, set.Repeat(s, 1))
				}
				g.gradient = func(v, x []float64) {
					for i := range v {
						v[i] = b[i] + theta*push[i] - 2*x[i] - x[i]*x[i]*x[i] + dot(a[i], x)
					}
				}
				return g
			}
			r := must(solve.Linearize(t.Context(), at(0), solved(t, at(0)).Point))
			change, shift := slices.Concat(push, scaled(-1, loosen)), make([]float64, n+2)
			for j := range 3 {
				shift[j] = float64(max(r.Held[j], 0))
			}
			const h = 1e-5
			up, down := solved(t, at(h)), solved(t, at(-h))
			high, low := slices.Concat(up.Actions, up.Prices), slices.Concat(down.Actions, down.Prices)
			move := must(r.Move(change, shift))
			near(t, move, fill(n+2, func(j int) float64 { return (high[j] - low[j]) / (2 * h) }), 1e-5)

			gradient := d.normals(n + 2)
			inChange, inShift, err := r.Pull(gradient)
			if err != nil {
				t.Fatal(err)
			}
			near(t, []float64{dot(inChange, change) + dot(inShift, shift)}, []float64{dot(gradient, move)}, 1e-6)
		})
	}
}

func TestAResponseAmongEquationsAndRamps(t *testing.T) {
	const count, h = 60, 1e-6
	g := fleet(t, count, 1, 1.6)
	s, up := solved(t, g), solved(t, fleet(t, count, 1+h, 1.6))
	r := must(solve.Linearize(t.Context(), g, s.Point))
	move := must(r.Move(fill(8*count, func(j int) float64 { return -math.Sin(float64(j % 8)) }), nil))
	near(t, move[:8*count], fill(8*count, func(j int) float64 { return (up.Actions[j] - s.Actions[j]) / h }), 1e-5)
	gradient := newDice(1).normals(8 * count)
	pulled, _, err := r.Pull(gradient)
	if err != nil {
		t.Fatal(err)
	}
	near(t, []float64{dot(fill(8*count, func(j int) float64 { return -math.Sin(float64(j % 8)) }), pulled)}, []float64{dot(gradient, move)}, 1e-7)
}

func TestResponsesSayWhereTheyFail(t *testing.T) {
	edge := scalar(0, 1, func(x float64) float64 { return -x })
	if r := must(solve.Linearize(t.Context(), edge, solve.Point{Actions: []float64{0}})); !slices.Equal(r.Weak, []int{0}) {
		t.Errorf("weak entries: %v", r.Weak)
	}
	line := linear([]float64{-1, 1}, []float64{1, -1})
	r := must(solve.Linearize(t.Context(), line, solve.Point{Actions: []float64{0.5, 0.5}}))
	if _, err := r.Move([]float64{1, 1}, nil); !errors.Is(err, solve.ErrNoResponse) {
		t.Errorf("a push along a line of equilibria gave %v", err)
	}
}

// Stores that begin empty do nothing while the price falls. The price of the level's floor in
// each hour is then what a unit held to the next would lose.
func TestAProfileOfZerosThatConstraintsHold(t *testing.T) {
	for _, count := range []int{2, 40} {
		g := fromYAML(t, "params: {p: [30, 29, 28, 27.5, 26, 25]}", "players:",
			fmt.Sprintf("- {name: x, count: %d, size: 6, set: {type: box, lower: -2, upper: 2},", count),
			`   minimize: "sum((p + 0.1 * (i + 1) * x[i]) * x[i])",`,
			`   constraints: ["sum(k in 0..h, 0.9^(h - k) * x[i][k]) >= 0 for h in 0..5"]}`)
		s := solved(t, g)
		if slices.ContainsFunc(s.Actions, func(x float64) bool { return x != 0 }) {
			t.Errorf("%d stores: the actions are %v", count, s.Actions)
		}
		near(t, []float64{sum(s.Prices) / float64(count)}, []float64{165.5 - 0.9*135.5}, 1e-9)
	}
}
