package sim

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// Safety says how the players of a [Limited] game kept to their limits.
type Safety struct {
	Violations int            // the actions played outside the true limits
	MinSlack   float64        // the least slack of any action played
	Members    []*safe.Member // what each player with limits has learned of them
}

// A guard stands between a block's learner and limits that it does not know. The
// learner moves within a hopeful guess at them, and each player's safe.Member plays
// the nearest action that is safe for certain.
type guard struct {
	*limitedFamily
	guesses setList
	Safety

	// A message is a player's action and its readings. It meets the same delay or
	// loss as that round's gradient, and a repeat is dropped.
	channel  *feedback.Channel
	messages []float64
	noise    *kernel.Stream
}

func newGuard(f *limitedFamily, shape set.Layout, line feedback.Line, cfg Config) (*guard, error) {
	messages := set.Even(shape.Players(), shape.Width()+len(f.truth.Matrix))
	g := &guard{
		limitedFamily: f, Safety: Safety{MinSlack: math.Inf(1)},
		channel:  feedback.Model{Delay: cfg.Feedback.Delay, Loss: cfg.Feedback.Loss}.Channel(line, messages, cfg.Rounds),
		messages: make([]float64, messages.Size()), noise: kernel.NewStream(cfg.Seed, line.Block, kernel.Readings),
	}
	for i := range shape.Players() {
		player := line.First + i
		plan, err := f.plan(player-f.first, rand.NewPCG(cfg.Seed, uint64(player)).Uint64())
		if err != nil {
			return nil, err
		}
		m, err := plan.Member(0)
		if err != nil {
			return nil, err
		}
		g.Members, g.guesses = append(g.Members, m), append(g.guesses, m.Guess(f.known.Member(player-f.first)))
	}
	return g, nil
}

func (g *guard) start() []float64 { return slices.Repeat(g.baseline, len(g.Members)) }

// act replaces the actions that the learner wants with safe ones.
func (g *guard) act(x []float64) error {
	shape := g.guesses.Layout()
	for i, m := range g.Members {
		if err := m.Steer(shape.Of(x, i)); err != nil {
			return err
		}
		m.Act(shape.Of(x, i))
	}
	return nil
}

// settle is act without the members' probes.
func (g *guard) settle(x []float64) error {
	err := g.act(x)
	for i, m := range g.Members {
		m.Center(g.guesses.Layout().Of(x, i))
	}
	return err
}

// read scores the actions x of round t, sends their readings, and hands the members
// those that arrive.
func (g *guard) read(t int, x []float64, scratch *feedback.Scratch) (err error) {
	size, truth := len(g.baseline), &g.truth
	g.noise.Normals(g.messages)
	for i := range g.Members {
		message := g.messages[i*(size+len(truth.Matrix)):]
		action, least := x[i*size:][:size], math.Inf(1)
		copy(message, action)
		for k, row := range truth.Matrix {
			reading := kernel.Dot(row, action)
			if truth.Offset != nil {
				reading += truth.Offset[k]
			}
			least = min(least, truth.Limits.Upper[k]-reading)
			message[size+k] = reading + truth.noise()*message[size+k]
		}
		if g.MinSlack = min(g.MinSlack, least); least < 0 {
			g.Violations++
		}
	}
	g.channel.Send(t, g.messages, scratch)
	g.channel.Deliver(t, func(player, sent int, message []float64) {
		if err == nil {
			err = g.Members[player].Observe(sent, message[:size], nil, message[size:])
		}
	})
	return err
}

// safety adds up the blocks' scores.
func (r *run) safety() *Safety {
	total := Safety{MinSlack: math.Inf(1)}
	for _, b := range r.blocks {
		if g := b.guard; g != nil {
			total.Violations += g.Violations
			total.MinSlack = min(total.MinSlack, g.MinSlack)
			total.Members = append(total.Members, g.Members...)
		}
	}
	if total.Members == nil {
		return nil
	}
	return &total
}
