package set

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// Constraints returns a row for each finite bound, the lower ones first.
func (b Box) Constraints() *constraint.System {
	s := newSystem(b.Size())
	appendBounds(s, -1, b.Lower)
	appendBounds(s, 1, b.Upper)
	return s
}

// Constraints returns the rows x ≥ 0, and then Σx ≤ Total.
func (b Budget) Constraints() *constraint.System {
	s := newSystem(b.N)
	appendBounds(s, -1, make([]float64, b.N))
	s.Append(filled(b.N, 1), b.Total)
	return s
}

// Constraints returns the rows of a budget, and then Σx ≥ Total.
func (s Simplex) Constraints() *constraint.System {
	system := Budget(s).Constraints()
	system.Append(filled(s.N, -1), -s.Total)
	return system
}

// Constraints returns the one row |x − Center|² ≤ Radius².
func (b Ball) Constraints() *constraint.System {
	s := newSystem(b.Size())
	s.Append(filled(b.Size(), 0), b.Radius*b.Radius)
	s.Nonlinear = func(value, slopes, x []float64) {
		kernel.Sub(slopes, x, b.Center)
		value[0] = kernel.Dot(slopes, slopes)
		kernel.Add(slopes, slopes, slopes)
	}
	return s
}

func newSystem(size int) *constraint.System {
	return &constraint.System{Jacobian: sparse.Matrix{Columns: size}}
}

// appendBounds adds the rows sign·x[k] ≤ sign·bounds[k].
func appendBounds(s *constraint.System, sign float64, bounds []float64) {
	for k, bound := range bounds {
		if !math.IsInf(sign*bound, 1) {
			s.Append(sparse.Vector{Index: []int32{int32(k)}, Values: []float64{sign}}, sign*bound)
		}
	}
}

// filled returns the row of n entries that all have one value.
func filled(n int, value float64) sparse.Vector {
	row := sparse.Vector{Index: make([]int32, n), Values: slices.Repeat([]float64{value}, n)}
	for k := range row.Index {
		row.Index[k] = int32(k)
	}
	return row
}
