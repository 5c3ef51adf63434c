package set

import (
	"math"
	"slices"
)

// A Simplex is the set of N coordinates x ≥ 0 with Σx = Total.
type Simplex struct {
	N     int
	Total float64
}

// Size implements [Set].
func (s Simplex) Size() int { return s.N }

// Project implements [Set].
func (s Simplex) Project(x, y []float64) { waterfill(x, y, s.Total, math.Inf(-1)) }

// Gap implements [Set].
func (s Simplex) Gap(v, x []float64) float64 { return shortfall(v, x, slices.Max(v)) }

// Middle implements [Set].
func (s Simplex) Middle(x []float64) { fill(x, s.Total/float64(s.N)) }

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
	for i, total := range s.Total {
		waterfill(s.Shape.Of(x, i), s.Shape.Of(y, i), total, math.Inf(-1))
	}
}

// waterfill writes max(y − level, 0) to x, for the least level ≥ floor at which
// the sum is at most total (Michelot's iteration).
func waterfill(x, y []float64, total, floor float64) {
	top := slices.Max(y)
	level := max(floor-top, -total)
	for {
		sum, count := 0.0, 0.0
		for _, v := range y {
			if v-top > level {
				sum, count = sum+(v-top), count+1
			}
		}
		better := (sum - total) / count
		if !(better > level) {
			break
		}
		level = better
	}
	for k, v := range y {
		x[k] = max(v-top-level, 0)
	}
}

// shortfall returns Σ x (best − v), whose terms cannot cancel.
func shortfall(v, x []float64, best float64) float64 {
	sum := 0.0
	for k := range v {
		sum += x[k] * (best - v[k])
	}
	return sum
}

func fill(x []float64, value float64) {
	for k := range x {
		x[k] = value
	}
}
