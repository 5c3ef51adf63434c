package pipeline

import (
	"slices"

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
	mark := c.Enter("arrivals")
	c.Floats("sum", b.queue.Sum)
	c.Floats("count", b.queue.Count)
	c.Floats("age", b.queue.Age)
	c.Leave(mark)
	if b.prober != nil {
		b.probeState(c)
	}
	defer c.Leave(c.Enter("learner"))
	if stateful, ok := b.learner.(learn.Stateful); ok {
		stateful.State(c.Floats)
		return
	}
	// A learner that keeps its memory to itself starts afresh from its point.
	if c.List("point", &b.point, len(b.work)); c.Loaded() && len(b.point) > 0 {
		learner, err := b.config.Method.New(b.config.Sets, slices.Clone(b.point[:len(b.work)]))
		if c.Check("point", err == nil); err == nil && !b.learned {
			learner.Act(b.work) // its calls begin with this
		}
		b.learner = learner
	} else if c.Loaded() {
		b.point = nil
	}
}

// remember keeps the point of a learner that cannot be saved. Asking it again might
// change its course.
func (b *Block) remember(x []float64) {
	if b.opaque {
		b.point = append(b.point[:0], x...)
	}
}
