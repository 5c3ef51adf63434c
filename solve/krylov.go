package solve

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/gmres"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A krylov is the [linearizer] of large problems. It solves by GMRES, at first on
// differences of the field along one direction at a time. Players who meet through
// a few aggregates need a few directions, which cost less than filling in a Jacobian
// would. Once those are not enough, it turns to a sparse factorisation.
type krylov struct {
	*inequality
	*scales
	solver          gmres.Solver
	d, moved, probe []float64
}

func newKrylov(p *inequality, s *scales) *krylov {
	return &krylov{inequality: p, scales: s, d: p.vector(), moved: p.vector(), probe: p.vector()}
}

// measure raises the even players' actions and then the odd players'. The
// aggregates rise about equally both times, so the difference between the two
// fields shows what each action does to its own gradient.
func (k *krylov) measure(x, v []float64) {
	h, even, odd := k.d, k.rate, k.noise
	k.differenceSteps(h, k.inequality, x)
	for _, b := range k.families {
		equalize(h[b.Lo:b.Hi], b.Sets)
	}
	if !k.raise(even, x, h, 0) || !k.raise(odd, x, h, 1) {
		copy(even, v)
		copy(odd, v)
	}
	charges, uneven := k.moved, k.uneven(x, v, h)
	k.charges(charges, x)
	for _, b := range k.families {
		_, box := b.Sets.(set.Boxes)
		for j := b.Lo; j < b.Hi; j++ {
			own := math.Abs((even[j] - odd[j]) / h[j])
			level := math.Abs(v[j]) + charges[j]
			terms := level + max(math.Abs(even[j]+odd[j]-2*v[j]), math.Abs(uneven[j]-v[j]))/differenceStep
			// Only a box is projected onto from far outside without loss of digits.
			if !box || own*k.unit[j] < 1e-8*terms {
				own += terms / k.unit[j]
			}
			k.rate[j], k.noise[j] = own, terms
		}
	}
}

// uneven returns the field after each action has moved by a share of h of its own. That shows
// the terms of a gradient that cancel when all move alike, as in the weight of a ramp's kink.
func (k *krylov) uneven(x, v, h []float64) []float64 {
	moved, random := k.vector(), newRandom()
	copy(k.probe, x)
	for j := range k.actions {
		k.probe[j] += h[j] * random.Float64()
	}
	if !k.net(moved, k.probe) {
		return v
	}
	return moved
}

// equalize gives each pair of neighbouring players the same steps, and keeps
// their signs, which point into the set.
func equalize(h []float64, sets set.Family) {
	width := sets.Layout().Width()
	for lo := 0; width > 0 && lo+2*width <= len(h); lo += 2 * width {
		for j := lo; j < lo+width; j++ {
			size := max(math.Abs(h[j]), math.Abs(h[j+width]))
			h[j], h[j+width] = math.Copysign(size, h[j]), math.Copysign(size, h[j+width])
		}
	}
}

// raise writes to v the field where the players of one parity stand |h| above
// the others, each within h of x. It reports whether the field is finite.
func (k *krylov) raise(v, x, h []float64, parity int) bool {
	copy(k.probe, x)
	for _, b := range k.families {
		shape := b.Sets.Layout()
		for i := range shape.Players() {
			up := (b.Player+i)%2 == parity
			for j := b.Lo + shape.Offset(i); j < b.Lo+shape.Offset(i+1); j++ {
				if up == (h[j] > 0) {
					k.probe[j] += h[j]
				}
			}
		}
	}
	return k.net(v, k.probe)
}

// multiply writes to dst the slope of the residual along u.
func (k *krylov) multiply(dst, u []float64, at *iterate, f *face, gain float64) bool {
	kernel.Mul(k.d, u, k.unit)
	f.apply(k.moved, k.d)
	kernel.Div(dst, k.moved, k.unit)
	size := dense.Norm(dst)
	if size == 0 {
		copy(dst, u)
		return true
	}
	h := differenceStep / size
	if k.affine() {
		h = 1 / size
	}
	for _, shrink := range [...]float64{1, -1, 1e-3, -1e-3} {
		copy(k.probe, at.z)
		kernel.Axpy(k.probe, h*shrink, k.moved)
		if k.field(dst, k.probe) {
			kernel.Sub(dst, dst, at.v)
			kernel.Affine(dst, 1/(h*shrink), dst, 0)
			k.residualSlope(dst, k.d, k.moved, gain)
			return true
		}
	}
	return false
}

// fewDirections is how many cost about as much as a factorisation.
const fewDirections = 40

func (k *krylov) solve(ctx context.Context, step []float64, at *iterate, f *face, gain float64) bool {
	plain := func(dst, u []float64) bool { return k.multiply(dst, u, at, f, gain) }
	if !k.factored && !k.refused {
		most := gmres.Directions(k.size) // a Jacobian of differences is far dearer
		if k.game.Jacobian != nil {
			most = min(most, fewDirections)
		}
		if k.gmres(ctx, step, at, most, nil, plain) <= 100*krylovGoal {
			return true
		}
		k.factored = true
	}
	if pre, ok := k.precondition(ctx, at, f, gain); ok {
		return k.gmres(ctx, step, at, min(fewDirections, gmres.Directions(k.size)/2), pre.solve, pre.multiply) <= 1e-2
	}
	return k.gmres(ctx, step, at, gmres.Directions(k.size), nil, plain) <= 1e-2
}

// krylovGoal is the share of the residual that a Newton step may leave.
const krylovGoal = 1e-6

// gmres writes the Newton step that so many directions give, and returns the share of
// the residual that it leaves. If there is an approximate inverse, it steers them.
func (k *krylov) gmres(ctx context.Context, step []float64, at *iterate, most int, inverse func(dst, u []float64), multiply func(dst, u []float64) bool) float64 {
	taken := 0.0
	left := k.solver.Solve(step, at.residual, gmres.System{Inverse: inverse, Multiply: func(dst, u []float64) bool {
		k.effort, taken = k.effort+4*taken, taken+1
		return !k.exhausted() && ctx.Err() == nil && multiply(dst, u)
	}}, krylovGoal, most)
	kernel.Mul(step, step, k.unit)
	dense.Scale(step, -1)
	return left
}
