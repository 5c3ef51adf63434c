// Package dense holds the small linear algebra of inner loops. It works in place
// on flat row-major matrices and, unlike a general library, hardly allocates.
package dense

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// Epsilon is the gap between 1 and the next float64.
const Epsilon = 0x1p-52

// Norm returns |x|, even where its square would overflow or vanish.
func Norm(x []float64) float64 {
	if square := kernel.Dot(x, x); square > 1e-280 && square < 1e280 {
		return math.Sqrt(square)
	}
	norm := 0.0
	for _, v := range x {
		norm = math.Hypot(norm, v)
	}
	return norm
}

// Scale multiplies x by c.
func Scale(x []float64, c float64) { kernel.Affine(x, c, x, 0) }

// Orthonormalize makes x a unit vector orthogonal to an orthonormal basis. It
// returns the parts of x that lay along the basis, and the length of the rest.
func Orthonormalize(x []float64, basis [][]float64) (parts []float64, rest float64) {
	parts = make([]float64, len(basis))
	for i, b := range basis {
		parts[i] = kernel.Dot(x, b)
		kernel.Axpy(x, -parts[i], b)
	}
	rest = Norm(x)
	Scale(x, 1/rest)
	return parts, rest
}

// Identity makes a the n×n identity.
func Identity(a []float64, n int) {
	clear(a)
	for k := range n {
		a[k*n+k] = 1
	}
}

// Cholesky replaces the lower triangle of the n×n matrix a by L, where LLᵀ = a.
// It reports whether a is positive definite; if not, a is spoilt.
func Cholesky(a []float64, n int) bool {
	for i := range n {
		row := a[i*n:][:i+1]
		Forward(row[:i], a, n)
		pivot := row[i] - dot(row[:i], row)
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// Forward replaces b by L⁻¹b, where the rows of l are stride apart.
func Forward(b, l []float64, stride int) {
	for i := range b {
		row := l[i*stride:][:i+1]
		b[i] = (b[i] - dot(row[:i], b)) * (1 / row[i])
	}
}

// Backward replaces b by L⁻ᵀb, where the rows of l are stride apart.
func Backward(b, l []float64, stride int) {
	for rest := len(b); rest > 0; rest-- {
		i := rest - 1
		row := l[i*stride:][:i+1]
		solved := b[i] * (1 / row[i])
		b[i] = solved
		if i >= long {
			kernel.Axpy(b[:i], -solved, row)
			continue
		}
		for k, v := range row[:i] {
			b[k] -= solved * v
		}
	}
}

// Solve replaces b by a⁻¹b, given the factor l that [Cholesky] made of a.
func Solve(b, l []float64) {
	Forward(b, l, len(b))
	Backward(b, l, len(b))
}

// Semidefinite reports whether the symmetric n×n matrix a has no eigenvalue
// below zero, beyond the rounding of entries that were written to nine digits.
func Semidefinite(a []float64, n int) bool {
	shifted := make([]float64, n*n)
	copy(shifted, a)
	for k := range n {
		shifted[k*n+k] += 1e-9*a[k*n+k] + 0x1p-1000
	}
	return Cholesky(shifted, n)
}

// long is the length from which a vector kernel repays its call, when it reads
// numbers that were just written one by one.
const long = 24

func dot(x, y []float64) float64 {
	if len(x) >= long {
		return kernel.Dot(x, y)
	}
	total := 0.0
	for k, v := range y[:len(x)] {
		total += v * x[k]
	}
	return total
}
