package loss_test

import (
	"fmt"
	"math"

	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/solve"
)

// Two agents chase targets that swing with the time of day, under the limit x ≤ 1.
func ExampleFunc() {
	chase := loss.Func{Count: 2, Dim: 1, Repeats: 24, IsConvex: true,
		F: func(grad, x []float64, agent, t int) float64 {
			miss := x[0] - float64(agent) - math.Sin(2*math.Pi*float64(t)/24)
			if grad != nil {
				grad[0] = miss
			}
			return miss * miss / 2
		}}
	region := solve.Region{Matrix: [][]float64{{1}}, Upper: []float64{1}, Inside: []float64{0}, Radius: 5}
	optimizer, err := solve.NewOptimizer(chase, region)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, hour := range []int{0, 6, 18} {
		best, err := optimizer.At(hour)
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Printf("hour %d: play %.2f for a mean loss of %.3f\n", hour, best.Action[0], best.Value)
	}
	// Output:
	// hour 0: play 0.50 for a mean loss of 0.125
	// hour 6: play 1.00 for a mean loss of 0.250
	// hour 18: play -0.50 for a mean loss of 0.125
}
