package sweep_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/sweep"
)

// constantStep is a method of our own: projected gradient ascent.
type constantStep float64

func (step constantStep) New(sets set.Family, start []float64) (learn.Learner, error) {
	x := make([]float64, sets.Layout().Size())
	set.Middle(x, sets)
	copy(x, start)
	return &ascent{float64(step), sets, x}, nil
}

type ascent struct {
	step float64
	sets set.Family
	x    []float64
}

func (a *ascent) Act(x []float64) { copy(x, a.x) }

func (a *ascent) Learn(_ int, in *learn.Arrivals) {
	for k, gradient := range in.Sum {
		a.x[k] += a.step * gradient
	}
	a.sets.Project(a.x, a.x)
}

// Compare a learner of your own with the default, on the same delays and noise.
func Example() {
	market, err := game.NewCournot(game.CournotSpec{
		Intercept: 100, Slope: 1, Cost: param.List(10, 20, 30), Capacity: param.All(50),
	})
	if err != nil {
		log.Fatal(err)
	}
	cfg := sim.Config{Rounds: 5000, Feedback: feedback.Model{
		Delay: feedback.Delay{Type: "uniform", Max: 9},
		Noise: feedback.Noise{Type: "gaussian", Sigma: 2},
	}}
	plan := sweep.Plan{Seeds: 20, Cells: []sweep.Cell{
		{Settings: sweep.Settings{{Key: "learner", Value: "constant"}}, Source: sweep.Game(market, constantStep(0.02), cfg)},
		{Settings: sweep.Settings{{Key: "learner", Value: "adaptive"}}, Source: sweep.Game(market, learn.Adaptive{}, cfg)},
	}}
	results, err := plan.Run(context.Background(), 0)
	if err != nil {
		log.Fatal(err)
	}
	cells := results.Summaries()
	constant, adaptive := cells[0].Metrics["distance"], cells[1].Metrics["distance"]
	fmt.Println("adaptive ends closer, beyond doubt:", *adaptive.High < *constant.Low)
	// Output: adaptive ends closer, beyond doubt: true
}
