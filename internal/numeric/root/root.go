// Package root finds where a function of one number falls through zero.
package root

import "math"

// A Bracket holds a root as tightly as rounding allows. The function's chord
// from Lo to Hi meets zero at the given Share of the way, so blending by it
// whatever is linear between the two ends recovers digits that they lack.
type Bracket struct{ Lo, Hi, Share float64 }

// Find narrows [lo, hi], where f(lo) ≥ 0 ≥ f(hi), by secant steps, and bisects
// whenever those stop shrinking. If f keeps one sign it returns the nearer end.
func Find(f func(float64) float64, lo, hi float64) Bracket {
	above, below := f(lo), f(hi)
	if above <= 0 {
		return Bracket{lo, lo, 0}
	}
	if below >= 0 {
		return Bracket{hi, hi, 0}
	}
	x, fx, last, fLast := hi, below, lo, above
	stride, earlier := math.Inf(1), math.Inf(1)
	for range maxSteps {
		least := 0x1p-52 * max(math.Abs(lo), math.Abs(hi))
		if hi-lo <= 4*least {
			break
		}
		next := x - fx*((x-last)/(fx-fLast))
		if !(lo <= next && next <= hi && math.Abs(next-x) < earlier/2) {
			next = lo/2 + hi/2
		}
		next = min(max(next, lo+least), hi-least)
		earlier, stride = stride, math.Abs(next-x)
		last, fLast, x, fx = x, fx, next, f(next)
		switch {
		case fx == 0:
			return Bracket{x, x, 0}
		case fx > 0:
			lo, above = x, fx
		default:
			hi, below = x, fx
		}
	}
	return Bracket{lo, hi, above / (above - below)}
}

// maxSteps lets bisection cross the whole range of a float64.
const maxSteps = 5000
