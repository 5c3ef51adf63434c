package transport

import (
	"math"

	"github.com/tatonne/tatonne/set"
)

// A ring holds a small block's tallies for the next rounds, so that a message
// with a short delay is added straight to the tally of its round. For a large
// block that would miss the cache at every message.
type ring struct {
	shape  set.Layout
	words  []float64
	stride int // the words of a tally
	aged   bool
}

const (
	ringSlots = 32
	ringWords = 8192 // about what stays in the first-level cache
)

// MostSeeds returns the most [Line.Seeds] for a block of this layout.
func MostSeeds(shape set.Layout) int {
	return max(ringWords/ringSlots/tallySize(shape.Size(), shape.Players(), false), 1)
}

// newRing returns nil if the block is too large.
func newRing(shape set.Layout, aged bool) *ring {
	if ringSlots*tallySize(shape.Size(), shape.Players(), false) > ringWords {
		return nil
	}
	stride := tallySize(shape.Size(), shape.Players(), aged)
	return &ring{shape, make([]float64, ringSlots*stride), stride, aged}
}

func (r *ring) slot(t int) []float64 { return r.words[int(uint(t)%ringSlots)*r.stride:][:r.stride] }

// add takes the messages whose delays fit the ring. If it leaves any, it says so,
// and sets the delays of those that it took to +Inf.
func (r *ring) add(t int, values, delays []float64) (left bool) {
	if r.shape.Width() == 1 {
		left = r.addNumbers(t, values, delays)
	} else {
		left = r.addVectors(t, values, delays)
	}
	if left {
		for i, delay := range delays {
			if delay < ringSlots {
				delays[i] = math.Inf(1)
			}
		}
	}
	return left
}

func (r *ring) addNumbers(t int, values, delays []float64) (left bool) {
	words, stride, n, aged := r.words, uint(r.stride), uint(len(delays)), r.aged
	values = values[:n]
	for i, delay := range delays {
		if delay >= ringSlots {
			left = true
			continue
		}
		at := uint(t+int(delay))%ringSlots*stride + uint(i)
		words[at] += values[i]
		words[at+n]++
		if aged {
			words[at+2*n] += delay
		}
	}
	return left
}

func (r *ring) addVectors(t int, values, delays []float64) (left bool) {
	for i, delay := range delays {
		if delay >= ringSlots {
			left = true
			continue
		}
		slot := r.slot(t + int(delay))
		for k, end := r.shape.Offset(i), r.shape.Offset(i+1); k < end; k++ {
			slot[k] += values[k]
		}
		slot[len(values)+i]++
		if r.aged {
			slot[len(values)+len(delays)+i] += delay
		}
	}
	return left
}
