package kernel

// Add sets dst = x + y.
func Add(dst, x, y []float64) { add(dst, x[:len(dst)], y[:len(dst)]) }

func addGo(dst, x, y []float64) {
	for k := range dst {
		dst[k] = x[k] + y[k]
	}
}

// Sub sets dst = x − y.
func Sub(dst, x, y []float64) { sub(dst, x[:len(dst)], y[:len(dst)]) }

func subGo(dst, x, y []float64) {
	for k := range dst {
		dst[k] = x[k] - y[k]
	}
}

// Mul sets dst = x·y, element by element.
func Mul(dst, x, y []float64) { mul(dst, x[:len(dst)], y[:len(dst)]) }

func mulGo(dst, x, y []float64) {
	for k := range dst {
		dst[k] = x[k] * y[k]
	}
}

// Div sets dst = x/y, element by element.
func Div(dst, x, y []float64) { div(dst, x[:len(dst)], y[:len(dst)]) }

func divGo(dst, x, y []float64) {
	for k := range dst {
		dst[k] = x[k] / y[k]
	}
}

// Affine sets dst = a·x + b.
func Affine(dst []float64, a float64, x []float64, b float64) { affine(dst, a, x[:len(dst)], b) }

func affineGo(dst []float64, a float64, x []float64, b float64) {
	for k := range dst {
		dst[k] = a*x[k] + b
	}
}

// AffineLess sets dst = a·x + b − y.
func AffineLess(dst []float64, a float64, x []float64, b float64, y []float64) {
	affineLess(dst, a, x[:len(dst)], b, y[:len(dst)])
}

func affineLessGo(dst []float64, a float64, x []float64, b float64, y []float64) {
	for k := range dst {
		dst[k] = a*x[k] + b - y[k]
	}
}

// Axpy adds a·x to y.
func Axpy(y []float64, a float64, x []float64) { axpy(y, a, x[:len(y)]) }

func axpyGo(y []float64, a float64, x []float64) {
	for k := range y {
		y[k] += a * x[k]
	}
}

// AddProduct adds a·x·y to dst, element by element.
func AddProduct(dst []float64, a float64, x, y []float64) {
	addProduct(dst, a, x[:len(dst)], y[:len(dst)])
}

func addProductGo(dst []float64, a float64, x, y []float64) {
	for k := range dst {
		dst[k] += a * x[k] * y[k]
	}
}

// AxpyHeld sets held = sum/count wherever count is positive, and adds a·held to y.
func AxpyHeld(y []float64, a float64, held, sum, count []float64) {
	axpyHeld(y, a, held[:len(y)], sum[:len(y)], count[:len(y)])
}

func axpyHeldGo(y []float64, a float64, held, sum, count []float64) {
	for k := range y {
		if count[k] > 0 {
			held[k] = sum[k] / count[k]
		}
		y[k] += a * held[k]
	}
}

// Clip sets dst to x held between lower and upper. NaN stays NaN.
func Clip(dst, x, lower, upper []float64) {
	clip(dst, x[:len(dst)], lower[:len(dst)], upper[:len(dst)])
}

func clipGo(dst, x, lower, upper []float64) {
	if len(lower) == 1 { // as in Bounds
		for k := range dst {
			dst[k] = between(x[k], lower[0], upper[0])
		}
		return
	}
	for k := range dst {
		dst[k] = min(max(x[k], lower[k]), upper[k])
	}
}

// Fill sets every element of dst to value.
func Fill(dst []float64, value float64) { Rows{Width: len(dst)}.Spread(dst, []float64{value}) }
