package sim_test

import (
	"fmt"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/sim"
)

func BenchmarkFleet(b *testing.B) {
	for _, method := range []string{safe.Adaptive, safe.OGD} {
		for _, agents := range []int{10, 100, 1000} {
			b.Run(fmt.Sprintf("%s/%d", method, agents), func(b *testing.B) {
				cfg := sim.Config{Rounds: 1000, Threads: 1, Feedback: feedback.Model{Noise: feedback.Noise{Type: "gaussian", Sigma: 1}}}
				f := boxed(agents)
				f.Loss, _ = loss.NewQuadratic(loss.QuadraticSpec{Hessian: param.Matrix{{1}}, Linear: param.Matrix{{-2, -0.5}}}, agents, 2)
				for b.Loop() {
					if _, err := sim.RunFleet(b.Context(), f, safe.Learner{Method: method}, cfg); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*agents*cfg.Rounds), "ns/action")
			})
		}
	}
}
