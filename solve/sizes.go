package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// The least size of a coordinate, as a share of how far the other actions move its best
// reply. A firm at or near zero output has no size of its own by which noise could be small.
const (
	leastShare       = 1e-5
	leastShareAtRest = 0.1 // on a bound, or under noise
	// Noise can push a firm at zero only up, so its errors do not cancel. This share gives
	// way to the last as the coordinate's own size grows to a hundredth of that move.
	leastShareOneSided, fading = 0.3, 20
)

// sizes returns the size of each coordinate of the profile at the point z, against which
// its error is measured. That is how far it lies from 0, or from its bound if 0 is outside
// its set, so that it is free of units, of offsets and of loose bounds.
func (e *examination) sizes(z []float64) []float64 {
	sizes := make([]float64, e.profile)
	kernel.Clip(sizes, sizes, e.bounds.Lower, e.bounds.Upper)
	kernel.Sub(sizes, z, sizes)
	coupled, largest := e.coupling(z, sizes)
	for _, j := range e.poles {
		if z[j] <= besidePole { // where its own slope is no guide
			coupled.push[j], coupled.most[j], coupled.stiffness[j] = largest, largest, 0
		}
	}
	kernel.Abs(sizes, sizes)
	e.poolSizes(sizes)
	var v []float64
	for j, size := range sizes {
		width := e.bounds.Upper[j] - e.bounds.Lower[j]
		most, share := lesser(coupled.most[j], width), leastShare
		resting := size <= 1e-9*lesser(largest, width)
		if resting || e.noisy {
			share = leastShareAtRest
		}
		if e.noisy && coupled.push[j] > 0 {
			share = max(share, leastShareOneSided-fading*size/coupled.push[j])
		}
		if floor := lesser(share*coupled.push[j], most); floor > size {
			sizes[j] = floor
		} else if resting {
			if v == nil {
				v = e.vector()
				e.field(v, z)
			}
			sizes[j] = max(size, e.lastResort(j, z[j], v[j]/coupled.stiffness[j], width))
		}
	}
	if e.began != nil {
		e.discountOffsets(sizes, z)
	}
	return sizes
}

// discountOffsets shrinks the sizes if play began so near z that they may be mere offsets,
// as 290 of 292 kelvin are. Play must then have come most of the way from its start.
func (e *examination) discountOffsets(sizes, z []float64) {
	const ways, least = 10, 1e-3
	share := ways * (&stationary{z: z, sizes: sizes}).distance(e.began)
	if share >= 1 || e.idlenessEarnsNothing() {
		return
	}
	for j, size := range sizes {
		if z[j] != 0 {
			sizes[j] = lesser(size, max(share*size, least*math.Abs(z[j])))
		}
	}
}

// idlenessEarnsNothing reports whether the first few players are each paid 0 at the action
// that sizes are measured from, as firms that sell nothing are. That shows a true zero.
func (e *examination) idlenessEarnsNothing() bool {
	if !e.original.Paid {
		return false
	}
	x, u, player := slices.Clone(e.began), make([]float64, e.original.Sets().Players()), 0
	for lo, hi := range e.players {
		if player == min(len(u), 8) {
			break
		}
		clear(x[lo:hi])
		kernel.Clip(x[lo:hi], x[lo:hi], e.bounds.Lower[lo:hi], e.bounds.Upper[lo:hi])
		if e.original.Payoffs(u, x, e.round); u[player] != 0 {
			return false
		}
		copy(x[lo:hi], e.began[lo:])
		player++
	}
	return true
}

// lesser is min without its care for NaN, which is slow.
func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

// lastResort returns a size for a coordinate at 0 or its bound, on which nothing bears:
// how far its start is; or else how far past the bound it would go; or else 1.
func (e *examination) lastResort(j int, z, beyond, width float64) float64 {
	size := math.Abs(beyond)
	for b, start := range e.starts {
		if b.Lo <= j && j < b.Hi && start[j-b.Lo] != z {
			size = math.Abs(start[j-b.Lo] - z)
		}
	}
	if !(size > 1e-9*min(width, 1)) || math.IsInf(size, 1) {
		size = 1
	}
	if width > 0 {
		return min(size, width)
	}
	return size
}

// poolSizes gives the shares of one simplex or budget the size of the largest, since they
// are in one unit. In other sets that are not boxes each has at least a tenth of that.
func (e *examination) poolSizes(sizes []float64) {
	for _, b := range e.families {
		share := 0.1
		switch b.Sets.(type) {
		case set.Boxes:
			continue
		case set.Simplices, set.Budgets:
			share = 1
		}
		shape := b.Sets.Layout()
		for i := 0; b.Lo < e.profile && i < shape.Players(); i++ {
			lo, own := b.Lo+shape.Offset(i), shape.Of(sizes[b.Lo:], i)
			least := share * slices.Max(own)
			for k := range own {
				if own[k] < least {
					own[k] = max(own[k], lesser(least, e.bounds.Upper[lo+k]-e.bounds.Lower[lo+k]))
				}
			}
		}
	}
}

// A coupling says how the other actions bear on each coordinate of a profile.
type coupling struct {
	stiffness []float64 // the slope of its gradient in itself
	push      []float64 // how far its best reply moves when the others move by their sizes
	most      []float64 // the largest size among those others
}

// coupling differences the field at z, whose profile lies so far from its anchors. It
// also returns the largest of those distances.
func (e *examination) coupling(z, offsets []float64) (c coupling, largest float64) {
	n := e.profile
	all := make([]float64, 3*n)
	c = coupling{all[:n], all[n : 2*n], all[2*n:]}
	total := 0.0
	for _, offset := range offsets {
		if total += math.Abs(offset); math.Abs(offset) > largest {
			largest = math.Abs(offset)
		}
	}
	probe, v, moved := slices.Clone(z), e.vector(), e.vector()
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
				c.stiffness[k] = math.Abs((moved[k] - v[k]) / h)
				for j := range n {
					if j != k && moved[j] != v[j] {
						c.push[j] += math.Abs((moved[j] - v[j]) / h * offset)
						c.most[j], sums[j] = max(c.most[j], math.Abs(offset)), sums[j]+math.Abs(offset)
					}
				}
			}
			probe[k] = z[k]
		}
		for j, push := range c.push {
			c.push[j] = lesser(push/c.stiffness[j], sums[j])
		}
	} else {
		e.coupleMany(c, z, v, offsets, func(j int) float64 { return step(j, scale) })
		kernel.Fill(c.most, largest)
		for j, push := range c.push {
			c.push[j] = lesser(push/c.stiffness[j], total)
		}
	}
	e.coupleByPrices(c, z, offsets)
	return c, largest
}

// coupleMany finds the stiffness and the force of the push in a few fields. The first draw
// all actions toward their anchors. In the others, alternate players move, so that the
// sums through which they meet change alike.
func (e *examination) coupleMany(c coupling, z, v, offsets []float64, step func(j int) float64) {
	const shrink = 1e-6
	probe, moved, n := slices.Clone(z), e.vector(), e.profile
	pull := func(way []float64) {
		copy(probe, z)
		if kernel.Axpy(probe[:n], -shrink, way); e.field(moved, probe) {
			kernel.Sub(moved, moved, v)
			kernel.Abs(moved, moved)
			kernel.Axpy(c.push, 1/shrink, moved)
		}
	}
	if pull(offsets); slices.ContainsFunc(offsets, math.Signbit) { // whose pushes may have cancelled
		kernel.Abs(c.stiffness, offsets)
		pull(c.stiffness)
		clear(c.stiffness)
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
	if e.field(moved, probe) && e.field(v, other) {
		kernel.Sub(c.stiffness, moved, v)
		kernel.Sub(probe, probe, other)
		kernel.Div(c.stiffness, c.stiffness, probe)
		kernel.Abs(c.stiffness, c.stiffness)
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
