// Package bounds holds bounds on an action that last for one round, such as the sun
// that there is, or how far an actuator can move.
package bounds

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A Box has bounds for each coordinate, which may be infinite. The zero Box has none.
type Box struct{ Lower, Upper []float64 }

// IsZero reports whether the box has no bounds.
func (b Box) IsZero() bool { return len(b.Lower) == 0 }

// Set makes b a copy of another box, in its own memory.
func (b *Box) Set(other Box) {
	b.Lower, b.Upper = append(b.Lower[:0], other.Lower...), append(b.Upper[:0], other.Upper...)
}

// Open makes b a box of a size whose bounds are all infinite.
func (b *Box) Open(size int) {
	b.Lower, b.Upper = b.Lower[:0], b.Upper[:0]
	for range size {
		b.Lower, b.Upper = append(b.Lower, math.Inf(-1)), append(b.Upper, math.Inf(1))
	}
}

// Steps returns the most that each of so many coordinates may move in a round, or
// nil if that was left out.
func Steps(most param.Vector, size int) ([]float64, error) {
	if most.IsZero() {
		return nil, nil
	}
	return most.Expand("max_step", size, param.Positive)
}

// Near makes b the part of a box that lies within a step of the last action, if there
// is a step. Where the two conflict, the box wins.
func (b *Box) Near(box Box, last, step []float64) {
	if b.Set(box); step == nil {
		return
	} else if box.IsZero() {
		b.Open(len(last))
	}
	for j, x := range last {
		lower, upper := b.Lower[j], b.Upper[j]
		b.Lower[j], b.Upper[j] = min(max(x-step[j], lower), upper), max(min(x+step[j], upper), lower)
	}
}

// Clip moves x into the box.
func (b Box) Clip(x []float64) {
	if !b.IsZero() {
		kernel.Clip(x, x, b.Lower, b.Upper)
	}
}

// Project moves x to the nearest point of s that lies in the box, by Dykstra's method,
// and reports whether it found one. The set may be nil. Work is thrice as long as x.
func (b Box) Project(x []float64, s set.Set, work []float64) bool {
	if s == nil {
		b.Clip(x)
		return true
	} else if b.IsZero() {
		s.Project(x, x)
		return true
	}
	n := len(x)
	inSet, fromSet, fromBox := work[:n], work[n:2*n], work[2*n:3*n]
	clear(work)
	const passes = 10_000
	for range passes {
		kernel.Add(fromSet, fromSet, x)
		s.Project(inSet, fromSet)
		kernel.Sub(fromSet, fromSet, inSet)
		kernel.Add(fromBox, fromBox, inSet)
		copy(x, fromBox)
		b.Clip(x)
		kernel.Sub(fromBox, fromBox, x)
		size := kernel.Norm(inSet) + kernel.Norm(fromBox)/passes
		if kernel.Sub(inSet, inSet, x); kernel.Norm(inSet) <= 1e-13*size {
			return true
		} else if _, box := s.(set.Box); box { // two boxes meet in one pass, or never
			s.Project(inSet, x)
			return slices.Equal(inSet, x)
		}
	}
	return false
}

// Keep writes to x the point of s in the box that is nearest to y. If there is none it
// makes do with a wider box, which must have one.
func (b Box) Keep(x, y []float64, wider Box, s set.Set, work []float64) {
	if copy(x, y); !b.Project(x, s, work) {
		copy(x, y)
		wider.Project(x, s, work)
	}
}

// State passes the box, whose size is given, through c.
func (b *Box) State(c *state.Codec, size int) {
	c.List("lower", &b.Lower, size)
	c.List("upper", &b.Upper, size)
	c.Check("upper", len(b.Lower) == len(b.Upper) && len(b.Upper) <= size)
}
