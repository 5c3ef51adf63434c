package pipeline

import (
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/learn"
)

// State passes all that the block remembers through c, given the rounds that it has
// played. That is apart from its members, which have snapshots of their own.
func (b *Block) State(c *state.Codec, rounds int) {
	if c.Loaded() {
		b.round, b.learned = rounds-1, rounds == 0
	}
	c.Bool("learned", &b.learned)
	if b.limiterState(c); b.learner == nil {
		return
	}
	b.reserve()
	c.Floats("arrivals.sum", b.queue.Sum)
	c.Floats("arrivals.count", b.queue.Count)
	c.Floats("arrivals.age", b.queue.Age)
	if b.spsa != nil {
		b.spsa.State(c)
		c.Floats("center", b.center)
	}
	defer c.Leave(c.Enter("learner"))
	if stateful, ok := b.learner.(learn.Stateful); ok {
		stateful.State(c.Floats)
		return
	}
	// A learner that keeps its memory to itself starts afresh from its point.
	b.learner.Act(b.work)
	if c.Floats("point", b.work); c.Loaded() {
		learner, err := b.config.Method.New(b.config.Sets, append([]float64{}, b.work...))
		c.Check("point", err == nil)
		b.learner = learner
	}
}
