package solve_test

import (
	"math"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/set"
)

// On the ridge of −5|x₀ − x₁| − (x₀ + x₁ − 4)² no single coordinate can gain, and
// difference quotients are as steep as their steps are short. The top is (2, 2).
func TestARidgeIsNotMistakenForTheTop(t *testing.T) {
	ridge := func(atZero float64) custom {
		square := set.Box{Lower: []float64{0, 0}, Upper: []float64{5, 5}}
		return custom{sets: set.Product{set.Repeat(square, 1)}, gradient: func(v, x []float64) {
			side := atZero
			if x[0] != x[1] {
				side = math.Copysign(1, x[0]-x[1])
			}
			v[0], v[1] = -5*side-2*(x[0]+x[1]-4), 5*side-2*(x[0]+x[1]-4)
		}}
	}
	for _, g := range []game.Game{ridge(0), ridge(1), jumpy{ridge(0)}, jumpy{ridge(1)}} {
		for _, off := range []float64{0, 1e-15, -1e-15, 1e-12, 1e-9, -1e-7, 1e-5} {
			if got := relative(t, g, 1.5, 1.5+off); got < 0.1 {
				t.Errorf("the relative gap is %g", got)
			}
		}
	}
}
