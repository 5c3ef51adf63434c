package activeset

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// Nearest is the [Objective] of coming as near to Target as possible.
type Nearest struct {
	Target []float64
	along  []float64
}

// NewNearest returns the objective for points of size coordinates, with Target at the origin.
func NewNearest(size int) *Nearest { return &Nearest{make([]float64, size), make([]float64, size)} }

// Descend implements [Objective].
func (n *Nearest) Descend(step, x, free []float64) float64 {
	kernel.Sub(step, n.Target, x)
	tangent(step, step, free, n.along)
	return 1
}

// Gradient implements [Objective].
func (n *Nearest) Gradient(g, x []float64) { kernel.Sub(g, x, n.Target) }

// Farthest is the [Objective] of making Direction·x as large as possible.
type Farthest struct {
	Direction []float64
	along     []float64
}

// NewFarthest returns the objective for points of size coordinates, with a Direction of zero.
func NewFarthest(size int) *Farthest { return &Farthest{make([]float64, size), make([]float64, size)} }

// Descend implements [Objective].
func (f *Farthest) Descend(step, _, free []float64) float64 {
	tangent(step, f.Direction, free, f.along)
	slope := dense.Norm(step)
	if !(slope > 64*dense.Epsilon*dense.Norm(f.Direction)+0x1p-1000) {
		clear(step)
		return 0
	}
	dense.Scale(step, 1/slope)
	return math.Inf(1)
}

// Gradient implements [Objective].
func (f *Farthest) Gradient(g, _ []float64) { kernel.Affine(g, -1, f.Direction, 0) }

// tangent writes to dst the part of v that lies in the span of the rows of free.
func tangent(dst, v, free, scratch []float64) {
	along := scratch[:len(free)/max(len(v), 1)]
	kernel.MatVec(along, free, v)
	kernel.VecMat(dst, along, free)
}

// Extent writes the least and greatest value of each coordinate in the
// polyhedron, infinite where there is none. It moves the solver.
func (w *Solver) Extent(least, greatest []float64) {
	objective := NewFarthest(w.size)
	for sign, ends := range [][]float64{greatest, least} {
		for k := range ends {
			objective.Direction[k] = float64(1 - 2*sign)
			ends[k] = math.Inf(1 - 2*sign)
			if w.Run(objective) != Unbounded {
				ends[k] = w.X[k]
			}
			objective.Direction[k] = 0
		}
	}
}
