package solve_test

import (
	"math"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/solve"
)

// covered checks that the theorem begins as wanted or, if want begins with "no: ",
// that there is none and an obstacle holds the rest.
func covered(t *testing.T, want, theorem string, obstacles []string) {
	t.Helper()
	if advice, none := strings.CutPrefix(want, "no: "); none {
		if theorem != "" || !strings.Contains(strings.Join(obstacles, " "), advice) {
			t.Errorf("got %q and %q, want no theorem and the advice %q", theorem, obstacles, advice)
		}
	} else if !strings.HasPrefix(theorem, want) || obstacles != nil {
		t.Errorf("got %q and %q, want %s", theorem, obstacles, want)
	}
}

func TestTheoremsByMethodAndFeedback(t *testing.T) {
	type model = feedback.Model
	var (
		noise    = feedback.Noise{Type: "student", Sigma: 1, Freedom: 3}
		uniform  = feedback.Delay{Type: "uniform", Max: 9}
		together = feedback.Delay{Type: "uniform", Max: 9, Synchronous: true}
		growing  = func(power float64, log bool) feedback.Delay {
			return feedback.Delay{Type: "growing", Scale: 1, Power: power, Log: log}
		}
		pareto = func(shape float64) feedback.Delay { return feedback.Delay{Type: "pareto", Shape: shape, Scale: 1} }
		dmd    = func(power float64) learn.Method { return learn.DMD{Step: learn.Step{Scale: 1, Power: power}} }
		loglog = learn.DMD{Step: learn.Step{Type: "loglog", Scale: 1}}
	)
	for _, c := range []struct {
		name   string
		method learn.Method
		model  model
		want   string
	}{
		{"omd", learn.OMD{}, model{}, "Theorem 4.1"},
		{"omd, no real noise", learn.OMD{}, model{Noise: feedback.Noise{Type: "gaussian"}}, "Theorem 4.1"},
		{"omd, noisy", learn.OMD{}, model{Delay: together, Noise: noise}, "Theorem 4.5"},
		{"omd, asynchronous", learn.OMD{}, model{Delay: uniform}, "no: synchronous"},
		{"omd, unbounded", learn.OMD{}, model{Delay: growing(0.1, false)}, "no: bounded"},
		{"dmd", learn.DMD{}, model{Delay: uniform}, "Theorem 5.1"},
		{"dmd, noisy", dmd(1), model{Delay: uniform, Noise: noise}, "Theorem 5.2"},
		{"constant step", dmd(0), model{}, "no: learner.step.power"},
		{"squares diverge", dmd(0.5), model{}, "no: learner.step.power"},
		{"steps converge", dmd(1.1), model{}, "no: learner.step.power"},
		{"t log t", loglog, model{Delay: growing(1, true)}, "Theorem 5.1"},
		{"linear delays", dmd(1), model{Delay: growing(1, false)}, "no: loglog"},
		{"root delays", dmd(0.6), model{Delay: growing(0.5, false)}, "Theorem 5.1"},
		{"square delays", loglog, model{Delay: growing(2, false)}, "no: t ln t"},
		{"growing and noisy", loglog, model{Delay: growing(1, false), Noise: noise}, "no: Remark 5.3"},
		{"geometric", dmd(0.6), model{Delay: feedback.Delay{Type: "geometric", Mean: 5}}, "Theorem 5.1"},
		{"geometric and noisy", dmd(0.6), model{Delay: feedback.Delay{Type: "geometric", Mean: 5}, Noise: noise}, "no: bounded"},
		{"heavy tails", dmd(0.6), model{Delay: pareto(1.5)}, "no: loglog"},
		{"heavy tails, fast step", dmd(0.9), model{Delay: pareto(1.5)}, "Theorem 5.1"},
		{"no mean", loglog, model{Delay: pareto(1)}, "no: shape above 1"},
		{"loss", learn.DMD{}, model{Loss: 0.1}, "no: feedback.loss"},
		{"repeats", learn.DMD{}, model{Duplicate: 0.1}, "no: feedback.duplicate"},
		{"payoffs", learn.DMD{}, model{Kind: feedback.Payoff}, "no: feedback.kind"},
		{"adaptive", learn.Adaptive{}, model{}, "no: learner.method to dmd"},
		{"what is proved of adaptive", learn.Adaptive{}, model{}, "no: every monotone game"},
	} {
		t.Run(c.name, func(t *testing.T) {
			theorem, obstacles := solve.Guarantee(ladder(3), solve.Proved, c.method, c.model)
			covered(t, c.want, theorem, obstacles)
		})
	}
}

func TestTheoremsByGame(t *testing.T) {
	auction := func(barrier float64) game.Game {
		return must(game.NewKelly(game.KellySpec{
			Gain: param.List(1, 2), Budget: param.All(1e9), Supply: param.List(1), Barrier: param.All(barrier),
		}))
	}
	capped := opaque(ladder(2))
	capped.matrix, capped.upper = [][]float64{{1, 1}}, []float64{1}
	for _, c := range []struct {
		name  string
		game  game.Game
		found solve.Finding
		want  string
	}{
		{"barrier", auction(1), solve.Proved, "Theorem 5.1"},
		{"own barrier", opaque(auction(1)), solve.Likely, "Theorem 5.1"},
		{"no barrier", auction(0), solve.Proved, "no: Lipschitz"},
		{"contest", contest(2, 1), solve.Likely, "no: Lipschitz"},
		{"root", scalar(0, 1000, func(x float64) float64 { return 50 - x - math.Pow(x, 0.83) }), solve.Likely, "no: Lipschitz"},
		{"exponential", scalar(0, 3, func(x float64) float64 { return 1 - math.Exp(x) }), solve.Likely, "Theorem 5.1"},
		{"prices", capped, solve.Proved, "no: prices"},
		{"neutral", ladder(2), solve.Neutral, "no: default learner"},
		{"unknown", ladder(2), solve.Unknown, "no: stable game"},
	} {
		t.Run(c.name, func(t *testing.T) {
			theorem, obstacles := solve.Guarantee(c.game, c.found, learn.DMD{}, feedback.Model{})
			covered(t, c.want, theorem, obstacles)
		})
	}
}
