package pipeline

import (
	"github.com/tatonne/tatonne/internal/agent/spsa"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/agent/surrogate"
)

// A resumer is a learner that can take over from a [surrogate.Search], as the default can.
type resumer interface {
	// Resume puts a player at x, with the step that suits a payoff of the given
	// curvature along each coordinate, after so many rounds of noisy feedback.
	Resume(player int, x, curvature []float64, rounds int)
}

// mostSearched is the most coordinates in a block whose players open with a search. In
// a crowd, rivals' trials would drown a player's own.
const mostSearched = 64

// A prober is the stage that turns payoffs into gradients.
type prober struct {
	spsa   *spsa.Estimator
	center []float64 // the learner's point, about which the players probe

	// Players may open with a search. When one ends it is nil, and trials has the rounds
	// that it took.
	searches []*surrogate.Search
	trials   []int
}

func (b *Block) startProbes() {
	c, seeds := b.config, make([]uint64, b.shape.Players())
	for i := range seeds {
		seeds[i] = Seed(c.Seed, c.First+i)
	}
	b.prober = &prober{spsa: spsa.New(c.Sets, seeds), center: make([]float64, b.shape.Size())}
	if _, ok := b.learner.(resumer); !ok || b.config.Members != nil || b.shape.Size() > mostSearched {
		return
	}
	b.learner.Act(b.center)
	scales := b.spsa.Scales(b.center)
	b.searches, b.trials = make([]*surrogate.Search, len(seeds)), make([]int, len(seeds))
	for i, seed := range seeds {
		if start := b.shape.Of(b.center, i); len(start) <= surrogate.MaxSize {
			b.searches[i] = surrogate.New(c.Sets.Member(i), start, b.shape.Of(scales, i), seed)
		}
	}
}

// probe replaces the learner's point x with the probes or trials of round t.
func (b *Block) probe(x []float64, t int) {
	copy(b.center, x)
	for i, s := range b.searches {
		if s != nil {
			s.Center(b.shape.Of(b.center, i))
		}
	}
	b.spsa.Perturb(x, b.center, t)
	for i, s := range b.searches {
		if s != nil {
			s.Try(b.shape.Of(x, i), t)
		}
	}
}

// recordTrials tells the searches what was played.
func (b *Block) recordTrials(x []float64) {
	for i, s := range b.searches {
		if s != nil {
			s.Played(b.shape.Of(x, i))
		}
	}
}

// estimate writes to gradient what a payoff says, and reports whether it says anything
// to the learner. The first payoff of a round that was no trial ends a search.
func (b *Block) estimate(gradient []float64, player, round int, r Report) bool {
	payoff := b.sign() * r.Value[0]
	if b.searches != nil {
		switch s := b.searches[player]; {
		case s == nil:
			if round < b.trials[player] {
				return false
			}
		case s.Awaits(round):
			if len(r.Action) == 0 {
				r.Action = s.Trial(round)
			}
			s.Observe(r.Action, payoff)
			return false
		default:
			s.Center(gradient)
			b.learner.(resumer).Resume(player, gradient, s.Curvature(), s.Samples())
			b.searches[player], b.trials[player] = nil, s.Rounds()
		}
	}
	return b.spsa.Estimate(gradient, player, round, payoff)
}

// Recall gives the search of a block of one, if it is still under way, the latest of a
// log's actions and their payoffs.
func (b *Block) Recall(actions [][]float64, payoffs []float64) {
	if !b.searching() {
		return
	}
	s := b.searches[0]
	for i := max(len(payoffs)-s.Room(), 0); i < len(payoffs); i++ {
		s.Observe(actions[i], b.sign()*payoffs[i])
	}
}

// searching reports whether the search of a block of one is under way.
func (b *Block) searching() bool { return b.prober != nil && b.searches != nil && b.searches[0] != nil }

func (b *Block) probeState(c *state.Codec) {
	b.spsa.State(c)
	c.Floats("center", b.center)
	for i, s := range b.searches {
		mark, over := c.EnterItem("search", i), s == nil
		if c.Bool("over", &over); over || s == nil {
			b.searches[i] = nil
			c.Int("rounds", &b.trials[i])
		} else {
			s.State(c)
		}
		c.Leave(mark)
	}
}
