package solve

import (
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A weightSearch tries players' weights on a sample of Hessians.
type weightSearch struct {
	tangents []tangent
	players  int
	hessians []hessian
	margin   float64 // the relative error of the Hessians' entries
	slack    float64 // the greatest eigenvalue that may be a rounded 0
}

// balance returns weights under which players affect each other equally, along
// a spanning forest. A weighted potential or zero-sum game needs just these.
func (w *weightSearch) balance() []float64 {
	effect, h := mat.NewDense(w.players, w.players, nil), w.hessians[0]
	for a, of := range w.tangents {
		for b, along := range w.tangents {
			if slope := h.slope.At(a, b); math.Abs(slope) > h.noise.At(a, b) {
				effect.Set(of.player, along.player, math.Hypot(effect.At(of.player, along.player), slope))
			}
		}
	}
	weights := make([]float64, w.players)
	for first := range weights {
		if weights[first] > 0 {
			continue
		}
		weights[first] = 1
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			i := queue[0]
			for j, weight := range weights {
				if weight == 0 && effect.At(i, j) > 0 && effect.At(j, i) > 0 {
					weights[j], queue = weights[i]*effect.At(i, j)/effect.At(j, i), append(queue, j)
				}
			}
		}
	}
	return rounded(weights, 13)
}

// rounded returns the weights over the first, to so many digits.
func rounded(weights []float64, digits int) []float64 {
	neat := make([]float64, len(weights))
	for i, weight := range weights {
		neat[i], _ = strconv.ParseFloat(strconv.FormatFloat(weight/weights[0], 'g', digits, 64), 64)
	}
	return neat
}

// symmetric reports whether every weighted slope is sign times its transpose.
func (w *weightSearch) symmetric(weights []float64, sign float64) bool {
	for _, h := range w.hessians {
		for a, of := range w.tangents {
			for b, along := range w.tangents[:a+1] {
				wa, wb := weights[of.player], weights[along.player]
				ab, ba := wa*h.slope.At(a, b), wb*h.slope.At(b, a)
				noise := wa*h.noise.At(a, b) + wb*h.noise.At(b, a)
				if math.Abs(ab-sign*ba) > noise+w.margin/100*(math.Abs(ab)+math.Abs(ba)) {
					return false
				}
			}
		}
	}
	return true
}

// definite reports whether the weighted Hessians are negative definite. In a few
// the curvature may be too slight to measure.
func (w *weightSearch) definite(weights []float64) bool {
	slight := 0
	for _, h := range w.hessians {
		top := w.top(h, weights, nil)
		if top >= -w.margin {
			slight++
		}
		if !(top <= w.margin) || 4*slight > 3*len(w.hessians) {
			return false
		}
	}
	return true
}

// concavePotential reports whether the weighted slopes are symmetric and
// negative semidefinite.
func (w *weightSearch) concavePotential(weights []float64) bool {
	return w.symmetric(weights, 1) && !slices.ContainsFunc(w.hessians, func(h hessian) bool {
		for a := range w.tangents {
			for b := range w.tangents {
				// Scaling by the diagonal cannot judge a row whose diagonal is 0.
				if -h.slope.At(a, a) <= h.noise.At(a, a) && math.Abs(h.slope.At(a, b)) > 1e6*h.noise.At(a, b) {
					return true
				}
			}
		}
		return !(w.top(h, weights, nil) <= w.slack)
	})
}

// top returns the greatest eigenvalue of the weighted Hessian, scaled to a unit
// diagonal. Unless gradient is nil, it writes to it that value's derivative in
// the logarithm of each weight.
func (w *weightSearch) top(h hessian, weights, gradient []float64) float64 {
	n := len(w.tangents)
	left, right := make([]float64, n), make([]float64, n)
	for a, of := range w.tangents {
		scale := 1.0
		if diagonal := max(math.Abs(h.slope.At(a, a)), 1e4*h.noise.At(a, a)); diagonal > 0 {
			scale = 1 / math.Sqrt(diagonal)
		}
		root := math.Sqrt(weights[of.player])
		left[a], right[a] = scale*root, scale/root
	}
	scaled := func(a, b int) float64 { return left[a] * h.slope.At(a, b) * right[b] }
	symmetric := mat.NewSymDense(n, nil)
	for a := range n {
		for b := range a + 1 {
			symmetric.SetSym(a, b, (scaled(a, b)+scaled(b, a))/2)
		}
	}
	var eigen mat.EigenSym
	if !kernel.Finite(symmetric.RawSymmetric().Data) || !eigen.Factorize(symmetric, gradient != nil) {
		return math.Inf(1)
	}
	if gradient != nil {
		clear(gradient)
		u := eigen.RawQ()
		for a, of := range w.tangents {
			for b := range n {
				gradient[of.player] += u.At(a, n-1) * u.At(b, n-1) * (scaled(a, b) - scaled(b, a)) / 2
			}
		}
	}
	return eigen.RawValues()[n-1]
}

// search returns weights that make the Hessians negative definite, or nil. The
// greatest eigenvalue is quasiconvex in the weights, so descent finds its least
// value. It descends on the few Hessians that have been the worst so far.
func (w *weightSearch) search(ctx context.Context, guess []float64) []float64 {
	var worst []hessian
	weights, logs, slope := slices.Clone(guess), make([]float64, w.players), make([]float64, w.players)
	kernel.Log(logs, guess)
	budget := affordable(len(w.tangents), 12, 3000)
	highest := func(gradient, logs []float64) float64 {
		if budget--; budget < 0 || ctx.Err() != nil {
			return math.Inf(1)
		}
		kernel.Exp(weights, logs)
		value := math.Inf(-1)
		for _, h := range worst {
			if top := w.top(h, weights, slope); top > value {
				value = top
				copy(gradient, slope)
			}
		}
		return value
	}
	for range min(len(w.hessians), 30) {
		tops := make([]float64, len(w.hessians))
		for k, h := range w.hessians {
			tops[k] = w.top(h, weights, nil)
		}
		worst = append(worst, w.hessians[slices.Index(tops, slices.Max(tops))])
		if minimizeNonsmooth(highest, logs, -0.25) > w.margin {
			return nil
		}
		kernel.Exp(weights, logs)
		for _, digits := range [...]int{3, 13} {
			if neat := rounded(weights, digits); w.definite(neat) {
				return neat
			}
		}
	}
	return nil
}
