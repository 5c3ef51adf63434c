package sim

import (
	"fmt"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/set"
)

// reports carries a block's feedback message by message, as a live agent gets it. A
// message is a player's gradient or payoff and, if it has limits, its action and its
// readings. They meet one delay or loss, and each has noise of its own.
type reports struct {
	agents *pipeline.Block
	plant  *plant // nil without limits
	first  int

	// The numbers in each part of a message.
	value, action, readings int

	noiser   *transport.Noiser
	channel  *transport.Channel
	messages []float64
}

func newReports(agents *pipeline.Block, shape set.Layout, truth *plant, line transport.Line, cfg Config) *reports {
	r := &reports{agents: agents, plant: truth, first: line.First, value: shape.Width(), noiser: transport.NewNoiser(cfg.Feedback.Noise, line)}
	model := cfg.Feedback
	if model.Noise = (feedback.Noise{}); model.Kind == feedback.Payoff {
		r.value = 1
	}
	if truth != nil {
		r.action, r.readings = shape.Width(), truth.truth.sensors()
		model.Duplicate = 0 // a repeat would count as fresh evidence, so a host drops it
	}
	r.channel = transport.NewChannel(model, line, set.Even(shape.Players(), r.value+r.action+r.readings), cfg.Rounds)
	return r
}

// pass sends the feedback on round t, in which the block played x, and hands over
// what arrives in that round. It adds noise to the values in place.
func (r *reports) pass(t int, x, values []float64, scratch *transport.Scratch) (err error) {
	r.noiser.Add(values, scratch)
	if r.plant != nil {
		readings := r.plant.read(x, t, scratch)
		r.messages = r.messages[:0]
		for i := range len(values) / r.value {
			r.messages = append(r.messages, values[i*r.value:][:r.value]...)
			r.messages = append(r.messages, x[i*r.action:][:r.action]...)
			r.messages = append(r.messages, readings[i*r.readings:][:r.readings]...)
		}
		values = r.messages
	}
	r.channel.Send(t, values, scratch)
	r.channel.Deliver(t, func(player, round int, message []float64) {
		report := pipeline.Report{Value: message[:r.value], Action: message[r.value:][:r.action]}
		if r.readings > 0 {
			report.Readings = message[r.value+r.action:]
		}
		if refusal := r.agents.Observe(player, round, report); refusal != nil && err == nil {
			err = fmt.Errorf("agent %d, round %d: %w", r.first+player, round, refusal)
		}
	})
	return err
}
