package problem_test

import (
	"math"
	"testing"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/set"
)

// neighbours has a row x[k] + x[k+1] ≤ 3 for each pair of players, whose curvature is 1 + k mod 7.
type neighbours struct {
	players   int
	gradients *int
}

func (g neighbours) Sets() set.Product {
	return set.Product{set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{2}}, g.players)}
}

func (g neighbours) Gradient(v, x []float64, _ int) {
	*g.gradients++
	for k := range v {
		v[k] = float64(1+k%7) * (1 - x[k])
	}
}

func (g neighbours) Shared() (matrix [][]float64, upper []float64) {
	for k := range g.players - 1 {
		row := make([]float64, g.players)
		row[k], row[k+1] = 1, 1
		matrix, upper = append(matrix, row), append(upper, 3)
	}
	return matrix, upper
}

func TestManyRowsAreScaledByFewGradients(t *testing.T) {
	for players, within := range map[int]float64{10: 1e-6, 500: 0.5} {
		g := neighbours{players, new(int)}
		priced := must(problem.NewPriced(t.Context(), problem.Of(g))).Problem()
		if *g.gradients > 40 {
			t.Errorf("%d players took %d gradients", players, *g.gradients)
		}
		for k, got := range priced.PriceStiffness {
			if want := math.Hypot(float64(1+k%7), float64(1+(k+1)%7)) / math.Sqrt2; !(math.Abs(got/want-1) <= within) {
				t.Errorf("%d players: row %d has the stiffness %g, want %g", players, k, got, want)
			}
		}
	}
}
