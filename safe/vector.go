package safe

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A vector is a slice to allocate, and its length.
type vector struct {
	slice  *[]float64
	length int
}

// allocate cuts vectors from one block. A large fleet does not fit in the cache,
// and a member that lies in one place loads faster.
func allocate(vectors ...vector) {
	total := 0
	for _, v := range vectors {
		total += v.length
	}
	block := make([]float64, total)
	for _, v := range vectors {
		*v.slice, block = block[:v.length:v.length], block[v.length:]
	}
}

func row(matrix []float64, i, width int) []float64 { return matrix[i*width : (i+1)*width] }

func square(x float64) float64 { return x * x }

// shorten scales z toward the baseline until it is no longer than radius.
func shorten(z []float64, radius float64) {
	if length := kernel.Norm(z); length > radius {
		floats.Scale(radius/length, z)
	}
}
