package dense

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// An LU solves square systems by elimination with scaled partial pivoting.
type LU struct {
	Matrix []float64 // row after row; Factor replaces it by its factors
	n      int
	swaps  []int
	size   []float64 // of each row's largest entry
	held   []int     // the unknowns whose diagonal entry was infinite
}

// NewLU returns the workspace for n×n matrices.
func NewLU(n int) *LU {
	return &LU{Matrix: make([]float64, n*n), n: n, swaps: make([]int, n), size: make([]float64, n)}
}

// Factor factorises Matrix, and reports whether it has finite factors. An infinite
// diagonal entry removes its equation, and holds its unknown at 0.
func (f *LU) Factor() bool {
	a, n := f.Matrix, f.n
	f.hold()
	for i := range n {
		f.size[i] = 0
		for _, entry := range Row(a, i, n) {
			f.size[i] = max(f.size[i], math.Abs(entry))
		}
	}
	for k := range n {
		best := k
		for i := k + 1; i < n; i++ {
			if math.Abs(a[i*n+k])/f.size[i] > math.Abs(a[best*n+k])/f.size[best] {
				best = i
			}
		}
		row, other := Row(a, k, n), Row(a, best, n)
		f.swaps[k], f.size[k], f.size[best] = best, f.size[best], f.size[k]
		for j := 0; j < n && best != k; j++ {
			row[j], other[j] = other[j], row[j]
		}
		if row[k] == 0 { // it may have cancelled, and is then no smaller than rounding
			if row[k] = Epsilon * f.size[k]; row[k] == 0 {
				return false
			}
		}
		for i := k + 1; i < n; i++ {
			if below := Row(a, i, n); below[k] != 0 {
				below[k] /= row[k]
				kernel.Axpy(below[k+1:], -below[k], row[k+1:])
			}
		}
	}
	return kernel.Finite(a)
}

// hold gives each unknown with an infinite diagonal entry a row and a column of the identity.
func (f *LU) hold() {
	a, n := f.Matrix, f.n
	f.held = f.held[:0]
	for k := range n {
		if math.IsInf(a[k*n+k], 0) {
			for j := range n {
				a[k*n+j], a[j*n+k] = 0, 0
			}
			a[k*n+k], f.held = 1, append(f.held, k)
		}
	}
}

// Solve replaces x by A⁻¹x, or by A⁻ᵀx if transposed.
func (f *LU) Solve(x []float64, transposed bool) {
	a, n := f.Matrix, f.n
	for _, k := range f.held {
		x[k] = 0
	}
	if transposed {
		for k := range n {
			x[k] /= a[k*n+k]
			kernel.Axpy(x[k+1:n], -x[k], a[k*n+k+1:])
		}
		for k := n - 1; k >= 0; k-- {
			kernel.Axpy(x[:k], -x[k], a[k*n:])
		}
		for k := n - 1; k >= 0; k-- {
			x[k], x[f.swaps[k]] = x[f.swaps[k]], x[k]
		}
		return
	}
	for k, other := range f.swaps {
		x[k], x[other] = x[other], x[k]
		x[k] -= dot(x[:k], a[k*n:])
	}
	for k := n - 1; k >= 0; k-- {
		x[k] = (x[k] - dot(x[k+1:n], a[k*n+k+1:])) / a[k*n+k]
	}
}
