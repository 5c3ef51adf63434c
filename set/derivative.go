package set

import (
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// ProjectionDerivative is as [Set] describes.
func (Box) ProjectionDerivative(dst, d, y, z []float64) {
	for j, move := range d {
		if y[j] != z[j] {
			move = 0
		}
		dst[j] = move
	}
}

// ProjectionDerivative is as [Set] describes.
func (Simplex) ProjectionDerivative(dst, d, _, z []float64) { alongSupport(dst, d, z, true) }

// ProjectionDerivative is as [Set] describes.
func (b Budget) ProjectionDerivative(dst, d, y, z []float64) {
	wanted := 0.0
	for _, entry := range y {
		wanted += max(entry, 0)
	}
	alongSupport(dst, d, z, wanted > b.Total)
}

// alongSupport keeps the part of d where z is positive, less its mean if the
// total is fixed.
func alongSupport(dst, d, z []float64, fixed bool) {
	sum, count := 0.0, 0.0
	for j := range d {
		if fixed && z[j] > 0 {
			sum, count = sum+d[j], count+1
		}
	}
	mean := sum / max(count, 1)
	for j := range d {
		dst[j] = 0
		if z[j] > 0 {
			dst[j] = d[j] - mean
		}
	}
}

// ProjectionDerivative is as [Set] describes.
func (b Ball) ProjectionDerivative(dst, d, y, _ []float64) {
	kernel.Sub(dst, y, b.Center)
	distance := dense.Norm(dst)
	if distance <= b.Radius {
		copy(dst, d)
		return
	}
	shrink, outward := b.Radius/distance, kernel.Dot(dst, d)/distance/distance
	for j := range d {
		dst[j] = shrink * (d[j] - outward*dst[j])
	}
}
