package solve

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// weakDamping is so weak that a proximal step ends at an equilibrium, yet just
// strong enough to pick the nearest one from a set.
const weakDamping = 1e-7

// A proximalStep is a weakly damped proximal step: an estimate of the whole way from a
// point to equilibrium. Its lengths are in units.
type proximalStep struct {
	taken, left float64
	contracted  bool // it is much shorter than the step before it
}

// negligible reports whether a length in units is within rounding.
func (n *newton) negligible(length float64) bool { return length <= 1e-13*math.Sqrt(float64(n.size)) }

// descend moves the center toward an equilibrium by proximal steps, weakening the
// damping while they succeed and strengthening it when they fail. It ends when
// enough accepts a step, and reports whether it did so within the given count
// of steps.
func (n *newton) descend(ctx context.Context, damping float64, steps int, enough func(proximalStep) bool) bool {
	n.damping = damping
	n.rescale()
	relax, least, previous := 10.0, weakDamping, math.NaN()
	mayLeap := damping <= weakDamping && n.size > denseLimit && !n.fromInterior
	// Prices soar for ever where the constraints cannot be met.
	ceiling := 1e15 * dense.Norm(n.unit[n.actions:])
	for range steps {
		if ctx.Err() != nil || n.exhausted() || n.damping > 1e12 || dense.Norm(n.center[n.actions:]) > ceiling {
			return false
		}
		left, ok := n.prox(ctx)
		if !ok && n.factored && mayLeap {
			// Newton's method learns only a few binding constraints at each step.
			if mayLeap = false; n.leap(ctx, n.center, n.slope) == nil {
				n.rescale()
				continue
			} else if !n.refused && n.prices() > fewDirections {
				return false
			}
		}
		if !ok {
			n.damping = max(n.damping*10, math.Sqrt(n.damping))
			relax = 3
			continue
		}
		taken := n.distanceInUnits(n.now.z, n.center)
		copy(n.center, n.now.z)
		copy(n.slope, n.now.v)
		if n.damping <= weakDamping {
			if enough(proximalStep{taken, left, taken <= previous/4}) {
				return true
			}
			if taken > previous/4 { // the payoffs are flatter still
				least = max(least/30, 1e-13)
			}
			previous = taken
		}
		n.damping = max(n.damping/relax, least)
		relax = min(relax*2, 100)
		n.rescale()
	}
	return false
}
