package solve

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A jacobian is the [linearizer] of small problems. It holds the field's
// derivative as a matrix, exact or of difference quotients, and solves by elimination.
type jacobian struct {
	*inequality
	*scales
	columns []float64 // column after column
	at      []float64 // where they were taken

	system      *dense.LU
	h, terms, u []float64
	moved       []float64
	charged     []float64 // the size of the prices' terms in each gradient
}

func newJacobian(p *inequality, s *scales) *jacobian {
	n := p.size
	return &jacobian{
		inequality: p, scales: s, columns: make([]float64, n*n), system: dense.NewLU(n),
		at: p.vector(), h: p.vector(), terms: p.vector(), u: p.vector(), moved: p.vector(), charged: p.vector(),
	}
}

func (j *jacobian) column(k int) []float64 { return j.columns[k*j.size : (k+1)*j.size] }

// differentiate takes the derivative at x, where the field is v.
func (j *jacobian) differentiate(x, v []float64) {
	copy(j.at, x)
	j.charges(j.charged, x)
	// Differences see the steep slope across a kink, where the derivative sees none.
	if j.game.Kinked || !j.exact(x) {
		j.difference(x, v)
	}
}

// exact takes the game's own derivative at x, and reports whether it has one there.
func (j *jacobian) exact(x []float64) bool {
	d, ok := j.differentialAt(x)
	if !ok {
		return false
	}
	clear(j.u)
	for k := range j.size {
		j.u[k] = 1
		d.apply(j.column(k), j.u)
		j.u[k] = 0
	}
	return kernel.Finite(j.columns)
}

func (j *jacobian) difference(x, v []float64) {
	j.differenceSteps(j.h, j.inequality, x)
	kernel.Abs(j.terms, v)
	for k := range j.prices() {
		column := j.column(j.actions + k)
		clear(column)
		row := j.rows.Paid(k)
		row.AddTo(column, 0, -1)
	}
	for k := range j.actions {
		column := j.column(k)
		if !j.quotient(column, v, k, j.h[k]) {
			if j.h[k] = -j.h[k]; !j.quotient(column, v, k, j.h[k]) {
				clear(column)
			}
		}
		for i, slope := range column {
			j.terms[i] += math.Abs(slope * x[k])
		}
	}
	if !j.affine() {
		for k := range j.actions {
			j.refineColumn(k, v)
		}
	}
}

// quotient writes to dst the field's slope over a step of h in coordinate k,
// and reports whether it is finite.
func (j *jacobian) quotient(dst, v []float64, k int, h float64) bool {
	x := j.at[k]
	j.at[k] += h
	h = j.at[k] - x
	j.field(dst, j.at)
	j.at[k] = x
	kernel.Sub(dst, dst, v)
	kernel.Affine(dst, 1/h, dst, 0)
	return kernel.Finite(dst)
}

// refineColumn shortens the step of column k for as long as that changes the slope
// by more than rounding could, as it does near a pole or a flat optimum.
func (j *jacobian) refineColumn(k int, v []float64) {
	column, x := j.column(k), math.Abs(j.at[k])
	others := j.terms[k] - math.Abs(column[k]*x) + j.charged[k]
	for range 12 {
		h := j.h[k] / 16
		if !j.quotient(j.u, v, k, h) {
			return
		}
		slope := math.Abs(j.u[k])
		if math.Abs(j.u[k]-column[k]) <= slope/10 || slope*math.Abs(h) <= 1e3*epsilon*(others+slope*x) {
			return
		}
		copy(column, j.u)
		j.h[k] = h
	}
}

func (j *jacobian) measure(x, v []float64) {
	j.differentiate(x, v)
	for i := range j.actions {
		level := math.Abs(v[i]) + j.charged[i]
		stiffness, terms := level, level
		for k := range j.actions {
			slope := math.Abs(j.columns[k*j.size+i])
			stiffness, terms = stiffness+slope*j.unit[k], terms+slope*math.Abs(x[k])
		}
		j.rate[i], j.noise[i] = stiffness/j.unit[i], terms
	}
}

func (j *jacobian) solve(_ context.Context, step []float64, at *iterate, f *face, gain float64) bool {
	if !j.affine() && !slices.Equal(j.at, at.z) {
		j.differentiate(at.z, at.v)
	}
	n := j.size
	for k := range n {
		clear(j.u)
		j.u[k] = j.unit[k]
		f.apply(j.moved, j.u)
		column := dense.Row(j.system.Matrix, k, n)
		clear(column)
		for i, move := range j.moved {
			if move != 0 {
				kernel.Axpy(column, move, j.column(i))
			}
		}
		j.residualSlope(column, j.u, j.moved, gain)
	}
	if !j.system.Factor() {
		return false
	}
	kernel.Affine(step, -1, at.residual, 0)
	j.system.Solve(step, true) // its rows hold the columns
	kernel.Mul(step, step, j.unit)
	return kernel.Finite(step)
}
