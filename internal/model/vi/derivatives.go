package vi

import (
	"cmp"
	"context"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/kkt"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// derivatives are those of a program at the last point that they were taken at.
type derivatives struct {
	jacobianAt  func(ctx context.Context, x, unit []float64) *sparse.Aggregated
	curvatureAt constraint.Hessian                   // nil if the constraints are linear
	wholeAt     func(x []float64) *sparse.Aggregated // nil if the tangent has all their slopes

	jacobian  *sparse.Aggregated // of the gradients
	curvature *sparse.Aggregated // of what the prices take from them, or nil
	whole     *sparse.Aggregated // of the game's rows, or nil
	stale     bool               // the equations have not read them
}

// prepare makes the functions that differentiate.
func (p *Program) prepare(ctx context.Context, x, unit []float64) error {
	if p.system.Curvature != nil {
		var err error
		if p.curvatureAt, err = p.system.Curvature(); err != nil {
			return err
		}
	}
	if p.system.Whole != nil {
		p.wholeAt = p.system.Whole()
	}
	if p.game.Jacobian == nil {
		d, err := newDifferences(ctx, p, x, unit)
		if err == nil {
			p.jacobianAt = d.at
		}
		return err
	}
	// Where every player meets every other, no factorisation would fit the work limit.
	const termsPerCoordinate, termsInAnyGame = 64, 1 << 22
	exact, err := p.game.Jacobian(termsInAnyGame + termsPerCoordinate*p.actions)
	if err == nil {
		p.jacobianAt = func(_ context.Context, x, _ []float64) *sparse.Aggregated { return exact(x, p.round) }
	}
	return err
}

// Exact reports whether the derivatives are the game's own, and complete.
func (p *Program) Exact() bool {
	return p.game.Jacobian != nil && (p.tangent.Exact() || p.system.Curvature != nil)
}

// differentiate takes the derivatives at a point, to which the rows have been moved.
// A change of unit[j] in coordinate j is a large one.
func (p *Program) differentiate(ctx context.Context, x, prices, unit []float64) error {
	if p.jacobianAt == nil && p.failure == nil {
		err := p.prepare(ctx, x, unit)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.failure = err
	}
	if p.failure != nil {
		return p.failure
	}
	p.stale = p.stale || !p.linear()
	if p.jacobian != nil && p.game.Affine && p.curvatureAt == nil {
		return nil
	}
	p.stale = true
	if x = x[:p.actions]; p.differentiateAt(ctx, x, prices, unit) {
		return nil
	}
	// A slope may be infinite on a bound, as that of √x is at 0.
	x = slices.Clone(x)
	for j := range x {
		margin := min(1e-12*unit[j], (p.upper[j]-p.lower[j])/2)
		x[j] = min(max(x[j], p.lower[j]+margin), p.upper[j]-margin)
	}
	if p.differentiateAt(ctx, x, prices, unit) {
		return nil
	}
	p.jacobian = nil
	return cmp.Or(ctx.Err(), ErrNoDerivative)
}

func (p *Program) differentiateAt(ctx context.Context, x, prices, unit []float64) bool {
	finite := func(a *sparse.Aggregated) bool {
		return a == nil || kernel.Finite(a.Direct.Values) && kernel.Finite(a.Aggregates.Values)
	}
	p.jacobian = p.jacobianAt(ctx, x, unit)
	if p.curvatureAt != nil {
		p.curvature = p.curvatureAt(x, prices)
	}
	if p.wholeAt != nil {
		p.whole = p.wholeAt(x)
	}
	return finite(p.jacobian) && finite(p.whole) && finite(p.curvature) && ctx.Err() == nil
}

// addRows adds to dst the slopes of the game's rows, each times its weight.
func (p *Program) addRows(dst, weights []float64) {
	if p.whole != nil {
		sum := make([]float64, p.actions)
		p.whole.MulT(sum, weights)
		kernel.Add(dst, dst, sum)
		return
	}
	for k, weight := range weights {
		if weight != 0 {
			p.tangent.AddRow(dst, weight, k)
		}
	}
}

func (p *Program) blocks() kkt.Blocks {
	b := kkt.Blocks{Terms: []kkt.Term{{Aggregated: p.jacobian, Sign: -1}}, Rows: &p.rows, Paid: p.paid, Whole: p.whole}
	b.Fixed = func(k int) bool {
		return k >= p.setRows && p.system.IsLinear(int(p.sides[k].above))
	}
	if p.curvature != nil {
		b.Terms = append(b.Terms, kkt.Term{Aggregated: p.curvature, Sign: 1})
	}
	if p.whole != nil {
		b.Source = slices.Repeat([]int32{none}, len(p.sides))
		for k, s := range p.sides {
			if p.partial(s) {
				b.Source[k] = s.above
			}
		}
	}
	return b
}
