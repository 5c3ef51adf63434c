package sim_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
)

// The tests in this file follow the theorems of Zhou, Mertikopoulos, Bambos, Glynn
// and Tomlin, "Multi-Agent Online Learning with Imperfect Information".

// A solved game has an equilibrium in closed form.
type solved struct {
	game        game.Game
	equilibrium []float64
}

func solvedGames() map[string]solved {
	links := func(model string) game.Game {
		player := game.CongestionPlayer{Load: 1, Routes: [][]string{{"a"}, {"b"}}}
		players := []game.CongestionPlayer{player, player}
		if model == "wardrop" {
			players = players[:1] // with two, only their sum is unique
		}
		return must(game.NewCongestion(game.CongestionSpec{
			Model: model, Resources: map[string][]float64{"a": {0, 1}, "b": {0.6, 1}}, Players: players,
		}))
	}
	return map[string]solved{
		// x_i = (a + Σc)/(n + 1) − c_i, with a slope of 1.
		"cournot": {must(game.NewCournot(game.CournotSpec{
			Intercept: 4, Slope: 1, Cost: param.List(1, 1.2, 1.4), Capacity: param.All(2),
		})), []float64{0.9, 0.7, 0.5}},
		// g·q·(c + x) = (c + 2x)² for two like bidders.
		"kelly": {must(game.NewKelly(game.KellySpec{
			Players: 2, Gain: param.All(1), Budget: param.All(2), Supply: param.List(8.0/3, 1.8), Barrier: param.All(1),
		})), []float64{0.5, 0.25, 0.5, 0.25}},
		// 3x = 0.6 + 3(1 − x) equates a player's marginal costs.
		"atomic": {links("atomic"), []float64{0.6, 0.4, 0.6, 0.4}},
		// x = 0.6 + (1 − x) equates the costs.
		"wardrop": {links("wardrop"), []float64{0.8, 0.2}},
	}
}

// converges checks that every game ends within a relative distance of its
// equilibrium, under both regularizers.
func converges(t *testing.T, method func(learn.Regularizer) learn.Method, model feedback.Model, within float64) {
	t.Helper()
	for name, s := range solvedGames() {
		for _, h := range []learn.Regularizer{learn.Euclidean, learn.Entropic} {
			x := play(t, s.game, method(h), sim.Config{Feedback: model, Rounds: 30_000, Seed: 1})
			if d := floats.Distance(x, s.equilibrium, 2) / floats.Norm(s.equilibrium, 2); !(d <= within) {
				t.Errorf("%s, %s, %s delays: ended %.2g from equilibrium, want %g", name, h, model.Delay.Type, d, within)
			}
		}
	}
}

var (
	squareSummable = learn.Step{Scale: 0.5, Power: 0.6}
	synchronous    = feedback.Delay{Type: "uniform", Max: 9, Synchronous: true}
	asynchronous   = feedback.Delay{Type: "uniform", Max: 9}
	noises         = []feedback.Noise{
		{Type: "gaussian", Sigma: 0.2}, {Type: "uniform", Sigma: 0.2}, {Type: "student", Sigma: 0.2, Freedom: 3},
	}
)

func omd(h learn.Regularizer) learn.Method { return learn.OMD{Regularizer: h, Step: squareSummable} }
func dmd(h learn.Regularizer) learn.Method { return learn.DMD{Regularizer: h, Step: squareSummable} }

func TestTheorem41OMDConvergesUnderSynchronousBoundedDelays(t *testing.T) {
	converges(t, omd, feedback.Model{Delay: synchronous}, 1e-3)
}

func TestTheorem45OMDConvergesUnderSynchronousDelaysAndNoise(t *testing.T) {
	for _, noise := range noises {
		converges(t, omd, feedback.Model{Delay: synchronous, Noise: noise}, 0.03)
	}
}

func TestTheorem51DMDConvergesUnderAsynchronousAndUnboundedDelays(t *testing.T) {
	converges(t, dmd, feedback.Model{Delay: asynchronous}, 1e-3)
	converges(t, dmd, feedback.Model{Delay: feedback.Delay{Type: "growing", Scale: 1, Power: 0.4}}, 1e-3)

	loglog := func(h learn.Regularizer) learn.Method {
		return learn.DMD{Regularizer: h, Step: learn.Step{Type: "loglog", Scale: 60}}
	}
	converges(t, loglog, feedback.Model{Delay: feedback.Delay{Type: "growing", Scale: 0.005, Power: 1, Log: true}}, 0.02)
}

func TestTheorem52DMDConvergesUnderAsynchronousDelaysAndNoise(t *testing.T) {
	for _, noise := range noises {
		converges(t, dmd, feedback.Model{Delay: asynchronous, Noise: noise}, 0.03)
	}
}

func TestScaledStepConverges(t *testing.T) {
	converges(t, func(h learn.Regularizer) learn.Method { return learn.DMD{Regularizer: h} }, feedback.Model{Delay: asynchronous}, 2e-3)
}
