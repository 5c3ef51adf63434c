package solve

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// minimizeNonsmooth lowers f from x until it is below the goal or stops falling, and
// returns its value. It is BFGS with a weak Wolfe search, which copes with the
// kinks of a greatest eigenvalue (Lewis and Overton).
func minimizeNonsmooth(f func(gradient, x []float64) float64, x []float64, goal float64) float64 {
	n := len(x)
	vector := func() *mat.VecDense { return mat.NewVecDense(n, nil) }
	at, gradient, trial, next, step, bent := mat.NewVecDense(n, x), vector(), vector(), vector(), vector(), vector()
	value := f(gradient.RawVector().Data, x)
	inverse := mat.NewSymDense(n, nil)
	for i := range n {
		inverse.SetSym(i, i, 1/max(mat.Norm(gradient, 2), epsilon))
	}
	for value > goal {
		step.MulVec(inverse, gradient)
		fall := mat.Dot(step, gradient)
		if !(fall > 1e-13) {
			break
		}
		t, reached, ok := wolfe(value, fall, goal, func(t float64) (float64, float64) {
			trial.AddScaledVec(at, -t, step)
			reached := f(next.RawVector().Data, trial.RawVector().Data)
			return reached, mat.Dot(step, next)
		})
		if !ok {
			break
		}
		at.CopyVec(trial)
		step.ScaleVec(-t, step)
		gradient.SubVec(next, gradient)
		bent.MulVec(inverse, gradient)
		curvature := mat.Dot(step, gradient)
		inverse.SymRankOne(inverse, (1+mat.Dot(bent, gradient)/curvature)/curvature, step)
		inverse.RankTwo(inverse, -1/curvature, bent, step)
		gradient.CopyVec(next)
		value = reached
	}
	return value
}

// wolfe returns a step along which a function that starts at value, and falls at
// the given rate, has fallen and levelled off or has reached the goal. It was the
// last step given to along, which returns the function and its rate of fall.
func wolfe(value, fall, goal float64, along func(t float64) (value, fall float64)) (t, reached float64, ok bool) {
	t, lo, hi := 1.0, 0.0, math.Inf(1)
	for range 30 {
		reached, falling := along(t)
		switch {
		case !(reached <= value-1e-4*t*fall):
			hi = t
		case reached > goal && falling > fall/2:
			lo = t
		default:
			return t, reached, true
		}
		t = min(2*t, (lo+hi)/2)
	}
	return 0, value, false
}
