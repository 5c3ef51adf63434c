package scenario

import (
	"errors"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/param"
)

// play holds the keys that games and fleets share.
type play struct {
	Feedback feedbackSection `json:"feedback,omitzero" doc:"what happens to a message on its way to a learner"`
	Rounds   *int            `json:"rounds,omitempty" doc:"the rounds to play; 10000 by default"`
	Seed     *uint64         `json:"seed,omitempty" doc:"the seed of all randomness; 1 by default"`
	Schema   string          `json:"$schema,omitempty"` // for editors
}

func (p *play) build(s *Scenario) (err error) {
	s.Config.Rounds, s.Config.Seed = valueOr(p.Rounds, 10_000), valueOr(p.Seed, 1)
	if s.Config.Rounds < 1 {
		return param.Errorf("rounds", "must be 1 or more, not %d", s.Config.Rounds)
	}
	s.Config.Feedback = p.Feedback.Model
	s.Config.Feedback.Delay, err = p.Feedback.Delay.resolve()
	return param.At("feedback.delay", err)
}

func valueOr[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}

type feedbackSection struct {
	feedback.Model
	Delay delay `json:"delay,omitzero" doc:"by how many rounds messages are late"`
}

// A delay is a [feedback.Delay] whose values may come from a file.
type delay struct {
	feedback.Delay
	Values [][]float64 `json:"values,omitempty" types:"replay?" doc:"a row of delays for each player, both repeated as needed"`
	File   file        `json:"file,omitzero" types:"replay?"`
}

func (d delay) resolve() (feedback.Delay, error) {
	d.Delay.Values = d.Values
	if d.File.Name == "" {
		return d.Delay, nil
	}
	if d.Values != nil {
		return d.Delay, param.At("file", errors.New("give either values or file, not both"))
	}
	t, err := d.File.table()
	if err == nil {
		d.Delay.Values, err = t.Rows()
	}
	return d.Delay, param.At("file", err)
}
