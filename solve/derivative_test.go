package solve_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// writtenGame returns a game of players q in [0, 20], whose costs c, from 1 to 2, are varied.
func writtenGame(t *testing.T, players int, payoff string, shared ...string) *game.Formula {
	t.Helper()
	costs, _ := param.Range(1, 2).Expand("c", players, param.Finite)
	g, err := game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"c": {Values: costs}}, Vary: []string{"c"}, Shared: shared,
		Players: []game.FormulaPlayer{{
			Name: "q", Count: players, Set: set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(20)}, Maximize: payoff,
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// counted returns g as a problem, and the number of times that its Jacobian is evaluated.
func counted(g game.Game) (*problem.Problem, *int) {
	p, count := problem.Of(g), new(int)
	build := p.Jacobian
	p.Jacobian = func(limit int) (problem.Derivative, error) {
		evaluate, err := build(limit)
		return func(x []float64, t int) *sparse.Aggregated {
			*count++
			return evaluate(x, t)
		}, err
	}
	return p, count
}

func TestNewtonUsesTheExactJacobian(t *testing.T) {
	for payoff, want := range map[string][]float64{
		"q[i] / sum(q) - c[i] * q[i]": {2.0 / 9, 1.0 / 9},
		// The second player ends at 0, where its gradient's slope is infinite.
		"q[i] * (2.5 - 1.5 * c[i]) - q[i]^1.5": {4.0 / 9, 0},
	} {
		p, count := counted(writtenGame(t, 2, payoff))
		s, err := solve.Equilibrium(t.Context(), p, solve.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if *count == 0 || !slices.EqualFunc(s.Actions, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s: got %v from %d Jacobians, want %v", payoff, s.Actions, *count, want)
		}
	}
}

// Differences of these gradients are all rounding, and would show no curvature.
func TestStabilityUsesTheExactJacobian(t *testing.T) {
	for _, players := range []int{3, 400} {
		p, count := counted(writtenGame(t, players, "1e11 * q[i] - c[i] * exp(q[i] / 10)"))
		verdict, err := solve.Stability(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		if verdict.Stability != solve.Likely || *count == 0 {
			t.Errorf("%d players: %s from %d Jacobians", players, verdict.Stability, *count)
		}
	}
}

// With a constraint that binds, the equilibrium solves field − charges = 0 and
// excess = 0. Differentiating that must predict how it moves with the params.
func TestDerivativesInParamsPredictTheEquilibrium(t *testing.T) {
	const n = 3
	g := writtenGame(t, n, "q[i] * (30 / sqrt(1 + sum(q)) - c[i]) - q[i]^2", "dot(c, q) <= 10")
	equilibrium := func(g game.Game) []float64 {
		s, err := solve.Equilibrium(t.Context(), g, solve.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return slices.Concat(s.Actions, s.Prices)
	}
	p, z := problem.Of(g), equilibrium(g)
	derivative := func(f *formula.Function, in formula.Variables) *mat.Dense {
		j, err := f.Jacobian(in, formula.NoLimit)
		if err != nil {
			t.Fatal(err)
		}
		flat := j.Evaluator(nil)(formula.Point{Profile: z[:n], Params: p.Params, Weights: z[n:]}).Flatten()
		return mat.NewDense(flat.Rows(), n, slices.Concat(flat.Dense()...))
	}
	conditions := func(in formula.Variables) *mat.Dense {
		var net, all mat.Dense
		net.Sub(derivative(p.Formulas.Field, in), derivative(p.Formulas.Charges, in))
		all.Stack(&net, derivative(p.Formulas.Excess, in))
		return &all
	}
	var system, response mat.Dense
	system.Augment(conditions(formula.Actions), mat.NewDense(n+1, 1, []float64{-1, -1.5, -2, 0}))
	if err := response.Solve(&system, conditions(formula.Params)); err != nil || z[n] <= 0 {
		t.Fatal(err, z)
	}
	for k := range n {
		const h = 1e-4
		moved := func(h float64) []float64 {
			costs := g.Params()
			costs[k] += h
			changed, err := g.WithParams(costs...)
			if err != nil {
				t.Fatal(err)
			}
			return equilibrium(changed)
		}
		up, down := moved(h), moved(-h)
		for i := range z {
			if got, want := -response.At(i, k), (up[i]-down[i])/(2*h); math.Abs(got-want) > 1e-6 {
				t.Errorf("unknown %d in cost %d: got %v, want %v", i, k, got, want)
			}
		}
	}
}
