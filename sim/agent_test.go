package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// rehearsal keeps the actions of every round.
type rehearsal struct{ actions [][]float64 }

func (*rehearsal) Next(t int) int { return t }

func (r *rehearsal) Observe(f *sim.Frame) error {
	r.actions = append(r.actions, slices.Clone(f.Actions))
	return nil
}

const rehearsalDelay = 2

// The plant of a rehearsal reads the action itself, without noise.
var (
	rehearsalSet    = set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(20)}
	rehearsalLimits = safe.Limits{Upper: []float64{5, 12}, Baseline: param.All(1), RowNorm: 1, Noise: 0.01}
	rehearsalMatrix = [][]float64{{1, 0}, {0, 1}}
)

func (r *rehearsal) config(kind feedback.Kind) sim.Config {
	model := feedback.Model{Kind: kind, Delay: feedback.Delay{Type: "fixed", Value: rehearsalDelay}}
	return sim.Config{Rounds: 400, Seed: 7, Feedback: model, Observers: []sim.Observer{r}}
}

// live has an agent play the rehearsal again, and wants the same bits.
func (r *rehearsal) live(t *testing.T, c tatonne.Config, limited bool, answer func(x []float64) tatonne.Feedback, options ...tatonne.Option) {
	t.Helper()
	c.Size, c.Set, c.Seed = 2, rehearsalSet, 7
	if limited {
		c.Limits = new(rehearsalLimits)
		c.Limits.BaselineReadings = []float64{1, 1}
	}
	agent, err := tatonne.New(c, options...)
	if err != nil {
		t.Fatal(err)
	}
	for round, want := range r.actions {
		if _, x := agent.Act(nil); !slices.Equal(x, want) {
			t.Fatalf("round %d: the agent plays %v, and the simulator %v", round, x, want)
		}
		if past := round - rehearsalDelay; past >= 0 {
			f := answer(r.actions[past])
			if limited {
				f.Readings = r.actions[past]
			}
			if _, err := agent.Observe(past, f); err != nil {
				t.Fatal(err)
			}
		}
	}
	if slices.Equal(r.actions[0], r.actions[len(r.actions)-1]) {
		t.Error("play never moved")
	}
}

func TestALiveAgentPlaysAsASimulatedOne(t *testing.T) {
	formula, err := game.NewFormula(game.FormulaSpec{Players: []game.FormulaPlayer{
		{Name: "x", Size: 2, Set: rehearsalSet, Maximize: "-(x[0] - 7)^2 - 2 * (x[1] - 3)^2"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	limitedGame, err := sim.NewLimited(formula, map[int]sim.OwnLimits{0: {Limits: rehearsalLimits, Matrix: rehearsalMatrix, TrueNoise: new(0.0)}})
	if err != nil {
		t.Fatal(err)
	}
	step := learn.Step{Scale: 0.05, Power: 0.5}
	for name, c := range map[string]struct {
		method  learn.Method
		learner tatonne.Learner
		options []tatonne.Option
	}{
		"adaptive":   {method: learn.Adaptive{}},
		"optimistic": {method: learn.Optimistic{}, learner: tatonne.Learner{Method: "optimistic"}},
		"omd":        {method: learn.OMD{Step: step}, learner: tatonne.Learner{Method: "omd", Step: &step}},
		"dmd":        {method: learn.DMD{Step: step}, learner: tatonne.Learner{Method: "dmd", Step: &step}},
		"own":        {method: heavyBall{0.01, 0.5}, options: []tatonne.Option{tatonne.WithMethod(heavyBall{0.01, 0.5})}},
	} {
		for _, kind := range []feedback.Kind{feedback.Gradient, feedback.Payoff} {
			for limited, g := range map[bool]game.Game{false: formula, true: limitedGame} {
				t.Run(fmt.Sprint(name, "/", kind, "/limits=", limited), func(t *testing.T) {
					var r rehearsal
					if _, err := sim.Run(t.Context(), g, c.method, r.config(kind)); err != nil {
						t.Fatal(err)
					}
					config := tatonne.Config{Goal: tatonne.Maximize, Learner: c.learner, Feedback: tatonne.Reports{Kind: kind}}
					r.live(t, config, limited, func(x []float64) tatonne.Feedback {
						values := make([]float64, 2)
						if kind == feedback.Payoff {
							formula.Payoffs(values[:1], x, 0)
							return tatonne.Feedback{Payoff: &values[0]}
						}
						formula.Gradient(values, x, 0)
						return tatonne.Feedback{Gradient: values}
					}, c.options...)
				})
			}
		}
	}
}

func TestALiveAgentPlaysAsAFleetOfOne(t *testing.T) {
	gradient := func(x []float64) []float64 { return []float64{x[0] - 7, x[1] - 3} }
	cost := loss.Func{Count: 1, Dim: 2, F: func(g, x []float64, _, _ int) float64 {
		v := gradient(x)
		copy(g, v)
		return (v[0]*v[0] + v[1]*v[1]) / 2
	}}
	known, _ := rehearsalSet.Build(2)
	fleet := &sim.Fleet{Loss: cost, Set: known, Limits: rehearsalLimits, Matrix: rehearsalMatrix, TrueNoise: new(0.0)}
	for method, step := range map[string]*learn.Step{safe.Adaptive: nil, safe.OGD: {Scale: 0.1}} {
		t.Run(method, func(t *testing.T) {
			var r rehearsal
			cfg := r.config(feedback.Gradient)
			if _, err := sim.RunFleet(t.Context(), fleet, safe.Learner{Method: method, Step: step}, cfg); err != nil {
				t.Fatal(err)
			}
			config := tatonne.Config{Goal: tatonne.Minimize, Learner: tatonne.Learner{Method: method, Step: step}, Rounds: cfg.Rounds}
			r.live(t, config, true, func(x []float64) tatonne.Feedback { return tatonne.Feedback{Gradient: gradient(x)} })
		})
	}
}
