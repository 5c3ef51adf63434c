package dense_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

func TestSolve(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 7, 40} {
		a, want, b := make([]float64, n*n), make([]float64, n), make([]float64, n)
		dense.Identity(a, n)
		for range n + 1 {
			kernel.AddOuter(a, 1, want, want)
			for k := range want {
				want[k] = r.NormFloat64()
			}
		}
		kernel.MatVec(b, a, want)
		if !dense.Cholesky(a, n) {
			t.Fatalf("n = %d: not positive definite", n)
		}
		if dense.Solve(b, a); !floats.EqualApprox(b, want, 1e-11) {
			t.Errorf("got %v, want %v", b, want)
		}
	}
}

func TestNormOfExtremes(t *testing.T) {
	for _, scale := range []float64{1e-200, 1, 1e200} {
		if got := dense.Norm([]float64{3 * scale, -4 * scale}); math.Abs(got/scale-5) > 1e-14 {
			t.Errorf("got %v, want %v", got, 5*scale)
		}
	}
}
