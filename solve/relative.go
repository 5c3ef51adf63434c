package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/set"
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

// relative returns the error of the actions in x, relative to the longer of them
// and those of the equilibrium z.
func (p *inequality) relative(x, z []float64) float64 {
	x, z = x[:p.actions], z[:p.actions]
	size := max(dense.Norm(x), dense.Norm(z))
	relative := ratio(separation(x, z), size)
	for _, b := range p.families {
		// A price beside quantities in the millions would vanish in the whole.
		if b.Hi-b.Lo < p.actions {
			if width := diameter(b.Sets, size/10); 0 < width && width < size/10 {
				relative = max(relative, separation(x[b.Lo:b.Hi], z[b.Lo:b.Hi])/width)
			}
		}
	}
	return min(relative, p.nearOrigin(x, z))
}

// diameter returns the diameter of a family's sets together, or any number from
// enough up if it is that large.
func diameter(f set.Family, enough float64) float64 {
	squares := 0.0
	for i := 0; i < f.Layout().Players() && squares < enough*enough; i++ {
		d := f.Member(i).Diameter()
		squares += d * d
	}
	return math.Sqrt(squares)
}

// nearOrigin returns the relative error of x if it heads through z for an
// equilibrium at 0, and +Inf if not. Every x is 100% away from such an
// equilibrium, so the reference scale must come from the game.
func (p *inequality) nearOrigin(x, z []float64) float64 {
	size := dense.Norm(x[:p.actions])
	if dense.Norm(z[:p.actions]) >= 0.99*size {
		return math.Inf(1)
	}
	atOrigin, ok := p.origin()
	if !ok {
		return math.Inf(1)
	}
	scale := 0.0
	for _, start := range p.starts {
		scale = math.Hypot(scale, dense.Norm(start))
	}
	if push := dense.Norm(atOrigin[:p.actions]); scale == 0 && push > 0 {
		// The players press against bounds: use how far beyond they would go.
		at, v := p.vector(), p.vector()
		copy(at, x[:p.actions])
		p.field(v, at)
		scale = size * push / separation(v[:p.actions], atOrigin)
	}
	if !(scale > 0) || math.IsInf(scale, 1) {
		scale = math.Sqrt(float64(p.actions))
	}
	room := 0.0
	for _, b := range p.families {
		room = math.Hypot(room, diameter(b.Sets, scale))
	}
	return ratio(size, min(scale, room))
}

// origin returns the field at 0, and reports whether 0 is an equilibrium.
func (p *inequality) origin() (v []float64, ok bool) {
	zero, v := p.vector(), p.vector()
	p.sets.Project(zero, zero)
	ok = dense.Norm(zero) == 0 && p.field(v, zero) && p.gap(v, zero) == 0 &&
		!slices.ContainsFunc(v[p.actions:], func(excess float64) bool { return excess > 0 })
	return v, ok
}
