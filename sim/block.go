package sim

import (
	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A block is what a run holds for each of its set.Blocks.
type block struct {
	x       []float64
	learner learn.Learner
	funnel  *feedback.Funnel // carries gradients
	bandit  *bandit          // or else payoffs
	guard   *guard           // nil unless its players have limits
	lapse   error            // the first feedback that was not finite
	err     error
}

func newBlock(span set.Block, start []float64, line feedback.Line, m learn.Method, cfg Config) (b block, err error) {
	_, unstamped := m.(learn.Unstamped)
	if !unstamped {
		cfg.Feedback.Duplicate = 0 // a repeat never comes first, so its learner would drop it
	}
	sets := span.Sets
	if f := cfg.limited.family(span.Family); f != nil {
		if b.guard, err = newGuard(f, sets.Layout(), line, cfg); err != nil {
			return b, err
		}
		sets, start = b.guard.guesses, b.guard.start()
	}
	if cfg.Feedback.Kind == feedback.Payoff {
		b.bandit = newBandit(sets, line, cfg)
	} else {
		b.funnel = cfg.Feedback.Funnel(line, sets.Layout(), cfg.Rounds, !unstamped)
	}
	b.learner, err = m.New(sets, start)
	return b, param.At("learner", err)
}

// act sets the actions of round t: the learner's point, moved to probe for
// payoffs, and then made safe.
func (b *block) act(t int) error {
	if b.bandit == nil {
		b.learner.Act(b.x)
	} else {
		b.learner.Act(b.bandit.center)
		b.bandit.prober.Perturb(b.x, b.bandit.center, t)
	}
	if b.guard == nil {
		return nil
	}
	return b.guard.act(b.x)
}
