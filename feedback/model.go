// Package feedback describes what happens to a message on its way to a learner:
// noise, delay, loss and duplication.
package feedback

import (
	"cmp"

	"github.com/tatonne/tatonne/param"
)

// MaxRounds is the longest run that can be simulated.
const MaxRounds = 2_000_000_000

// A Model describes the feedback of a run. The zero Model is exact gradients,
// on time.
type Model struct {
	Kind      Kind    `json:"kind,omitempty" enum:"gradient,payoff" doc:"what a player is told (default gradient)"`
	Delay     Delay   `json:"delay,omitzero" doc:"by how many rounds messages are late"`
	Noise     Noise   `json:"noise,omitzero" doc:"what is added to each number of a message"`
	Loss      float64 `json:"loss,omitempty" doc:"the chance that a message never arrives"`
	Duplicate float64 `json:"duplicate,omitempty" doc:"the chance that a message arrives twice"`
}

// A Kind says what a player is told.
type Kind string

// The kinds of feedback. The default is Gradient.
const (
	Gradient Kind = "gradient"
	Payoff   Kind = "payoff"
)

// Check returns an error that names the first setting at fault.
func (m Model) Check() error {
	return cmp.Or(
		param.OneOf("kind", cmp.Or(m.Kind, Gradient), Gradient, Payoff),
		param.At("delay", m.Delay.check()),
		param.At("noise", m.Noise.check()),
		param.Probability.Check("loss", m.Loss),
		param.Probability.Check("duplicate", m.Duplicate),
	)
}
