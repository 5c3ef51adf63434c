package sparse

import (
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Vector has Values at the rising places Index, and 0 elsewhere.
type Vector struct {
	Index  []int32
	Values []float64
}

// contiguous reports whether there are entries, and no gaps between them.
func (v *Vector) contiguous() bool {
	n := len(v.Index)
	return n > 0 && int(v.Index[n-1]-v.Index[0]) == n-1
}

// Within returns the entries at places from lo up to hi.
func (v *Vector) Within(lo, hi int) Vector {
	from, to := v.search(lo), v.search(hi)
	return Vector{v.Index[from:to], v.Values[from:to]}
}

// search returns how many entries lie before place j.
func (v *Vector) search(j int) int {
	if v.contiguous() {
		return min(max(j-int(v.Index[0]), 0), len(v.Index))
	}
	e, _ := slices.BinarySearch(v.Index, int32(j))
	return e
}

// Dot returns the inner product with x, which begins at place first and covers
// every entry.
func (v *Vector) Dot(x []float64, first int) float64 {
	if v.contiguous() {
		return kernel.Dot(v.Values, x[int(v.Index[0])-first:])
	}
	index, values, sum, other := v.Index, v.Values[:len(v.Index)], 0.0, 0.0 // two sums, which need not wait for each other
	for e := 1; e < len(index); e += 2 {
		sum += values[e-1] * x[int(index[e-1])-first]
		other += values[e] * x[int(index[e])-first]
	}
	if e := len(index) - 1; e%2 == 0 {
		sum += values[e] * x[int(index[e])-first]
	}
	return sum + other
}

// AddTo adds scale times v to x, which begins at place first and covers every entry.
func (v *Vector) AddTo(x []float64, first int, scale float64) {
	if v.contiguous() {
		kernel.Axpy(x[int(v.Index[0])-first:][:len(v.Index)], scale, v.Values)
		return
	}
	for e, j := range v.Index {
		x[int(j)-first] += scale * v.Values[e]
	}
}
