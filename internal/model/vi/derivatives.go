package vi

import (
	"slices"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/kkt"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// derivatives are those of a program at the last point that they were taken at.
type derivatives struct {
	jacobianAt  func(x, unit []float64) *sparse.Aggregated
	curvatureAt func(x, prices []float64) *sparse.Aggregated // nil if the constraints are linear

	jacobian  *sparse.Aggregated // of the gradients
	curvature *sparse.Aggregated // of what the prices take from them, or nil
	stale     bool               // the equations have not read them
}

// prepare makes the functions that differentiate, on first use.
func (p *Program) prepare() error {
	if p.jacobianAt != nil || p.failure != nil {
		return p.failure
	}
	// Where every player meets every other, no factorisation would fit the work limit.
	const termsPerCoordinate, termsInAnyGame = 64, 1 << 22
	if p.game.Jacobian == nil {
		p.failure = ErrNoDerivative
		return p.failure
	}
	exact, err := p.game.Jacobian(termsInAnyGame + termsPerCoordinate*p.actions)
	if err != nil {
		p.failure = err
		return err
	}
	p.jacobianAt = func(x, _ []float64) *sparse.Aggregated { return exact(x, p.round) }
	if p.tangent.Exact() || p.game.Formulas == nil {
		return nil
	}
	hessian, err := p.game.Formulas.Charges.Jacobian(formula.Actions, formula.NoLimit)
	if err != nil {
		p.failure = err
		return err
	}
	evaluate := hessian.Evaluator(nil)
	p.curvatureAt = func(x, prices []float64) *sparse.Aggregated {
		return evaluate(formula.Point{Profile: x, Params: p.game.Params, Round: p.round, Weights: p.game.NetPrices(prices)})
	}
	return nil
}

// differentiate takes the derivatives at a point, to which the rows have been moved.
// A change of unit[j] in coordinate j is a large one.
func (p *Program) differentiate(x, prices, unit []float64) error {
	if err := p.prepare(); err != nil {
		return err
	}
	p.stale = p.stale || !p.linear()
	if p.jacobian != nil && p.game.Affine && p.curvatureAt == nil {
		return nil
	}
	p.stale = true
	if x = x[:p.actions]; p.differentiateAt(x, prices, unit) {
		return nil
	}
	// A slope may be infinite on a bound, as that of √x is at 0.
	x = slices.Clone(x)
	for j := range x {
		margin := min(1e-12*unit[j], (p.upper[j]-p.lower[j])/2)
		x[j] = min(max(x[j], p.lower[j]+margin), p.upper[j]-margin)
	}
	if p.differentiateAt(x, prices, unit) {
		return nil
	}
	p.jacobian = nil
	return ErrNoDerivative
}

func (p *Program) differentiateAt(x, prices, unit []float64) bool {
	finite := func(a *sparse.Aggregated) bool {
		return a == nil || kernel.Finite(a.Direct.Values) && kernel.Finite(a.Aggregates.Values)
	}
	p.jacobian = p.jacobianAt(x, unit)
	if p.curvatureAt != nil {
		p.curvature = p.curvatureAt(x, prices)
	}
	return finite(p.jacobian) && finite(p.curvature)
}

func (p *Program) blocks() kkt.Blocks {
	b := kkt.Blocks{Terms: []kkt.Term{{Aggregated: p.jacobian, Sign: -1}}, Rows: &p.rows, Paid: p.paid}
	if p.curvature != nil {
		b.Terms = append(b.Terms, kkt.Term{Aggregated: p.curvature, Sign: 1})
	}
	return b
}
