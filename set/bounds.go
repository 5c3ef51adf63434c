package set

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// Bounds returns a box that holds every profile, which is the smallest unless a set of
// no known type has very many coordinates. The caller must not change it.
func (p Product) Bounds() Box {
	size := p.Size()
	for _, f := range p {
		if b, ok := f.(Boxes); ok && len(b.Lower) == size {
			return Box{b.Lower, b.Upper}
		}
	}
	all := Box{make([]float64, size), make([]float64, size)}
	for lo, s := range p.Members() {
		lower, upper := all.Lower[lo:][:s.Size()], all.Upper[lo:][:s.Size()]
		switch s := s.(type) {
		case Box:
			copy(lower, s.Lower)
			copy(upper, s.Upper)
		case Simplex:
			kernel.Fill(upper, s.Total)
		case Budget:
			kernel.Fill(upper, s.Total)
		default:
			enclose(lower, upper, s)
		}
	}
	return all
}

// enclose writes bounds on each coordinate of a set's points.
func enclose(lower, upper []float64, s Set) {
	const few = 64
	middle, way := make([]float64, len(lower)), make([]float64, len(lower))
	s.Middle(middle)
	kernel.Affine(lower, 1, middle, -s.Diameter())
	kernel.Affine(upper, 1, middle, s.Diameter())
	for k := 0; k < len(way) && len(way) <= few; k++ {
		way[k] = -1
		lower[k] = middle[k] - s.Gap(way, middle)
		way[k] = 1
		upper[k] = middle[k] + s.Gap(way, middle)
		way[k] = 0
	}
}
