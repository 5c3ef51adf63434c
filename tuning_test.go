package tatonne_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A tuning is a cost of knobs in [0, 1] that is 1 in the middle and 0 at best, and is
// reported with noise of 0.05.
type tuning struct {
	knobs   int
	shape   func(z float64) float64 // of the cost along each axis
	outlier float64                 // added to the payoffs of two rounds
	first   int                     // the earlier of those
	late    int
}

func square(z float64) float64 { return z * z }

// run returns the round from which the agent's centre stays within 0.05 of the best cost.
func (c tuning) run(t *testing.T, seed uint64, rounds int) (since int) {
	t.Helper()
	random, optimum, normal := rand.New(rand.NewPCG(seed, 1)), make([]float64, c.knobs), make([]float64, c.knobs)
	for k := range optimum {
		optimum[k], normal[k] = 0.5+math.Copysign(0.15+0.2*random.Float64(), random.NormFloat64()), random.NormFloat64()
	}
	raw := func(x []float64) (cost float64) {
		along, length := 0.0, 0.0 // a reflection turns the axes
		for k := range x {
			along, length = along+normal[k]*(x[k]-optimum[k]), length+normal[k]*normal[k]
		}
		for k := range x {
			cost += c.shape((x[k] - optimum[k] - 2*along/length*normal[k]) * math.Pow(10, float64(k)/float64(2*c.knobs-2)))
		}
		return cost
	}
	agent := must(tatonne.New(tatonne.Config{
		Size: c.knobs, Set: set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(1)},
		Goal: tatonne.Minimize, Feedback: tatonne.Reports{Kind: "payoff"}, Seed: seed + 1,
	}))
	unit, payoffs := raw(slices.Repeat([]float64{0.5}, c.knobs)), []float64{}
	for round := range rounds {
		_, x := agent.Act(nil)
		if payoffs = append(payoffs, raw(x)/unit+0.05*random.NormFloat64()); round == c.first || round == rounds/2 {
			payoffs[round] += c.outlier
		}
		if round >= c.late {
			observe(t, agent, round-c.late, tatonne.Feedback{Payoff: &payoffs[round-c.late]})
		}
		if raw(agent.Status().Center)/unit > 0.05 {
			since = round + 1
		}
	}
	return since
}

func (c tuning) median(t *testing.T) int {
	t.Helper()
	var needed []int
	for seed := range uint64(9) {
		needed = append(needed, c.run(t, seed, 400))
	}
	slices.Sort(needed)
	return needed[4]
}

func TestTuningTakesFewRounds(t *testing.T) {
	for knobs, most := range map[int]int{2: 25, 5: 30, 10: 85} {
		if got := (tuning{knobs: knobs, shape: square}).median(t); got > most {
			t.Errorf("%d knobs took %d rounds, more than %d", knobs, got, most)
		}
	}
	for name, c := range map[string]tuning{
		"skewed":  {knobs: 5, shape: func(z float64) float64 { return math.Exp(1.5*z) - 1 - 1.5*z }},
		"rounded": {knobs: 5, shape: func(z float64) float64 { return math.Hypot(z, 0.3) - 0.3 }},
		"late":    {knobs: 5, shape: square, late: 20},
	} {
		if got := c.median(t); got > 80 {
			t.Errorf("%s: took %d rounds", name, got)
		}
	}
}

// Tuners report a failed trial as a huge cost. The first here meets the fit, and the
// second the probes.
func TestAFailedTrialDoesNotDerailTuning(t *testing.T) {
	clean := tuning{knobs: 5, shape: square}.median(t)
	for _, first := range []int{0, 1, 5} {
		if got := (tuning{knobs: 5, shape: square, outlier: 1e19, first: first}).median(t); got > 2*clean {
			t.Errorf("it took %d rounds with an outlier in round %d, and %d without", got, first, clean)
		}
	}
}
