package sim

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/safe"
)

// A plant is the truth behind the limits of a block of agents. It gives them their
// readings, and scores their actions.
type plant struct {
	truth  *Fleet
	matrix []float64 // flat
	noiser *transport.Noiser

	violations int
	minSlack   float64
	slack      []float64 // the least to each limit, in the last round
	readings   []float64
}

func newPlant(truth *Fleet, line transport.Line) *plant {
	return &plant{
		truth: truth, matrix: slices.Concat(truth.Matrix...), minSlack: math.Inf(1), slack: make([]float64, len(truth.Matrix)),
		noiser: transport.NewNoiser(feedback.Noise{Type: "gaussian", Sigma: truth.noise()}, line),
	}
}

// read scores the actions x of round t, and returns their noisy readings, which last
// until the next call.
func (p *plant) read(x []float64, t int, scratch *transport.Scratch) []float64 {
	f, rows := p.truth, len(p.slack)
	kernel.Fill(p.slack, math.Inf(1))
	p.readings = p.readings[:0]
	for action := range slices.Chunk(x, len(f.Matrix[0])) {
		p.readings = append(p.readings, p.slack...)
		readings := p.readings[len(p.readings)-rows:]
		if kernel.MatVec(readings, p.matrix, action); f.Offset != nil {
			kernel.Add(readings, readings, f.Offset)
		}
		if f.Distort != nil {
			f.Distort(readings, action, t)
		}
		p.score(readings)
	}
	p.noiser.Add(p.readings, scratch)
	return p.readings
}

// score counts the true readings of one action against the limits.
func (p *plant) score(readings []float64) {
	least := math.Inf(1)
	for k, upper := range p.truth.Limits.Upper {
		slack := upper - readings[k]
		if slack < p.slack[k] {
			p.slack[k] = slack
		}
		if slack < least {
			least = slack
		}
	}
	if p.minSlack = min(p.minSlack, least); least < 0 {
		p.violations++
	}
}

// Safety says how the players of a [Limited] game kept to their limits.
type Safety struct {
	Violations int            // the actions played outside the true limits
	MinSlack   float64        // the least slack of any action played
	Members    []*safe.Member // what each player with limits has learned of them
}

// safety adds up the blocks' scores.
func (r *run) safety() *Safety {
	total := Safety{MinSlack: math.Inf(1)}
	for _, b := range r.blocks {
		if b.members != nil {
			total.Violations += b.reports.plant.violations
			total.MinSlack = min(total.MinSlack, b.reports.plant.minSlack)
			total.Members = append(total.Members, b.members...)
		}
	}
	if total.Members == nil {
		return nil
	}
	return &total
}
