package kernel

// MulAdd sets dst = x·y + z, element by element.
func MulAdd(dst, x, y, z []float64) { mulAdd(dst, x[:len(dst)], y[:len(dst)], z[:len(dst)]) }

func mulAddGo(dst, x, y, z []float64) {
	for k := range dst {
		dst[k] = x[k]*y[k] + z[k]
	}
}

// Move sets x to y, and adds the square of each element's change to squares.
func Move(x, y, squares []float64) { move(x, y[:len(x)], squares[:len(x)]) }

func moveGo(x, y, squares []float64) {
	for k := range x {
		change := y[k] - x[k]
		x[k], squares[k] = y[k], squares[k]+change*change
	}
}
