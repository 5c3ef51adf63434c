package transport

import (
	"math"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Line names a block of senders within a run, and with it their random streams.
type Line struct {
	Seed    uint64
	Block   int
	First   int // the index of the block's first sender
	Players int // the number of senders

	// Seeds, if above 1, makes the line that of so many runs of one small block,
	// side by side. Each meets what it would alone, with seeds counting up from Seed.
	Seeds int
}

func (l Line) seeds() int { return max(l.Seeds, 1) }

// A Transit decides, round by round, when each sender's message arrives.
type Transit struct {
	model         feedback.Model
	line          Line
	first, second supply // the delays of a message and of its repeat
	lost, doubled supply
}

// NewTransit returns the fates of a line's messages.
func NewTransit(m feedback.Model, line Line) *Transit {
	t := &Transit{model: m, line: line}
	if m.Delay.Random() {
		delays := func(stream *kernel.Stream, dst []float64) {
			stream.Uniforms(dst)
			invert(&t.model.Delay, dst)
		}
		source := line
		if m.Delay.Synchronous {
			source.Block = 0
		}
		t.first, t.second = source.supply(kernel.Delays, delays), source.supply(kernel.RepeatDelays, delays)
	}
	t.lost = line.supply(kernel.Losses, (*kernel.Stream).Uniforms)
	t.doubled = line.supply(kernel.Repeats, (*kernel.Stream).Uniforms)
	return t
}

// Draw returns the delay of each sender's message in round t, and of its repeat,
// which is never earlier. What does not arrive has a delay of +Inf, and repeats
// is nil if the model has none. Call it once for each round; the slices last
// until the next use of the transit or the scratch.
func (t *Transit) Draw(round int, s *Scratch) (delays, repeats []float64) {
	n, never := t.line.Players, math.Inf(1)
	delays = t.delays(round, &t.first, &s.delays)
	if t.model.Loss > 0 {
		for i, u := range t.lost.take(n, &s.chances) {
			if u < t.model.Loss {
				delays[i] = never
			}
		}
	}
	if t.model.Duplicate > 0 {
		repeats = t.delays(round, &t.second, &s.repeats)
		for i, u := range t.doubled.take(n, &s.chances) {
			if u < t.model.Duplicate {
				repeats[i] = max(repeats[i], delays[i])
			} else {
				repeats[i] = never
			}
		}
	}
	return delays, repeats
}

func (t *Transit) delays(round int, draws *supply, scratch *buffer) []float64 {
	if draws.draw != nil && !t.model.Delay.Synchronous {
		return draws.take(t.line.Players, scratch)
	}
	delays, seeds := scratch.get(t.line.Players), t.line.seeds()
	each := len(delays) / seeds
	if draws.draw != nil {
		kernel.Rows{Width: each}.Spread(delays, draws.take(seeds, nil))
		return delays
	}
	fixedDelays(&t.model.Delay, delays[:each], t.line.First, round)
	for k := each; k < len(delays); k += each {
		copy(delays[k:], delays[:each])
	}
	return delays
}
