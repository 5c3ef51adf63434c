package sim

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/safe"
)

// A sensor writes to y the true readings of the action x, which an agent of a block plays
// in round t.
type sensor func(y, x []float64, agent, t int)

// linear returns the sensor of a flat matrix, and an offset that may be nil.
func linear(matrix, offset []float64) sensor {
	return func(y, x []float64, _, _ int) {
		if kernel.MatVec(y, matrix, x); offset != nil {
			kernel.Add(y, y, offset)
		}
	}
}

// A plant is the truth behind the limits of a block of agents. It gives them their
// readings, and scores their actions.
type plant struct {
	truth  *truth
	sensor sensor
	noiser *transport.Noiser
	mixed  bool // the readings differ in noise, so the noiser's has a level of 1

	violations      int
	minSlack        float64
	least, most     []float64 // of each true reading, in the last round
	readings, draws []float64
}

func newPlant(t *truth, read sensor, line transport.Line) *plant {
	p := &plant{truth: t, sensor: read, minSlack: math.Inf(1), least: make([]float64, t.sensors()), most: make([]float64, t.sensors())}
	level := 1.0
	if p.mixed = slices.ContainsFunc(t.trueNoise, func(sigma float64) bool { return sigma != t.trueNoise[0] }); !p.mixed && t.sensors() > 0 {
		level = t.trueNoise[0]
	}
	p.noiser = transport.NewNoiser(feedback.Noise{Type: "gaussian", Sigma: level}, line)
	return p
}

// read scores the actions x of round t, and returns their noisy readings, which last
// until the next call.
func (p *plant) read(x []float64, t int, scratch *transport.Scratch) []float64 {
	size, rows := len(p.truth.baseline), p.truth.sensors()
	if rows == 0 {
		return nil
	}
	kernel.Fill(p.least, math.Inf(1))
	kernel.Fill(p.most, math.Inf(-1))
	p.readings = slices.Grow(p.readings[:0], len(x)/size*rows)[:len(x)/size*rows]
	for i := range len(x) / size {
		readings := p.readings[i*rows:][:rows]
		p.sensor(readings, x[i*size:][:size], i, t)
		p.score(readings)
	}
	if !p.mixed {
		p.noiser.Add(p.readings, scratch)
		return p.readings
	}
	p.draws = append(p.draws[:0], p.readings...)
	clear(p.draws)
	p.noiser.Add(p.draws, scratch)
	for n, draw := range p.draws {
		p.readings[n] += draw * p.truth.trueNoise[n%rows]
	}
	return p.readings
}

// score counts the true readings of one action against the limits. One that is undefined
// or off any scale is unsafe, and its sensor does not answer.
func (p *plant) score(readings []float64) {
	least, lower, upper := math.Inf(1), p.truth.lower[:len(readings)], p.truth.upper[:len(readings)]
	for k, y := range readings {
		if !(math.Abs(y) < 1e99) {
			least, readings[k], p.least[k], p.most[k] = math.Inf(-1), math.NaN(), math.Inf(-1), math.Inf(1)
			continue
		}
		if y < p.least[k] {
			p.least[k] = y
		}
		if y > p.most[k] {
			p.most[k] = y
		}
		if slack := upper[k] - y; slack < least {
			least = slack
		}
		if slack := y - lower[k]; slack < least {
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
	Tracking   *Tracking      // nil unless some limits have readings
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
