package problem

import (
	"math"
	"math/rand/v2"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/dense"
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

	moved, change []float64
}

func newPriceScale(p *Problem, x []float64) *priceScale {
	sets, vector := p.Sets(), func() []float64 { return make([]float64, len(x)) }
	s := &priceScale{gradient: game.Evaluator(p), x: x, v: vector(), size: kernel.Norm(x), moved: vector(), change: vector()}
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

// probes is the most gradients that are spent on the rows' stiffness.
const probes = 32

// slope returns how fast the gradients change along a direction, for each unit of its length.
// The next call reuses the slice.
func (s *priceScale) slope(direction sparse.Vector) []float64 {
	step := 1e-4 * s.size
	copy(s.moved, s.x)
	direction.AddTo(s.moved, 0, step/kernel.Norm(direction.Values))
	s.gradient(s.change, s.moved, 0)
	kernel.Sub(s.change, s.change, s.v)
	dense.Scale(s.change, 1/step)
	return s.change
}

// stiffness returns how sharply the gradients answer to a move across each row. Many rows share
// a few moves of random signs instead: the mean square of what those do to the gradients along
// a row is the same, if the Jacobian is symmetric, give or take a quarter (Hutchinson).
func (s *priceScale) stiffness(rows *constraint.Linearization) []float64 {
	each := make([]float64, len(rows.Upper))
	if len(each) <= probes {
		for k := range each {
			each[k] = kernel.Norm(s.slope(rows.Paid(k)))
		}
		return each
	}
	n, random := len(s.x), rand.New(rand.NewPCG(1, 1))
	signs := sparse.Vector{Index: make([]int32, n), Values: make([]float64, n)}
	for range probes {
		for j := range n {
			signs.Index[j], signs.Values[j] = int32(j), float64(2*random.IntN(2)-1)
		}
		slope := s.slope(signs)
		for k := range each {
			row := rows.Paid(k)
			each[k] = math.Hypot(each[k], row.Dot(slope, 0))
		}
	}
	for k := range each {
		each[k] *= math.Sqrt(float64(n)/probes) / kernel.Norm(rows.Paid(k).Values)
	}
	return each
}

// estimate returns the unit of the price of a row with some stiffness, and a generous
// estimate of the price.
func (s *priceScale) estimate(row sparse.Vector, stiffness float64) (unit, worth float64) {
	push := 0.0
	for e, j := range row.Index {
		if slope := row.Values[e]; slope != 0 {
			push, worth = math.Hypot(push, s.v[j]), max(worth, math.Abs(s.v[j]/slope))
		}
	}
	unit = max(stiffness, push/s.size/4) / kernel.Norm(row.Values)
	if worth += unit * s.size; !(worth > 0 && worth < 1/tiny) {
		return 1, 1 // the gradients vanish here, or are undefined: no unit is better than another
	}
	return unit, worth
}
