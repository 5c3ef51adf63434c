package solve

import (
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// exactJacobian returns the game's evaluator of its Jacobian, or nil if differences
// of the field must serve. They serve better where every player meets every other,
// since they take no memory.
func (p *inequality) exactJacobian() problem.Derivative {
	const termsPerCoordinate, termsInAnyGame = 32, 1 << 18
	if p.game.Jacobian == nil || !p.rows.Exact() {
		return nil
	}
	derivative, err := p.game.Jacobian(termsInAnyGame + termsPerCoordinate*p.actions)
	if err != nil {
		return nil
	}
	return derivative
}

// A differential is the exact derivative of an inequality's field at one point.
type differential struct {
	*inequality
	gradients *sparse.Aggregated // their Jacobian in the profile
}

// differentialAt returns the derivative at x, which lasts until the next call. It
// fails if the game gives none, or if a slope is infinite, as that of √x is at 0.
func (p *inequality) differentialAt(x []float64) (differential, bool) {
	derivative := p.derivative()
	if derivative == nil {
		return differential{}, false
	}
	j := derivative(x[:p.actions], p.round)
	p.effort += 30
	return differential{p, j}, kernel.Finite(j.Direct.Values) && kernel.Finite(j.Aggregates.Values)
}

// apply writes to dst the field's slope along u.
func (d differential) apply(dst, u []float64) {
	n := d.actions
	d.gradients.Mul(dst[:n], u)
	d.rows.Charge(dst[:n], u[n:d.size])
	d.rows.Mul(dst[n:], u)
	d.effort += 30
}
