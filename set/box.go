package set

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// A Box is the set Lower ≤ x ≤ Upper. A bound may be infinite, and then so is its
// Diameter, and perhaps its Gap.
type Box struct{ Lower, Upper []float64 }

// NewBox returns the box of size coordinates between two bounds.
func NewBox(lower, upper param.Vector, size int) (Box, error) {
	lo, err := lower.Expand("lower", size, param.Finite)
	if err != nil {
		return Box{}, err
	}
	hi, err := upper.Expand("upper", size, param.Finite)
	if err != nil {
		return Box{}, err
	}
	for k := range lo {
		if lo[k] > hi[k] {
			return Box{}, param.Errorf("upper", "coordinate %d has upper bound %v, below its lower bound %v", k, hi[k], lo[k])
		}
	}
	return Box{lo, hi}, nil
}

// Size implements [Set].
func (b Box) Size() int { return len(b.Lower) }

// Project implements [Set].
func (b Box) Project(x, y []float64) { kernel.Clip(x, y, b.Lower, b.Upper) }

// Gap implements [Set].
func (b Box) Gap(v, x []float64) float64 {
	gap := 0.0
	for k, slope := range v {
		if slope != 0 {
			gap += max(slope*(b.Lower[k]-x[k]), slope*(b.Upper[k]-x[k]))
		}
	}
	return gap
}

// Middle implements [Set].
func (b Box) Middle(x []float64) {
	for k := range x {
		switch lo, hi := b.Lower[k], b.Upper[k]; {
		case math.IsInf(lo, -1) && math.IsInf(hi, 1):
			x[k] = 0
		case math.IsInf(hi, 1):
			x[k] = max(lo+max(1, lo), 0)
		case math.IsInf(lo, -1):
			x[k] = min(hi+min(-1, hi), 0)
		default:
			x[k] = lo/2 + hi/2
		}
	}
}

// Diameter implements [Set].
func (b Box) Diameter() float64 {
	d := 0.0
	for k := range b.Lower {
		d = math.Hypot(d, b.Upper[k]-b.Lower[k])
	}
	return d
}

// Boxes is a [Family] of boxes, with bounds for each coordinate.
type Boxes struct {
	Shape        Layout
	Lower, Upper []float64
}

// Layout implements [Family].
func (b Boxes) Layout() Layout { return b.Shape }

// Member implements [Family].
func (b Boxes) Member(i int) Set { return Box{b.Shape.Of(b.Lower, i), b.Shape.Of(b.Upper, i)} }

// Slice implements [Family].
func (b Boxes) Slice(lo, hi int) Family {
	from, to := b.Shape.Offset(lo), b.Shape.Offset(hi)
	return Boxes{b.Shape.Sub(lo, hi), shared(b.Lower, from, to), shared(b.Upper, from, to)}
}

// shared returns the values of bounds[from:to], from the front if they stand there
// too. Blocks whose bounds are alike then keep a single copy in cache.
func shared(bounds []float64, from, to int) []float64 {
	if front := bounds[:to-from]; slices.Equal(front, bounds[from:to]) {
		return front
	}
	return bounds[from:to]
}

// Project implements [Family].
func (b Boxes) Project(x, y []float64) { kernel.Clip(x, y, b.Lower, b.Upper) }
