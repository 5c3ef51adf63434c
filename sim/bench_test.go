package sim_test

import (
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
)

func BenchmarkRun(b *testing.B) {
	step := learn.Step{Scale: 0.02, Power: 0.6}
	auction := must(game.NewKelly(game.KellySpec{
		Players: 1000, Resources: 50,
		Gain: param.Range(1, 2), Budget: param.All(1), Supply: param.Range(10, 40), Barrier: param.All(1),
	}))
	late := feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: 19}, Noise: feedback.Noise{Type: "gaussian", Sigma: 0.1}}
	for _, c := range []struct {
		name   string
		game   game.Game
		method learn.Method
		rounds int
	}{
		{"cournot-10", market(10), learn.DMD{Step: step}, 1_000_000},
		{"cournot-100000", market(100_000), learn.DMD{Step: step}, 1000},
		{"kelly-entropic", auction, learn.DMD{Regularizer: learn.Entropic, Step: step}, 2000},
		{"kelly-euclidean", auction, learn.DMD{Step: learn.Step{Scale: 0.005, Power: 0.6}}, 2000},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				must(sim.Run(b.Context(), c.game, c.method, sim.Config{Feedback: late, Rounds: c.rounds}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*c.rounds*c.game.Sets().Size()), "ns/coordinate")
		})
	}
}
