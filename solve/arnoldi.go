package solve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/gmres"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// testByArnoldi is the stability test of a game too large for whole Hessians,
// which begins at x. It sees each through its Ritz values: its restriction to a Krylov
// space, which holds the directions of the most extreme curvature.
func (p *inequality) testByArnoldi(ctx context.Context, x []float64) *Verdict {
	profiles := 4
	if p.constant() {
		profiles = 1
	}
	s := newArnoldi(p)
	for _, weights := range p.guessWeights(x) {
		var spectra []ritz
		random, x := newRandom(), slices.Clone(x)
		for try := 0; len(spectra) < profiles && try < 3*profiles && ctx.Err() == nil; try++ {
			if estimate, ok := s.estimate(x, weights); ok {
				if spectra = append(spectra, estimate); estimate.top > estimate.margin {
					break
				}
			}
			p.sample(x, random, 2*try)
		}
		all := func(holds func(ritz) bool) bool {
			return len(spectra) > 0 && !slices.ContainsFunc(spectra, func(c ritz) bool { return !holds(c) })
		}
		switch {
		case !p.game.Kinked && all(func(c ritz) bool { return max(c.top, -c.bottom) <= s.margin }):
			return p.neutral(weights)
		case p.constant() && all(func(c ritz) bool { return c.top < -c.margin && c.conclusive }):
			verdict := p.passed(weights, definite, 1)
			verdict.Reasons = append(verdict.Reasons, "The game is too large to form the Hessian, so this rests on conjugate gradients "+
				"from a random direction, which miss a wrong curvature about once in a million games.")
			return verdict
		case all(func(c ritz) bool { return c.top < -c.margin || c.top <= c.margin && c.skew <= c.margin }):
			return &Verdict{Stability: Likely, Weights: weights, Reasons: []string{
				"The weighted Hessian passes along the sampled directions in which it curves most and least (Lemma 3.2). " +
					"The game is too large to try them all, so this is evidence, not proof.",
			}}
		}
	}
	return unknown("The game is too large for a full search, and the likeliest weights do not make the Hessian negative definite (Lemma 3.2).")
}

// guessWeights returns equal weights and then, if there are any, the weights
// under which all players feel a move of the first alike. Those suit players who
// meet through one sum.
func (p *inequality) guessWeights(x []float64) [][]float64 {
	var spans [][2]int
	for lo, hi := range p.players {
		spans = append(spans, [2]int{lo, hi})
	}
	guesses := [][]float64{ones(len(spans))}
	if len(spans) < 3 {
		return guesses
	}
	// Players who all play alike differ only by their weights.
	alike, v, moved := slices.Clone(x), p.vector(), p.vector()
	kernel.Fill(alike, typicalSize(x))
	p.field(v, alike)
	felt := func(mover int) []float64 {
		alike[spans[mover][0]] *= 2
		p.field(moved, alike)
		alike[spans[mover][0]] /= 2
		sizes := make([]float64, len(spans))
		for i, span := range spans {
			sizes[i] = separation(moved[span[0]:span[1]], v[span[0]:span[1]])
		}
		return sizes
	}
	first, second := felt(0), felt(1)
	first[0] = first[2] * second[0] / second[2]
	weights := slices.Repeat(first[:1], len(first))
	if kernel.Div(weights, weights, first); kernel.Finite(weights) && slices.Min(weights) > 0 {
		guesses = append(guesses, weights)
	}
	return guesses
}

// A ritz describes the weighted Hessian on a Krylov space, relative to the
// largest slope there.
type ritz struct {
	top, bottom float64 // the extreme eigenvalues
	skew        float64 // how far the weighted slopes are from symmetric
	margin      float64 // the error of these

	// conclusive is set if the slopes are symmetric and conjugate gradients would
	// have converged. They cannot while an eigenvalue of the other sign is hidden,
	// unless the random first direction misses it almost exactly.
	conclusive bool
}

// An arnoldi finds Ritz values by Arnoldi's iteration.
type arnoldi struct {
	*krylov
	inside              *face
	v, in, out, scratch []float64
	margin              float64 // the relative error of a difference quotient
	rounding            float64 // its error from rounding, in the current iteration
	differential        differential
	exact               bool // it stands in for differences, in the current iteration
}

func newArnoldi(p *inequality) *arnoldi {
	s := &arnoldi{
		krylov: newKrylov(p, &scales{p.vector(), p.vector(), p.vector()}), inside: p.interior(),
		v: p.vector(), in: p.vector(), out: p.vector(), scratch: p.vector(), margin: 1e-6,
	}
	if p.game.Affine {
		s.margin = 1e-10
	}
	return s
}

// estimate returns the Ritz values of the Hessian at x, unless the field is undefined near x.
func (s *arnoldi) estimate(x, weights []float64) (ritz, bool) {
	if !s.field(s.v, x) {
		return ritz{}, false
	}
	s.rescale(x, weights)
	if s.exact = !s.game.Affine; s.exact { // an affine field's differences are exact too
		s.differential, s.exact = s.differentialAt(x)
	}
	s.rounding = 0
	random := newRandom()
	for j := range s.scratch {
		s.scratch[j] = random.NormFloat64()
	}
	basis := [][]float64{s.vector()}
	s.inside.apply(basis[0], s.scratch)
	dense.Orthonormalize(basis[0], nil)

	most := min(gmres.Directions(s.size), 60)
	slopes, n, rest := mat.NewDense(most+1, most, nil), 0, 1.0
	for largest := 0.0; n < most && rest > s.margin/1000*largest; n++ {
		if basis = append(basis, s.vector()); !s.multiplyHessian(basis[n+1], basis[n], x) {
			return ritz{}, false
		}
		// Twice, since the aggregates' eigenvalues dwarf the others.
		column, first := dense.Orthonormalize(basis[n+1], basis[:n+1])
		if rest = first; first > 0 {
			more, second := dense.Orthonormalize(basis[n+1], basis[:n+1])
			kernel.Axpy(column, first, more)
			rest *= second
		}
		for i, slope := range append(column, rest) {
			slopes.Set(i, n, slope)
			largest = max(largest, math.Abs(slope))
		}
		if c, ok := s.describe(slopes.Slice(0, n+1, 0, n+1), rest); ok && c.conclusive {
			return c, true
		}
	}
	return s.describe(slopes.Slice(0, n, 0, n), rest)
}

// rescale sets the factors, in and out, that weigh the slopes and bring their
// diagonal near −1.
func (s *arnoldi) rescale(x, weights []float64) {
	s.setUnits(s.inequality, x)
	s.measure(x, s.v)
	s.setRates(s.inequality, x)
	player := 0
	for lo, hi := range s.players {
		for j := lo; j < hi; j++ {
			s.in[j], s.out[j] = math.Sqrt(s.rate[j]/weights[player]), math.Sqrt(s.rate[j]*weights[player])
		}
		player++
	}
}

// multiplyHessian writes to dst the scaled slope of the field at x along u.
func (s *arnoldi) multiplyHessian(dst, u, x []float64) bool {
	if kernel.Mul(s.d, u, s.in); s.exact {
		s.differential.apply(s.scratch, s.d)
	} else if !s.difference(x) {
		return false
	}
	kernel.Mul(s.scratch, s.scratch, s.out)
	s.inside.apply(dst, s.scratch)
	return kernel.Finite(dst)
}

// difference leaves in s.scratch the field's central difference quotient at x along s.d.
func (s *arnoldi) difference(x []float64) bool {
	kernel.Div(s.scratch, s.d, s.unit)
	h := 10 * differenceStep / dense.Norm(s.scratch)
	if s.game.Affine {
		h *= 0x1p60
	}
	for sign, v := range [...][]float64{s.scratch, s.moved} {
		copy(s.probe, x)
		if kernel.Axpy(s.probe, h*float64(1-2*sign), s.d); !s.field(v, s.probe) {
			return false
		}
	}
	kernel.Sub(s.scratch, s.scratch, s.moved)
	kernel.Affine(s.scratch, 0.5/h, s.scratch, 0)
	kernel.Mul(s.moved, s.moved, s.out)
	s.rounding = max(s.rounding, 4*epsilon*dense.Norm(s.moved)/h)
	return true
}

// describe sums up the slopes within a Krylov space, of which the last direction
// sends a part of length rest outside.
func (s *arnoldi) describe(slopes mat.Matrix, rest float64) (ritz, bool) {
	n, _ := slopes.Dims()
	size, symmetric, skew := mat.Norm(slopes, 2), mat.NewSymDense(n, nil), 0.0
	for a := range n {
		for b := range a + 1 {
			symmetric.SetSym(a, b, (slopes.At(a, b)+slopes.At(b, a))/2)
			skew = max(skew, math.Abs(slopes.At(a, b)-slopes.At(b, a)))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric, true) {
		return ritz{}, false
	}
	values, vectors, residual := eigen.RawValues(), eigen.RawQ(), 0.0
	for k, value := range values {
		residual += rest * vectors.At(n-1, k) * vectors.At(0, k) / value
	}
	c := ritz{top: ratio(values[n-1], size), bottom: ratio(values[0], size), skew: ratio(skew, size)}
	c.margin = s.margin + ratio(s.rounding, size)
	c.conclusive = c.skew <= s.margin && math.Abs(residual) <= 1e-6/math.Sqrt(float64(s.size))
	return c, true
}
