package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
)

// A Cohort gives one family of a game a method or a model of feedback of its own.
// What is nil is the run's.
type Cohort struct {
	Method   learn.Method
	Feedback *feedback.Model
}

// For returns the settings that hold for a family of the game's sets.
func (c Config) For(family int) Config {
	if own := c.Cohorts[family].Feedback; own != nil {
		c.Feedback = *own
	}
	return c
}

// methodFor returns a family's method, in a run whose own is m.
func (c Config) methodFor(family int, m learn.Method) learn.Method {
	if own := c.Cohorts[family].Method; own != nil {
		return own
	}
	return m
}

// checkCohorts refuses cohorts that the game does not have, or cannot serve.
func checkCohorts(g *problem.Problem, cfg Config) error {
	for _, f := range slices.Sorted(maps.Keys(cfg.Cohorts)) {
		if f < 0 || f >= len(g.Sets()) {
			return param.Errorf("cohorts", "there is one for family %d, which the game does not have", f)
		}
		own := cfg.For(f)
		err := cmp.Or(param.At("feedback", own.Feedback.Check()), checkKind(g, own.Feedback))
		if shape := g.Sets()[f].Layout(); err == nil {
			err = own.Fits(shape.Players(), shape.Size())
		}
		if err != nil {
			return param.At(cohortKey(f), err)
		}
	}
	return nil
}

// scaleCohorts is scaleStep for each cohort that has a method.
func scaleCohorts(g *problem.Problem, cfg Config) (map[int]Cohort, error) {
	scaled := maps.Clone(cfg.Cohorts)
	for _, f := range slices.Sorted(maps.Keys(scaled)) {
		cohort := scaled[f]
		var err error
		if cohort.Method, err = scaleStep(cohort.Method, g, cfg.For(f)); err != nil {
			return nil, param.At(cohortKey(f)+".learner", err)
		}
		scaled[f] = cohort
	}
	return scaled, nil
}

func cohortKey(family int) string { return fmt.Sprint("game.players.", family) }
