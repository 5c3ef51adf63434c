package dense

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// Row returns row i of a matrix whose rows lie end to end.
func Row(matrix []float64, i, width int) []float64 { return matrix[i*width : (i+1)*width] }

// Square returns x².
func Square(x float64) float64 { return x * x }

// Shorten scales z toward the origin until it is no longer than radius.
func Shorten(z []float64, radius float64) {
	if length := kernel.Norm(z); length > radius {
		Scale(z, radius/length)
	}
}

// A Part is a slice to allocate, and its length.
type Part struct {
	slice  *[]float64
	length int
}

// Of returns the part that gives a slice a length.
func Of(slice *[]float64, length int) Part { return Part{slice, length} }

// room is the length, and a cache line more if that is whole pages. Else the parts' first
// elements would all compete for one set of the cache.
func (p Part) room() int {
	if p.length > 0 && p.length%512 == 0 {
		return p.length + 8
	}
	return p.length
}

// Allocate cuts slices from one block. A large fleet does not fit in the cache,
// and a member that lies in few places loads faster.
func Allocate(parts ...Part) {
	total := 0
	for _, p := range parts {
		total += p.room()
	}
	block := make([]float64, total)
	for _, p := range parts {
		*p.slice, block = block[:p.length:p.length], block[p.room():]
	}
}
