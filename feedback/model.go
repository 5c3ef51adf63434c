// Package feedback models what happens to a message on its way to a learner:
// noise, delay, loss and duplication.
package feedback

// A Model describes the feedback of a run. The zero Model is exact gradients,
// on time.
type Model struct {
	Kind      Kind    `json:"kind,omitempty"`
	Delay     Delay   `json:"delay,omitzero"`
	Noise     Noise   `json:"noise,omitzero"`
	Loss      float64 `json:"loss,omitempty"`      // the chance that a message never arrives
	Duplicate float64 `json:"duplicate,omitempty"` // the chance that it arrives twice
}

// A Kind says what a player is told.
type Kind string

// The kinds of feedback. The default is Gradient.
const (
	Gradient Kind = "gradient"
	Payoff   Kind = "payoff"
)
