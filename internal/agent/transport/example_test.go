package transport_test

import (
	"fmt"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/set"
)

func ExampleChannel() {
	const rounds = 4
	model := feedback.Model{Delay: feedback.Delay{Type: "replay", Values: [][]float64{{2, 0}}}}
	channel := transport.NewChannel(model, transport.Line{}, set.Even(1, 1), rounds)
	var scratch transport.Scratch
	for t := range rounds {
		channel.Send(t, []float64{float64(10 * t)}, &scratch)
		channel.Deliver(t, func(_, sent int, values []float64) {
			fmt.Printf("round %d: %v from round %d\n", t, values, sent)
		})
	}
	// Output:
	// round 1: [10] from round 1
	// round 2: [0] from round 0
	// round 3: [30] from round 3
}
