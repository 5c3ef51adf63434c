// Package pipeline is the agent: it learns, probes, and keeps within limits. The
// simulator drives it in blocks of players, and a live agent is a block of one.
//
// An action passes through up to three stages. The learner proposes a point. If the
// feedback is payoffs, SPSA perturbs that point, after a search of a fitted quadratic has
// opened play. If there are limits, the player's
// [safe.Member] replaces it with the nearest safe action. Feedback passes back through
// the same stages.
package pipeline

import (
	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// A Config describes a block of like players.
type Config struct {
	// Method may be nil for players with limits who are told gradients. That is the
	// same as [learn.Adaptive]: they follow their members' own rule, whose steps
	// allow for a set that moves and for neighbours.
	Method   learn.Method
	Minimize bool
	Payoff   bool // the players are told payoffs, not gradients

	Seed  uint64
	First int // the index of the first player, on which its probes depend

	// Players without limits have sets, and perhaps a start. Those with limits have
	// a member each, which has not played yet, and gives them both.
	Sets    set.Family
	Start   []float64
	Members []*safe.Member

	// MaxStep is the most that each coordinate of a lone player without limits may move
	// in a round, once [Block.Limit] has been called. It may be nil.
	MaxStep []float64
}

// Seed returns the seed of a player in a run. That of player 0 is the run's.
func Seed(run uint64, player int) uint64 { return run + uint64(player)*0x9e3779b97f4a7c15 }

// A Block is the state of some players. Call Act for rounds 0, 1, 2 and so on. Between
// two calls, give it what has arrived: always through Learn, or always through Observe.
type Block struct {
	config  *Config
	shape   set.Layout
	learner learn.Learner // nil if the members follow their own rule
	*prober               // nil if the players are told gradients
	limiter *limiter      // which may stand in for members
	box     *bounds.Box   // the bounds of the next round, or nil

	round   int            // the last played
	learned bool           // Learn has ended that round
	opaque  bool           // the learner is not Stateful, and cannot be saved
	point   []float64      // its last, if so
	queue   learn.Arrivals // what Observe has gathered in the round
	work    []float64
}

// New returns a block that has not played yet. Nobody may change c from then on, and
// blocks without members may share it.
func New(c *Config) (b *Block, err error) {
	if c.Members != nil {
		c.Sets, c.Start = optimisticSets(c.Members)
	}
	b = &Block{config: c, shape: c.Sets.Layout(), learned: true}
	if _, adaptive := c.Method.(learn.Adaptive); c.Members == nil || c.Payoff || !adaptive && c.Method != nil {
		b.learner, err = c.Method.New(c.Sets, c.Start)
	}
	_, stateful := b.learner.(learn.Stateful)
	b.opaque = !stateful
	if c.Payoff && err == nil {
		b.startProbes()
	}
	return b, err
}

// Learner returns the first stage, which is nil if members follow their own rule.
func (b *Block) Learner() learn.Learner { return b.learner }

// Learn ends round t with the sums of the gradients that arrived in it. It is the
// fast way, for players who maximise, are told gradients and have no limits.
func (b *Block) Learn(t int, in *learn.Arrivals) {
	b.learner.Learn(t, in)
	b.learned = true
}

// Act writes the actions of round t to x.
func (b *Block) Act(x []float64, t int) {
	if b.learner != nil {
		if !b.learned {
			b.reserve()
			b.learner.Learn(t-1, &b.queue)
			clear(b.queue.Sum)
			clear(b.queue.Count)
			clear(b.queue.Age)
		}
		b.learner.Act(x)
		b.remember(x)
	}
	b.round, b.learned = t, false
	if b.prober != nil {
		b.probe(x, t)
	}
	var box bounds.Box
	if b.box != nil {
		box, b.box = *b.box, nil
	}
	for i, m := range b.config.Members {
		if b.learner != nil {
			_ = m.Steer(b.shape.Of(x, i)) // an action that it refuses leaves it on its safe course
		}
		m.ActWithin(b.shape.Of(x, i), box.Lower, box.Upper)
	}
	if b.limiter != nil {
		b.limiter.apply(x, box, t)
	}
	if b.prober != nil {
		b.recordTrials(x)
	}
}

// Center writes to x the last actions without their probes. Players with limits who
// are told payoffs have no such point that is safe, and give their last actions.
func (b *Block) Center(x []float64) {
	switch {
	case b.config.Members != nil:
		for i, m := range b.config.Members {
			m.Center(b.shape.Of(x, i))
		}
	case b.prober != nil:
		copy(x, b.center)
	case b.point != nil:
		copy(x, b.point)
	default:
		b.learner.Act(x)
	}
}

// A Report is what became known about one player's round.
type Report struct {
	Value []float64 // the gradient, or else the payoff

	Action   []float64 // what was applied; a player without limits may leave it out
	Readings []float64 // NaN where a sensor did not answer
}

// Observe queues a report on a round that has been played, and keeps nothing of it.
// After an error the block is unchanged.
func (b *Block) Observe(player, round int, r Report) error {
	b.reserve()
	gradient := b.shape.Of(b.work, player)
	if b.learner == nil {
		return b.descend(player, round, r, gradient)
	}
	if b.config.Members != nil {
		if err := b.config.Members[player].Observe(round, r.Action, nil, r.Readings); err != nil {
			return err
		}
	}
	if b.prober == nil {
		kernel.Affine(gradient, b.sign(), r.Value, 0)
	} else if !b.estimate(gradient, player, round, r) {
		return nil
	}
	if b.limiter != nil {
		b.limiter.deflect(gradient)
	}
	sum := b.shape.Of(b.queue.Sum, player)
	kernel.Add(sum, sum, gradient)
	b.queue.Count[player]++
	b.queue.Age[player] += float64(b.round - round)
	return nil
}

// descend hands a whole report to a member that follows its own rule.
func (b *Block) descend(player, round int, r Report, work []float64) error {
	m := b.config.Members[player]
	if kernel.Finite(r.Value) {
		kernel.Affine(work, -b.sign(), r.Value, 0)
		return m.Observe(round, r.Action, work, r.Readings)
	}
	// The objective is undefined there, so the member backs halfway to its baseline.
	if err := m.Observe(round, r.Action, nil, r.Readings); err != nil {
		return err
	}
	kernel.Add(work, r.Action, b.shape.Of(b.config.Start, player))
	dense.Scale(work, 0.5)
	return m.Steer(work)
}

// sign turns the objective into a payoff, which learners climb.
func (b *Block) sign() float64 {
	if b.config.Minimize {
		return -1
	}
	return 1
}

// reserve makes the queue, which a block that is fed by Learn never needs.
func (b *Block) reserve() {
	if b.work == nil {
		size, players := b.shape.Size(), b.shape.Players()
		dense.Allocate(dense.Of(&b.work, size), dense.Of(&b.queue.Sum, size), dense.Of(&b.queue.Count, players), dense.Of(&b.queue.Age, players))
	}
}
