package minimize

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Certificate says how far a point is from stationary. It holds whatever the
// search did, since any multipliers that are not negative give a valid one.
type Certificate struct {
	// Gap bounds ⟨∇f(x), x − z⟩ over the domain, and so, for a convex function, how
	// far the value is above the least.
	Gap float64
	// Relative is the largest error in the optimality conditions, each over the
	// size of its own terms.
	Relative float64
}

// certify checks p's gradient against the multipliers of the model's last minimum.
func (s *Solver) certify(p *Point) {
	d, m := s.domain, s.model
	residual := s.ahead
	s.measureTerms(p)
	copy(residual, p.slope)
	slackness := 0.0
	rows, prices := m.program.Active()
	for j, k := range rows {
		price := max(prices[j], 0)
		row, upper := m.program.Row(k)
		kernel.Axpy(residual, price, row)
		kernel.Abs(s.behind, row)
		kernel.Axpy(s.terms, price, s.behind)
		slackness += price * math.Abs(upper-kernel.Dot(p.U, row))
	}
	if m.ballMultiplier > 0 {
		m.addBallGradient(residual, p.U)
		distance := d.radial(s.behind, p.U)
		slackness += m.ballMultiplier * distance * math.Abs(d.radius-distance)
	}
	p.Certificate = s.certificateOf(p, residual, slackness)
	p.noise = 16 * dense.Epsilon * (math.Abs(p.Value) + s.valueScale(p))
}

// certificateOf returns the certificate of p, given that f(u) ≥ f(p) + residual·(u − p) −
// slackness holds over the domain, to first order.
func (s *Solver) certificateOf(p *Point, residual []float64, slackness float64) Certificate {
	d := s.domain
	// Solving for multipliers mixes the coordinates' rounding errors.
	floor := 0.01*slices.Max(s.terms) + 0x1p-1000
	c := Certificate{Gap: slackness, Relative: slackness / (s.valueScale(p) + floor)}
	for k, r := range residual {
		c.Gap += max(r*(p.U[k]-d.least[k]), r*(p.U[k]-d.greatest[k]), 0)
		c.Relative = max(c.Relative, math.Abs(r)/(s.terms[k]+floor))
	}
	if s.Scale > 0 {
		c.Gap = min(c.Gap, max(p.Value, 0))
		c.Relative = min(c.Relative, c.Gap/s.Scale)
	}
	if !(c.Relative <= 1) {
		c.Relative = 1
	}
	return c
}

// measureTerms sets terms to the size of each entry of the gradient, with what a
// move of the point's own size would add.
func (s *Solver) measureTerms(p *Point) {
	n := len(p.U)
	for k := range s.move {
		s.move[k] = s.size(p, k)
	}
	for k, slope := range p.slope {
		kernel.Abs(s.behind, s.model.hessian[k*n:])
		s.terms[k] = math.Abs(slope) + kernel.Dot(s.behind, s.move)
	}
}

// size returns the size of coordinate k of p, in u, and never 0.
func (s *Solver) size(p *Point, k int) float64 {
	return math.Abs(p.X[k])/s.domain.unit[k] + math.Abs(p.U[k]) + 1e-3
}

// valueScale returns the change in value that a move of p's own size could make.
func (s *Solver) valueScale(p *Point) float64 {
	valueScale := 0.0
	for k, term := range s.terms {
		valueScale += term * s.size(p, k)
	}
	return valueScale
}
