package solve

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// atRounding returns the point with sizes for errors in the last digits. Those of large
// actions spill into small ones, which may therefore lose three digits of their own.
func (s stationary) atRounding() *stationary {
	largest := slices.Max(s.sizes)
	s.sizes = slices.Clone(s.sizes)
	for j, size := range s.sizes {
		s.sizes[j] = lesser(1000*size, largest)
	}
	return &s
}

// beyondRounding returns the part of an error in x that its last few digits cannot account for.
func beyondRounding(off, x float64) float64 { return math.Abs(off) - 16*epsilon*math.Abs(x) }

// uncertainty returns how far rounding in the field could move the point, relative to the
// sizes. It solves a Newton system for that rounding with hardly any damping. What then
// grows as the damping falls lies along a set of equilibria, and is no error.
func (s *stationary) uncertainty(ctx context.Context) float64 {
	const largest = 50_000
	n, damping := s.newton, 2e-15
	if n.size > largest {
		return 0
	}
	if weights := n.actions > len(s.sizes); weights || n.game.Jacobian == nil || n.game.Kinked || !n.rows.Exact() {
		damping = 1e-9 // differences have fewer digits, and so have equations in the weights of kinks
	}
	random, at := newRandom(), n.now
	draw := func(share float64) {
		for j := range at.residual {
			at.residual[j] = random.NormFloat64() * share * n.noise[j] / n.unit[j]
		}
		at.norm = dense.Norm(at.residual)
	}
	if draw(1.0 / 8); at.norm == 0 { // typical rounding is that far below its bound
		return 0
	}
	n.face.moveTo(at.y, at.z, n.unit)
	response := func(damping float64) (worst float64) {
		if !n.linear.solve(ctx, n.step, at, n.face, 1/(1+damping)) {
			return 0
		}
		moved := n.trial.residual
		n.face.apply(moved, n.step)
		for j, size := range s.sizes {
			worst = max(worst, beyondRounding(moved[j], s.z[j])/size)
		}
		return worst
	}
	doubt := response(damping)
	if doubt > DefaultTolerance/100 && !(doubt < 4*response(10*damping)) {
		return 0
	}
	// Where it matters, allow for the worst, which one draw can fall far short of.
	for k := 0; k < 4 && doubt > DefaultTolerance; k++ {
		draw(1)
		doubt = max(doubt, response(damping))
	}
	return doubt
}
