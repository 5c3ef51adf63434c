// Package minimize finds a local minimum of a function over a polyhedron and a
// ball, with a certificate.
//
// It is Newton's method with the constraints kept in each step. Curvature comes
// from differences of gradients and is kept for as long as it serves, so a
// function that drifts costs about two gradients a call.
package minimize

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Func returns its value at x and, unless grad is nil, writes its gradient. It
// may give NaN where it is undefined.
type Func func(grad, x []float64) float64

// A Point is a point of a [Domain] with the function's value there.
type Point struct {
	U, X  []float64
	Value float64 // +Inf if the function or its gradient is undefined
	Certificate

	slope []float64 // the gradient in u
	noise float64   // the change in value that rounding could explain
}

// NewPoint returns a point that starts at a copy of u.
func NewPoint(u []float64) *Point {
	n := len(u)
	p := &Point{U: make([]float64, n), X: make([]float64, n), slope: make([]float64, n)}
	copy(p.U, u)
	return p
}

// A Solver minimises one function, which may change between calls.
type Solver struct {
	// Scale, if positive, says that the function is convex, never negative and of
	// about this size. A value that is tiny beside it then counts as least.
	Scale float64

	f        Func
	domain   *Domain
	model    *model
	curvedAt *Point // the point near which the model's Hessian was taken
	trial    *Point

	move, ahead, behind, terms []float64 // scratch
}

// NewSolver returns a solver for f over a bounded domain.
func NewSolver(f Func, d *Domain) *Solver {
	vector := func() []float64 { return make([]float64, len(d.origin)) }
	return &Solver{
		f: f, domain: d, model: newModel(d), trial: NewPoint(vector()),
		move: vector(), ahead: vector(), behind: vector(), terms: vector(),
	}
}

// Evaluate sets the X and Value of p from its U, and reports whether the function
// is defined there.
func (s *Solver) Evaluate(p *Point) bool {
	s.domain.place(p.X, p.U)
	p.Value = s.f(p.slope, p.X)
	kernel.Mul(p.slope, p.slope, s.domain.unit)
	p.Certificate = Certificate{math.Inf(1), 1}
	if math.Abs(p.Value) <= math.MaxFloat64 && kernel.Finite(p.slope) {
		return true
	}
	p.Value = math.Inf(1)
	return false
}

// accurate is the relative gap at which a search stops.
const accurate = 2e-13

// Descend moves p downhill to a local minimum, or until a kink stops it.
func (s *Solver) Descend(p *Point) {
	if !s.Evaluate(p) {
		return
	}
	m := s.model
	cold := s.curvedAt != p
	fresh := cold
	if cold {
		s.differentiate(p)
	}
	s.certify(p)
	m.damping = 1e-9 * dense.Norm(p.slope)
	for turn, idle := 0, 0; turn < 500 && idle < 4 && p.Relative > accurate; turn++ {
		before, relative := p.Value, p.Relative
		accepted := s.step(p)
		if accepted && p.Relative < relative/30 {
			fresh, idle = false, 0
			continue
		}
		if accepted && before-p.Value > p.noise {
			idle = 0
		} else if accepted {
			idle++
		}
		if p.Relative > accurate && (accepted || !fresh) {
			s.differentiate(p)
			fresh = true
		}
	}
	// In a narrow basin, conditions that hold to rounding can leave digits to gain.
	if cold && p.Relative > 0 && p.Relative <= accurate {
		s.step(p)
	}
}

// step tries the model's least point, and adapts the damping to how that went.
func (s *Solver) step(p *Point) (accepted bool) {
	m, trial := s.model, s.trial
	m.base, m.slope = p.U, p.slope
	m.minimize()
	copy(trial.U, m.program.X)
	kernel.Sub(s.move, trial.U, p.U)
	promised, noise := m.change(s.move), p.noise
	if !kernel.Finite(trial.U) {
		m.program.Restart(p.U)
	} else if s.Evaluate(trial) && trial.Value-p.Value <= min(promised, 0)/100+noise {
		m.damping /= 16
		*p, *trial = *trial, *p
		s.certify(p)
		return true
	}
	// This much would about halve a step along the same line.
	halving := 2 * max(math.Abs(promised), noise) / kernel.Dot(s.move, s.move)
	if m.damping *= 4; halving > m.damping && halving <= math.MaxFloat64 {
		m.damping = halving
	}
	return false
}

// differentiate gives the model the Hessian at p.
func (s *Solver) differentiate(p *Point) {
	n, h := len(p.X), s.model.hessian
	for k := range n {
		s.difference(h[k*n:][:n], p, k)
	}
	for i := range n {
		for j := range i {
			h[i*n+j] = h[i*n+j]/2 + h[j*n+i]/2
			h[j*n+i] = h[i*n+j]
		}
	}
	s.curvedAt = p
}

// difference writes the rate at which the gradient changes with coordinate k: by a
// central difference, or by a one-sided one where the function ends.
func (s *Solver) difference(row []float64, p *Point, k int) {
	x, unit := s.trial.X, s.domain.unit
	copy(x, p.X)
	sample := func(g []float64, width float64) (moved float64) {
		x[k] = p.X[k] + width
		if value := s.f(g, x); math.IsNaN(value) || !kernel.Finite(g) {
			copy(g, p.slope)
			return 0
		}
		kernel.Mul(g, g, unit)
		return (x[k] - p.X[k]) / unit[k]
	}
	for _, width := range [...]float64{1e-5*unit[k] + 1e-8*math.Abs(p.X[k]), 1e-4 * math.Abs(p.X[k]), 1e-8 * unit[k]} {
		if width == 0 {
			continue
		}
		up, down := sample(s.ahead, width), sample(s.behind, -width)
		kernel.Sub(row, s.ahead, s.behind)
		dense.Scale(row, 1/(up-down))
		if !kernel.Finite(row) {
			clear(row)
		}
		if up > 0 && down < 0 {
			return
		}
	}
}
