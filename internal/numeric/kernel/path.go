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

// Bounds hold a pair for each element, or one pair for all.
type Bounds struct{ Lower, Upper []float64 }

// Of returns the bounds of n elements from lo on.
func (b *Bounds) Of(lo, n int) (lower, upper []float64) {
	if len(b.Lower) == 1 {
		lo, n = 0, 1
	}
	return b.Lower[lo : lo+n], b.Upper[lo : lo+n]
}

// Clip is [Clip] to the bounds from lo on.
func (b *Bounds) Clip(lo int, dst, x []float64) {
	lower, upper := b.Of(lo, len(dst))
	clip(dst, x[:len(dst)], lower, upper)
}

// Pull is [Pull] where x is y clipped to the bounds from lo on, and so need not be kept. It
// stops at, or just before, an element whose x would not stay [Near], or whose y would have
// no finite square. It returns how many elements it has changed.
func (b *Bounds) Pull(lo int, y, step, push, pull, anchor, limit []float64) int {
	n := len(y)
	lower, upper := b.Of(lo, n)
	return pullWithin(y, step[:n], push[:n], pull[:n], anchor[:n], lower, upper, limit[:n])
}

func pullWithinGo(y, step, push, pull, anchor, lower, upper, limit []float64) int {
	n := len(y)
	step, push, pull, anchor, limit = step[:n], push[:n], pull[:n], anchor[:n], limit[:n]
	for k := range y {
		b := min(k, len(lower)-1)
		x := between(y[k], lower[b], upper[b])
		score := y[k] + (step[k]*push[k] + pull[k]*(anchor[k]-x))
		if move := between(score, lower[b], upper[b]) - x; !(math.Abs(move)+0*(score*score) <= limit[k]+Resolution*math.Abs(x)) {
			return k
		}
		y[k] = score
	}
	return n
}

// between clips x, faster than min and max do on amd64. NaN stays NaN.
func between(x, lower, upper float64) float64 {
	switch {
	case x < lower:
		return lower
	case x > upper:
		return upper
	default:
		return x
	}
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
