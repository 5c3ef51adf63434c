package vi

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/team"
)

// A Face is the game linearised at a point, with what binds there held tight. Let v be
// the field: the gradients net of prices, and then each row's excess. A face solves
//
//	damping·d/rate − v′·d = b
//
// for a move d of the point along the face, where only that part of the equations
// counts. It lasts until its program is next used.
type Face struct {
	*Program
	weights  []float64 // of the game's rows: rate/damping, or 0 where the price is held
	factored []float64 // the diagonal that the factors have, if they are a face's
	bends    []float64 // the stiffness that each ball's edge adds
	w, u     []float64 // scratch: for the program's rows, and for a profile
}

// leastDamping is what a factorisation without pivoting can bear.
const leastDamping = 1e-9

// Face factorises the equations at the point z, which is the projection of y onto the
// sets and onto prices that are not negative. So y − z is the force with which they
// hold it. A change of unit[j] in coordinate j is a large one, and rate[j] is the change
// that a unit of v[j] calls for.
func (p *Program) Face(ctx context.Context, y, z, unit, rate []float64, damping float64) (*Face, error) {
	n := p.actions
	free := func(k int) bool { return y[n+k] == z[n+k] }
	p.admit(free)
	crew := p.newCrew()
	defer crew.Close()
	f := &p.face
	f.Program, f.w, f.u = p, resize(f.w, len(p.sides)), resize(f.u, n)
	f.weights, p.diagonal = resize(f.weights, p.system.Len()), resize(p.diagonal, len(p.lower))
	if !p.moveTo(crew, f.w, z) {
		return nil, ErrNoDerivative
	}
	if err := p.differentiate(ctx, z, z[n:], unit); err != nil {
		return nil, err
	}
	for j := range n {
		p.diagonal[j] = max(damping, leastDamping/1e3) / rate[j]
		if y[j] != z[j] && (z[j] == p.lower[j] || z[j] == p.upper[j]) || p.lower[j] == p.upper[j] {
			p.diagonal[j] = math.Inf(1)
		}
	}
	f.holdSets(y, z, rate, damping)
	for k := range f.weights {
		if f.weights[k] = 0; y[n+k] == z[n+k] {
			f.weights[k] = rate[n+k] / max(damping, leastDamping)
		}
	}
	for k := p.setRows; k < len(p.sides); k++ {
		above, below := p.sides[k].of(f.weights)
		p.diagonal[n+k] = 1 / (above + below)
	}
	// The last factors will do, once refined, if the same things bind.
	alike := func(a, b float64) bool { return a <= 2*b && b <= 2*a }
	if p.equations != nil && !p.stale && slices.EqualFunc(p.diagonal, f.factored, alike) {
		return f, nil
	}
	if err := p.factor(ctx, crew, p.diagonal, func(k int) float64 { return 1 / rate[n+int(p.sides[k].above)] }); err != nil {
		return nil, err
	}
	p.diagonal, f.factored = f.factored, p.diagonal
	return f, nil
}

func resize(x []float64, n int) []float64 {
	return slices.Grow(x[:0], n)[:n]
}

// of returns the entries of x for the two sides, or 0 for one that is missing.
func (s sides) of(x []float64) (above, below float64) {
	if s.below == none {
		return x[s.above], 0
	}
	return x[s.above], x[s.below]
}

// holdSets sets the diagonal for the sets' rows, whose values are in f.w.
func (f *Face) holdSets(y, z, rate []float64, damping float64) {
	n := f.actions
	for k, value := range f.w[:f.setRows] {
		lower, upper := f.lower[n+k], f.upper[n+k]
		response, terms, pressed := 0.0, 0.0, lower == upper
		index, slopes := f.rows.Row(k)
		for e, j := range index {
			response += dense.Square(slopes[e]) * rate[j]
			terms += math.Abs(slopes[e] * z[j])
			pressed = pressed || y[j] != z[j] && !math.IsInf(f.diagonal[j], 1)
		}
		f.diagonal[n+k] = math.Inf(1)
		if pressed && response > 0 && min(upper-value, value-lower) <= 1e-9*(terms+math.Abs(upper)) {
			f.diagonal[n+k] = leastDamping * response
		}
	}
	f.bends = resize(f.bends, len(f.balls))
	for k, b := range f.balls {
		beyond := 0.0
		for i, center := range b.Center {
			beyond = math.Hypot(beyond, y[b.first+i]-center)
		}
		f.bends[k] = max(beyond/b.Radius-1, 0) * (1 + damping) / rate[b.first]
		diagonal := f.diagonal[b.first:][:b.Size()]
		kernel.Affine(diagonal, 1, diagonal, f.bends[k])
	}
}

// Solve replaces b by d, or by the solution of the transposed equations. The result is
// as accurate as factors without pivoting allow, so it should be refined.
func (f *Face) Solve(b []float64, transposed bool) {
	crew := f.newCrew()
	defer crew.Close()
	// The prices' equations change sign, and a row's two sides become one.
	prices, sign := b[f.actions:], 1.0
	if transposed {
		sign = -1
	}
	clear(f.w)
	for k := f.setRows; k < len(f.sides); k++ {
		if up, down := f.sides[k].of(f.weights); up+down > 0 {
			above, below := f.sides[k].of(prices)
			f.w[k] = sign * (down*below - up*above) / (up + down)
		}
	}
	f.equations.Solve(crew, b, f.w, transposed)
	for k := f.setRows; k < len(f.sides); k++ {
		s, net := f.sides[k], sign*f.w[k]
		up, down := s.of(f.weights)
		above, below := s.of(prices)
		if prices[s.above] = 0; up > 0 {
			prices[s.above] = up / (up + down) * (net + down*(above+below))
		}
		if s.below != none {
			prices[s.below] = down / max(up+down, math.SmallestNonzeroFloat64) * (up*(above+below) - net)
		}
	}
	for _, s := range f.waiting {
		s.share(prices, 0)
	}
}

// Residual writes to dst what a move d leaves of b in the equations without damping,
// or in their transpose.
func (f *Face) Residual(dst, d, b []float64, transposed bool) {
	f.Slope(dst, d, transposed)
	kernel.Add(dst, dst, b)
	for k, ball := range f.balls {
		kernel.Axpy(dst[ball.first:][:ball.Size()], -f.bends[k], d[ball.first:])
	}
}

// Slope writes v′·d to dst, or v′ᵀ·d if transposed. They must not overlap.
func (f *Face) Slope(dst, d []float64, transposed bool) {
	n := f.actions
	if transposed {
		f.transposedSlope(dst, d)
		return
	}
	crew := f.newCrew()
	defer crew.Close()
	f.jacobian.Mul(dst[:n], d)
	if f.curvature != nil {
		f.curvature.Mul(f.u, d)
		kernel.Sub(dst[:n], dst, f.u)
	}
	excess := func(s sides, change float64) {
		if dst[n+int(s.above)] = change; s.below != none {
			dst[n+int(s.below)] = -change
		}
	}
	clear(f.w[:f.setRows])
	crew.Runs(len(f.sides)-f.setRows, func(_, lo, hi int) {
		f.rows.MulRows(f.w, d, f.setRows+lo, f.setRows+hi)
		for k := f.setRows + lo; k < f.setRows+hi; k++ {
			excess(f.sides[k], f.w[k])
			above, below := f.sides[k].of(d[n:])
			f.w[k] = above - below
		}
	})
	f.charge(crew, dst)
	for _, s := range f.waiting {
		excess(s, f.tangent.Dot(int(s.above), d))
		if above, below := s.of(d[n:]); above != below {
			row := f.tangent.Paid(int(s.above))
			row.AddTo(dst, 0, below-above)
		}
	}
	if f.whole != nil {
		f.whole.Mul(dst[n:], d)
	}
}

// charge takes from the gradients v what the prices in f.w cost.
func (f *Face) charge(crew *team.Team, v []float64) {
	crew.Runs(f.actions, func(_, lo, hi int) {
		f.charges.MulRows(f.u, f.w, lo, hi)
		kernel.Sub(v[lo:hi], v[lo:], f.u[lo:])
	})
}

func (f *Face) transposedSlope(dst, d []float64) {
	n := f.actions
	f.jacobian.MulT(dst[:n], d)
	if f.curvature != nil {
		f.curvature.MulT(f.u, d)
		kernel.Sub(dst[:n], dst, f.u)
	}
	f.addRows(dst[:n], d[n:])
	for k := range d[n:] {
		paid := f.tangent.Paid(k)
		dst[n+k] = -paid.Dot(d, 0)
	}
}
