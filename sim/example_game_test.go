package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// commons is a pasture on which each herder i earns x[i]·(1 − Σx).
type commons struct{ herders int }

func (c commons) Sets() set.Product {
	return set.Product{set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{1}}, c.herders)}
}

func (commons) Gradient(v, x []float64, _ int) {
	grass := 1.0
	for _, herd := range x {
		grass -= herd
	}
	for i, herd := range x {
		v[i] = grass - herd
	}
}

// A game of your own needs two methods.
func ExampleRun_ownGame() {
	late := feedback.Model{Delay: feedback.Delay{Type: "geometric", Mean: 5}}
	result, err := sim.Run(context.Background(), commons{4}, learn.DMD{}, sim.Config{Feedback: late, Rounds: 10_000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", result.Actions)
	// Output: [0.200 0.200 0.200 0.200]
}
