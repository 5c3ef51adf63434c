package minimize

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A bundle minimises a function with kinks, where Newton's method stalls, by the
// proximal bundle method. Tangent planes bound the function from below, so in one
// more coordinate, the value, each step is a model's step over a polyhedron, and
// has the same certificate.
type bundle struct {
	solver, lifted *Solver
	convex         bool
	center         *Point // in the lifted domain, at height 0
	cuts           []cut
	count          int // of the cuts in use
	row            []float64
}

// A cut is the tangent plane at a point.
type cut struct {
	u, slope []float64
	value    float64
	used     int // the last turn in which it mattered
}

func newBundle(s *Solver, convex bool) *bundle {
	d, n := s.domain, len(s.move)
	b := &bundle{solver: s, convex: convex, cuts: make([]cut, 4*n+16), row: make([]float64, n+1)}
	for j := range b.cuts {
		b.cuts[j].u, b.cuts[j].slope = make([]float64, n), make([]float64, n)
	}
	extend := func(v []float64, last float64) []float64 { return append(slices.Clone(v), last) }
	lifted := &Domain{
		// The height is no length, so it takes no part in the ball.
		origin: extend(d.origin, 0), unit: extend(d.unit, 0x1p-500), radius: d.radius,
		least: extend(d.least, 0), greatest: extend(d.greatest, 0),
		upper: slices.Concat(d.upper, make([]float64, len(b.cuts))),
	}
	if d.center != nil {
		lifted.center = extend(d.center, 0)
	}
	lifted.rows = make([]float64, len(lifted.upper)*(n+1))
	for k := range d.upper {
		copy(lifted.row(k), d.row(k))
	}
	b.lifted, b.center = NewSolver(nil, lifted), NewPoint(b.row)
	b.center.slope[n] = 1
	return b
}

// descend moves p downhill and gives it the best certificate that it finds.
func (b *bundle) descend(p *Point) {
	s, m, n := b.solver, b.lifted.model, len(p.U)
	scale := dense.Norm(p.slope) // the value of one unit of height
	if scale == 0 {
		return
	}
	b.count = 0
	b.add(p, 0)
	m.base, m.slope, m.damping = b.center.U, b.center.slope, 1
	for turn, idle := 1, 0; turn < 200+100*n && idle < 20+4*n; turn++ {
		b.setRows(p, scale)
		m.minimize()
		b.certify(p, scale, turn)
		copy(s.trial.U, m.program.X)
		if p.Relative <= 100*accurate || !kernel.Finite(s.trial.U) {
			return
		}
		if !s.Evaluate(s.trial) {
			m.damping *= 4
			continue
		}
		b.add(s.trial, turn)
		promised, change := scale*m.program.X[n], s.trial.Value-p.Value
		switch {
		case -promised <= 16*p.noise:
			// Nothing is to be gained nearby: look further, to prove it.
			m.damping = max(m.damping/4, 1e-14)
			idle++
		case change <= promised/10:
			s.trial.noise = p.noise
			*p, *s.trial = *s.trial, *p
			if idle = 0; change <= promised/2 {
				m.damping /= 2
			}
		case change > -10*promised && idle == 0:
			m.damping *= 1.5
		}
	}
}

// add keeps the cut at p, in place of the one that has been of no use for longest.
func (b *bundle) add(p *Point, turn int) {
	j := b.count
	if j < len(b.cuts) {
		b.count++
	} else {
		j = 0
		for i, c := range b.cuts {
			if c.used < b.cuts[j].used {
				j = i
			}
		}
	}
	c := &b.cuts[j]
	copy(c.u, p.U)
	copy(c.slope, p.slope)
	c.value, c.used = p.Value, turn
}

// setRows makes the cuts rows of the lifted program, with heights measured from p.
func (b *bundle) setRows(p *Point, scale float64) {
	program, n, first, away := b.lifted.model.program, len(p.U), len(b.solver.domain.upper), b.solver.move
	for j, c := range b.cuts {
		if j >= b.count {
			program.SetRow(first+j, nil, 0)
			continue
		}
		kernel.Sub(away, p.U, c.u)
		below := math.Abs(p.Value-c.value-kernel.Dot(c.slope, away)) / scale
		if !b.convex {
			// A distant plane says little about a function that may curve down.
			below = max(below, kernel.Dot(away, away))
		}
		kernel.Affine(b.row[:n], 1/scale, c.slope, 0)
		b.row[n] = -1
		program.SetRow(first+j, b.row, kernel.Dot(p.U, b.row)+below)
	}
	copy(b.center.U, p.U)
	copy(b.center.X, p.X)
	program.Restart(b.center.U)
}

// certify gives p the lifted certificate, if that is better than its own.
func (b *bundle) certify(p *Point, scale float64, turn int) {
	b.lifted.certify(b.center)
	program, first, weight := b.lifted.model.program, len(b.solver.domain.upper), 0.0
	rows, prices := program.Active()
	for j, k := range rows {
		if row, _ := program.Row(k); k >= first {
			b.cuts[k-first].used = turn
			weight -= max(prices[j], 0) * row[len(p.U)]
		}
	}
	if b.center.Relative < p.Relative && weight > 0 {
		p.Certificate = Certificate{b.center.Gap * scale / weight, b.center.Relative}
	}
	p.noise = 16*dense.Epsilon*math.Abs(p.Value) + scale*b.center.noise
}
