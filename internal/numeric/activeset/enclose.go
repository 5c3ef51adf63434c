package activeset

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// Ray returns a direction in which the polyhedron has no end, or nil if it is bounded.
// The solver must stand in it, and moves.
func (w *Solver) Ray() []float64 {
	objective, span := NewFarthest(w.size), newFace(w.size)
	for k := range w.upper {
		row, _ := w.Row(k)
		kernel.Axpy(objective.Direction, -1, row)
		span.add(k, row)
	}
	if free := span.free(); len(free) > 0 {
		return free[:w.size] // a line, along which no row changes
	}
	// Along any other ray, the rows' total room grows.
	if w.Run(objective) == Unbounded {
		return slices.Clone(w.step)
	}
	return nil
}

// Enclose narrows least and greatest to a box about a bounded polyhedron, for the cost of
// one Newton step where [Solver.Extent] solves two programs for each coordinate. The box
// may be a few times too wide. It reports false if x is not near enough to the analytic
// centre of the hull with that basis.
//
// With B the rows over their room at x, the polyhedron is B·u ≤ 1, and any y ≥ 0 with
// Bᵀy = c proves c·u ≤ Σy. The shortest y is not positive, but the centre gives a
// positive p with Bᵀp = 0, of which enough can be added.
func (w *Solver) Enclose(least, greatest, x, basis []float64) bool {
	d := len(basis) / w.size
	if d == 0 {
		return false
	}
	var b []float64
	fit := newLeastSquares(d)
	w.measure(w.room, x)
	for k, part := range w.parts(basis) {
		if part != nil {
			dense.Scale(part, 1/w.room[k])
			fit.add(1, part, 0)
			if b = append(b, part...); !(w.room[k] > 0) {
				return false
			}
		}
	}
	c, p, y := make([]float64, d), slices.Repeat([]float64{1}, len(b)/d), make([]float64, len(b)/d)
	shortest := func() {
		fit.solveNormal(c)
		kernel.MatVec(y, b, c)
	}
	kernel.VecMat(c, p, b)
	shortest()
	if kernel.Sub(p, p, y); !(slices.Min(p) > 0.5) {
		return false
	}
	const rounding = 1 + 1e-3
	total := kernel.Sum(p)
	for k := range x {
		for i := range c {
			c[i] = basis[i*w.size+k]
		}
		shortest()
		sum := kernel.Sum(y)
		kernel.Div(y, y, p)
		least[k] = max(least[k], x[k]+rounding*(sum-total*slices.Max(y)))
		greatest[k] = min(greatest[k], x[k]+rounding*(sum-total*slices.Min(y)))
	}
	w.tighten(least, greatest)
	return true
}

// tighten narrows a finite box to what each row leaves a coordinate when the others give way.
func (w *Solver) tighten(least, greatest []float64) {
	for k := range w.upper {
		row, room := w.Row(k)
		terms := math.Abs(room)
		for i, a := range row {
			term := min(a*least[i], a*greatest[i])
			room, terms = room-term, terms+math.Abs(term)
		}
		room = max(room, 0) + flat*terms
		for i, a := range row {
			if a > 0 {
				greatest[i] = min(greatest[i], least[i]+room/a)
			} else if a < 0 {
				least[i] = max(least[i], greatest[i]+room/a)
			}
		}
	}
}
