package kernel

import "math"

// Sum returns Σx.
func Sum(x []float64) float64 { return sum(x) }

func sumGo(x []float64) float64 {
	total := 0.0
	for _, v := range x {
		total += v
	}
	return total
}

// Dot returns ⟨x, y⟩.
func Dot(x, y []float64) float64 { return dot(x, y[:len(x)]) }

func dotGo(x, y []float64) float64 {
	total := 0.0
	for k, v := range x {
		total += v * y[k]
	}
	return total
}

// Norm returns |x|, with no guard against the overflow of its squares.
func Norm(x []float64) float64 { return math.Sqrt(Dot(x, x)) }

// Finite reports whether x is free of NaN and infinities.
func Finite(x []float64) bool { return finite(x) }

func finiteGo(x []float64) bool {
	for _, v := range x {
		if !(math.Abs(v) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// MatVec sets dst = a·x, where a has len(dst) rows of len(x), one after another.
// dst overlaps neither.
func MatVec(dst, a, x []float64) { matVec(dst, a[:len(dst)*len(x)], x) }

func matVecGo(dst, a, x []float64) {
	for i := range dst {
		dst[i] = dotGo(x, a[i*len(x):][:len(x)])
	}
}

// VecMat sets dst = xᵀa, where a has len(x) rows of len(dst), one after another.
// dst overlaps neither.
func VecMat(dst, x, a []float64) { vecMat(dst, x, a[:len(dst)*len(x)]) }

func vecMatGo(dst, x, a []float64) {
	clear(dst)
	for i, weight := range x {
		axpyGo(dst, weight, a[i*len(dst):][:len(dst)])
	}
}

// AffineRows sets dst[i][k] = scale[i]·(a[k]·x[i][k] + b[k]) + c, for len(scale)
// rows of len(a).
func AffineRows(dst, scale, a, x, b []float64, c float64) {
	n := len(scale) * len(a)
	affineRows(dst[:n], scale, a, x[:n], b[:len(a)], c)
}

func affineRowsGo(dst, scale, a, x, b []float64, c float64) {
	for i, s := range scale {
		out, in := dst[i*len(a):][:len(a)], x[i*len(a):][:len(a)]
		for k := range a {
			out[k] = s*(a[k]*in[k]+b[k]) + c
		}
	}
}
