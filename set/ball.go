package set

import "math"

// A Ball is the set |x − Center| ≤ Radius.
type Ball struct {
	Center []float64
	Radius float64
}

// Size implements [Set].
func (b Ball) Size() int { return len(b.Center) }

// Project implements [Set].
func (b Ball) Project(x, y []float64) {
	distance := 0.0
	for k, c := range b.Center {
		distance = math.Hypot(distance, y[k]-c)
	}
	if distance <= b.Radius {
		copy(x, y)
		return
	}
	for k, c := range b.Center {
		x[k] = c + (y[k]-c)*(b.Radius/distance)
	}
}

// Gap implements [Set].
func (b Ball) Gap(v, x []float64) float64 {
	norm, toward := 0.0, 0.0
	for k, c := range b.Center {
		norm, toward = math.Hypot(norm, v[k]), toward+v[k]*(c-x[k])
	}
	return max(toward+b.Radius*norm, 0)
}

// Middle implements [Set].
func (b Ball) Middle(x []float64) { copy(x, b.Center) }

// Diameter implements [Set].
func (b Ball) Diameter() float64 { return 2 * b.Radius }
