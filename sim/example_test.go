package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
)

func ExampleRun() {
	market, err := game.NewCournot(game.CournotSpec{
		Intercept: 100, Slope: 1, Cost: param.List(10, 20, 30), Capacity: param.All(50),
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := sim.Run(context.Background(), market, learn.DMD{}, sim.Config{
		Feedback: feedback.Model{
			Delay: feedback.Delay{Type: "uniform", Max: 19},
			Noise: feedback.Noise{Type: "gaussian", Sigma: 1},
		},
		Rounds: 10_000,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("outputs %.0f, price %.0f\n", result.Actions, market.Price(result.Actions))
	// Output: outputs [30 20 10], price 40
}
