package scenario

import (
	"cmp"

	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
)

// A Cohort names a family that has an entry in the scenario's Config.Cohorts.
type Cohort struct {
	Family     int
	Name       string
	MethodName string // empty if it has the scenario's learner
}

// cohort holds the keys by which some players differ from the rest of a scenario.
type cohort struct {
	Learner  *learn.Spec      `json:"learner,omitempty" doc:"replaces the scenario's, for these players"`
	Feedback *feedbackSection `json:"feedback,omitempty" doc:"replaces the scenario's, for these players"`
}

// assign gives the keys to a family of the game.
func (c cohort) assign(s *Scenario, family int, name string) (err error) {
	if c.Learner == nil && c.Feedback == nil {
		return nil
	}
	own, named := sim.Cohort{}, Cohort{Family: family, Name: name}
	if c.Learner != nil {
		if own.Method, err = c.Learner.Build(); err != nil {
			return param.At("learner", err)
		}
		named.MethodName = cmp.Or(c.Learner.Method, "adaptive")
	}
	if c.Feedback != nil {
		model, err := c.Feedback.resolve()
		if err = cmp.Or(err, param.At("feedback", model.Check())); err != nil {
			return err
		}
		own.Feedback = &model
	}
	if s.Config.Cohorts == nil {
		s.Config.Cohorts = map[int]sim.Cohort{}
	}
	s.Config.Cohorts[family], s.Cohorts = own, append(s.Cohorts, named)
	return nil
}
