// Cable exports as much of a solar farm's current as the temperature of its cable allows.
// Nobody knows how the cable heats, and the air warms and cools. The thermometer is noisy and
// slow, and fails for two hours; the sun bounds the current; and on the third day an
// operator lowers the limit.
//
//	go run ./examples/cable
package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

const (
	day = 1440 // rounds, of a minute each
	lag = 2    // rounds until a reading shows
)

// temperature is the truth, which the agent never sees.
func temperature(current float64, t int) float64 {
	return 25 - 8*math.Cos(2*math.Pi*float64(t)/day) + 0.006*current*current
}

// available is the current that the sun and a battery can give.
func available(t int) float64 { return 95 - 45*math.Cos(2*math.Pi*float64(t)/day) }

// thermometer returns NaN while it is out of order, from 10:00 to noon on the second day.
func thermometer(truth float64, t int, random *rand.Rand) float64 {
	if t >= day+600 && t < day+720 {
		return math.NaN()
	}
	return truth + 0.5*random.NormFloat64()
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	limit := 90.0 // °C
	agent, err := tatonne.New(tatonne.Config{
		Size:    1,
		Set:     set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(150)}, // amperes
		Goal:    tatonne.Maximize,
		MaxStep: param.All(10),
		Limits: &safe.Limits{
			Upper:    []float64{limit},
			Baseline: param.All(30), // a current that is safe on any day,
			Margin:   35,            // by at least this many degrees
			RowNorm:  1.8,           // the most that one ampere can add
			Noise:    0.5,           // of the thermometer
		},
	})
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	var reports []tatonne.Feedback
	over := 0
	for t := range 3 * day {
		if t == 2*day+600 {
			limit = 80
			if err := agent.Change(tatonne.Change{Upper: []float64{limit}}); err != nil {
				return err
			}
		}
		round, action, err := agent.ActWithin(nil, nil, []float64{available(t)})
		if err != nil {
			return err
		}
		truth := temperature(action[0], t)
		if truth > limit {
			over++
		}
		// More current is always better, so the gradient is 1.
		reports = append(reports, tatonne.Feedback{Gradient: []float64{1}, Readings: []float64{thermometer(truth, t, random)}})
		if past := round - lag; past >= 0 {
			if _, err := agent.Observe(past, reports[past]); err != nil {
				return err
			}
		}
		if t%day == 0 && t > 0 || t%day == 719 || t%day == 900 {
			fmt.Fprintf(out, "day %d, %02d:%02d: %3.0f A of %3.0f, %2.0f °C of %.0f\n", 1+t/day, t%day/60, t%60, action[0], available(t), truth, limit)
			for _, warning := range agent.Status().Warnings {
				fmt.Fprintln(out, " ", warning)
			}
		}
	}
	fmt.Fprintln(out, "rounds over the limit:", over)
	return nil
}
