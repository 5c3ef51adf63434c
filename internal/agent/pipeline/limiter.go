package pipeline

import (
	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A limiter is the last stage of a lone player without limits, if it has ever had
// bounds besides its set. It keeps those of the round, and the longest step.
type limiter struct {
	set  set.Set
	step []float64 // or nil

	last    []float64 // the last action
	surplus []float64 // by which the proposal for it lay beyond

	near bounds.Box // workspace
	work []float64
}

func newLimiter(s set.Set, step []float64) *limiter {
	l, n := &limiter{set: s, step: step}, s.Size()
	dense.Allocate(dense.Of(&l.last, n), dense.Of(&l.surplus, n), dense.Of(&l.work, 3*n))
	return l
}

// apply replaces the proposal x for round t with the nearest action that is allowed.
func (l *limiter) apply(x []float64, box bounds.Box, t int) {
	step := l.step
	if t == 0 {
		step = nil
	}
	copy(l.surplus, x)
	l.near.Near(box, l.last, step)
	l.near.Keep(x, l.surplus, box, l.set, l.work)
	kernel.Sub(l.surplus, l.surplus, x)
	copy(l.last, x)
}

// deflect takes from a gradient the part that would carry the learner further from what
// it may play. Otherwise it would wind up, and overshoot once the bound is lifted.
func (l *limiter) deflect(gradient []float64) {
	squared := kernel.Dot(l.surplus, l.surplus)
	if along := kernel.Dot(gradient, l.surplus); along > 0 && squared > 1e-20*kernel.Dot(l.last, l.last) {
		kernel.Axpy(gradient, -along/squared, l.surplus)
	}
}

// Limit makes a block of one keep within a box in its next round, and within its set
// whatever its learner proposes. The box, which may be nil, must leave a point of the set
// and last until then. It takes the last action.
func (b *Block) Limit(box *bounds.Box, last []float64) {
	if b.box = box; b.config.Members == nil && b.limiter == nil {
		b.limiter = newLimiter(b.config.Sets.Member(0), b.config.MaxStep)
	}
	if b.limiter != nil {
		copy(b.limiter.last, last)
	}
}

func (b *Block) limiterState(c *state.Codec) {
	if c.Mark("limiter", b.limiter != nil) && b.config.Members == nil {
		if b.limiter == nil {
			b.Limit(nil, nil)
		}
		c.Floats("limiter.last", b.limiter.last)
		c.Floats("limiter.surplus", b.limiter.surplus)
	}
}

// Restart has a block of one go on from an action, with a new learner. Its member, if
// it has one, keeps what it knows of the limits.
func (b *Block) Restart(x []float64) error {
	if b.learner == nil {
		return b.config.Members[0].Steer(x)
	}
	learner, err := b.config.Method.New(b.config.Sets, x)
	if err == nil {
		b.learner, b.learned = learner, true
		b.remember(x)
		if b.searching() {
			b.searches[0].Move(x)
		}
	}
	return err
}
