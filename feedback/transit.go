package feedback

import (
	"math"

	"github.com/tatonne/tatonne/internal/kernel"
)

// A Line names a block of senders within a run, and with it their random streams.
type Line struct {
	Seed    uint64
	Block   int
	First   int // the index of the block's first sender
	Players int // the number of senders
}

// A Transit decides, round by round, when each sender's message arrives.
type Transit struct {
	model         Model
	line          Line
	first, second supply // the delays of a message and of its repeat
	lost, doubled supply
}

// Transit returns the fates of a line's messages.
func (m Model) Transit(line Line) *Transit {
	t := &Transit{model: m, line: line}
	uniforms := func(block int, purpose kernel.Purpose) supply {
		return supply{fill: kernel.NewStream(line.Seed, block, purpose).Uniforms}
	}
	delays := func(purpose kernel.Purpose) supply {
		block := line.Block
		if m.Delay.Synchronous {
			block = 0
		}
		stream := kernel.NewStream(line.Seed, block, purpose)
		return supply{fill: func(dst []float64) {
			stream.Uniforms(dst)
			t.model.Delay.invert(dst)
		}}
	}
	if m.Delay.random() {
		t.first, t.second = delays(kernel.Delays), delays(kernel.RepeatDelays)
	}
	t.lost, t.doubled = uniforms(line.Block, kernel.Losses), uniforms(line.Block, kernel.Repeats)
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
	if draws.fill != nil && !t.model.Delay.Synchronous {
		return draws.take(t.line.Players, scratch)
	}
	delays := scratch.get(t.line.Players)
	if draws.fill != nil {
		kernel.Fill(delays, draws.take(1, nil)[0])
	} else {
		t.model.Delay.at(delays, t.line.First, round)
	}
	return delays
}
