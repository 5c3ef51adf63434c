package sim_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

func TestACohortHasItsOwnMethodAndFeedback(t *testing.T) {
	box := set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(100)}
	duopoly, err := game.NewFormula(game.FormulaSpec{Players: []game.FormulaPlayer{
		{Name: "a", Set: box, Start: param.All(10), Maximize: "a * (90 - a - b)"},
		{Name: "b", Set: box, Start: param.All(10), Maximize: "b * (90 - a - b)"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	second := func(c sim.Cohort, rounds int) sim.Config {
		return sim.Config{Rounds: rounds, Cohorts: map[int]sim.Cohort{1: c}}
	}
	steady := func(step float64) learn.Method { return learn.OMD{Step: learn.Step{Scale: step}} }
	if x := play(t, duopoly, steady(0.25), second(sim.Cohort{Method: steady(0.5)}, 1)); !slices.Equal(x, []float64{25, 40}) {
		t.Errorf("one step along gradients of 60 led to %v", x)
	}
	// The best answer to a firm that hears nothing, and stays at 10, is 40.
	within(t, 1e-6, play(t, duopoly, learn.Adaptive{}, second(sim.Cohort{Feedback: &feedback.Model{Loss: 1}}, 2000)), []float64{40, 10})
	within(t, 0.02, play(t, duopoly, learn.Adaptive{}, second(sim.Cohort{Feedback: &feedback.Model{Kind: feedback.Payoff}}, 20_000)), []float64{30, 30})
	within(t, 1e-3, play(t, duopoly, learn.Adaptive{}, second(sim.Cohort{Method: learn.DMD{}}, 5000)), []float64{30, 30})

	_, err = sim.Run(t.Context(), duopoly, learn.Adaptive{}, second(sim.Cohort{Feedback: &feedback.Model{Loss: 2}}, 1))
	if err == nil || !strings.Contains(err.Error(), "game.players.1.feedback.loss") {
		t.Errorf("got %v, want an error that names the cohort", err)
	}
}
