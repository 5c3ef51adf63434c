package limit

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	// Freedom is the degrees of freedom that the residuals need before an estimate
	// is trusted. With fewer, noise far above the declared level could go unseen.
	Freedom = 30
	// surprise is minus the logarithm of the greatest chance that one test of readings
	// that are as declared raises a doubt.
	surprise = 25
)

// An Estimate is a ridge regression of readings on features, with its confidence
// ellipsoid: every true row θ has |θ·w − Rows·w| ≤ Beta·|Whiten·w| for all w.
type Estimate struct {
	Count  float64   // of its samples; 0 until one is trusted
	Rows   []float64 // a row for each limit
	Whiten []float64 // the inverse of the Gram matrix's lower Cholesky factor
	Beta   float64

	// What the readings show, and never less than what was declared.
	Noise, RowNorm float64
	Doubts         Doubts
}

// Trusted reports whether there is an estimate.
func (e *Estimate) Trusted() bool { return e.Count > 0 }

func (e *Estimate) state(c *state.Codec) {
	defer c.Leave(c.Enter("estimate"))
	c.Float("count", &e.Count)
	c.Floats("rows", e.Rows)
	c.Floats("whiten", e.Whiten)
	c.Float("beta", &e.Beta)
	c.Float("noise", &e.Noise)
	c.Float("row_norm", &e.RowNorm)
	c.Int("doubts", (*int)(&e.Doubts))
}

// width returns the most by which the estimate can be wrong about a reading at w.
func (e *Estimate) width(w, scratch []float64) float64 {
	kernel.MatVec(scratch[:len(w)], e.Whiten, w)
	return e.Beta * kernel.Norm(scratch[:len(w)])
}

// Slack returns the slack that the baseline seems to have to a limit, by an estimate
// of the rows. It is never less than was declared.
func (p *Prior) Slack(l Limit, rows []float64, allowance float64) float64 {
	if !p.Inexact {
		return l.Slack
	}
	return max(l.Slack, l.Bound-l.Sign*p.Unit*rows[l.Sensor*p.Features+p.Dim]-allowance)
}

// BaseWidth returns the most by which the estimate can be wrong at the baseline,
// under a margin.
func (e *Estimate) BaseWidth(p *Prior) float64 { return e.Beta * p.Unit * e.Whiten[len(e.Whiten)-1] }

// Reach returns the share of the way to the features w that is safe under a margin.
// The margin bounds the baseline's readings, and so may the estimate; from there on,
// readings lie below the line that joins the bounds. It overwrites y.
func (e *Estimate) Reach(p *Prior, w, y, scratch []float64) float64 {
	kernel.MatVec(y, e.Rows, w)
	width, share := e.width(w, scratch), 1.0
	for _, l := range p.Limits {
		if there := l.Sign*y[l.Sensor] + width; there > l.Bound {
			slack := p.Slack(l, e.Rows, e.BaseWidth(p))
			share = min(share, slack/(there-l.Bound+slack))
		}
	}
	return share
}

// blur returns by what factor rounding may raise the errors of row k above the
// width. It matters only where a margin understates a slack a billionfold, so the
// tests allow for it and the region need not.
func (e *Estimate) blur(p *Prior, k int) float64 {
	const rounding = 1e-11 // of a regression, as a share of its readings
	if !p.Inexact {
		return 1
	}
	return 1 + rounding*math.Abs(p.Unit*e.Rows[k*p.Features+p.Dim])*math.Sqrt(e.Count)/e.Beta
}

// fit replaces the estimate with that of s, unless s has too few samples or is no
// sum of squares. Scratch holds a square matrix of features and two vectors.
func (e *Estimate) fit(p *Prior, s Sums, scratch []float64) bool {
	f, count := p.Features, s.Count()
	if count < float64(f+Freedom) {
		return false
	}
	factor, b, u := scratch[:f*f], dense.Row(scratch, f, f), dense.Row(scratch, f+1, f)
	ridge, volume, ok := p.factorize(factor, s)
	if !ok {
		return false
	}
	e.Count = count
	copy(e.Whiten, factor)

	// The largest residual sum of squares, of any row, with and without the ridge's term.
	var penalised, plain float64
	_, cross, squares := s.Parts(p)
	for k, total := range squares {
		for i := range b {
			b[i] = cross[i*p.Rows+k]
		}
		theta := dense.Row(e.Rows, k, f)
		kernel.MatVec(u, e.Whiten, b)
		kernel.VecMat(theta, u, e.Whiten)
		residual := total*(1-4*roundoff(count)) - kernel.Dot(u, u)
		penalised, plain = max(penalised, residual), max(plain, residual-ridge*kernel.Dot(theta[:p.Dim], theta[:p.Dim]))
	}
	e.auditNoise(p, penalised-ridge*p.RowNorm*p.RowNorm, plain)
	e.widen(p, ridge, volume)
	e.auditRows(p, b, u)
	e.widen(p, ridge, volume) // for the rows' length as it now stands
	return true
}

// roundoff bounds the relative error of sums of so many samples, which are added
// up a grade at a time.
func roundoff(count float64) float64 { return ULP * (1000 + count/1000) }

// factorize writes the inverse Cholesky factor of the Gram matrix plus a ridge,
// and returns that ridge and the logarithm of the determinant over the prior's.
func (p *Prior) factorize(factor []float64, s Sums) (ridge, volume float64, ok bool) {
	f := p.Features
	gram, _, _ := s.Parts(p)
	clear(factor)
	trace := 0.0
	for i := range f {
		copy(dense.Row(factor, i, f), dense.Row(gram, i, f)[:i+1])
		trace += gram[i*f+i]
	}
	// This prior makes beta least. A ridge above it is as sound, and covers rounding.
	prior := float64(p.Dim) * dense.Square(p.Noise/p.RowNorm)
	ridge = prior + roundoff(s.Count())*trace
	for i := range p.Dim {
		factor[i*f+i] += ridge
	}
	var lapack gonum.Implementation
	if !lapack.Dpotrf(blas.Lower, f, factor, f) || !lapack.Dtrtri(blas.Lower, blas.NonUnit, f, factor, f) {
		return 0, 0, false
	}
	for i := range p.Dim {
		volume -= math.Log(dense.Square(factor[i*f+i]) * prior)
	}
	return ridge, volume, kernel.Finite(factor)
}

// widen sets beta by the method of mixtures (Abbasi-Yadkori, Pál and Szepesvári,
// 2011), sharing the risk among members, limits and grades.
func (e *Estimate) widen(p *Prior, ridge, volume float64) {
	// Nothing bounds the intercept, so it has no ridge. Its prior is one sample at
	// the truth, of which this is the weight beside the data.
	weight := 0.0
	if p.Inexact {
		weight = dense.Square(p.Unit * e.Whiten[len(e.Whiten)-1])
		volume += math.Log1p(1 / weight)
	}
	g := float64(Grade(e.Count))
	shares := float64(p.Agents) * float64(p.Rows) * g * (g + 1) / Freedom // Σ 1/(g(g + 1)) from Freedom on
	if p.Agreed {
		shares *= 4 // the agreed estimate takes half of the risk
	}
	e.Beta = math.Sqrt((1 + weight) * (dense.Square(e.Noise)*(2*(math.Log(shares)-math.Log(p.Risk))+volume) + ridge*dense.Square(e.RowNorm)))
}

// auditNoise sets the noise level from the residuals. Excess is at most the sum of
// the squared noise, whose tail Hsu, Kakade and Zhang (2012) bound.
func (e *Estimate) auditNoise(p *Prior, excess, residual float64) {
	if excess > dense.Square(p.Noise)*(e.Count+2*math.Sqrt(e.Count*surprise)+2*surprise) {
		e.Doubts |= Noisier
	}
	degrees := e.Count - float64(p.Features)
	if e.Doubts&Noisier != 0 {
		// The lower χ² quantile, after Wilson and Hilferty.
		v := 2 / (9 * degrees)
		degrees *= math.Pow(max(1-v-math.Sqrt(-2*math.Log(p.Risk)*v), 0.1), 3)
	}
	e.Noise = max(p.Noise, math.Sqrt(residual/degrees))
}

// auditRows looks for a row that is longer than declared beyond its own error.
func (e *Estimate) auditRows(p *Prior, w, scratch []float64) {
	clear(w)
	for k := range p.Rows {
		length := kernel.Norm(w[:copy(w, dense.Row(e.Rows, k, p.Features)[:p.Dim])])
		if length > p.RowNorm && length-e.width(w, scratch)*e.blur(p, k)/length > p.RowNorm*(1+1e-6) {
			e.Doubts |= Steeper
			e.RowNorm = max(e.RowNorm, 2*length)
		}
	}
}
