package constraint_test

import (
	"slices"
	"testing"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/set"
)

func TestRowsThatShareNoCoordinateAreMetAtOnce(t *testing.T) {
	const pairs = 1000
	s := &constraint.System{Jacobian: sparse.Matrix{Columns: 2 * pairs}}
	for k := range int32(pairs) {
		s.Append(sparse.Vector{Index: []int32{k, pairs + k}, Values: []float64{1, 1}}, 3)
	}
	boxes := set.Product{set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{10}}, 2*pairs)}
	x, met, err := s.NearFeasible(t.Context(), boxes)
	if err != nil || !met || slices.ContainsFunc(x, func(x float64) bool { return x != 1.5 }) {
		t.Errorf("met is %v, with the error %v; want every action at 1.5", met, err)
	}
}
