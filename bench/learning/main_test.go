package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// The steps are the best that the study finds.
func TestAdaptiveKeepsUpWithTunedDMD(t *testing.T) {
	if testing.Short() {
		t.Skip("plays 126 long runs")
	}
	steps := map[string]learn.Step{
		"cournot-10-late":    {Scale: 0x1p-4, Power: 0.6},
		"cournot-3-noisy":    {Scale: 0x1p-2, Power: 1},
		"cournot-50-exact":   {Scale: 0x1p-8},
		"cournot-50":         {Scale: 0x1p-9},
		"five-firms-growing": {Scale: 4, Power: 0.9},
		"kelly-lossy":        {Scale: 0x1p-4, Power: 0.5},
		"links-heavy-tails":  {Scale: 0x1p-3, Power: 0.75},
	}
	logs := 0.0
	for name, step := range steps {
		trial, err := newTrial(t.Context(), "scenarios/"+name+".yaml", 9)
		if err != nil {
			t.Fatal(err)
		}
		tuned, _ := trial.median(t.Context(), learn.DMD{Step: step})
		ours, err := trial.median(t.Context(), learn.Adaptive{})
		if err != nil || math.IsInf(tuned, 0) || ours > 2*tuned || trial.Config.Feedback.Noise.Sigma == 0 && ours > floor {
			t.Errorf("%s: adaptive ends %.2g away and dmd %.2g; %v", name, ours, tuned, err)
		}
		logs += math.Log(ours / tuned)
	}
	if logs > 0 {
		t.Error("adaptive is behind in the geometric mean")
	}
}

// gap plays a scenario with its default learner, and returns the relative gap.
func gap(t *testing.T, path string, overrides ...string) float64 {
	t.Helper()
	s, err := scenario.Load(path, append(overrides, "learner={}")...)
	if err != nil {
		t.Fatal(err)
	}
	end, err := sim.Run(t.Context(), s.Game, s.Method, s.Config)
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := solve.Certify(s.Game, solve.Point{Actions: end.Actions, Prices: end.Prices})
	if err != nil {
		t.Fatal(err)
	}
	return certificate.Relative
}

func TestDriversSettle(t *testing.T) {
	if testing.Short() {
		t.Skip("plays two cities")
	}
	for _, city := range []string{"siouxfalls", "anaheim"} {
		if got := gap(t, testenv.Shared(t, "workloads/traffic/"+city+".yaml")); !(got <= 2e-4) {
			t.Errorf("%s: the relative gap is %.2g", city, got)
		}
	}
}

func TestConstantSumGamesSettleUnderDelay(t *testing.T) {
	for _, name := range []string{"2x2const", "const_sum_game", "csg1", "csg3", "e07", "mixdom", "oneill", "zero"} {
		game := fmt.Sprintf("game={type: finite, file: %q}", testenv.Shared(t, "data/nfg/"+name+".nfg"))
		for _, delay := range []string{"fixed, value: 0", "fixed, value: 4", "uniform, max: 4"} {
			if got := gap(t, "scenarios/cournot-50.yaml", game, "feedback={delay: {type: "+delay+"}}", "rounds=10000"); !(got <= 1e-9) {
				t.Errorf("%s, delay %s: the relative gap is %.2g", name, delay, got)
			}
		}
	}
}

func TestPricesSettleUnderDelay(t *testing.T) {
	for seed := range 4 {
		if got := gap(t, "others/shared-limit.yaml", "feedback={delay: {type: uniform, max: 19}}", fmt.Sprint("seed=", seed)); !(got <= 1e-6) {
			t.Errorf("seed %d: the relative gap is %.2g", seed, got)
		}
	}
}
