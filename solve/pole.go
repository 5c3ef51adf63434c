package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// besidePole is so near 0 that no payoff tells the two apart, yet leaves slopes finite.
const besidePole = 1e-60

// avoidPoles raises each lower bound of 0 at which a payoff falls infinitely steeply, as it
// does under a cost of √x. A player can rest there, but Newton's method cannot.
func (s *study) avoidPoles(g *problem.Problem) {
	idle, v := make([]float64, s.bounds.Size()), make([]float64, s.bounds.Size())
	kernel.Clip(idle, idle, s.bounds.Lower, s.bounds.Upper)
	g.Gradient(v, idle, 0)
	inner := set.Box{Lower: slices.Clone(s.bounds.Lower), Upper: s.bounds.Upper}
	for j, slope := range v {
		if math.IsInf(slope, -1) && inner.Lower[j] == 0 && inner.Upper[j] > besidePole {
			inner.Lower[j], s.poles = besidePole, append(s.poles, j)
		}
	}
	if s.poles != nil {
		s.bounds, s.smooth = inner, s.smooth.Within(inner, nil)
	}
}

// ontoPoles returns x with each coordinate that is falling toward a pole put there.
func (e *examination) ontoPoles(x []float64) []float64 {
	x, v := slices.Clone(x), e.vector()
	e.field(v, x)
	for _, j := range e.poles {
		if v[j] < 0 {
			x[j] = besidePole
		}
	}
	return x
}

// lineSearchError returns a cautious estimate of the relative gap of x, from how far a player
// can go along one line while it clearly gains.
//
// Outside a box, Newton's method measures all of a player's coordinates by the
// stiffest. One that is close to a pole, as in x·log x, then hides the error of the rest.
func (e *examination) lineSearchError(x, v []float64) float64 {
	p := e.inequality
	if p.game.Affine || e.actions > e.profile { // along a line, the weights of kinks would stand still
		return 0
	}
	var point, slope, far []float64
	worst, size, last := 0.0, dense.Norm(x[:p.actions]), -1
	for _, j := range p.sampledCoordinates() {
		player, lo, s := p.owner(j)
		if _, box := s.(set.Box); box || player == last {
			continue
		}
		if last = player; point == nil {
			// The gradients at another profile show what a large slope is.
			point, slope, far = slices.Clone(x), p.vector(), p.vector()
			if p.sample(point, newRandom(), 0); !p.field(far, point) {
				clear(far)
			}
			copy(point, x)
		}
		hi := lo + s.Size()
		own, way := point[lo:hi], make([]float64, hi-lo)
		along := func(share float64) bool {
			defer copy(own, x[lo:])
			kernel.Axpy(own, share, way)
			return p.field(slope, point)
		}
		// Head for the edge where the gradient points once it is clear of the pole.
		s.Middle(way)
		if kernel.Sub(way, way, own); !along(1e-3) || dense.Norm(slope[lo:hi]) == 0 {
			continue
		}
		kernel.Affine(way, 1e3*s.Diameter()/dense.Norm(slope[lo:hi]), slope[lo:hi], 0)
		kernel.Add(way, way, own)
		s.Project(way, way)
		kernel.Sub(way, way, own)

		const caution = 4
		large := caution * dense.Norm(way) * max(dense.Norm(v[lo:hi]), dense.Norm(far[lo:hi]))
		clarity := 1.0
		for _, share := range [...]float64{1e-6, 1e-4, 0.003, 0.03, 0.1, 0.3} {
			if !along(share) || large == 0 {
				break
			}
			// The shortest moves only rule out a dip: where slopes are steep, they overstate.
			if clarity = min(clarity, kernel.Dot(way, slope[lo:])/large); share > 1e-3 {
				worst = max(worst, min(clarity, ratio(share*dense.Norm(way), size)))
			}
		}
	}
	return worst
}
