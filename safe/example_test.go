package safe_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

// A lone member raises a set-point as far as an unknown limit allows.
func Example() {
	plan, err := safe.NewPlan(safe.Config{Size: 1, Limits: safe.Limits{
		Upper: []float64{80}, Baseline: param.All(10), BaselineReadings: []float64{50},
		Radius: 100, RowNorm: 5, Noise: 0.1,
	}})
	if err != nil {
		panic(err)
	}
	member, err := plan.Member(0)
	if err != nil {
		panic(err)
	}
	noise := rand.New(rand.NewPCG(1, 1))
	x, hottest := make([]float64, 1), 0.0
	for range 1000 {
		round := member.Act(x)
		heat := 30 + 2*x[0] // the plant, which the member never sees
		hottest = max(hottest, heat)
		if err := member.Observe(round, x, []float64{-1}, []float64{heat + 0.1*noise.NormFloat64()}); err != nil {
			panic(err)
		}
	}
	fmt.Printf("set-point %.0f, always below 80: %v\n", x[0], hottest < 80)
	// Output: set-point 25, always below 80: true
}
