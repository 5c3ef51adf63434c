package solve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// A logitPath holds the logit equilibria of a finite game, in which a strategy of
// weight w and payoff u has a chance x proportional to w·exp(u/ε). With μ a level
// for each player, they solve
//
//	u − μ − ε log(x/w) = 0,  Σx = 1.
//
// At a high temperature ε the only solution is near w. The path from there may
// turn back in ε, so it is followed by arc length. Its points are (z, μ, log ε),
// where log(x/w) = z + 1 − exp(−z): in these it ends in a straight line.
type logitPath struct {
	*mixedSearch
	weights        []float64
	point, tangent []float64
	orientation    float64 // the sign of the Jacobian's determinant, constant along a path
	stepSize       float64
	budget         int // the steps left
	jacobian       *mat.Dense
	pivots         []int
}

func newLogitPath(s *mixedSearch, weights []float64, budget int) *logitPath {
	size := len(weights) + s.shape.Players() + 1
	c := &logitPath{
		mixedSearch: s, weights: weights,
		point: make([]float64, size), tangent: make([]float64, size),
		budget:   budget,
		jacobian: mat.NewDense(size, size, nil), pivots: make([]int, size),
	}
	for k, u := range s.payoffs(weights) {
		c.point[len(weights)+s.owner[k]] += weights[k] * u
	}
	c.point[size-1], c.tangent[size-1] = math.Log(20*float64(s.shape.Players())), -1
	if c.try() { // a step of 0 settles on the path
		c.stepSize = 0.5
	}
	return c
}

func (c *logitPath) temperature() float64 { return math.Exp(c.point[len(c.point)-1]) }
func (c *logitPath) profile() []float64   { return c.profileAt(c.point) }

func (c *logitPath) profileAt(z []float64) []float64 {
	x := make([]float64, len(c.weights))
	for k := range x {
		x[k] = c.weights[k] * math.Exp(z[k]+1-math.Exp(-z[k]))
	}
	return x
}

// advance moves along the path, and reports whether it could.
func (c *logitPath) advance() bool {
	for ; c.stepSize > 1e-9 && c.budget > 0; c.stepSize /= 2 {
		if c.budget--; c.try() {
			return true
		}
	}
	return false
}

// try steps along the tangent and returns to the path by Newton's method. It
// stays put on any sign of having reached another branch: a long way back, slow
// convergence, a sharp turn or a change of orientation.
func (c *logitPath) try() bool {
	const (
		corrections = 6
		reach       = 0.5
		leastCosine = 0.8
	)
	z := slices.Clone(c.point)
	floats.AddScaled(z, c.stepSize, c.tangent)
	enough := 1e-5 + min(1e-15/c.temperature(), 1e-2) // rounding moves the path by about 1e-16/ε
	for limit, count := reach, 1; count <= corrections; count++ {
		move := c.factor(z)
		c.solve(move)
		floats.Sub(z, move)
		length := floats.Norm(move, math.Inf(1))
		if !(length <= limit) || floats.HasNaN(move) {
			return false
		}
		if limit = max(length/2, enough); length > enough {
			continue
		}
		tangent := make([]float64, len(z))
		tangent[len(z)-1] = 1
		c.solve(tangent)
		cosine, sign := 1/floats.Norm(tangent, 2), c.sign()
		if !(cosine > leastCosine) || sign == -c.orientation {
			return false
		}
		floats.Scale(cosine, tangent)
		c.point, c.tangent, c.orientation = z, tangent, sign
		if count <= 3 {
			c.stepSize *= 2
		}
		return true
	}
	return false
}

// factor returns the residuals at z, and factors their Jacobian. The last
// equation keeps corrections square to the tangent.
func (c *logitPath) factor(z []float64) []float64 {
	n, last := len(c.weights), len(z)-1
	x, temperature := c.profileAt(z), math.Exp(z[last])
	residual := append(c.payoffs(x), make([]float64, len(z)-n)...)
	c.linearize(c.jacobian, x)
	rates := make([]float64, n) // of x in z
	for k := range rates {
		rates[k] = x[k] * (1 + math.Exp(-z[k]))
	}
	for row := range last {
		floats.Mul(c.jacobian.RawRowView(row)[:n], rates)
	}
	for k, p := range c.owner {
		tail := math.Exp(-z[k])
		lead := temperature * (z[k] + 1 - tail)
		residual[k] -= z[n+p] + lead
		residual[n+p] = floats.Sum(c.shape.Of(x, p)) - 1
		c.jacobian.Set(k, k, -temperature*(1+tail))
		c.jacobian.Set(k, last, -lead)
	}
	c.jacobian.SetRow(last, c.tangent)
	// Package mat would refuse the ill-conditioned systems of degenerate games,
	// whose solutions are good enough. A singular one gives infinities.
	lapack64.Getrf(c.jacobian.RawMatrix(), c.pivots)
	return residual
}

// solve overwrites b with the factored Jacobian's inverse times b.
func (c *logitPath) solve(b []float64) {
	lapack64.Getrs(blas.NoTrans, c.jacobian.RawMatrix(), blas64.General{Rows: len(b), Cols: 1, Stride: 1, Data: b}, c.pivots)
}

// sign returns the sign of the factored Jacobian's determinant.
func (c *logitPath) sign() float64 {
	sign := 1.0
	for k, pivot := range c.pivots {
		if (pivot != k) != (c.jacobian.At(k, k) < 0) {
			sign = -sign
		}
	}
	return sign
}
