package surrogate

import (
	"math"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// The prior of the quadratic, as variances, in units of each coordinate's scale. It
// expects one curvature in all directions and smaller departures from it, so a few
// more payoffs than coordinates already give a useful model.
const levelPrior, slopePrior, roundPrior, shapePrior = 100, 0.25, 1, 0.5

// A doubt holds the logarithms of two standard deviations, relative to the prior's:
// that of a payoff's noise, and that of the cubic terms which the model leaves out.
type doubt [2]float64

var firstDoubt = doubt{-4, -2}

// A fit is a Bayesian regression of payoffs on a quadratic about a centre. It is solved
// in the dual, since there are seldom more payoffs than coefficients.
type fit struct {
	size            int
	points, payoffs []float64 // the points are relative to the centre, in units of the scales
	squares         []float64 // |point|²

	gram, factor, weights, work []float64

	slope, hessian []float64
	noise          float64 // the standard deviation of a payoff
}

var fits = sync.Pool{New: func() any { return new(fit) }}

func resize(x []float64, n int) []float64 { return slices.Grow(x[:0], n)[:n] }

// load takes the samples, each a point and its payoff, but for the outliers. It reports
// whether the payoffs differ, and leaves them in a unit which it returns.
func (f *fit) load(samples, center, scales []float64) (unit float64) {
	const outlying = 10 // times as far from the median as three payoffs in four
	n := len(center)
	f.size, f.work, f.points, f.payoffs, f.squares = n, f.work[:0], f.points[:0], f.payoffs[:0], f.squares[:0]
	for sample := range slices.Chunk(samples, n+1) {
		f.work = append(f.work, sample[n])
	}
	slices.Sort(f.work)
	median := f.work[len(f.work)/2]
	for k, payoff := range f.work {
		f.work[k] = math.Abs(payoff - median)
	}
	slices.Sort(f.work)
	unit = f.work[(len(f.work)-1)*3/4]
	for sample := range slices.Chunk(samples, n+1) {
		if excess := (sample[n] - median) / unit; math.Abs(excess) <= outlying {
			square := 0.0
			for k, scale := range scales {
				u := 0.0
				if scale > 0 {
					u = (sample[k] - center[k]) / scale
				}
				f.points, square = append(f.points, u), square+u*u
			}
			f.payoffs, f.squares = append(f.payoffs, excess), append(f.squares, square)
		}
	}
	return unit
}

// solve fits the model, and moves d toward the doubt that best explains the payoffs.
func (f *fit) solve(d *doubt) bool {
	m, n := len(f.payoffs), f.size
	f.gram, f.factor, f.weights = resize(f.gram, m*m), resize(f.factor, m*m), resize(f.weights, m)
	for i := range m {
		row := f.gram[i*m:][:i+1]
		kernel.MatVec(row, f.points, f.points[i*n:][:n])
		for j, dot := range row {
			row[j] = levelPrior + slopePrior*dot + roundPrior*f.squares[i]*f.squares[j] + shapePrior/float64(n)*dot*dot
		}
	}
	best := f.evidence(*d)
	for k := range d {
		for _, way := range [...]float64{0.7, -0.7} {
			other := *d
			other[k] += way
			if e := f.evidence(other); e > best || math.IsInf(best, -1) && way > 0 {
				*d, best = other, e
				break
			}
		}
	}
	if math.IsInf(best, -1) {
		return false
	}
	f.evidence(*d)
	f.noise = math.Exp(d[0]) * kernel.Norm(f.weights) / math.Sqrt(float64(m))
	dense.Backward(f.weights, f.factor, m)

	f.slope, f.hessian = resize(f.slope, n), resize(f.hessian, n*n)
	kernel.VecMat(f.slope, f.weights, f.points)
	dense.Scale(f.slope, slopePrior)
	dense.Identity(f.hessian, n)
	dense.Scale(f.hessian, 2*roundPrior*kernel.Dot(f.weights, f.squares))
	for i, weight := range f.weights {
		point := f.points[i*n:][:n]
		kernel.AddOuter(f.hessian, 2*shapePrior/float64(n)*weight, point, point)
	}
	return true
}

// evidence returns the log of the marginal likelihood of a doubt, at the best overall
// scale, with a weak prior. It leaves the whitened payoffs in the weights.
func (f *fit) evidence(d doubt) float64 {
	m := len(f.payoffs)
	copy(f.factor, f.gram)
	noise, cubic := math.Exp(2*d[0]), math.Exp(2*d[1])
	for i, square := range f.squares {
		f.factor[i*m+i] += noise + cubic*square*square*square
	}
	if !dense.Cholesky(f.factor, m) {
		return math.Inf(-1)
	}
	copy(f.weights, f.payoffs)
	dense.Forward(f.weights, f.factor, m)
	e := -float64(m) * math.Log(kernel.Norm(f.weights))
	for i := range m {
		e -= math.Log(f.factor[i*m+i])
	}
	for k := range d {
		e -= (d[k] - firstDoubt[k]) * (d[k] - firstDoubt[k]) / 8
	}
	return e
}

// curvature returns the mean size of the Hessian's diagonal.
func (f *fit) curvature() (mean float64) {
	for k := range f.size {
		mean += math.Abs(f.hessian[k*f.size+k]) / float64(f.size)
	}
	return mean
}
