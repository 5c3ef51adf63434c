package traffic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/sim"
)

// Two roads join two towns: one takes 10 + flow minutes, the other always 16.
func Example() {
	roads, err := traffic.NewNetwork(traffic.Spec{
		Links: []traffic.Link{
			{From: 1, To: 2, Time: 10, Capacity: 10, B: 1, Power: 1},
			{From: 1, To: 2, Time: 16},
		},
		Trips: []traffic.Trip{{From: 1, To: 2, Flow: 10}},
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	solved, err := roads.Solve(ctx, 1e-10, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("solved:  %.3f\n", solved.Flows)

	g, err := traffic.NewGame(roads)
	if err != nil {
		log.Fatal(err)
	}
	method := learn.DMD{Regularizer: learn.Entropic, Step: learn.Step{Scale: 0.1, Power: 0.6}}
	end, err := sim.Run(ctx, g, method, sim.Config{Rounds: 1000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("learned: %.3f\n", g.Assess(end.Actions, nil).Flows)
	// Output:
	// solved:  [6.000 4.000]
	// learned: [6.000 4.000]
}
