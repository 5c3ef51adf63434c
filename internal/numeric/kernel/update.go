package kernel

// AddOuter adds c·xyᵀ to a, which has len(x) rows of len(y) and overlaps neither.
func AddOuter(a []float64, c float64, x, y []float64) { addOuter(a[:len(x)*len(y)], c, x, y) }

func addOuterGo(a []float64, c float64, x, y []float64) {
	for i, weight := range x {
		axpyGo(a[i*len(y):][:len(y)], c*weight, y)
	}
}

// Rotate replaces x and y, which do not overlap, by c·x + s·y and c·y − s·x.
func Rotate(x, y []float64, c, s float64) { rotate(x, y[:len(x)], c, s) }

func rotateGo(x, y []float64, c, s float64) {
	for k, u := range x {
		x[k], y[k] = c*u+s*y[k], c*y[k]-s*u
	}
}
