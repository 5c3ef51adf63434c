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

// ratio returns a/b, and 0 if a is 0 whatever b is.
func ratio(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return a / b
}
