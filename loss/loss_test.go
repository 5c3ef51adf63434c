package loss_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func samples(count, batch int) loss.DataSpec {
	r := rand.New(rand.NewPCG(1, 1))
	spec := loss.DataSpec{Batch: batch, Ridge: 0.1}
	for range count {
		spec.Features = append(spec.Features, []float64{r.NormFloat64(), r.NormFloat64()})
		spec.Targets = append(spec.Targets, float64(r.IntN(2)))
	}
	return spec
}

func TestGradientsMeansAndPeriods(t *testing.T) {
	linear := param.Matrix{{1, 2}, {3, -4}, {0, 5}}
	quadratic := must(loss.NewQuadratic(loss.QuadraticSpec{Hessian: param.Matrix{{2, 3}, {-1, 4}}, Linear: linear, Constant: param.Range(0, 1)}, 3, 2))
	for name, c := range map[string]struct {
		loss.Loss
		period int
	}{
		"matrix":         {quadratic, 1},
		"diagonal":       {must(loss.NewQuadratic(loss.QuadraticSpec{Hessian: param.Matrix{{2, 3}}, Linear: linear[:1]}, 3, 2)), 1},
		"few squares":    {must(loss.NewLeastSquares(samples(12, 2), 2)), 3},
		"summed squares": {must(loss.NewLeastSquares(samples(11, 3), 9)), 11},
		"logistic":       {must(loss.NewLogistic(samples(10, 1), 25)), 2},
		"function":       {loss.Func{Count: 3, Dim: 2, F: quadratic.Eval, Repeats: 1, IsConvex: true}, 1},
	} {
		if loss.Period(c.Loss) != c.period || !loss.Convex(c.Loss) {
			t.Errorf("%s: period %d, convex %t", name, loss.Period(c.Loss), loss.Convex(c.Loss))
		}
		x, grad, mean := []float64{0.3, -1.2}, make([]float64, 2), loss.NewMean(c.Loss)
		for round := range 5 {
			want, wantGrad := 0.0, make([]float64, 2)
			for i := range c.Agents() {
				value := c.Eval(grad, x, i, round)
				slope := fd.Gradient(nil, func(x []float64) float64 { return c.Eval(nil, x, i, round) }, x, &fd.Settings{Formula: fd.Central})
				if !floats.EqualApprox(grad, slope, 1e-7) || value != c.Eval(nil, x, i, round+c.period) {
					t.Fatalf("%s, agent %d: gradient %v, want %v, or the loss does not repeat", name, i, grad, slope)
				}
				want += value / float64(c.Agents())
				floats.AddScaled(wantGrad, 1/float64(c.Agents()), grad)
			}
			if got := mean.Eval(grad, x, round); math.Abs(got-want) > 1e-13 || !floats.EqualApprox(grad, wantGrad, 1e-13) {
				t.Fatalf("%s, round %d: mean %v with gradient %v, want %v with %v", name, round, got, grad, want, wantGrad)
			}
		}
	}
}

func TestValues(t *testing.T) {
	ones := [][]float64{{1}, {1}, {1}, {1}, {1}}
	squares := must(loss.NewLeastSquares(loss.DataSpec{Features: ones, Targets: []float64{0, 2, 4, 6, 8}}, 2))
	classes := must(loss.NewLogistic(loss.DataSpec{Features: ones[:2], Targets: []float64{2, 1}}, 2))
	bowl := must(loss.NewQuadratic(loss.QuadraticSpec{Hessian: param.Matrix{{4}}, Linear: param.Matrix{{1, -1}}, Constant: param.All(7)}, 2, 1))
	for name, pair := range map[string][2]float64{
		"agent 1 gets row 3 in round 1": {squares.Eval(nil, []float64{0}, 1, 1), 18},
		"the deal starts again":         {squares.Eval(nil, []float64{1}, 1, 2), 0.5},
		"even odds":                     {classes.Eval(nil, []float64{0}, 0, 0), math.Ln2},
		"sure and right":                {classes.Eval(nil, []float64{1e4}, 0, 0), 0},
		"sure and wrong":                {classes.Eval(nil, []float64{1e4}, 1, 0), 1e4},
		"quadratic":                     {bowl.Eval(nil, []float64{3}, 1, 0), 22},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-15 {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestQuadraticConvexity(t *testing.T) {
	for _, c := range []struct {
		hessian param.Matrix
		want    bool
	}{
		{param.Matrix{{1, 1}, {1, 1}}, true},
		{param.Matrix{{0, 0}, {0, 1}}, true},
		{param.Matrix{{1, 1.001}, {1.001, 1}}, false},
		{param.Matrix{{0, 1}, {1, 0}}, false},
		{param.Matrix{{1}, {-1e-9}}, false},
	} {
		if must(loss.NewQuadratic(loss.QuadraticSpec{Hessian: c.hessian}, 1, 2)).Convex() != c.want {
			t.Errorf("%v: want convex %t", c.hessian, c.want)
		}
	}
}

func TestBadDescriptions(t *testing.T) {
	failure := func(_ loss.Loss, err error) error { return err }
	quadratic := func(hessian, linear param.Matrix) error {
		return failure(loss.NewQuadratic(loss.QuadraticSpec{Hessian: hessian, Linear: linear}, 3, 2))
	}
	three := samples(3, 1)
	three.Targets = []float64{0, 1, 2}
	for want, err := range map[string]error{
		"needs `hessian`, `linear` or both": quadratic(nil, nil),
		"hessian: has 3 entries":            quadratic(param.Matrix{{1, 2, 3}}, nil),
		"hessian.1: has 1 entries":          quadratic(param.Matrix{{1, 2}, {3}}, nil),
		"linear: has 2 rows for 3 agents":   quadratic(nil, param.Matrix{{1, 2}, {3, 4}}),
		"linear.2.0: must be a finite":      quadratic(nil, param.Matrix{{1, 2}, {3, 4}, {math.NaN(), 0}}),
		"data: needs at least one sample":   failure(loss.NewLogistic(loss.DataSpec{}, 1)),
		"batch: must be from 1 to 3":        failure(loss.NewLeastSquares(samples(3, 4), 1)),
		"not 0 agents":                      failure(loss.NewLeastSquares(samples(3, 1), 0)),
		"needs two classes":                 failure(loss.NewLogistic(three, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
