package sim

import (
	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// A block is what a run holds for each of its set.Blocks.
type block struct {
	x      []float64
	agents *pipeline.Block

	funnel  *transport.Funnel // carries plain gradients, as their sums
	reports *reports          // or else payoffs or readings, one by one

	payoff   bool // its feedback is payoffs
	tolerant bool // its learner backs away from undefined feedback

	members []*safe.Member // nil unless its players have limits
	lapse   error          // the first feedback that was not finite
	err     error
}

func newBlock(span set.Block, start []float64, line transport.Line, m learn.Method, cfg Config) (b block, err error) {
	shape, payoff := span.Sets.Layout(), cfg.Feedback.Kind == feedback.Payoff
	b.payoff = payoff
	_, b.tolerant = m.(learn.Tolerant)
	var truth *plant
	if f := cfg.limited.family(span.Family); f != nil {
		if b.members, err = cfg.limited.members(f, span.Player, shape.Players(), cfg.Seed); err != nil {
			return b, err
		}
		// No block has this number, so the readings' noise is a stream of its own.
		truth = newPlant(f.truth, f.sensor(span.Player, cfg.gauged), transport.Line{Seed: cfg.Seed, Block: ^line.Block})
	}
	b.agents, err = pipeline.New(&pipeline.Config{
		Sets: span.Sets, Start: start, Method: m, Payoff: payoff, Seed: cfg.Seed, First: span.Player, Members: b.members,
	})
	_, unstamped := m.(learn.Unstamped)
	if !unstamped {
		cfg.Feedback.Duplicate = 0 // a repeat never comes first, so its learner would drop it
	}
	if payoff || truth != nil {
		b.reports = newReports(b.agents, shape, truth, line, cfg)
	} else {
		b.funnel = transport.NewFunnel(cfg.Feedback, line, shape, cfg.Rounds, !unstamped)
	}
	return b, param.At("learner", err)
}
