package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A curvature says how the payoffs curve in their players' own actions.
type curvature int

const (
	concave curvature = iota
	nonConcave
	// On a plateau a payoff is level near the point and rises beyond, as happens
	// where a gradient underflows. The point is no equilibrium, however it looks.
	plateau
)

func (p *inequality) knownConcave() bool {
	return (p.game.Concave || p.game.Potential) && p.rows.Exact()
}

// curvatureAt returns how the payoffs seem to curve, while the other players stand at x,
// where the field is v.
func (p *inequality) curvatureAt(x, v []float64) curvature {
	if p.knownConcave() {
		return concave
	}
	// Where a bound is loose, all that matters lies near one end of a line.
	shares := []float64{
		1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85,
		0.99, 1 - 1e-3, 1 - 1e-4, 1 - 1e-5, 1 - 1e-6, 1 - 1e-7, 1 - 1e-8, 1 - 1e-9,
	}
	switch {
	case p.affine():
		shares = []float64{1}
	case p.actions > denseLimit:
		shares = []float64{1e-6, 0.01, 0.3, 0.99}
	}
	found := p.curvatureAlong(x, v, shares)
	if found == concave && p.hasSaddle(x) {
		return nonConcave
	}
	return found
}

// curvatureAlong returns how the payoffs curve between these shares of the lines from x.
func (p *inequality) curvatureAlong(x, v, shares []float64) curvature {
	found := concave
	for l := range p.lines(x, v, shares) {
		if k := slices.IndexFunc(l.slopes, func(slope float64) bool { return slope != 0 }); k > 0 && l.shares[k-1] >= 1e-3 && l.slopes[k] > 0 {
			return plateau
		}
		for k := 1; k < len(l.slopes); k++ {
			if l.slopes[k]-l.slopes[k-1] > 1e-11*l.size {
				found = nonConcave
			}
		}
	}
	return found
}

// hasSaddle reports whether a player of a small game has, near x, a direction in which
// its payoff curves up. Among several coordinates, random lines can all miss it.
func (p *inequality) hasSaddle(x []float64) bool {
	p = newUnconstrained(p.game, p.round)
	if p.size > denseLimit || p.size == p.sets.Players() || p.game.Kinked {
		return false
	}
	w := weightSearch{tangents: p.tangents()}
	if len(w.tangents) == 0 {
		return false
	}
	x, inward := slices.Clone(x[:p.size]), p.middle()
	kernel.Sub(inward, inward, x)
	for _, share := range [...]float64{0, 0.01, 0.5} {
		kernel.Axpy(x, share, inward)
		h, ok := p.hessianAt(x, w.tangents, typicalSize(x))
		if !ok {
			continue
		}
		h.slope.Apply(func(a, b int, slope float64) float64 {
			if w.tangents[a].player != w.tangents[b].player || math.Abs(slope) <= h.noise.At(a, b) {
				return 0
			}
			return slope
		}, h.slope)
		return w.top(h, ones(p.sets.Players()), nil) > 1e-3
	}
	return false
}

// curvesUp reports whether a close look along the lines from x finds a rise that
// [inequality.curvatureAt] passed over. That is too slow for all but tiny games.
func (p *inequality) curvesUp(x []float64) bool {
	if p.actions > 20 || p.knownConcave() || p.affine() {
		return false
	}
	v := p.vector()
	return p.field(v, x) && p.curvatureAlong(x, v, fineShares()) != concave
}

// deviate moves one player from the stationary point x to where it earns clearly
// more, and reports whether it found such a move.
func (p *inequality) deviate(x []float64) bool {
	v := p.vector()
	p.field(v, x)
	for l := range p.lines(x, v, fineShares()) {
		gain, travel, best, at := 0.0, 0.0, 0.0, 0
		for k := 1; k < len(l.slopes); k++ {
			rise := (l.shares[k] - l.shares[k-1]) * (l.slopes[k] + l.slopes[k-1]) / 2
			gain, travel = gain+rise, travel+math.Abs(rise)
			if gain > max(best, travel/200, 1e-9*l.size*l.shares[k]) {
				best, at = gain, k
			}
		}
		if at > 0 {
			kernel.Axpy(x[l.lo:][:len(l.way)], l.shares[at], l.way)
			return true
		}
	}
	return false
}
