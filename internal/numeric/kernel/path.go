package kernel

import "math"

// MulAdd sets dst = x·y + z, element by element.
func MulAdd(dst, x, y, z []float64) { mulAdd(dst, x[:len(dst)], y[:len(dst)], z[:len(dst)]) }

func mulAddGo(dst, x, y, z []float64) {
	for k := range dst {
		dst[k] = x[k]*y[k] + z[k]
	}
}

// Pull adds step·push + pull·(anchor − x) to y, element by element, and returns the
// sum of y's squares.
func Pull(y, step, push, pull, anchor, x []float64) float64 {
	n := len(y)
	return pullToward(y, step[:n], push[:n], pull[:n], anchor[:n], x[:n])
}

func pullTowardGo(y, step, push, pull, anchor, x []float64) (squares float64) {
	for k := range y {
		y[k] += step[k]*push[k] + pull[k]*(anchor[k]-x[k])
		squares += y[k] * y[k]
	}
	return squares
}

// PullWithin is Pull, and then sets x to y clipped to the bounds, wherever that moves it
// by no more than its limit and rounding. It returns how many elements it left, or NaN if a
// square of y's is not finite.
func PullWithin(y, step, push, pull, anchor, x, lower, upper, limit []float64) float64 {
	n := len(y)
	return pullWithin(y, step[:n], push[:n], pull[:n], anchor[:n], x[:n], lower[:n], upper[:n], limit[:n])
}

func pullWithinGo(y, step, push, pull, anchor, x, lower, upper, limit []float64) (left float64) {
	left = 0 * pullTowardGo(y, step, push, pull, anchor, x)
	for k := range y {
		if to := max(lower[k], min(upper[k], y[k])); math.Abs(to-x[k]) <= limit[k]+Resolution*math.Abs(x[k]) {
			x[k] = to
		} else {
			left++
		}
	}
	return left
}

// Near reports whether no element of x is farther from that of y than its limit and rounding.
func Near(x, y, limit []float64) bool { return overshoot(x, y[:len(x)], limit[:len(x)]) == 0 }

// overshootGo counts the elements that are too far.
func overshootGo(x, y, limit []float64) (count float64) {
	for k := range x {
		if math.Abs(x[k]-y[k]) > limit[k]+Resolution*math.Abs(y[k]) {
			count++
		}
	}
	return count
}
