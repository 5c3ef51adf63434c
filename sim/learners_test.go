package sim_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

var lateAndNoisy = feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: 9}, Noise: feedback.Noise{Type: "gaussian", Sigma: 1}}

// firms returns a game of so many firms on [0, capacity].
func firms(count int, capacity float64, payoff string) *game.Formula {
	return must(game.NewFormula(game.FormulaSpec{Players: []game.FormulaPlayer{{
		Name: "q", Count: count, Set: set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(capacity)}, Maximize: payoff,
	}}}))
}

// outputs returns the equilibrium of a market with price 100 − Σq, in closed form.
func outputs(costs ...float64) []float64 {
	price, q := (100+floats.Sum(costs))/float64(len(costs)+1), make([]float64, len(costs))
	for i, cost := range costs {
		q[i] = price - cost
	}
	return q
}

func within(t *testing.T, share float64, got, want []float64) {
	t.Helper()
	if !(floats.Distance(got, want, 2) <= share*floats.Norm(want, 2)) {
		t.Errorf("ended at %v, want within %v of %v", got, share, want)
	}
}

func TestAdaptiveFollowsAJumpInCosts(t *testing.T) {
	// From round 100,000 the costs are 10, 12, 14, 16. Until then two firms are shut.
	g := firms(4, 50, "q[i] * (100 - sum(q) - 10 - 2*i - 20*i*min(1, max(0, 100000 - t)))")
	within(t, 0.02, play(t, g, learn.Adaptive{}, sim.Config{Feedback: lateAndNoisy, Rounds: 105_000}), outputs(10, 12, 14, 16))
}

func TestAdaptiveIgnoresALooseCapacity(t *testing.T) {
	g := firms(3, 1e9, "q[i] * (100 - sum(q) - 10 - 10*i)")
	within(t, 1e-9, play(t, g, learn.Adaptive{}, sim.Config{Rounds: 10_000}), outputs(10, 20, 30))
}

func TestAdaptiveBacksAwayFromAnUndefinedCorner(t *testing.T) {
	for _, capacity := range []float64{1, 1000} {
		for _, model := range []feedback.Model{{}, {Delay: feedback.Delay{Type: "fixed", Value: 5}}} {
			g := firms(2, capacity, "q[i] / sum(q) - q[i]")
			within(t, 1e-6, play(t, g, learn.Adaptive{}, sim.Config{Feedback: model, Rounds: 10_000}), []float64{0.25, 0.25})
		}
	}
}

func TestARunThatEndsInMidRetreatHasAResult(t *testing.T) {
	g, retreats := firms(1, 1, "-q[i] * (log(q[i]) + 30)"), 0
	for rounds := 100; rounds < 200; rounds++ {
		last := 0.0
		watch := everyRound(func(f *sim.Frame) { last = f.Actions[0] })
		if x := play(t, g, learn.Adaptive{}, sim.Config{Rounds: rounds, Observers: []sim.Observer{watch}}); x[0] <= 0 {
			t.Fatalf("%d rounds ended at %v", rounds, x)
		}
		if last == 0 {
			retreats++
		}
	}
	if retreats == 0 {
		t.Error("no run was at the undefined edge in its last round")
	}
}

func TestAGameThatIsNowhereDefinedFails(t *testing.T) {
	_, err := sim.Run(t.Context(), firms(2, 1, "sqrt(-1 - q[i])"), learn.Adaptive{}, sim.Config{Rounds: 100})
	if _, ok := errors.AsType[*sim.NotFiniteError](err); !ok {
		t.Errorf("got %v, want an undefined gradient", err)
	}
}

func TestOptimisticPlaySettlesWhereDMDCircles(t *testing.T) {
	g := must(game.NewBimatrix([][]float64{{0, -1, 2}, {1, 0, -3}, {-2, 3, 0}}, [][]float64{{0, 1, -2}, {-1, 0, 3}, {2, -3, 0}}))
	want := slices.Repeat([]float64{3.0 / 6, 2.0 / 6, 1.0 / 6}, 2)
	for delay := range 5 {
		late := feedback.Model{Delay: feedback.Delay{Type: "fixed", Value: float64(delay)}}
		within(t, 1e-9, play(t, g, learn.Optimistic{}, sim.Config{Feedback: late, Rounds: 5000}), want)
	}
	noisy := feedback.Model{Delay: lateAndNoisy.Delay, Noise: feedback.Noise{Type: "gaussian", Sigma: 0.1}}
	within(t, 0.02, play(t, g, learn.Optimistic{}, sim.Config{Feedback: noisy, Rounds: 50_000}), want)
	if x := play(t, g, learn.DMD{}, sim.Config{Rounds: 5000}); floats.Distance(x, want, 2) < 0.1 {
		t.Errorf("dmd settled at %v", x)
	}
}

func TestFirmsLearnFromPayoffsAlone(t *testing.T) {
	if testing.Short() {
		t.Skip("plays 400,000 rounds")
	}
	cfg := sim.Config{Feedback: lateAndNoisy, Rounds: 200_000}
	cfg.Feedback.Kind = feedback.Payoff
	for _, capacity := range []float64{50, 1e9} {
		cfg.Observers = []sim.Observer{everyRound(func(f *sim.Frame) {
			if slices.Min(f.Actions) < 0 || slices.Max(f.Actions) > capacity {
				t.Fatalf("round %d: played %v", f.Round, f.Actions)
			}
		})}
		g := firms(4, capacity, "q[i] * (100 - sum(q) - 10 - 3*i)")
		within(t, 0.02, play(t, g, learn.Adaptive{}, cfg), outputs(10, 13, 16, 19))
	}
}

func TestPayoffsNeedAGameThatHasThem(t *testing.T) {
	crowd := must(game.NewCongestion(game.CongestionSpec{
		Model: "wardrop", Resources: map[string][]float64{"a": {0, 1}, "b": {1}},
		Players: []game.CongestionPlayer{{Load: 1, Routes: [][]string{{"a"}, {"b"}}}},
	}))
	for _, g := range []game.Game{ramp{}, crowd} {
		_, err := sim.Run(t.Context(), g, learn.Adaptive{}, sim.Config{Feedback: feedback.Model{Kind: feedback.Payoff}, Rounds: 1})
		if e, ok := errors.AsType[*param.Error](err); !ok || e.Key != "feedback.kind" {
			t.Errorf("%T: got %v", g, err)
		}
	}
}

func TestPlayersLearnTheirOwnLimitsAndNeverCrossThem(t *testing.T) {
	// The limit 0.5·q + 1 ≤ 12 holds the cheaper firm to 22. The other answers with 19.
	g := must(sim.NewLimited(firms(2, 100, "q[i] * (100 - sum(q) - 10 - 30*i)"), map[int]sim.OwnLimits{0: {
		Limits: safe.Limits{Upper: []float64{12}, Baseline: param.All(5), RowNorm: 2, Noise: 0.1},
		Matrix: [][]float64{{0.5}}, Offset: []float64{1},
	}}))
	for _, c := range []struct {
		method learn.Method
		kind   feedback.Kind
		share  float64
	}{
		{learn.Adaptive{}, feedback.Gradient, 0.01}, {learn.DMD{}, feedback.Gradient, 0.01}, {learn.Adaptive{}, feedback.Payoff, 0.1},
	} {
		most := 0.0
		cfg := sim.Config{Feedback: lateAndNoisy, Rounds: 10_000}
		cfg.Feedback.Kind, cfg.Feedback.Loss, cfg.Feedback.Duplicate = c.kind, 0.1, 0.1
		cfg.Observers = []sim.Observer{everyRound(func(f *sim.Frame) { most = max(most, slices.Max(f.Actions)) })}
		end := must(sim.Run(t.Context(), g, c.method, cfg))
		within(t, c.share, end.Actions, []float64{22, 19})
		if most > 22 || end.Safety.Violations > 0 || math.Abs(end.Safety.MinSlack-(22-most)/2) > 1e-12 {
			t.Errorf("%+v: played up to %v, and reports %+v", c, most, end.Safety)
		}
	}
}
