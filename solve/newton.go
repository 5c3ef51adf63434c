package solve

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A linearizer gives Newton's method what it needs of the field's derivative.
type linearizer interface {
	// measure writes what [scales.setRates] needs, at x where the field is v.
	measure(x, v []float64)
	// solve writes the Newton step from an iterate, and reports whether it found one.
	solve(ctx context.Context, step []float64, at *iterate, f *face, gain float64) bool
}

// denseLimit is the size up to which a problem's Jacobian is formed.
const denseLimit = 150

// An iterate is a point y that may lie outside the sets. Its projection z is the
// action, and y − z is the force with which the sets' edges hold it.
type iterate struct {
	y, z, v  []float64 // v is the field at z
	residual []float64 // in units
	norm     float64   // of the residual; +Inf where the field is undefined
}

// A newton takes proximal steps. From a center c with damping σ, it seeks the
// equilibrium z of the game in which every player is also drawn toward c, as a
// root of Robinson's normal map
//
//	y − z − (rate·v(z) − σ(z − c)) / (1 + σ),   z = Π(y),
//
// by a semismooth Newton method. Strong damping makes that easy, and the step a
// gradient step. Weak damping makes z the equilibrium nearest to c.
type newton struct {
	*inequality
	scales
	linear linearizer
	face   *face

	center, slope []float64 // slope is the field at the center
	longest       float64   // of the profiles so far
	damping       float64
	now, trial    *iterate
	step          []float64

	impatient bool // it turns to the interior-point method as soon as that is the cheaper
	hasty     bool // it does so once a proximal step stalls that takes factorisations
	steps     int  // Newton's, so far
}

// newNewton returns a newton centered on x, where the field is v. It keeps both.
func newNewton(p *inequality, x, v []float64) *newton {
	n := &newton{inequality: p, face: newFace(p), center: x, slope: v, step: p.vector()}
	n.scales = scales{p.vector(), p.vector(), p.vector()}
	n.now = &iterate{y: p.vector(), z: p.vector(), v: p.vector(), residual: p.vector()}
	n.trial = &iterate{y: p.vector(), z: p.vector(), v: p.vector(), residual: p.vector()}
	if p.size <= denseLimit {
		n.linear = newJacobian(p, &n.scales)
	} else {
		n.linear = newKrylov(p, &n.scales)
	}
	return n
}

// rescale measures the problem's units at the center.
func (n *newton) rescale() {
	n.setUnits(n.inequality, n.center)
	n.linear.measure(n.center, n.slope)
	n.setRates(n.inequality, n.center)
}

// evaluate completes an iterate from its y.
func (n *newton) evaluate(it *iterate) {
	it.norm = math.Inf(1)
	if !kernel.Finite(it.y) {
		return
	}
	n.sets.Project(it.z, it.y)
	if !n.field(it.v, it.z) {
		return
	}
	gain := 1 / (1 + n.damping)
	var buffer [chunk]float64
	for lo := 0; lo < n.size; lo += chunk {
		r := it.residual[lo:min(lo+chunk, n.size)]
		pull := buffer[:len(r)]
		kernel.Sub(r, it.z[lo:], n.center[lo:])
		kernel.Mul(pull, n.rate[lo:], it.v[lo:])
		kernel.Axpy(pull, -n.damping, r)
		kernel.Sub(r, it.y[lo:], it.z[lo:])
		kernel.Axpy(r, -gain, pull)
		kernel.Div(r, r, n.unit[lo:])
	}
	if kernel.Finite(it.residual) {
		it.norm = dense.Norm(it.residual)
	}
}

// residualSlope turns dv into the residual's change, when y changes by dy, z by
// dz and the field by dv.
func (s *scales) residualSlope(dv, dy, dz []float64, gain float64) {
	kernel.Mul(dv, dv, s.rate)
	kernel.Add(dv, dv, dz)
	kernel.Affine(dv, -gain, dv, 0)
	kernel.Add(dv, dv, dy)
	kernel.Div(dv, dv, s.unit)
}

// begin picks the first iterate: a gradient step from the center or, if that
// overshoots and the center is near, the center itself. From afar the gradient
// step is better even when it overshoots: players who meet through an aggregate
// then all err alike, and one search along a line corrects them all.
func (n *newton) begin() {
	step, still := n.now, n.trial
	kernel.Mul(step.y, n.rate, n.slope)
	kernel.Affine(step.y, 1/(1+n.damping), step.y, 0)
	kernel.Add(step.y, step.y, n.center)
	n.evaluate(step)
	copy(still.y, n.center)
	for _, b := range n.blocks {
		if _, ok := b.Sets.(set.Boxes); !ok {
			continue
		}
		for j := b.Lo; j < b.Hi; j++ {
			if step.z[j] == n.center[j] {
				still.y[j] = step.y[j]
			}
		}
	}
	n.evaluate(still)
	if still.norm < step.norm && still.norm < 2*math.Sqrt(float64(n.size)) || math.IsInf(step.norm, 1) {
		n.now, n.trial = still, step
	}
}

// prox seeks the proximal point, and leaves it in n.now. It reports whether it
// came near, and bounds in units the way that is left.
func (n *newton) prox(ctx context.Context) (left float64, ok bool) {
	n.begin()
	const patience = 5
	stalls, first, unit := 0, n.now.norm, math.Sqrt(float64(n.size))
	for range 25 {
		if math.IsInf(n.now.norm, 1) {
			return 0, false
		}
		if n.negligible(n.now.norm) && n.rounded() {
			return n.now.norm, true
		}
		if n.steps++; n.outdone() || n.exhausted() || ctx.Err() != nil {
			return 0, false
		}
		n.face.moveTo(n.now.y, n.now.z, n.unit)
		solved := n.linear.solve(ctx, n.step, n.now, n.face, 1/(1+n.damping))
		left = math.Inf(1)
		if solved {
			left = n.stepLength()
		}
		switch {
		case n.rounded():
			// What is left is noise, which a singular Jacobian would magnify.
			return min(left, n.now.norm), true
		case !solved:
			return 0, false
		case n.negligible(left): // so a search would see only rounding
			if n.evaluate(n.trial); n.trial.norm < n.now.norm {
				n.now, n.trial = n.trial, n.now
			}
			return left, true
		}
		near := left <= n.distanceInUnits(n.now.z, n.center)/20 && n.now.norm <= first
		before := n.now.norm
		nonmonotone := n.size > denseLimit && !near && max(left, before) < unit && stalls < patience-2
		if n.search(nonmonotone); near {
			return left, true
		}
		if n.now.norm > 0.9*before {
			if stalls++; stalls == patience || stalls > 1 && n.hasty && n.factored {
				return left, left <= 1e-7*unit
			}
		}
	}
	return 0, false
}

// stepLength returns how far in units the Newton step moves z, by the larger of its
// linear and its true effect. It leaves the stepped y in n.trial.
func (n *newton) stepLength() float64 {
	moved := n.trial.residual
	n.face.apply(moved, n.step)
	linear := n.length(moved)
	kernel.Add(n.trial.y, n.now.y, n.step)
	n.sets.Project(n.trial.z, n.trial.y)
	return max(linear, n.distanceInUnits(n.trial.z, n.now.z))
}

// distanceInUnits returns the distance in units between two points.
func (n *newton) distanceInUnits(a, b []float64) float64 {
	difference := n.trial.residual
	kernel.Sub(difference, a, b)
	return n.length(difference)
}

// length returns the length of a move in units, and spoils it. Constraints that bind
// together may not determine their prices, which then drift by the rounding of their
// excesses over the damping. So under weak damping a price counts by the excess that moves it.
func (n *newton) length(move []float64) float64 {
	kernel.Div(move, move, n.unit)
	return math.Hypot(dense.Norm(move[:n.actions]), min(100*n.damping, 1)*dense.Norm(move[n.actions:]))
}

// drift returns how far rounding alone may have moved entry j, which is a price.
func (n *newton) drift(j int) float64 {
	return 16 * epsilon / weakDamping * max(n.unit[j], n.center[j])
}

// rounded reports whether rounding can account for the whole residual.
func (n *newton) rounded() bool {
	for j, r := range n.now.residual {
		if math.Abs(r)*n.unit[j] > n.noise[j] {
			return false
		}
	}
	return true
}

// search moves along the Newton step. The residual is smooth only in pieces, and
// its lowest piece can be narrow, so the search bisects for the place where it
// stops falling as predicted. If that is very near, the search ends just past
// it, so that the next step sees the next piece.
//
// Among many players, a few who reach their bounds shift an aggregate that all
// feel. That swamps the residual, but the next step mends it. So where the whole
// step fails and a short one would gain little, a nonmonotone search takes the whole.
func (n *newton) search(nonmonotone bool) {
	start, at := n.now.norm, 0.0 // n.now lies this far along the step
	try := func(t float64) float64 {
		copy(n.trial.y, n.now.y)
		kernel.Axpy(n.trial.y, t-at, n.step)
		n.evaluate(n.trial)
		return n.trial.norm
	}
	lo, hi := 0.0, 1.0
	for t := 1.0; t > 1e-10 && hi-lo > lo/16; {
		norm := try(t)
		if norm < n.now.norm {
			n.now, n.trial, at = n.trial, n.now, t
		}
		switch {
		case norm <= start/2 || t == 1 && norm <= 0.9*start:
			return
		case nonmonotone && t == 0.5 && norm > 0.75*start:
			if try(1) < math.Inf(1) {
				n.now, n.trial = n.trial, n.now
				return
			}
			hi = t
		case norm <= (1-t/2)*start:
			lo = t
		default:
			hi = t
		}
		if t = (lo + hi) / 2; lo == 0 && t < 0.25 {
			t /= 2
		}
	}
	if n.now.norm > 0.9*start && try(hi) < 1.1*start {
		n.now, n.trial = n.trial, n.now
	}
}
