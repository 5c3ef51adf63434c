package sim

import (
	"cmp"
	"math"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// squadSize returns the most members that one thread serves at a time. Random
// streams are keyed by squad, so it is part of what a seed means.
func (f *Fleet) squadSize() int { return min(max(f.Loss.Agents()/16, 5), 64) }

// squadBytes is the memory of a squad's channel and random streams.
const squadBytes = 40 << 10

// A squad is some consecutive members of a fleet, with their feedback and links.
type squad struct {
	first, count int
	mean         *loss.Mean

	// A report holds an action, the gradient there and the readings. They travel
	// together, and each has noise of its own.
	reports             []float64
	gradients, readings []float64
	blur, jitter        *feedback.Noiser // of gradients and of readings
	channel             *feedback.Channel
	links               links
	scratch             feedback.Scratch

	violations int
	minSlack   float64
	slack      []float64 // to each limit, in this round
	err        error
}

func newSquad(f *Fleet, first int, cfg Config) *squad {
	count, size, rows := min(f.squadSize(), f.Loss.Agents()-first), f.Loss.Size(), len(f.Matrix)
	model := cfg.Feedback
	model.Noise, model.Duplicate = feedback.Noise{}, 0 // a repeat never comes first, so a host would drop it
	return &squad{
		first: first, count: count, mean: loss.NewMean(f.Loss),
		reports:   make([]float64, count*(2*size+rows)),
		gradients: make([]float64, count*size), readings: make([]float64, count*rows),
		blur:     cfg.Feedback.Noise.Noiser(f.line(cfg, first, 0)),
		jitter:   feedback.Noise{Type: "gaussian", Sigma: f.noise()}.Noiser(f.line(cfg, first, 1)),
		channel:  model.Channel(f.line(cfg, first, 0), set.Even(count, 2*size+rows), cfg.Rounds),
		links:    newLinks(f, first, count, cfg),
		minSlack: math.Inf(1), slack: make([]float64, rows),
	}
}

// play takes the squad through a round, up to the messages that it sends.
func (s *squad) play(r *fleetRun) {
	members, size, rows := r.Fleet.Members[s.first:][:s.count], r.size, len(s.slack)
	kernel.Fill(s.slack, math.Inf(1))
	for i, m := range members {
		x := r.action(s.first + i)
		m.Act(x)
		s.read(r, s.readings[i*rows:][:rows], x)
		s.evaluate(r, s.gradients[i*size:][:size], x, s.first+i)
	}
	s.blur.Add(s.gradients, &s.scratch)
	s.jitter.Add(s.readings, &s.scratch)
	report := s.reports[:0]
	for i := range members {
		report = append(report, r.action(s.first+i)...)
		report = append(report, s.gradients[i*size:][:size]...)
		report = append(report, s.readings[i*rows:][:rows]...)
	}
	s.channel.Send(r.Round, report, &s.scratch)
	s.channel.Deliver(r.Round, func(i, round int, report []float64) {
		if err := members[i].Observe(round, report[:size], report[size:2*size], report[2*size:]); err != nil {
			s.fail(param.Errorf("fleet", "agent %d, round %d: %w", s.first+i, round, err))
		}
	})
	for i, m := range members {
		r.sent[s.first+i] = m.Send()
	}
}

func (s *squad) fail(err error) { s.err = cmp.Or(s.err, err) }

// read writes the true readings of x, and counts it against the limits.
func (s *squad) read(r *fleetRun, readings, x []float64) {
	f := r.fleet
	kernel.MatVec(readings, r.matrix, x)
	if f.Offset != nil {
		kernel.Add(readings, readings, f.Offset)
	}
	if f.Distort != nil {
		f.Distort(readings, x, r.Round)
	}
	least := math.Inf(1)
	for k, upper := range f.Limits.Upper {
		slack := upper - readings[k]
		if slack < s.slack[k] {
			s.slack[k] = slack
		}
		if slack < least {
			least = slack
		}
	}
	if s.minSlack = min(s.minSlack, least); least < 0 {
		s.violations++
	}
}

// evaluate writes an agent's gradient at x, and adds to its regret.
func (s *squad) evaluate(r *fleetRun, gradient, x []float64, agent int) {
	score := r.Fleet
	r.fleet.Loss.Eval(gradient, x, agent, r.Round)
	excess := s.mean.Eval(nil, x, r.Round) - score.Optimum.Value
	if !kernel.Finite(gradient) || math.IsNaN(excess-excess) {
		s.fail(param.Errorf("fleet.loss", "is not finite, or has no gradient, at %.6g, which agent %d plays in round %d", x, agent, r.Round))
	}
	score.Excess[agent] = excess
	score.Regret[agent] += float64(len(score.Members)) * excess
}

// listen hands the squad's members the messages that reach them in this round.
func (s *squad) listen(r *fleetRun) {
	if err := s.links.carry(r.Round, r.sent, r.Fleet.Members, &s.scratch); err != nil {
		s.fail(err)
	}
}
