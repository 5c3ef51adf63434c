package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// heavyBall is projected gradient ascent with momentum.
type heavyBall struct{ step, momentum float64 }

func (m heavyBall) New(sets set.Family, start []float64) (learn.Learner, error) {
	size := sets.Layout().Size()
	l := &rolling{heavyBall: m, sets: sets, x: make([]float64, size), velocity: make([]float64, size)}
	set.Middle(l.x, sets)
	copy(l.x, start)
	return l, nil
}

// rolling is the state of a block of heavyBall players.
type rolling struct {
	heavyBall
	sets        set.Family
	x, velocity []float64
}

func (l *rolling) Act(x []float64) { copy(x, l.x) }

func (l *rolling) Learn(_ int, in *learn.Arrivals) {
	for k, gradient := range in.Sum {
		l.velocity[k] = l.momentum*l.velocity[k] + l.step*gradient
		l.x[k] += l.velocity[k]
	}
	l.sets.Project(l.x, l.x)
}

// A learner of your own needs two methods, and a third to make it.
func ExampleRun_ownLearner() {
	result, err := sim.Run(context.Background(), commons{4}, heavyBall{step: 0.05, momentum: 0.5}, sim.Config{Rounds: 500})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", result.Actions)
	// Output: [0.200 0.200 0.200 0.200]
}
