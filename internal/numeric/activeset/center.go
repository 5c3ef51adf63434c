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
	parts := w.parts(basis)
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
	for i := 0; i < 500 && !w.stopped(); i++ {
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
		dense.Scale(next, w.stride(next, parts, decrement))
		if kernel.Add(next, next, x); !within(next) {
			return
		}
		if copy(x, next); decrement < 1e-9 {
			return
		}
		previous = decrement
	}
}

// parts returns each row in the basis, or nil if it is level there.
func (w *Solver) parts(basis []float64) [][]float64 {
	parts := make([][]float64, len(w.upper))
	for k := range parts {
		row, upper := w.Row(k)
		if part := Restrict(row, basis); dense.Norm(part) > Negligible && upper <= math.MaxFloat64 {
			parts[k] = part
		}
	}
	return parts
}

// stride returns how far to go along a Newton step. The damped step is always safe, but
// far from the centre it is too short by the root of the number of rows.
func (w *Solver) stride(step []float64, parts [][]float64, decrement float64) float64 {
	kernel.MatVec(w.rate, w.rows, step)
	gain := func(length float64) (sum float64) {
		for k, part := range parts {
			if part != nil {
				sum += math.Log1p(-length * w.rate[k] / w.room[k])
			}
		}
		return sum
	}
	length := 1 / (1 + decrement)
	for decrement > 0.5 && gain(2*length) > gain(length) {
		length *= 2
	}
	return length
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

// solveNormal replaces c by the u for which AᵀA·u = c, where A holds the left-hand sides.
func (f leastSquares) solveNormal(c []float64) {
	n := len(c)
	for i := range n {
		r := f.r[i*(n+1):][:n]
		c[i] /= r[i]
		kernel.Axpy(c[i+1:], -c[i], r[i+1:])
	}
	for i := n - 1; i >= 0; i-- {
		r := f.r[i*(n+1):][:n]
		c[i] = (c[i] - kernel.Dot(c[i+1:], r[i+1:])) / r[i]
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
