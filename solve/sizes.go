package solve

import (
	"math"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// The least size of a coordinate, as a share of how far the other actions move its best
// reply. A firm at or near zero output has no size of its own by which noise could be small.
const (
	leastShare       = 1e-5
	leastShareAtRest = 0.1 // on a bound, or as far as noise excuses
	// Noise can push a firm at zero only up, so its errors do not cancel. This share gives
	// way to the last as the coordinate's own size grows to a hundredth of that move.
	leastShareOneSided, fading = 0.3, 20
)

// sizes returns the size of each coordinate of the profile at the point z, against which
// its error is measured. That is how far it lies from 0, or from its bound if 0 is outside
// its set, so that it is free of units, of offsets and of loose bounds.
func (e *examination) sizes(z []float64) []float64 {
	sizes := e.idle()
	kernel.Sub(sizes, z, sizes)
	coupled, largest := e.coupling(z, sizes)
	for _, j := range e.poles {
		if z[j] <= besidePole { // where its own slope is no guide
			coupled.push[j], coupled.most[j], coupled.compliance[j] = largest, largest, math.Inf(1)
		}
	}
	kernel.Abs(sizes, sizes)
	e.poolSizes(sizes)
	for j, size := range sizes {
		width, push := e.bounds.Upper[j]-e.bounds.Lower[j], coupled.push[j]
		floor, resting := leastShareAtRest*push, size <= 1e-9*lesser(largest, width)
		if e.noise > 0 {
			floor = max(floor, leastShareOneSided*push-fading*size)
		}
		if !resting {
			floor = max(lesser(floor, e.noiseSize(coupled, j)), leastShare*push)
		}
		if floor = lesser(floor, lesser(coupled.most[j], width)); floor > size {
			sizes[j] = floor
		} else if resting {
			sizes[j] = max(size, e.lastResort(j, z[j], coupled.field[j]*coupled.compliance[j], width))
		}
	}
	if e.began != nil {
		e.discountOffsets(sizes, z, coupled)
	}
	return sizes
}

// idle returns the profile that sizes are measured from.
func (e *examination) idle() []float64 {
	x := make([]float64, e.profile)
	kernel.Clip(x, x, e.bounds.Lower, e.bounds.Upper)
	return x
}

// noiseSize returns the size beside which the noise of one message moves coordinate j's best
// reply by 1%. A learner hears many, so noise excuses no error that is larger.
func (e *examination) noiseSize(c coupling, j int) float64 {
	if size := 100 * e.noise * c.compliance[j]; size > 0 { // and so not NaN
		return size
	}
	return 0
}

// discountOffsets shrinks the sizes of each family that began so near z that they may be mere
// offsets, as 290 of 292 kelvin are. Its play must then have come most of the way from its start.
func (e *examination) discountOffsets(sizes, z []float64, c coupling) {
	const ways, least = 10, 0.03
	var pull []float64
	hasTrueZero := sync.OnceValue(e.trueZeros)
	for _, b := range e.families {
		if b.Lo >= e.profile {
			return
		}
		share := ways * (&stationary{z: z[b.Lo:], sizes: sizes[b.Lo:b.Hi]}).distance(e.began[b.Lo:])
		if share >= 1 || hasTrueZero()[b.Family] {
			continue
		}
		// Those who start in the right place are drawn away by those who do not.
		if pull == nil {
			x := slices.Clone(z)
			copy(x, e.began)
			pull = e.vector()
			e.field(pull, x)
		}
		for j := b.Lo; j < b.Hi; j++ {
			if drawn := ways * math.Abs(pull[j]-c.field[j]) * c.compliance[j] / sizes[j]; drawn > share {
				share = drawn
			}
		}
		for j := b.Lo; j < b.Hi; j++ {
			if z[j] != 0 {
				sizes[j] = lesser(sizes[j], max(share*sizes[j], least*math.Abs(z[j]), e.noiseSize(c, j)))
			}
		}
	}
}

// trueZeros reports for each family whether its players are paid exactly 0 at the action that
// sizes are measured from, as firms that sell nothing are. Half of the players try it at a time.
func (e *examination) trueZeros() []bool {
	sets := e.original.Sets()
	zeros := slices.Repeat([]bool{e.original.Paid}, len(sets))
	tries := func(row, half int) bool {
		if owners := e.original.Owners; owners != nil {
			row = owners.Of[row]
		}
		return row%2 == half
	}
	idle, payoffs := e.idle(), make([]float64, sets.Players())
	for half := 0; half < 2 && e.original.Paid; half++ {
		x, row := slices.Clone(e.began), 0
		for lo, hi := range e.players {
			if lo < e.profile && tries(row, half) {
				copy(x[lo:hi], idle[lo:])
			}
			row++
		}
		e.original.Payoffs(payoffs, x, e.round)
		for _, b := range sets.Blocks(math.MaxInt) {
			for row := b.Player; row < b.Player+b.Sets.Layout().Players(); row++ {
				if payoffs[row] != 0 && tries(row, half) {
					zeros[b.Family] = false
				}
			}
		}
	}
	return zeros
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
