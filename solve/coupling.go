package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A coupling says how the other actions bear on each coordinate of a profile.
type coupling struct {
	field      []float64 // at the point
	compliance []float64 // how far its best reply moves for each unit added to its gradient
	push       []float64 // how far it moves when the others move by their sizes
	most       []float64 // the largest size among those others
}

// respond turns the force of the others on coordinate j, and the slope of its gradient in
// itself, into a move. Where that slope is slight the move is no more than the others' own.
func (c coupling) respond(j int, force, stiffness, others float64) {
	c.compliance[j] = lesser(others/force, 1/stiffness)
	c.push[j] = lesser(force/stiffness, others)
}

// coupling differences the field at z, whose profile lies so far from its anchors. It
// also returns the largest of those distances.
func (e *examination) coupling(z, offsets []float64) (c coupling, largest float64) {
	n := e.profile
	all := make([]float64, 3*n)
	c = coupling{e.vector(), all[:n], all[n : 2*n], all[2*n:]}
	force, stiffness := c.push, c.compliance // until they are turned into those
	total := 0.0
	for _, offset := range offsets {
		if total += math.Abs(offset); math.Abs(offset) > largest {
			largest = math.Abs(offset)
		}
	}
	probe, v, moved := slices.Clone(z), c.field, e.vector()
	if !e.field(v, z) {
		return c, largest
	}
	// step is short beside the coordinate's size, and goes toward the inside of its box.
	step := func(j int, size float64) float64 {
		h := 1e-6*lesser(size, e.bounds.Upper[j]-e.bounds.Lower[j]) + 64*epsilon*math.Abs(z[j])
		if z[j]+h > e.bounds.Upper[j] {
			return -h
		}
		return h
	}
	scale := largest
	if scale == 0 { // so any step may be lost in rounding, and a long one is safer
		scale = 1e6
	}
	if n <= denseLimit {
		sums := make([]float64, n)
		for k, offset := range offsets {
			h := step(k, max(math.Abs(offset), 1e-3*scale))
			if probe[k] += h; h != 0 && e.field(moved, probe) {
				stiffness[k] = math.Abs((moved[k] - v[k]) / h)
				for j := range n {
					if j != k && moved[j] != v[j] {
						force[j] += math.Abs((moved[j] - v[j]) / h * offset)
						c.most[j], sums[j] = max(c.most[j], math.Abs(offset)), sums[j]+math.Abs(offset)
					}
				}
			}
			probe[k] = z[k]
		}
		for j := range n {
			c.respond(j, force[j], stiffness[j], sums[j])
		}
	} else {
		e.coupleMany(force, stiffness, z, v, offsets, func(j int) float64 { return step(j, scale) })
		kernel.Fill(c.most, largest)
		for j := range n {
			c.respond(j, force[j], stiffness[j], total)
		}
	}
	e.coupleByPrices(c, z, offsets)
	return c, largest
}

// coupleMany finds the stiffness and the force of the push in a few fields. The first draw
// all actions toward their anchors. In the others, alternate players move, so that the
// sums through which they meet change alike.
func (e *examination) coupleMany(force, stiffness, z, v, offsets []float64, step func(j int) float64) {
	const shrink = 1e-6
	probe, moved, n := slices.Clone(z), e.vector(), e.profile
	pull := func(way []float64) {
		copy(probe, z)
		if kernel.Axpy(probe[:n], -shrink, way); e.field(moved, probe) {
			kernel.Sub(moved, moved, v)
			kernel.Abs(moved, moved)
			kernel.Axpy(force, 1/shrink, moved)
		}
	}
	if pull(offsets); slices.ContainsFunc(offsets, math.Signbit) { // whose pushes may have cancelled
		kernel.Abs(stiffness, offsets)
		pull(stiffness)
	}
	copy(probe, z)
	other, player := slices.Clone(z), 0
	for lo, hi := range e.players {
		for j := lo; j < min(hi, n); j++ {
			if h := step(j); (h > 0) == ((player+j-lo)%2 == 0) {
				probe[j] += h
			} else {
				other[j] += h
			}
		}
		player++
	}
	ahead := e.field(moved, probe)
	copy(stiffness, moved)
	if ahead && e.field(moved, other) {
		kernel.Sub(stiffness, stiffness, moved)
		kernel.Sub(probe, probe, other)
		kernel.Div(stiffness, stiffness, probe)
		kernel.Abs(stiffness, stiffness)
	} else {
		clear(stiffness)
	}
}

// coupleByPrices adds how far the other terms of a binding constraint move a coordinate.
func (e *examination) coupleByPrices(c coupling, z, offsets []float64) {
	e.rows.MoveTo(z)
	for k, price := range z[e.actions:e.size] {
		if price == 0 {
			continue
		}
		row := e.rows.Vector(k)
		row = row.Within(0, e.profile) // without the weights of kinks
		index, slopes := row.Index, row.Values
		total, most := 0.0, 0.0
		for t, j := range index {
			if slopes[t] != 0 {
				total, most = total+math.Abs(slopes[t]*offsets[j]), max(most, math.Abs(offsets[j]))
			}
		}
		for t, j := range index {
			if slopes[t] != 0 {
				c.push[j], c.most[j] = max(c.push[j], total/math.Abs(slopes[t])), max(c.most[j], most)
			}
		}
	}
}
