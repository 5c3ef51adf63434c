package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/solve"
)

func Example() {
	market, err := game.NewCournot(game.CournotSpec{
		Intercept: 100, Slope: 1, Cost: param.List(10, 20, 30), Capacity: param.All(50),
	})
	if err != nil {
		log.Fatal(err)
	}
	found, err := solve.Equilibrium(context.Background(), market, solve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4g, settled: %v\n", found.Actions, found.Settled(solve.DefaultTolerance))

	guess, err := solve.Certify(market, solve.Point{Actions: []float64{31, 19, 10}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the guess is %.1f%% off\n", 100*guess.Relative)

	verdict, err := solve.Stability(context.Background(), market)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.Stability, verdict.Weights)
	// Output:
	// [30 20 10], settled: true
	// the guess is 5.0% off
	// proved [1 1 1]
}
