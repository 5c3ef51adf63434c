package minimize

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/root"
)

// A model is a quadratic that stands in for the function about a point:
//
//	slope·p + ½pᵀ(hessian + damping·I)p, where p = u − base.
//
// As an [activeset.Objective] it adds the ball's term ½·ballMultiplier·|radial|².
type model struct {
	domain  *Domain
	program *activeset.Solver

	base, slope, hessian []float64
	damping              float64
	ballMultiplier       float64

	reduced, along, p, radial []float64 // scratch
}

func newModel(d *Domain) *model {
	n := len(d.origin)
	return &model{
		domain: d, program: d.program(), hessian: make([]float64, n*n), reduced: make([]float64, n*n),
		along: make([]float64, n), p: make([]float64, n), radial: make([]float64, n),
	}
}

// Gradient implements [activeset.Objective].
func (m *model) Gradient(g, u []float64) {
	kernel.Sub(m.p, u, m.base)
	kernel.MatVec(g, m.hessian, m.p)
	kernel.Axpy(g, m.damping, m.p)
	kernel.Add(g, g, m.slope)
	m.addBallGradient(g, u)
}

// addBallGradient adds the gradient of the ball's term.
func (m *model) addBallGradient(g, u []float64) {
	if m.ballMultiplier > 0 {
		m.domain.radial(m.radial, u)
		kernel.Mul(m.radial, m.radial, m.domain.unit)
		kernel.Axpy(g, m.ballMultiplier, m.radial)
	}
}

// Descend implements [activeset.Objective] by a Newton step within the face.
func (m *model) Descend(step, u, free []float64) float64 {
	along := m.along[:len(free)/len(u)]
	m.Gradient(step, u)
	kernel.MatVec(along, free, step)
	// Where the model is flat or curves down, a shift makes the step long but finite.
	for shift := 0.0; !m.factorise(free, shift); {
		if shift = max(10*shift, 1e-12*dense.Norm(m.hessian), 1e-12*dense.Norm(along), 0x1p-900); !(shift <= math.MaxFloat64) {
			return 0
		}
	}
	dense.Solve(along, m.reduced)
	dense.Scale(along, -1)
	kernel.VecMat(step, along, free)
	return 1
}

// factorise factors the model's curvature along the face, plus shift·I.
func (m *model) factorise(free []float64, shift float64) bool {
	n := len(m.p)
	count := len(free) / n
	for i := range count {
		direction := free[i*n:][:n]
		kernel.VecMat(m.p, direction, m.hessian)
		if m.ballMultiplier > 0 {
			for k, unit := range m.domain.unit {
				m.p[k] += m.ballMultiplier * unit * unit * direction[k]
			}
		}
		row := m.reduced[i*count:][:i+1]
		kernel.MatVec(row, free, m.p)
		row[i] += 1e-14*math.Abs(row[i]) + m.damping + shift
	}
	return dense.Cholesky(m.reduced, count)
}

// change returns what the undamped model gains or loses by the move p.
func (m *model) change(p []float64) float64 {
	kernel.MatVec(m.along, m.hessian, p)
	return kernel.Dot(p, m.slope) + kernel.Dot(p, m.along)/2
}

// minimize leaves the program at the model's least point in the domain.
func (m *model) minimize() {
	d := m.domain
	if d.center == nil {
		m.program.Run(m)
		return
	}
	// The reciprocal of the distance is nearly linear in the multiplier.
	excess := func(ballMultiplier float64) float64 {
		m.ballMultiplier = ballMultiplier
		m.program.Run(m)
		if excess := 1 - d.radius/max(d.radial(m.radial, m.program.X), 1e-3*d.radius); math.Abs(excess) > 8*dense.Epsilon {
			return excess
		}
		return 0
	}
	low, high := 0.0, 1.01*m.ballMultiplier
	if excess(low) <= 0 {
		return
	}
	if high == 0 {
		high = max(dense.Norm(m.slope)/dense.Norm(d.unit)/d.radius, 0x1p-900)
	}
	for growth := 2.0; excess(high) > 0 && growth < 0x1p40; growth *= 2 {
		low, high = high, growth*high
	}
	excess(root.Find(excess, low, high).Hi)
}
