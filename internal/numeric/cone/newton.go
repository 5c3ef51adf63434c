package cone

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// Within a section, the norm is |r + Cᵀu|, and the task is to
//
//	minimise ½|u − target|² subject to |r + Cᵀu| ≤ height + slope·u.
//
// With the multiplier λ, the norm's value τ at the answer and ν = λ/τ, that is
//
//	u = H⁻¹(target + λ·slope − ν·Cr), where H = I + ν·CCᵀ,
//
// so only two numbers are unknown.
type multipliers struct{ lambda, nu float64 }

// A trial describes the u of some multipliers. Below, g = C(r + Cᵀu).
type trial struct {
	square float64 // |r + Cᵀu|²
	rise   float64 // slope·u
	ss     float64 // slopeᵀH⁻¹slope
	sg     float64 // slopeᵀH⁻¹g
	gg     float64 // gᵀH⁻¹g
}

// A linearised pair of conditions, in the changes of λ and τ.
type conditions struct {
	fit, fitLambda, fitTau    float64 // τ/norm − 1: τ is the norm
	edge, edgeLambda, edgeTau float64 // τ − height − slope·u: the point is on the cone
}

// linearise returns the conditions at a trial. The first is written as a ratio
// because that makes it linear for a ball, as in trust-region methods.
func linearise(t trial, height, floor, tau, nu float64) conditions {
	square := t.square + floor*floor
	inverse := 1 / math.Sqrt(square)
	cubed, perTau := inverse*inverse*inverse, 1/tau
	return conditions{
		fit: tau*inverse - 1, fitLambda: (t.gg - tau*t.sg) * cubed, fitTau: inverse - nu*t.gg*cubed,
		edge: tau - height - t.rise, edgeLambda: t.sg*perTau - t.ss, edgeTau: 1 - nu*perTau*t.sg,
	}
}

// step returns Newton's step.
func (c conditions) step() (dLambda, dTau float64) {
	inverse := 1 / (c.fitLambda*c.edgeTau - c.fitTau*c.edgeLambda)
	return (c.fitTau*c.edge - c.fit*c.edgeTau) * inverse, (c.fit*c.edgeLambda - c.fitLambda*c.edge) * inverse
}

// last reports whether a step is so short that its square is rounding.
func (c conditions) last(s *section, tau, dLambda, dTau float64) bool {
	return math.Abs(dTau) <= s.settled*tau && math.Abs(dLambda*c.fitLambda) <= s.settled &&
		math.Abs(dLambda*c.edgeLambda) <= s.settled*(tau+s.span)
}

// project writes the section's move and returns its multipliers. The norm has been
// cut to the section.
func project(n norm, s *section, floor float64) multipliers {
	t := n.try(multipliers{})
	tau := math.Sqrt(t.square + floor*floor)
	if tau-s.height-t.rise <= 4*dense.Epsilon*tau {
		copy(s.move, s.target)
		return multipliers{}
	}
	// Plain Newton steps nearly always do.
	c, lambda := linearise(t, s.height, floor, tau, 0), 0.0
	first, _ := c.step()
	for range 12 {
		dLambda, dTau := c.step()
		if !(lambda+dLambda > 0) {
			break
		}
		if c.last(s, tau, dLambda, dTau) {
			return finish(n, s, lambda, tau, dLambda, dTau)
		}
		lambda, tau = lambda+dLambda, max(tau+dTau, min(tau/4, s.height))
		nu := lambda / tau
		c = linearise(n.try(multipliers{lambda, nu}), s.height, floor, tau, nu)
	}
	return bracket(n, s, floor, first)
}

// finish takes the last step on u itself, where it is not lost in the rounding of λ.
func finish(n norm, s *section, lambda, tau, dLambda, dTau float64) multipliers {
	nu := lambda / tau
	change := multipliers{dLambda, (dLambda - nu*dTau) / tau}
	n.extrapolate(s, change)
	return multipliers{lambda + change.lambda, nu + change.nu}
}

// bracket is the sure way. Once τ fits λ, the edge condition is the derivative of
// a concave dual function, so its sign tells on which side the answer lies.
func bracket(n norm, s *section, floor, lambda float64) multipliers {
	if !(lambda > 0 && lambda <= math.MaxFloat64) {
		lambda = 1
	}
	low, high, tau := 0.0, math.Inf(1), max(s.height, floor)
	for turn := 0; ; turn++ {
		var c conditions
		c, tau = fitTau(n, s, floor, lambda, tau)
		dLambda, dTau := c.step()
		if c.last(s, tau, dLambda, dTau) {
			return finish(n, s, lambda, tau, dLambda, dTau)
		}
		if c.edge > 0 {
			low = lambda
		} else {
			high = lambda
		}
		// A face that only touches the cone has no finite λ.
		if math.Abs(c.edge) <= 4*dense.Epsilon*(tau+math.Abs(s.height)) || low >= high*(1-4*dense.Epsilon) || turn == 150 {
			s.inexact = !(math.Abs(c.edge) <= 1e-9*(tau+math.Abs(s.height)))
			if !(math.Abs(dTau) <= 1e-3*tau && math.Abs(dLambda) <= 1e-3*lambda) {
				dLambda, dTau = 0, 0
			}
			return finish(n, s, lambda, tau, dLambda, dTau)
		}
		switch next := lambda + dLambda; {
		case math.IsInf(high, 1) && next > low:
			lambda = min(max(next, lambda*(1+float64(turn/8))), 100*lambda)
		case math.IsInf(high, 1):
			lambda *= 4
		case next > low && next < high && turn%8 < 7:
			lambda = next
		default:
			lambda = low + (high-low)/2
		}
	}
}

// fitTau finds the τ that is the norm's value at λ. The condition is concave and
// rising in τ, so Newton's method climbs to it from below.
func fitTau(n norm, s *section, floor, lambda, tau float64) (conditions, float64) {
	for turn := 0; ; turn++ {
		nu := lambda / tau
		c := linearise(n.try(multipliers{lambda, nu}), s.height, floor, tau, nu)
		next := max(tau-c.fit/c.fitTau, tau/16, floor)
		if !(c.fitTau > 0) {
			next = tau * math.Pow(4, -math.Copysign(1, c.fit))
		}
		if !(math.Abs(c.fit) > 8*dense.Epsilon && math.Abs(next-tau) > 1e-13*tau) || turn == 40 {
			return c, tau
		}
		tau = next
	}
}
