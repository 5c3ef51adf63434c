package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

func TestTheDefaultSettlesInEveryFamily(t *testing.T) {
	for k, most := range []float64{2e-2, 1e-7, 1e-2, 1e-8, 1e-6, 2e-2} {
		if got := mean(families[k].draw, learn.Adaptive{}, 8, 2); !(got <= most) {
			t.Errorf("%s: play ends %.2g away", families[k].name, got)
		}
	}
}

// exact yields quadratic games with exact feedback, so many rounds late.
func exact(games int, late float64, rounds int) func(func(uint64, trial) bool) {
	return func(yield func(uint64, trial) bool) {
		for seed := range uint64(games) {
			t := drawQuadratic(dice{rand.New(rand.NewPCG(seed, 1))})
			t.config = sim.Config{Rounds: rounds, Feedback: feedback.Model{Delay: feedback.Delay{Type: "fixed", Value: late}}}
			if !yield(seed, t) {
				return
			}
		}
	}
}

func TestGamesThatRotateSettleUnderDelay(t *testing.T) {
	for seed, trial := range exact(16, 50, 100_000) {
		if got := trial.distance(learn.Adaptive{}); got > 0.03 {
			t.Errorf("game %d ends %.2g away", seed, got)
		}
	}
}

type everyRound func(*sim.Frame)

func (everyRound) Next(t int) int               { return t }
func (o everyRound) Observe(f *sim.Frame) error { o(f); return nil }

// Distances are the worst of each 50 rounds, since a swing may pass through the equilibrium.
func TestPlayStaysWhereItHasSettled(t *testing.T) {
	var rebounds []float64
	for _, late := range []float64{0, 2} {
		for _, trial := range exact(150, late, 2000) {
			worst, nearest, rebound := 1e-12, 1.0, 1.0
			trial.config.Observers = []sim.Observer{everyRound(func(f *sim.Frame) {
				if worst = max(worst, solve.Distance(f.Actions, trial.equilibrium)); f.Round%50 < 49 {
					return
				}
				if nearest = min(nearest, worst); nearest < 1e-3 {
					rebound = max(rebound, worst/nearest)
				}
				worst = 1e-12
			})}
			trial.distance(learn.Adaptive{})
			rebounds = append(rebounds, rebound)
		}
	}
	slices.Sort(rebounds)
	t.Logf("rebounds: %.2g in nine games of ten, %.2g in 99 of 100, %.3g at worst", rebounds[269], rebounds[296], rebounds[299])
	if rebounds[269] > 2 || rebounds[299] > 20 {
		t.Error("play settled, and then went far away")
	}
}
