package activeset_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
)

func TestRetreatEndsInside(t *testing.T) {
	inside := []float64{1, 1}
	triangle := activeset.Over([]float64{-1, 0, 0, -1, 1, 1}, []float64{0, 0, 4}, inside)
	segment := activeset.Over([]float64{-1, 0, 0, -1, 1, 1, -1, -1}, []float64{0, 0, 2, -2}, inside)
	for _, c := range []struct {
		solver      *activeset.Solver
		stray, want []float64
	}{
		{triangle, []float64{4, 0}, []float64{4, 0}},
		{triangle, []float64{7, 7}, []float64{2, 2}},
		{triangle, []float64{9, -3}, []float64{3, 0}},
		{triangle, []float64{1e300, 1}, []float64{3, 1}},
		{triangle, []float64{math.NaN(), 0}, inside},
		{triangle, []float64{0, math.Inf(1)}, inside},
		{segment, []float64{3, -1}, []float64{2, 0}},
		{segment, []float64{2, 1}, inside},
	} {
		c.solver.Restart(c.stray)
		if c.solver.EnsureFeasible(inside); !floats.EqualApprox(c.solver.X, c.want, 1e-14) {
			t.Errorf("from %v to %v, want %v", c.stray, c.solver.X, c.want)
		}
	}
}
