package solve

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/kernel"
	"github.com/tatonne/tatonne/set"
)

// concave reports whether every payoff seems concave in its player's own action,
// while the others stand at x, where the field is v. A game that is not [Concave]
// by its own word is tried along lines from x: every player's in a small game,
// a few players' in a large one.
func (p *problem) concave(x, v []float64) bool {
	if has(p.game, Concave.Concave) || has(p.game, Potential.Potential) {
		return true
	}
	trial := lineTrial{problem: p, x: x, v: v, point: slices.Clone(x), slope: p.vector(), random: newRandom()}
	lines, stride := 2, 1
	if p.actions > denseLimit {
		lines, stride = 1, p.actions/2
	}
	for _, b := range p.families {
		for j := b.Lo; j < b.Hi; j += max(1, min(stride, b.Hi-b.Lo)-1) {
			_, lo, s := p.owner(j)
			for line := range lines {
				if trial.bends(lo, s, j+line) {
					return false
				}
			}
		}
	}
	return true
}

// A lineTrial follows one player's payoff along lines through x.
type lineTrial struct {
	*problem
	x, v, point, slope []float64
	random             *rand.Rand
}

// bends reports whether the payoff of the player whose coordinates begin at lo
// curves upward anywhere on a random line from x to the edge of its set s. Lines
// of even and odd number set out opposite ways.
func (t *lineTrial) bends(lo int, s set.Set, number int) bool {
	hi := lo + s.Size()
	x, point := t.x[lo:hi], t.point[lo:hi]
	defer copy(point, x)
	way := make([]float64, len(x))
	for k := range way {
		way[k] = t.random.NormFloat64()
	}
	kernel.Affine(way, math.Copysign(s.Diameter()/length(way), way[0]*float64(1-number%2*2)), way, 0)
	kernel.Add(way, way, x)
	s.Project(way, way)
	kernel.Sub(way, way, x)

	shares := []float64{1e-9, 1e-6, 1e-4, 0.01, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 0.99}
	if t.actions > denseLimit {
		shares = []float64{0.01, 0.3, 0.99}
	}
	slopes, size := []float64{kernel.Dot(way, t.v[lo:])}, length(t.v[lo:hi])
	for _, share := range shares {
		copy(point, x)
		kernel.Axpy(point, share, way)
		if t.field(t.slope, t.point) {
			slopes, size = append(slopes, kernel.Dot(way, t.slope[lo:])), max(size, length(t.slope[lo:hi]))
		}
	}
	for k := 1; k < len(slopes); k++ {
		if slopes[k]-slopes[k-1] > 1e-11*size*length(way) {
			return true
		}
	}
	return false
}
