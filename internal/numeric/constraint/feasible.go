package constraint

import (
	"errors"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/spelling"
)

// A Domain is the convex set that a system cuts, such as a product of players' sets.
type Domain interface {
	Size() int
	Project(x, y []float64)
	Gap(v, x []float64) float64
	Middle(x []float64)
}

// NearFeasible moves from the middle of the domain to a point that meets the
// constraints, or nearly does, by averaging projections onto those that it breaks
// (Cimmino's method). It fails if what is left broken proves that no point meets them.
func (s *System) NearFeasible(domain Domain) ([]float64, error) {
	const sweeps = 200
	rows := s.Linearize()
	x, pull := make([]float64, domain.Size()), make([]float64, domain.Size())
	domain.Middle(x)
	broken := map[int]bool{}
	// A weighted sum of the broken constraints, ⟨−pull, x⟩ ≤ bound, is broken by excess.
	var excess, bound float64
	var summed []int
	for sweep := 0; ; sweep++ {
		clear(pull)
		excess, bound, summed = 0, 0, summed[:0]
		rows.MoveTo(x)
		for k, upper := range rows.Upper {
			if row, over := rows.Vector(k), rows.Excess(k, x); over > 1e-9*math.Abs(upper) {
				weight := over / max(kernel.Dot(row.Values, row.Values), 1e-150)
				row.AddTo(pull, 0, -weight)
				excess, bound, broken[k] = excess+weight*over, bound+weight*math.Abs(upper), true
				summed = append(summed, k)
			}
		}
		if excess == 0 {
			return x, nil
		} else if sweep == sweeps {
			break
		}
		kernel.Axpy(x, 1/float64(len(broken)), pull)
		domain.Project(x, x)
	}
	for j := range x {
		bound += math.Abs(pull[j] * x[j])
	}
	// The tangent of a row that is not convex may cut off points that meet it.
	if rows.Exact() && excess-domain.Gap(pull, x) > 1e-9*bound {
		return nil, errors.New("the model is infeasible: no actions within the players' sets meet " + spelling.List(summed, s.RowName))
	}
	return x, nil
}
