package solve

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// epsilon is the distance from 1 to the next float64.
const epsilon = 0x1p-52

// chunk is the length of the scratch vectors that live on the stack.
const chunk = 256

// separation returns |x − y|.
func separation(x, y []float64) float64 {
	var buffer [chunk]float64
	norm := 0.0
	for lo := 0; lo < len(x); lo += len(buffer) {
		part := buffer[:min(len(buffer), len(x)-lo)]
		kernel.Sub(part, x[lo:], y[lo:])
		norm = math.Hypot(norm, dense.Norm(part))
	}
	return norm
}

// orthonormalize makes x a unit vector orthogonal to an orthonormal basis. It
// returns the parts of x that lay along the basis, and the length of the rest.
func orthonormalize(x []float64, basis [][]float64) (parts []float64, rest float64) {
	parts = make([]float64, len(basis))
	for i, b := range basis {
		parts[i] = kernel.Dot(x, b)
		kernel.Axpy(x, -parts[i], b)
	}
	rest = dense.Norm(x)
	kernel.Affine(x, 1/rest, x, 0)
	return parts, rest
}

// ratio returns a/b, and 0 if a is 0 whatever b is.
func ratio(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return a / b
}
