package problem

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// tiny stands in for a divisor of 0.
const tiny = 1e-150

// A priceScale estimates prices from the gradients around a profile that meets the
// constraints.
type priceScale struct {
	gradient func(v, x []float64, t int)
	x, v     []float64
	size     float64 // of the actions
}

func newPriceScale(p *Problem, x []float64) *priceScale {
	sets := p.Sets()
	s := &priceScale{gradient: game.Evaluator(p), x: x, v: make([]float64, len(x)), size: kernel.Norm(x)}
	if s.size == 0 {
		s.size = sets.Diameter() / 2
	}
	// Payoffs are often undefined or very steep on the edge of a set.
	inward := make([]float64, len(x))
	sets.Middle(inward)
	kernel.Sub(inward, inward, x)
	kernel.Axpy(x, min(1, 0.01*s.size/max(kernel.Norm(inward), tiny)), inward)
	s.gradient(s.v, x, 0)
	return s
}

// estimate returns the unit of a constraint's price, from how sharply the gradients
// answer to a move across it, and a generous estimate of the price.
func (s *priceScale) estimate(row sparse.Vector) (unit, worth float64) {
	length, step := kernel.Norm(row.Values), 1e-4*s.size
	moved, change := slices.Clone(s.x), make([]float64, len(s.x))
	row.AddTo(moved, 0, step/length)
	s.gradient(change, moved, 0)
	kernel.Sub(change, change, s.v)
	push := 0.0
	for e, j := range row.Index {
		if slope := row.Values[e]; slope != 0 {
			push, worth = math.Hypot(push, s.v[j]), max(worth, math.Abs(s.v[j]/slope))
		}
	}
	stiffness := max(kernel.Norm(change)/step, push/s.size/4)
	unit = stiffness / length
	if worth += unit * s.size; !(worth > 0 && worth < 1/tiny) {
		return 1, 1 // the gradients vanish here, or are undefined: no unit is better than another
	}
	return unit, worth
}
