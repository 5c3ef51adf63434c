package set

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Budget is the set of N coordinates x ≥ 0 with Σx ≤ Total.
type Budget struct {
	N     int
	Total float64
}

// Size implements [Set].
func (b Budget) Size() int { return b.N }

// Project implements [Set].
func (b Budget) Project(x, y []float64) {
	kernel.Rows{Width: b.N}.Waterfill(x, y, []float64{b.Total}, 0)
}

// Gap implements [Set].
func (b Budget) Gap(v, x []float64) float64 {
	best, unspent := max(slices.Max(v), 0), b.Total
	for _, spent := range x {
		unspent -= spent
	}
	return shortfall(v, x, best) + best*max(unspent, 0)
}

// Middle implements [Set].
func (b Budget) Middle(x []float64) { kernel.Fill(x, b.Total/float64(b.N+1)) }

// Diameter implements [Set].
func (b Budget) Diameter() float64 { return b.Total * math.Sqrt(float64(min(b.N, 2))) }

// Budgets is a [Family] of budgets, with a total for each player.
type Budgets struct {
	Shape Layout
	Total []float64
}

// Layout implements [Family].
func (b Budgets) Layout() Layout { return b.Shape }

// Member implements [Family].
func (b Budgets) Member(i int) Set {
	return Budget{b.Shape.Offset(i+1) - b.Shape.Offset(i), b.Total[i]}
}

// Slice implements [Family].
func (b Budgets) Slice(lo, hi int) Family { return Budgets{b.Shape.Sub(lo, hi), b.Total[lo:hi]} }

// Project implements [Family].
func (b Budgets) Project(x, y []float64) {
	kernel.RowsOf(b.Shape).Waterfill(x, y, b.Total, 0)
}
