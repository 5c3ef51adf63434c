package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

type everyRound func(*sim.Frame)

func (everyRound) Next(t int) int               { return t }
func (o everyRound) Observe(f *sim.Frame) error { o(f); return nil }

// The first two start where nothing sells, and the third has a constraint that is slack.
func TestPlayArrivesAndStays(t *testing.T) {
	for name, want := range map[string][]float64{"logit-prices": {3.77325, 3.77325}, "linear-demand": {40, 40}, "slack-constraint": {5, 9}} {
		for _, late := range []int{0, 5} {
			s, err := scenario.Load("testdata/"+name+".yaml", fmt.Sprintf("feedback={delay: {type: uniform, max: %d}}", late))
			if err != nil {
				t.Fatal(err)
			}
			nearest, rebound := math.Inf(1), 0.0
			s.Config.Observers = []sim.Observer{everyRound(func(f *sim.Frame) {
				distance := solve.Distance(f.Actions, want)
				if nearest = min(nearest, distance); nearest < 1e-6 {
					rebound = max(rebound, distance)
				}
			})}
			if _, err := sim.Run(t.Context(), s.Game, s.Method, s.Config); err != nil || nearest > 1e-6 || rebound > 1e-3 {
				t.Errorf("%s, up to %d rounds late: came within %.2g, and then went %.2g away; %v", name, late, nearest, rebound, err)
			}
		}
	}
}

func TestManySharedConstraintsSettle(t *testing.T) {
	for _, model := range []string{"{}", "{delay: {type: uniform, max: 4}}"} {
		if got := gap(t, "testdata/many-shared.yaml", "feedback="+model); !(got <= 1e-4) {
			t.Errorf("with feedback %s the relative gap is %.2g", model, got)
		}
	}
}

func TestDriversStaySettled(t *testing.T) {
	path, least := testenv.Shared(t, "workloads/traffic/siouxfalls.yaml"), 1.0
	for rounds := 250; rounds < 1000; rounds += 53 {
		got := gap(t, path, "feedback={}", fmt.Sprint("rounds=", rounds))
		if least = min(least, got); got > max(10*least, 1e-5) {
			t.Errorf("the gap was %.2g, and after %d rounds is %.2g", least, rounds, got)
		}
	}
	if least > 1e-4 {
		t.Errorf("the gap never fell below %.2g", least)
	}
}
