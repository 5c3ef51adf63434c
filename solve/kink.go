package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/set"
)

const (
	signAccuracy    = 1e-12 // the relative accuracy of [inequality.searchBySigns]
	signSearchLimit = 5000  // coordinates, for its time grows with their square
)

// searchBySigns seeks an equilibrium from x in a game whose gradients jump, where
// Newton's method has no slope to follow. Each coordinate steps the way that its
// gradient points, farther while the way stays the same and half as far when it
// turns. It succeeds if every gradient then turns close to the point reached.
//
// That shows an equilibrium only if the sets are boxes and no kink ties two of a
// player's coordinates, so it fails in other games, in large ones, and with shared
// constraints.
func (p *inequality) searchBySigns(x []float64) (z []float64, ok bool) {
	var lower, upper []float64
	if !p.game.Kinked || p.size > min(p.actions, signSearchLimit) {
		return nil, false
	}
	for _, s := range p.sets.Members() {
		box, ok := s.(set.Box)
		if !ok || box.Size() > 1 && !p.game.Separable {
			return nil, false
		}
		lower, upper = append(lower, box.Lower...), append(upper, box.Upper...)
	}
	z, v, steps, least := slices.Clone(x), p.vector(), p.vector(), 1e-15*typicalSize(x)
	for range 3000 {
		if !p.field(v, z) {
			return nil, false
		}
		for j, step := range steps {
			if step*v[j] > 0 {
				step *= 1.2
			} else {
				step /= 2
			}
			steps[j] = math.Copysign(min(max(math.Abs(step), least, epsilon*math.Abs(z[j])), upper[j]-lower[j]), v[j])
			if v[j] != 0 {
				z[j] = min(max(z[j]+steps[j], lower[j]), upper[j])
			}
		}
	}
	reach := signAccuracy * max(typicalSize(z), 1e-3*typicalSize(x))
	for j, at := range z {
		for _, side := range [...]float64{-reach, reach} {
			if z[j] = at + side; lower[j] < z[j] && z[j] < upper[j] && (!p.field(v, z) || v[j]*side > 0) {
				return nil, false
			}
		}
		z[j] = at
	}
	return z, true
}
