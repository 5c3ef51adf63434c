package solve_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// cube returns the region |x_k| ≤ half, given as limits.
func cube(size int, half float64) solve.Region {
	r := solve.Region{Inside: make([]float64, size)}
	for k := range 2 * size {
		row := make([]float64, size)
		row[k/2] = float64(1 - k%2*2)
		r.Matrix, r.Upper = append(r.Matrix, row), append(r.Upper, half)
	}
	return r
}

func knowing(r solve.Region, known set.Set, inside ...float64) solve.Region {
	r.Known, r.Inside = known, inside
	return r
}

func written(tb testing.TB, size int, text string) loss.Loss {
	tb.Helper()
	l, err := loss.NewFormula(loss.FormulaSpec{Minimize: text}, 1, size)
	if err != nil {
		tb.Fatal(err)
	}
	return l
}

func optimizer(tb testing.TB, l loss.Loss, r solve.Region) *solve.Optimizer {
	tb.Helper()
	o, err := solve.NewOptimizer(l, r)
	if err != nil {
		tb.Fatal(err)
	}
	return o
}

func optimumAt(tb testing.TB, o *solve.Optimizer, round int) solve.Optimum {
	tb.Helper()
	best, err := o.At(round)
	if err != nil {
		tb.Fatal(err)
	}
	if !best.Settled(solve.DefaultTolerance) {
		tb.Fatalf("round %d has not settled: %+v", round, best)
	}
	return best
}

func TestOptimumClosedForms(t *testing.T) {
	softmax := 1 + math.E + math.E*math.E
	halfPlane := solve.Region{Matrix: [][]float64{{1, 0}}, Upper: []float64{1}, Inside: []float64{0, 0}, Radius: 2}
	for _, c := range []struct {
		text   string
		region solve.Region
		want   []float64
		error  float64
	}{
		{"x[0] - 2*x[1]", cube(2, 1), []float64{-1, 1}, 1e-14},
		{"(x[0] - 3)^2 + (x[1] - 0.25)^2 + 1e9", cube(2, 1), []float64{1, 0.25}, 1e-11},
		{"(x[0] - 3)^2 + (x[1] - 0.25)^2", cube(2, 1e9), []float64{3, 0.25}, 1e-9},
		{"sum(x^2)", cube(2, 1), []float64{0, 0}, 0},
		{"1e8*(x[0] - x[1])^2 + (x[0] + x[1] - 1)^2", cube(2, 1), []float64{0.5, 0.5}, 1e-7},
		{"exp(20*x[0]) - 20*x[0] + x[1]", knowing(cube(2, 3), nil, 2.5, 0), []float64{0, -3}, 1e-11},
		{"-3*x[0] - 4*x[1]", knowing(cube(2, 9), set.Ball{Center: []float64{1, 0}, Radius: 5}, 0, 0), []float64{4, 4}, 1e-11},
		{"-x[0] - x[1]", halfPlane, []float64{1, math.Sqrt(3)}, 1e-11},
		{"sum(x*log(x)) - x[1] - 2*x[2]", knowing(cube(3, 1), set.Simplex{N: 3, Total: 1}, 1, 0, 0), []float64{1 / softmax, math.E / softmax, math.E * math.E / softmax}, 1e-10},
		{"-log(x[0]) - 3*log(x[1])", knowing(cube(2, 9), set.Budget{N: 2, Total: 4}, 0, 0), []float64{1, 3}, 1e-10},
		{"abs(x[0] - 0.3) + 2*abs(x[1] + x[0] - 0.1) + abs(x[2] - 5)", cube(3, 1), []float64{0.3, -0.2, 1}, 1e-10},
		{"(x[0] + x[1] - 1)^2 + (x[1] - 0.2)^2 + abs(x[1] - 0.1)", cube(2, 1), []float64{0.9, 0.1}, 1e-5},
		{"max(x[0], x[1])", knowing(cube(2, 9), set.Ball{Center: []float64{0, 0}, Radius: math.Sqrt2}, 0, 0), []float64{-1, -1}, 1e-9},
		{"100*(x[1] - x[0]^2)^2 + (1 - x[0])^2", cube(2, 2), []float64{1, 1}, 1e-8},
		{"-sum(x^2)", knowing(cube(2, 2), set.Box{Lower: []float64{-1, -1}, Upper: []float64{3, 3}}, 0, 0), []float64{2, 2}, 1e-13},
		{"sum((x - 2)^2 - 2*cos(4*(x - 2)))", cube(2, 3), []float64{2, 2}, 1e-10},
	} {
		t.Run(c.text, func(t *testing.T) {
			l := written(t, len(c.want), c.text)
			best := optimumAt(t, optimizer(t, l, c.region), 0)
			if !(floats.Distance(best.Action, c.want, 2) <= c.error) || best.BestFound == loss.Convex(l) {
				t.Errorf("got %+v, want %v", best, c.want)
			}
			if excess := best.Value - l.Eval(nil, c.want, 0, 0); excess > best.Gap+1e-14*(1+math.Abs(best.Value)) {
				t.Errorf("the value is %g above the least, but the gap is %g", excess, best.Gap)
			}
		})
	}
}

func TestOptimumIgnoresDistantBounds(t *testing.T) {
	for text, want := range map[string][]float64{
		"(x[0] - 2)^2 + (x[1] - 0.5)^2":                     {1, 0.5},
		"-x[0] + exp(x[1]) - 2*x[1]":                        {1, math.Ln2},
		"abs(x[0] + 3) + abs(x[1] + x[0])/2":                {-3, 3},
		"log(1 + exp(x[1] - x[0])) + (x[0] + 9)^2 - x[1]/2": {-8.75, -8.75},
	} {
		for _, far := range []float64{1e6, 1e13, 1e30, 1e300} {
			for _, radius := range []float64{0, 20, far} {
				region := cube(2, far)
				region.Upper[0], region.Radius = 1, radius
				best, err := optimizer(t, written(t, 2, text), region).At(0)
				if err != nil || !best.Settled(1e-10) || !floats.EqualApprox(best.Action, want, 1e-6) {
					t.Errorf("%s within %g, radius %g: got %+v (%v), want %v", text, far, radius, best, err, want)
				}
			}
		}
	}
}

// Each problem is built around its answer: the gradient there is a sum of the
// normals of tight rows. It is then stated in wildly different units.
func TestOptimumIsFreeOfUnits(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		n := 1 + r.IntN(8)
		draw := func() []float64 {
			v := make([]float64, n)
			for k := range v {
				v[k] = r.NormFloat64()
			}
			return v
		}
		answer, linear, unit, money := draw(), make([]float64, n), draw(), math.Exp(10*r.NormFloat64())
		hessian := make(param.Matrix, n)
		for k := range unit {
			unit[k], hessian[k] = math.Exp(5*unit[k]), make([]float64, n)
		}
		for range r.IntN(n + 1) {
			v := draw()
			for k := range v {
				floats.AddScaled(hessian[k], v[k], v)
			}
		}
		region := cube(n, 10)
		for k := range 3 * n {
			row := draw()
			if floats.Dot(row, answer) < 0 {
				floats.Scale(-1, row)
			}
			region.Matrix, region.Upper = append(region.Matrix, row), append(region.Upper, floats.Dot(row, answer)+float64(k%3))
			if k%3 == 0 {
				floats.AddScaled(linear, -float64(r.IntN(2)), row)
			}
		}
		want := floats.Dot(linear, answer)
		for k, row := range hessian {
			linear[k] -= floats.Dot(row, answer)
			want -= answer[k] * floats.Dot(row, answer) / 2
			floats.Mul(row, unit)
			floats.Scale(money*unit[k], row)
			linear[k] *= money * unit[k]
		}
		for _, row := range region.Matrix {
			floats.Mul(row, unit)
		}
		l, err := loss.NewQuadratic(loss.QuadraticSpec{Hessian: hessian, Linear: param.Matrix{linear}}, 1, n)
		if err != nil {
			t.Fatal(err)
		}
		best, err := optimizer(t, l, region).At(0)
		if err != nil || !best.Settled(1e-10) || best.BestFound || !(math.Abs(best.Value/money-want) <= 1e-10*(1+math.Abs(want))) {
			t.Errorf("seed %d: got %v (%+v, %v), want %v", seed, best.Value/money, best, err, want)
		}
	}
}

func TestOptimumTracksADriftCheaply(t *testing.T) {
	calls := 0
	target := func(round int) []float64 {
		return []float64{2 * math.Sin(float64(round)/50), 2 * math.Cos(float64(round)/70), 0.5}
	}
	chase := loss.Func{Count: 1, Dim: 3, IsConvex: true, F: func(grad, x []float64, _, round int) float64 {
		calls++
		if grad != nil {
			floats.SubTo(grad, x, target(round))
		}
		return math.Pow(floats.Distance(x, target(round), 2), 2) / 2
	}}
	o := optimizer(t, chase, cube(3, 1))
	const rounds = 500
	for round := range rounds {
		want := target(round)
		for k := range want {
			want[k] = min(max(want[k], -1), 1)
		}
		if best := optimumAt(t, o, round); !floats.EqualApprox(best.Action, want, 1e-10) {
			t.Fatalf("round %d: got %v, want %v", round, best.Action, want)
		}
	}
	if calls > 3*rounds {
		t.Errorf("%d evaluations in %d rounds", calls, rounds)
	}
}

func TestOptimumChangesValley(t *testing.T) {
	o := optimizer(t, written(t, 1, "(x^2 - 1)^2 + x*(t - 20.5)/100"), cube(1, 2))
	for round := range 40 {
		if best := optimumAt(t, o, round); (best.Action[0] > 0) != (round <= 20) || !best.BestFound {
			t.Fatalf("round %d: %+v", round, best)
		}
	}
}

func TestOptimumOfFewSamples(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 1))
	var spec loss.DataSpec
	for range 101 {
		spec.Features = append(spec.Features, []float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64(), r.NormFloat64()})
		spec.Targets = append(spec.Targets, float64(r.IntN(2)))
	}
	for _, build := range []func(loss.DataSpec, int) (*loss.Regression, error){loss.NewLeastSquares, loss.NewLogistic} {
		for _, agents := range []int{2, 7} {
			l, err := build(spec, agents)
			if err != nil {
				t.Fatal(err)
			}
			for _, half := range []float64{1, 100} {
				o, mean := optimizer(t, l, cube(4, half)), loss.NewMean(l)
				for round := range 110 {
					best := optimumAt(t, o, round)
					x := slices.Clone(best.Action)
					x[round%4] = min(max(x[round%4]+0.01*r.NormFloat64(), -half), half)
					if other := mean.Eval(nil, x, round); other < best.Value-1e-10 {
						t.Fatalf("round %d: %v is below the optimum %v", round, other, best.Value)
					}
				}
			}
		}
	}
}

func TestOptimizerErrors(t *testing.T) {
	plane := written(t, 2, "x[0]")
	for want, region := range map[string]solve.Region{
		"limits.baseline: breaks the limit of row 2": knowing(cube(2, 1), nil, 0, 3),
		"limits.baseline: has 1 coordinates":         knowing(cube(2, 1), nil, 0),
		"limits.baseline: lies outside":              knowing(cube(2, 1), set.Simplex{N: 2, Total: 1}, 0, 0),
		"limits.matrix.0: must be 2 finite":          knowing(cube(3, 1), nil, 0, 0),
		"limits.radius: missing":                     {Inside: []float64{0, 0}},
	} {
		if _, err := solve.NewOptimizer(plane, region); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := optimizer(t, written(t, 1, "log(x - 5)"), cube(1, 1)).At(3); err == nil || !strings.Contains(err.Error(), "round 3") {
		t.Errorf("an undefined loss gave %v", err)
	}
}

func BenchmarkOptimum(b *testing.B) {
	for name, text := range map[string]string{
		"quadratic":  "sum((x - 2*sin(t/100))^2) + (sum(x) - 1)^2",
		"smooth":     "sum(exp(x - sin(t/100))) + (sum(x) - 1)^2",
		"kinked":     "sum(abs(x - 2*sin(t/100))) + x[0]/2",
		"non-convex": "sum(cos(3*x + t/100)) + x[0]",
	} {
		b.Run(name, func(b *testing.B) {
			o := optimizer(b, written(b, 10, text), cube(10, 1))
			for round := 0; b.Loop(); round++ {
				if _, err := o.At(round); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
