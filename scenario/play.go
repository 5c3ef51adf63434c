package scenario

import (
	"errors"
	"fmt"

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
	if s.Config.Feedback, err = p.Feedback.resolve(); err != nil {
		return err
	}
	return s.Config.Check()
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

func (f feedbackSection) resolve() (model feedback.Model, err error) {
	model = f.Model
	model.Delay, err = f.Delay.resolve()
	return model, param.At("feedback.delay", err)
}

// A delay is a [feedback.Delay] whose values may come from a file.
type delay struct {
	feedback.Delay
	File file `json:"file,omitzero" types:"replay?"`
	tableOptions
}

func (d delay) resolve() (feedback.Delay, error) {
	if d.File.Name == "" {
		return d.Delay, nil
	}
	if d.Values != nil {
		return d.Delay, param.At("file", errors.New("give either values or file, not both"))
	}
	t, err := d.File.with(d.tableOptions).table()
	if err == nil {
		d.Values, err = t.Rows()
	}
	if err != nil {
		return d.Delay, param.At("file", err)
	}
	// A bad delay is a fault of the file, not of the key `values`.
	if bad, ok := errors.AsType[*param.Error](feedback.Model{Delay: d.Delay}.Check()); ok {
		var row, entry int
		if _, err := fmt.Sscanf(bad.Key, "delay.values.%d.%d", &row, &entry); err == nil {
			return d.Delay, param.Errorf("file", "%s: %w", t.Place(row, entry), bad.Err)
		}
	}
	return d.Delay, nil
}
