package solve

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// weakDamping is so weak that a proximal step ends at an equilibrium, yet just
// strong enough to pick the nearest one from a set.
const weakDamping = 1e-7

// A proximalStep is a weakly damped proximal step: an estimate of the whole way from a
// point to equilibrium. Its lengths are in units.
type proximalStep struct{ taken, left float64 }

// negligible reports whether a length in units is within rounding.
func (n *newton) negligible(length float64) bool { return length <= 1e-13*math.Sqrt(float64(n.size)) }

// outdone reports whether an impatient search should turn to the interior-point method, whose
// steps cost no more than Newton's with a factorisation, and hardly grow in number with the game.
func (n *newton) outdone() bool {
	const cheapSteps = 150
	return n.impatient && (n.factored || n.steps > cheapSteps)
}

// vanish moves the center to the profile 0 if it is within rounding of it and that is an
// equilibrium, and reports whether it did. The units shrink with the profile, so no step
// toward 0 ever looks short.
func (n *newton) vanish() bool {
	length := dense.Norm(n.center[:n.actions])
	switch n.longest = max(n.longest, length); {
	case length > 1e-13*n.longest:
		return false
	case n.origin():
		clear(n.center)
	case n.prices() > 0 && n.originAt(n.center[n.actions:]):
		clear(n.center[:n.actions])
	default:
		return false
	}
	return true
}

// descend moves the center toward an equilibrium by proximal steps, weakening the
// damping while they succeed and strengthening it when they fail. It ends when
// enough accepts a step, and reports whether it did so within the given count
// of steps.
//
// Newton's method learns only a few binding constraints at each step. So a large problem
// that turns out not to be nearly solved is handed to the interior-point method.
func (n *newton) descend(ctx context.Context, damping float64, steps int, enough func(proximalStep) bool) bool {
	n.damping, n.hasty = damping, damping <= weakDamping && n.size > denseLimit
	if !n.impatient && !n.hasty {
		return n.proceed(ctx, steps, enough)
	}
	start := slices.Clone(n.center)
	if !n.outdone() && n.proceed(ctx, steps, enough) {
		return true
	}
	if ctx.Err() != nil || n.exhausted() {
		return false
	}
	switch failure := n.leap(ctx, start); {
	case failure == nil:
		n.damping = weakDamping
	case n.impatient:
		if n.obstacle = n.diagnose(ctx, start, failure); n.obstacle != nil {
			copy(n.center, start) // the search may have run very far
			return false
		}
	case !n.refused && n.prices() > fewDirections:
		return false
	}
	n.impatient, n.hasty = false, false
	return n.proceed(ctx, steps, enough)
}

// proceed is descend by proximal steps alone.
func (n *newton) proceed(ctx context.Context, steps int, enough func(proximalStep) bool) bool {
	n.rescale()
	relax, least, previous := 10.0, weakDamping, math.NaN()
	// Prices soar for ever where the constraints cannot be met.
	ceiling := 1e15 * dense.Norm(n.unit[n.actions:])
	for range steps {
		if n.vanish() {
			return true
		}
		if ctx.Err() != nil || n.exhausted() || n.outdone() || n.damping > 1e12 || dense.Norm(n.center[n.actions:]) > ceiling {
			return false
		}
		left, ok := n.prox(ctx)
		if !ok {
			if n.damping, relax = max(n.damping*10, math.Sqrt(n.damping)), 3; n.hasty && n.factored {
				return false
			}
			continue
		}
		taken := n.distanceInUnits(n.now.z, n.center)
		copy(n.center, n.now.z)
		copy(n.slope, n.now.v)
		if n.damping <= weakDamping {
			if n.vanish() || enough(proximalStep{taken, left}) {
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
