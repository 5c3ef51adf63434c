package sim

import (
	"errors"
	"math/rand/v2"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// checkPayoffs refuses a game whose equilibria cannot be found from its payoffs.
func checkPayoffs(g *problem.Problem) error {
	if g.Payoffs == nil {
		return errors.New("the game has no payoffs; use gradient")
	}
	if g.Nonatomic {
		return errors.New("the players here are crowds, who compare routes and not their total cost; use gradient")
	}
	return nil
}

// A bandit stands between a block's learner and a game that tells it only payoffs.
type bandit struct {
	prober   *learn.Prober
	channel  *feedback.Channel
	shape    set.Layout
	center   []float64 // the learner's point, around which the block plays
	estimate []float64
	arrivals learn.Arrivals
}

func newBandit(sets set.Family, line feedback.Line, cfg Config) *bandit {
	shape := sets.Layout()
	size, players := shape.Size(), shape.Players()
	return &bandit{
		prober:  learn.NewProber(sets, rand.NewPCG(line.Seed, uint64(line.Block)).Uint64()),
		channel: cfg.Feedback.Channel(line, set.Even(players, 1), cfg.Rounds),
		shape:   shape, center: make([]float64, size), estimate: make([]float64, size),
		arrivals: learn.Arrivals{Sum: make([]float64, size), Count: make([]float64, players), Age: make([]float64, players)},
	}
}

// pass sends round t's payoffs, and returns the gradients estimated from those
// that arrive in it.
func (b *bandit) pass(t int, payoffs []float64, scratch *feedback.Scratch) *learn.Arrivals {
	in := &b.arrivals
	clear(in.Sum)
	clear(in.Count)
	clear(in.Age)
	b.channel.Send(t, payoffs, scratch)
	b.channel.Deliver(t, func(player, sent int, payoff []float64) {
		sum := b.shape.Of(in.Sum, player)
		b.prober.Estimate(b.estimate, player, sent, payoff[0])
		kernel.Add(sum, sum, b.estimate)
		in.Count[player]++
		in.Age[player] += float64(t - sent)
	})
	return in
}

// pay works out the payoffs of round t.
func (r *run) pay(x []float64, t int) { r.game.Payoffs(r.payoffs, x, t) }

// probe is play for a run whose feedback is payoffs.
func (r *run) probe(member, b int) {
	block, t := &r.blocks[b], r.Round
	payoffs := r.payoffs[r.Blocks[b].Player:][:block.bandit.shape.Players()]
	if !kernel.Finite(payoffs) && !r.tolerate(b, set.Even(len(payoffs), 1), "payoff", payoffs) {
		return
	}
	block.learner.Learn(t, block.bandit.pass(t, payoffs, &r.desks[member].scratch))
	r.advance(block, r.desks[member])
}
