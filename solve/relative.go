package solve

import (
	"math"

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

// origin reports whether 0 is an equilibrium, at prices of 0.
func (p *inequality) origin() bool { return p.originAt(make([]float64, p.prices())) }

// originAt reports whether the profile 0 is an equilibrium at some prices, up to their rounding.
func (p *inequality) originAt(prices []float64) bool {
	x, v, charges := p.vector(), p.vector(), make([]float64, p.actions)
	copy(x[p.actions:], prices)
	if p.sets.Project(x, x); dense.Norm(x[:p.actions]) != 0 || !p.field(v, x) {
		return false
	}
	for k, price := range prices {
		if excess := v[p.actions+k]; excess > 0 || excess < 0 && price > 0 {
			return false
		}
		paid := p.rows.Paid(k)
		for e, j := range paid.Index {
			charges[j] += math.Abs(price * paid.Values[e])
		}
	}
	for j, charge := range charges {
		if math.Abs(v[j]) <= 1e-13*charge {
			v[j] = 0
		}
	}
	return p.gap(v, x) == 0
}
