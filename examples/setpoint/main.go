// Setpoint raises a pump's speed as far as its pressure limit allows. Nobody knows
// how steeply the pressure rises with the speed, and the gauge is noisy and slow.
//
//	go run ./examples/setpoint
package main

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

const (
	limit = 6.0 // bar
	lag   = 3   // rounds until a reading shows
)

// pressure is the truth, which the agent never sees. It reaches the limit at a speed of 70.
func pressure(speed float64) float64 { return 1.8 + 0.06*speed }

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	agent, err := tatonne.New(tatonne.Config{
		Size: 1,
		Set:  set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(100)}, // per cent
		Goal: tatonne.Maximize,
		Limits: &safe.Limits{
			Upper:    []float64{limit},
			Baseline: param.All(20), // a speed that is known to be safe,
			Margin:   2,             // by at least this many bar
			RowNorm:  0.2,           // the most that one per cent can add
			Noise:    0.05,          // of the gauge
			Risk:     1e-6,
		},
	})
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	var gauge []float64
	highest, report := 0.0, 1
	for range 10_000 {
		round, action := agent.Act(nil)
		speed := action[0]
		highest = max(highest, pressure(speed))
		gauge = append(gauge, pressure(speed)+0.05*random.NormFloat64())
		if past := round - lag; past >= 0 {
			// More speed is always better, so the gradient is 1.
			feedback := tatonne.Feedback{Gradient: []float64{1}, Readings: []float64{gauge[past]}}
			if _, err := agent.Observe(past, feedback); err != nil {
				return err
			}
		}
		if round+1 == report {
			fmt.Fprintf(out, "round %4d: speed %2.0f%%, pressure %.1f bar\n", round, speed, pressure(speed))
			report *= 10
		}
	}
	fmt.Fprintln(out, "stayed under the limit:", highest <= limit)
	return nil
}
