package solve

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/set"
)

// largestRefitted is the size up to which the nearest point of a set is sought with care.
const largestRefitted = 5000

// nearestOfSet returns the nearer to x of a stationary point and others that may lie in one
// set with it. Newton's method has all players move alike, and so would charge a small one
// with the error of a large one; and it has those who share a kink weigh it alike.
func (e *examination) nearestOfSet(ctx context.Context, x []float64, found *stationary) *stationary {
	const mostReluctant = 1e4
	if found.newton == nil || e.size > largestRefitted || found.distance(x) < 1e-12 {
		return found
	}
	try := func(from, reluctance []float64) {
		if other := found.newton.approach(ctx, from, weakDamping, reluctance); other != nil {
			if other.sizes, other.left = found.sizes, found.left; other.distance(x) < 0.9*found.distance(x) {
				found = other
			}
		}
	}
	if e.actions > e.profile {
		try(e.refit(x, found.newton.inequality), nil)
		x = found.fitWeights(x[:e.profile], 1e-6)
		try(x, nil)
	}
	if found.distance(x) > 2*e.relative(x[:e.profile], found.z) {
		reluctance, largest := make([]float64, e.profile), slices.Max(found.sizes)
		for j, size := range found.sizes {
			reluctance[j] = min(largest/size, mostReluctant)
		}
		try(x, reluctance)
	}
	return found
}

// reluctant is a linearizer that overstates each coordinate's stiffness by a factor, so that
// a proximal step moves it less.
type reluctant struct {
	linearizer
	stiffness, factors []float64
}

func (r reluctant) measure(x, v []float64) {
	r.linearizer.measure(x, v)
	kernel.Mul(r.stiffness[:len(r.factors)], r.stiffness, r.factors)
}

// refit returns x with the weights fitted of the kinks that it is near, in the game p.
func (e *examination) refit(x []float64, p *inequality) []float64 {
	here := stationary{z: x, sizes: e.sizes(x), newton: p.standing(x)}
	return here.fitWeights(x[:e.profile], 1e-3)
}

// fitWeights returns the point with another profile, and with the weights of the kinks
// within reach of it chosen to hold that profile as still as they can, by least squares.
func (s *stationary) fitWeights(profile []float64, reach float64) []float64 {
	n := s.newton
	x, v, moved := slices.Concat(profile, s.z[len(profile):]), n.vector(), n.vector()
	if !n.field(v, x) {
		return x
	}
	// The gradients are affine in each weight, and are taken as the moves that they call for.
	var weights []int
	var columns sparse.Matrix
	for _, b := range n.families {
		if _, box := b.Sets.(set.Boxes); !box || b.Lo < len(profile) {
			continue
		}
		for k := b.Lo; k < b.Hi; k++ {
			if x[k]++; math.Abs(n.rate[k]*n.slope[k]) < reach && n.field(moved, x) {
				kernel.Sub(moved, moved, v)
				kernel.Mul(moved, moved, n.rate)
				columns.Columns, weights = len(profile), append(weights, k)
				columns.AppendDense(moved[:len(profile)])
			}
			x[k] = s.z[k]
		}
	}
	kernel.Mul(v, v, n.rate)
	bounds := n.game.Sets().Bounds()
	for range min(1e6/(1+len(columns.Index)), 3000) + 20 {
		for c, k := range weights {
			slope, curvature := 0.0, 0.0
			index, moves := columns.Row(c)
			for e, j := range index {
				step := min(max(x[j]+v[j], bounds.Lower[j]), bounds.Upper[j]) - x[j]
				slope, curvature = slope+moves[e]*step/s.sizes[j]/s.sizes[j], curvature+dense.Square(moves[e]/s.sizes[j])
			}
			if curvature > 0 {
				weight := min(max(x[k]-slope/curvature, 0), 1)
				columns.AddRow(v, weight-x[k], c)
				x[k] = weight
			}
		}
	}
	return x
}
