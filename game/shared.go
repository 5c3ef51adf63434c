package game

import (
	"errors"
	"math"

	"github.com/tatonne/tatonne/internal/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Constrained game ties its players by the shared constraints Ax ≤ b. Its
// sets and gradients leave out the prices of those constraints.
type Constrained interface {
	Game
	// Shared returns the rows of A, each as long as a profile, and b.
	Shared() (matrix [][]float64, upper []float64)
}

// middle returns the profile in the middle of every set.
func middle(sets set.Product) []float64 {
	x := make([]float64, sets.Size())
	for _, b := range sets.Blocks(math.MaxInt) {
		set.Middle(x[b.Lo:b.Hi], b.Sets)
	}
	return x
}

// nearFeasible moves from the middle of the sets to a profile that meets the
// constraints, or nearly does, by averaging projections onto those that it breaks.
// It fails if what is left broken proves that no profile meets them.
func nearFeasible(g Constrained) ([]float64, error) {
	const sweeps = 200
	sets := g.Sets()
	matrix, upper := g.Shared()
	x, pull := middle(sets), make([]float64, sets.Size())
	broken := map[int]bool{}
	// A weighted sum of the broken constraints, ⟨−pull, x⟩ ≤ bound, is broken by excess.
	var excess, bound float64
	for sweep := 0; ; sweep++ {
		clear(pull)
		excess, bound = 0, 0
		for k, row := range matrix {
			if over := kernel.Dot(row, x) - upper[k]; over > 1e-9*math.Abs(upper[k]) {
				weight := over / max(kernel.Dot(row, row), math.SmallestNonzeroFloat64*0x1p500)
				kernel.Axpy(pull, -weight, row)
				excess, bound, broken[k] = excess+weight*over, bound+weight*math.Abs(upper[k]), true
			}
		}
		if excess == 0 {
			return x, nil
		} else if sweep == sweeps {
			break
		}
		kernel.Axpy(x, 1/float64(len(broken)), pull)
		sets.Project(x, x)
	}
	for lo, s := range sets.Members() {
		pull, x := pull[lo:lo+s.Size()], x[lo:lo+s.Size()]
		excess -= s.Gap(pull, x)
		for k := range x {
			bound += math.Abs(pull[k] * x[k])
		}
	}
	if excess > 1e-9*bound {
		return nil, errors.New("no actions within the players' sets meet these constraints")
	}
	return x, nil
}
