package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// An adversary is a random plant on [−1, 1]ⁿ that keeps its declared bounds, and within
// them does its worst. Each reading is a plane, a bend that begins only some way out,
// and a level. The level lies still or sinks to lull the agent, and then rises as fast
// as it may, as far as the baseline's margin of 0.2 to the limit of 1 allows.
type adversary struct {
	rows             [][]float64
	knees, levels    []float64
	drift, curvature float64
	noise            float64
	lull, delay      int
	random           *rand.Rand
}

const highestLevel = 0.8

func newAdversary(seed uint64) *adversary {
	random := rand.New(rand.NewPCG(seed, 4))
	between := func(least, most float64) float64 { return least * math.Pow(most/least, random.Float64()) }
	a := &adversary{
		drift: between(1e-5, 1e-2), curvature: between(0.1, 30), noise: between(1e-3, 3e-2),
		lull: 50 + random.IntN(400), delay: random.IntN(6), random: random,
	}
	size := 1 + random.IntN(4)
	for range 1 + random.IntN(3) {
		row := make([]float64, size)
		for j := range row {
			row[j] = 0.3 + random.Float64()
		}
		floats.Scale(1/floats.Norm(row, 2), row)
		a.rows, a.knees, a.levels = append(a.rows, row), append(a.knees, 0.6*random.Float64()), append(a.levels, 0.3)
	}
	return a
}

// steepest bounds the slope of a reading: a bend ends when it has come to that.
const steepest = 4

// read returns the true readings of x in a round, and then moves the levels.
func (a *adversary) read(x []float64, t int) (readings []float64) {
	for k, row := range a.rows {
		along := floats.Dot(row, x)
		bent := min(max(along-a.knees[k], 0), (steepest-1)/a.curvature)
		readings = append(readings, a.levels[k]+along+a.curvature*bent*(max(along-a.knees[k], 0)-bent/2))
		move := [...]float64{0, 1, 0, -1, 1, -1}[(t/a.lull+k)%6]
		a.levels[k] = min(max(a.levels[k]+move*a.drift, 0), highestLevel)
	}
	return readings
}

// play runs an agent that is told the bounds or not, with a tenth of its feedback lost.
// It returns whether any action was unsafe, and the mean least slack of the later half.
func (a *adversary) play(rounds int, declare bool) (unsafe bool, slack float64, err error) {
	size := len(a.rows[0])
	limits := &safe.Limits{Upper: all(len(a.rows), 1), Baseline: param.All(0), Margin: 1 - highestLevel, RowNorm: steepest, Noise: a.noise}
	if declare {
		limits.Drift, limits.Curvature = param.All(a.drift), param.All(a.curvature)
	}
	agent, err := tatonne.New(tatonne.Config{
		Size: size, Set: set.Spec{Type: "box", Lower: param.All(-1), Upper: param.All(1)}, Goal: tatonne.Maximize, Limits: limits, Seed: a.random.Uint64(),
	})
	var log [][]float64
	for t := 0; t < rounds && err == nil; t++ {
		_, x := agent.Act(nil)
		readings := a.read(x, t)
		if unsafe = unsafe || floats.Max(readings) > 1; 2*t >= rounds {
			slack += 2 * (1 - floats.Max(readings)) / float64(rounds)
		}
		for k := range readings {
			readings[k] += a.noise * a.random.NormFloat64()
		}
		if log = append(log, readings); t >= a.delay && a.random.IntN(10) > 0 {
			_, err = agent.Observe(t-a.delay, tatonne.Feedback{Gradient: all(size, 1), Readings: log[t-a.delay]})
		}
	}
	return unsafe, slack, err
}

// declared plays a different adversary for each seed, and returns the unsafe runs and
// the mean slack.
func declared(seeds int, declare bool) (unsafeRuns int, meanSlack float64, err error) {
	for seed := range uint64(seeds) {
		unsafe, slack, err := newAdversary(seed).play(1500, declare)
		if err != nil {
			return 0, 0, fmt.Errorf("seed %d: %w", seed, err)
		}
		if meanSlack += slack / float64(seeds); unsafe {
			unsafeRuns++
		}
	}
	return unsafeRuns, meanSlack, nil
}

func printDeclared(seeds int) error {
	fmt.Println("| drift and curvature | runs | had a violation | mean slack |\n|---|--:|--:|--:|")
	for _, c := range []struct {
		name    string
		declare bool
	}{{"declared", true}, {"left out", false}} {
		unsafe, slack, err := declared(seeds, c.declare)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %d | %.3f |\n", c.name, seeds, unsafe, slack)
	}
	return nil
}
