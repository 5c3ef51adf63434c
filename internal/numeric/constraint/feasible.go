package constraint

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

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

// ErrInfeasible says that no point meets the constraints.
var ErrInfeasible = errors.New("the model is infeasible")

// Infeasible returns the [ErrInfeasible] that blames some rows, a weighted sum of whose
// tangents is broken all over the domain.
func (s *System) Infeasible(rows []int, name func(int) string) error {
	caveat := ""
	if !s.AreAffine(rows) {
		caveat = "unless the constraints are not convex, "
	}
	return fmt.Errorf("%w: %sno actions within the players' sets meet %s", ErrInfeasible, caveat, spelling.List(rows, name))
}

// AreAffine reports whether some rows are all known to be their own tangents.
func (s *System) AreAffine(rows []int) bool {
	return s.Affine || !slices.ContainsFunc(rows, func(k int) bool { return !s.IsLinear(k) })
}

// NearFeasible moves from the middle of the domain to a point that meets the
// constraints, or nearly does, by averaging projections onto those that it breaks
// (Cimmino's method). It reports whether the point meets them, and fails if what is left
// broken proves that none does.
func (s *System) NearFeasible(ctx context.Context, domain Domain) (x []float64, met bool, err error) {
	const sweeps = 200
	rows := s.Linearize()
	x, pull := make([]float64, domain.Size()), make([]float64, domain.Size())
	domain.Middle(x)
	// The average need only be over as many rows, of those ever broken, as share a coordinate.
	broken, sharing, most := make([]bool, s.Len()), make([]int32, len(x)), int32(1)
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
				excess, bound, summed = excess+weight*over, bound+weight*math.Abs(upper), append(summed, k)
			}
		}
		for _, k := range summed {
			if !broken[k] {
				for _, j := range rows.Vector(k).Index {
					sharing[j]++
					most = max(most, sharing[j])
				}
			}
			broken[k] = true
		}
		if excess == 0 {
			return x, true, nil
		} else if sweep == sweeps || ctx.Err() != nil {
			break
		}
		kernel.Axpy(x, 1/float64(most), pull)
		domain.Project(x, x)
	}
	for j := range x {
		bound += math.Abs(pull[j] * x[j])
	}
	// The tangent of a row that is not convex may cut off points that meet it.
	if rows.Exact() && excess-domain.Gap(pull, x) > 1e-9*bound {
		return nil, false, s.Infeasible(summed, s.RowName)
	}
	return x, false, nil
}
