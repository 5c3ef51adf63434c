package kernel

import "math"

// Exp sets dst = e^x. Below x = −708 it gives 0, since arithmetic on subnormal
// numbers is slow.
func Exp(dst, x []float64) { exp(dst, x[:len(dst)]) }

func expGo(dst, x []float64) {
	for k := range dst {
		dst[k] = normalExp(x[k])
	}
}

func normalExp(x float64) float64 {
	if x < -708 {
		return 0
	}
	return math.Exp(x)
}

// Log sets dst = ln x.
func Log(dst, x []float64) { log(dst, x[:len(dst)]) }

func logGo(dst, x []float64) {
	for k := range dst {
		dst[k] = math.Log(x[k])
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) { sqrt(dst, x[:len(dst)]) }

func sqrtGo(dst, x []float64) {
	for k := range dst {
		dst[k] = math.Sqrt(x[k])
	}
}

// Abs sets dst = |x|.
func Abs(dst, x []float64) { abs(dst, x[:len(dst)]) }

func absGo(dst, x []float64) {
	for k := range dst {
		dst[k] = math.Abs(x[k])
	}
}

// Floor sets dst = ⌊x⌋.
func Floor(dst, x []float64) { floor(dst, x[:len(dst)]) }

func floorGo(dst, x []float64) {
	for k := range dst {
		dst[k] = math.Floor(x[k])
	}
}

// Logistic sets dst = lower + (upper − lower)/(1 + e^−x), never above upper.
func Logistic(dst, x, lower, upper []float64) {
	logistic(dst, x[:len(dst)], lower[:len(dst)], upper[:len(dst)])
}

func logisticGo(dst, x, lower, upper []float64) {
	for k := range dst {
		dst[k] = min(lower[k]+(upper[k]-lower[k])/(1+normalExp(-x[k])), upper[k])
	}
}
