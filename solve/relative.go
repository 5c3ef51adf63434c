package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// Distance returns the relative distance between a profile and an equilibrium
// of the same length: |x − equilibrium| / |equilibrium|, or |x| if the
// equilibrium is 0.
func Distance(x, equilibrium []float64) float64 {
	if len(x) != len(equilibrium) {
		return math.NaN()
	}
	if size := dense.Norm(equilibrium); size > 0 {
		return separation(x, equilibrium) / size
	}
	return dense.Norm(x)
}

// relative returns the distance between the actions of two points, over the longer of them.
func (p *inequality) relative(x, z []float64) float64 {
	n := min(p.actions, len(x))
	x, z = x[:n], z[:n]
	return ratio(separation(x, z), max(dense.Norm(x), dense.Norm(z)))
}

// origin reports whether 0 is an equilibrium.
func (p *inequality) origin() bool {
	zero, v := p.vector(), p.vector()
	p.sets.Project(zero, zero)
	return dense.Norm(zero) == 0 && p.field(v, zero) && p.gap(v, zero) == 0 &&
		!slices.ContainsFunc(v[p.actions:], func(excess float64) bool { return excess > 0 })
}
