package safe

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	// freedom is the degrees of freedom that the residuals need before an estimate
	// is trusted. With fewer, noise far above the declared level could go unseen.
	freedom = 30
	// surprise is minus the logarithm of the greatest chance that one test of readings
	// that are as declared raises a doubt.
	surprise = 25
)

// An estimate is a ridge regression of readings on features, with its confidence
// ellipsoid: every true row θ has |θ·w − rows·w| ≤ beta·|whiten·w| for all w.
type estimate struct {
	count  float64   // of its samples; 0 until one is trusted
	rows   []float64 // a row for each limit
	whiten []float64 // the inverse of the Gram matrix's lower Cholesky factor
	beta   float64

	// What the readings show, and never less than what was declared.
	noise, rowNorm float64
	doubts         Doubts
}

func (e *estimate) trusted() bool { return e.count > 0 }

// width returns the most by which the estimate can be wrong about a reading at w.
func (e *estimate) width(w, scratch []float64) float64 {
	kernel.MatVec(scratch[:len(w)], e.whiten, w)
	return e.beta * kernel.Norm(scratch[:len(w)])
}

// intercept returns how far row k's reading at the baseline seems to lie from the
// reference. That is never above it, and is zero unless there is a margin.
func (e *estimate) intercept(p *Plan, k int) float64 {
	if !p.inexact {
		return 0
	}
	return min(0, p.unit*e.rows[k*p.features+p.dim])
}

// reach returns the share of the way to the features w that is safe under a margin.
// The reference bounds the baseline's readings, and so may the estimate; from there
// on, readings lie below the line that joins the bounds. It overwrites y.
func (e *estimate) reach(p *Plan, w, y, scratch []float64) float64 {
	kernel.MatVec(y, e.rows, w)
	width, share := e.width(w, scratch), 1.0
	home := e.beta * p.unit * e.whiten[len(e.whiten)-1] // the width at the baseline
	for k, slack := range p.slack {
		if there := y[k] + width; there > slack {
			here := min(0, p.unit*e.rows[k*p.features+p.dim]+home)
			share = min(share, (slack-here)/(there-here))
		}
	}
	return share
}

// blur returns by what factor rounding may raise the errors of row k above the
// width. It matters only where a margin understates a slack a billionfold, so the
// tests allow for it and the region need not.
func (e *estimate) blur(p *Plan, k int) float64 {
	const rounding = 1e-11 // of a regression, as a share of its readings
	return 1 - rounding*e.intercept(p, k)*math.Sqrt(e.count)/e.beta
}

// fit replaces the estimate with that of s, unless s has too few samples or is no
// sum of squares. Scratch holds a square matrix of features and two vectors.
func (e *estimate) fit(p *Plan, s sums, scratch []float64) bool {
	f, count := p.features, s.count()
	if count < float64(f+freedom) {
		return false
	}
	factor, b, u := scratch[:f*f], row(scratch, f, f), row(scratch, f+1, f)
	ridge, volume, ok := p.factorize(factor, s)
	if !ok {
		return false
	}
	e.count = count
	copy(e.whiten, factor)

	// The largest residual sum of squares, of any row, with and without the ridge's term.
	var penalised, plain float64
	_, cross, squares := s.parts(p)
	for k, total := range squares {
		for i := range b {
			b[i] = cross[i*p.rows+k]
		}
		theta := row(e.rows, k, f)
		kernel.MatVec(u, e.whiten, b)
		kernel.VecMat(theta, u, e.whiten)
		residual := total*(1-4*roundoff(count)) - kernel.Dot(u, u)
		penalised, plain = max(penalised, residual), max(plain, residual-ridge*kernel.Dot(theta[:p.dim], theta[:p.dim]))
	}
	e.auditNoise(p, penalised-ridge*p.rowNorm*p.rowNorm, plain)
	e.widen(p, ridge, volume)
	e.auditRows(p, b, u)
	e.widen(p, ridge, volume) // for the rows' length as it now stands
	return true
}

// roundoff bounds the relative error of sums of so many samples, which are added
// up a grade at a time.
func roundoff(count float64) float64 { return ulp * (1000 + count/1000) }

// factorize writes the inverse Cholesky factor of the Gram matrix plus a ridge,
// and returns that ridge and the logarithm of the determinant over the prior's.
func (p *Plan) factorize(factor []float64, s sums) (ridge, volume float64, ok bool) {
	f := p.features
	gram, _, _ := s.parts(p)
	clear(factor)
	trace := 0.0
	for i := range f {
		copy(row(factor, i, f), row(gram, i, f)[:i+1])
		trace += gram[i*f+i]
	}
	// This prior makes beta least. A ridge above it is as sound, and covers rounding.
	prior := float64(p.dim) * square(p.noise/p.rowNorm)
	ridge = prior + roundoff(s.count())*trace
	for i := range p.dim {
		factor[i*f+i] += ridge
	}
	var lapack gonum.Implementation
	if !lapack.Dpotrf(blas.Lower, f, factor, f) || !lapack.Dtrtri(blas.Lower, blas.NonUnit, f, factor, f) {
		return 0, 0, false
	}
	for i := range p.dim {
		volume -= math.Log(square(factor[i*f+i]) * prior)
	}
	return ridge, volume, kernel.Finite(factor)
}

// widen sets beta by the method of mixtures (Abbasi-Yadkori, Pál and Szepesvári,
// 2011), sharing the risk among members, limits and grades.
func (e *estimate) widen(p *Plan, ridge, volume float64) {
	// Nothing bounds the intercept, so it has no ridge. Its prior is one sample at
	// the truth, of which this is the weight beside the data.
	weight := 0.0
	if p.inexact {
		weight = square(p.unit * e.whiten[len(e.whiten)-1])
		volume += math.Log1p(1 / weight)
	}
	g := float64(grade(e.count))
	shares := float64(p.graph.Agents()) * float64(p.rows) * g * (g + 1) / freedom // Σ 1/(g(g + 1)) from freedom on
	if p.learner.Method == OGD {
		shares *= 4 // the agreed estimate takes half of the risk
	}
	e.beta = math.Sqrt((1 + weight) * (square(e.noise)*(2*(math.Log(shares)-math.Log(p.risk))+volume) + ridge*square(e.rowNorm)))
}

// auditNoise sets the noise level from the residuals. Excess is at most the sum of
// the squared noise, whose tail Hsu, Kakade and Zhang (2012) bound.
func (e *estimate) auditNoise(p *Plan, excess, residual float64) {
	if excess > square(p.noise)*(e.count+2*math.Sqrt(e.count*surprise)+2*surprise) {
		e.doubts |= Noisier
	}
	degrees := e.count - float64(p.features)
	if e.doubts&Noisier != 0 {
		// The lower χ² quantile, after Wilson and Hilferty.
		v := 2 / (9 * degrees)
		degrees *= math.Pow(max(1-v-math.Sqrt(-2*math.Log(p.risk)*v), 0.1), 3)
	}
	e.noise = max(p.noise, math.Sqrt(residual/degrees))
}

// auditRows looks for a row that is longer than declared beyond its own error.
func (e *estimate) auditRows(p *Plan, w, scratch []float64) {
	clear(w)
	for k := range p.rows {
		length := kernel.Norm(w[:copy(w, row(e.rows, k, p.features)[:p.dim])])
		if length > p.rowNorm && length-e.width(w, scratch)*e.blur(p, k)/length > p.rowNorm*(1+1e-6) {
			e.doubts |= Steeper
			e.rowNorm = max(e.rowNorm, 2*length)
		}
	}
}
