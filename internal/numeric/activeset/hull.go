package activeset

import (
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Hull is the flat in which a polyhedron lies, with the largest ball of that
// flat which the polyhedron holds.
type Hull struct {
	Basis  []float64 // orthonormal rows that span the flat
	Center []float64
	Radius float64 // some radius, if there is no largest
}

// An EmptyError names rows, counted from 0, that no point satisfies together.
type EmptyError struct{ Rows []int }

func (e *EmptyError) Error() string {
	return fmt.Sprintf("no point satisfies rows %v together", e.Rows)
}

// flat is the share of its rows' magnitude below which a width is rounding.
const flat = 1e-12

// Hull returns the hull of the solver's polyhedron, or an [*EmptyError]. The solver
// need not stand in it.
func (w *Solver) Hull() (Hull, error) {
	equalities := newFace(w.size)
	center := make([]float64, w.size)
	for {
		hull := Hull{Basis: equalities.free(), Center: center}
		if len(hull.Basis) == 0 || w.stopped() {
			return hull, nil
		}
		var binding []int
		var magnitude float64
		hull.Radius, binding, magnitude = w.inscribe(center, hull.Basis)
		if hull.Radius < -flat*magnitude {
			slices.Sort(binding)
			return Hull{}, &EmptyError{binding}
		}
		if hull.Radius > flat*magnitude {
			return hull, nil
		}
		// The rows that squeeze the ball to a point are tight at every point.
		known := len(equalities.active)
		for _, k := range binding {
			if row, _ := w.Row(k); dense.Norm(Restrict(row, equalities.free())) > Negligible {
				equalities.add(k, row)
			}
		}
		if len(equalities.active) == known {
			return hull, nil
		}
	}
}

// Negligible is the length below which the part of a unit row that lies in a flat is
// rounding: the row is level on that flat.
const Negligible = 1e-11

// Restrict returns the coordinates of v in a basis of orthonormal rows.
func Restrict(v, basis []float64) []float64 {
	coordinates := make([]float64, len(basis)/len(v))
	kernel.MatVec(coordinates, basis, v)
	return coordinates
}

// inscribe moves center, along the basis, to the centre of the largest ball that
// the rows allow. The radius is negative if they allow no point. It also returns
// the rows that limit the radius, and the magnitude of their terms.
func (w *Solver) inscribe(center, basis []float64) (radius float64, binding []int, magnitude float64) {
	n, size := len(w.upper), len(basis)/w.size
	lifted := New(n+1, size+1)
	lifted.Done = w.Done
	least, most := math.Inf(1), 0.0
	for k := range n {
		row, upper := w.Row(k)
		part := Restrict(row, basis)
		length := dense.Norm(part)
		if length <= Negligible {
			lifted.SetRow(k, nil, 0)
			continue
		}
		room := upper - kernel.Dot(row, center)
		lifted.SetRow(k, append(part, length), room)
		least, most = min(least, room/length), max(most, math.Abs(room/length))
	}
	if most == 0 {
		most = 1
	}
	// No ball in a bounded polyhedron is larger than most.
	objective := NewFarthest(size + 1)
	objective.Direction[size] = 1
	lifted.SetRow(n, objective.Direction, 2*most)
	lifted.X[size] = min(least, most)
	lifted.Run(objective)

	move := make([]float64, w.size)
	kernel.VecMat(move, lifted.X[:size], basis)
	kernel.Add(center, center, move)
	rows, multipliers := lifted.Active()
	for j, k := range rows {
		if k < n && multipliers[j] > 1e-9 {
			row, upper := w.Row(k)
			terms := math.Abs(upper) + 0.01*dense.Norm(center)
			for i, a := range row {
				terms += math.Abs(a * center[i])
			}
			binding, magnitude = append(binding, k), max(magnitude, terms)
		}
	}
	return lifted.X[size], binding, magnitude
}
