package activeset

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// Center moves x, the centre of a bounded polyhedron's [Hull], along that hull's
// basis to the analytic centre, where the product of the rows' room is largest.
// Unlike the centre of the largest ball, that is unique and does not depend on
// units. A step that rounding would take outside the polyhedron is not made.
func (w *Solver) Center(x, basis []float64) {
	parts := make([][]float64, len(w.upper)) // nil for the rows that are level
	for k := range parts {
		row, upper := w.Row(k)
		if part := Restrict(row, basis); dense.Norm(part) > Negligible && upper <= math.MaxFloat64 {
			parts[k] = part
		}
	}
	within := func(x []float64) bool {
		w.measure(w.room, x)
		for k, part := range parts {
			if part != nil && !(w.room[k] > 0) {
				return false
			}
		}
		return true
	}
	if len(basis) == 0 || !within(x) {
		return
	}
	newton, next := newLeastSquares(len(basis)/w.size), make([]float64, w.size)
	previous := math.Inf(1)
	for range 500 {
		// Newton's step best fits part·step = −room, relative to the room.
		for k, part := range parts {
			if part != nil {
				newton.add(1/w.room[k], part, -1)
			}
		}
		step, decrement := newton.solve()
		// Short steps shrink quadratically until they are rounding.
		if previous < 0.1 && decrement > previous/2 {
			return
		}
		kernel.VecMat(next, step, basis)
		dense.Scale(next, 1/(1+decrement))
		if kernel.Add(next, next, x); !within(next) {
			return
		}
		if copy(x, next); decrement < 1e-9 {
			return
		}
		previous = decrement
	}
}

// A leastSquares is solved by Givens rotations, an equation at a time. The
// normal equations would square the ratio of a polyhedron's length to its width,
// and so lose every digit at a ratio of 1e8.
type leastSquares struct {
	r   []float64 // upper triangular, with the right-hand side as a last column
	row []float64
}

func newLeastSquares(size int) leastSquares {
	return leastSquares{make([]float64, size*(size+1)), make([]float64, size+1)}
}

// add takes in the equation scale·a·u = b.
func (f leastSquares) add(scale float64, a []float64, b float64) {
	n := len(a)
	kernel.Affine(f.row[:n], scale, a, 0)
	f.row[n] = b
	for i := range n {
		if r := f.r[i*(n+1):][i : n+1]; f.row[i] != 0 {
			length := math.Hypot(r[0], f.row[i])
			kernel.Rotate(r, f.row[i:], r[0]/length, f.row[i]/length)
		}
	}
}

// solve returns the best u, valid until the next add, and the length of the
// left-hand sides there. It empties the fit.
func (f leastSquares) solve() (u []float64, length float64) {
	n := len(f.row) - 1
	u = f.row[:n]
	for i := n - 1; i >= 0; i-- {
		r := f.r[i*(n+1):][:n+1]
		u[i] = (r[n] - kernel.Dot(u[i+1:], r[i+1:])) / r[i]
		length = math.Hypot(length, r[n])
	}
	clear(f.r)
	return u, length
}
