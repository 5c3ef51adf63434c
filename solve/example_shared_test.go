package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// quota is three firms with their costs, who may sell 45 between them.
type quota []float64

func (g quota) Sets() set.Product {
	return set.Product{set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{50}}, len(g))}
}

func (g quota) Gradient(v, q []float64, _ int) {
	for i, cost := range g {
		v[i] = 100 - (q[0] + q[1] + q[2]) - q[i] - cost
	}
}

func (quota) Shared() ([][]float64, []float64) { return [][]float64{{1, 1, 1}}, []float64{45} }

func ExampleEquilibrium_sharedConstraints() {
	found, err := solve.Equilibrium(context.Background(), quota{10, 20, 30}, solve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %.4g %.4g\n", found.Settled(1e-10), found.Actions, found.Prices)
	// Output: true [25 15 5] [20]
}
