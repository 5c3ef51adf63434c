package set

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Simplex is the set of N coordinates x ≥ 0 with Σx = Total.
type Simplex struct {
	N     int
	Total float64
}

// Size implements [Set].
func (s Simplex) Size() int { return s.N }

// Project implements [Set].
func (s Simplex) Project(x, y []float64) {
	kernel.Rows{Width: s.N}.Waterfill(x, y, []float64{s.Total}, math.Inf(-1))
}

// Gap implements [Set].
func (s Simplex) Gap(v, x []float64) float64 { return shortfall(v, x, slices.Max(v)) }

// Middle implements [Set].
func (s Simplex) Middle(x []float64) { kernel.Fill(x, s.Total/float64(s.N)) }

// Diameter implements [Set].
func (s Simplex) Diameter() float64 { return s.Total * math.Sqrt2 }

// Simplices is a [Family] of simplices, with a total for each player.
type Simplices struct {
	Shape Layout
	Total []float64
}

// Layout implements [Family].
func (s Simplices) Layout() Layout { return s.Shape }

// Member implements [Family].
func (s Simplices) Member(i int) Set {
	return Simplex{s.Shape.Offset(i+1) - s.Shape.Offset(i), s.Total[i]}
}

// Slice implements [Family].
func (s Simplices) Slice(lo, hi int) Family { return Simplices{s.Shape.Sub(lo, hi), s.Total[lo:hi]} }

// Project implements [Family].
func (s Simplices) Project(x, y []float64) {
	kernel.RowsOf(s.Shape).Waterfill(x, y, s.Total, math.Inf(-1))
}

// shortfall returns Σ x (best − v), whose terms cannot cancel.
func shortfall(v, x []float64, best float64) float64 {
	sum := 0.0
	for k := range v {
		sum += x[k] * (best - v[k])
	}
	return sum
}
