package scenario_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

func Example() {
	const market = `
game: {type: cournot, intercept: 100, slope: 1, capacity: 50, cost: {file: firms.csv, column: cost}}
learner: {method: dmd, step: {scale: 0.02, power: 0}}
feedback: {delay: {type: uniform, max: 5}}`
	files := scenario.Bundle{"firms.csv": []byte("name,cost\nA,10\nB,20\nC,30\n")}
	doc, err := scenario.Parse("market.yaml", []byte(market), files)
	if err != nil {
		log.Fatal(err)
	}
	for _, override := range []string{"game.slope=1", "game.slope=2"} {
		variant, err := doc.With(override)
		if err != nil {
			log.Fatal(err)
		}
		s, err := variant.Build()
		if err != nil {
			log.Fatal(err)
		}
		end, err := sim.Run(context.Background(), s.Game, s.Method, s.Config)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", override, end.Actions)
	}
	// Output:
	// game.slope=1: [30.00 20.00 10.00]
	// game.slope=2: [15.00 10.00 5.00]
}
