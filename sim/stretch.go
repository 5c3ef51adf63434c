package sim

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/solve"
)

// A stretch is the [Observer] that samples the last tenth of a run, so that one lucky
// round cannot pass for convergence.
type stretch struct {
	run     *run
	rounds  []int // in order
	samples []solve.Point
}

// stretchLength returns how many of the last rounds are judged.
func stretchLength(rounds int) int { return max(min(max(rounds/10, 2), rounds-1), 0) }

func newStretch(r *run, rounds int) *stretch {
	count, length := 16, stretchLength(rounds)
	if len(r.Actions) > 16*blockSize { // copying takes time, and among so many players some are always off
		count = 3
	}
	s := &stretch{run: r}
	if length == 0 {
		return s
	}
	// Multiples of the golden ratio fall evenly, and in step with no cycle. Two rounds
	// in a row catch one of period 2 however few the samples are.
	s.rounds = []int{rounds - 1}
	for k := range count - 1 {
		_, share := math.Modf(float64(k) * math.Phi)
		s.rounds = append(s.rounds, rounds-length+int(share*float64(length)))
	}
	slices.Sort(s.rounds)
	return s
}

func (s *stretch) Next(t int) int {
	if k, _ := slices.BinarySearch(s.rounds, t); k < len(s.rounds) {
		return s.rounds[k]
	}
	return math.MaxInt
}

func (s *stretch) Observe(f *Frame) error {
	x := slices.Clone(f.Actions)
	for b, block := range s.run.blocks {
		if block.payoff || block.members != nil { // the others play their own points
			block.agents.Center(x[f.Blocks[b].Lo:f.Blocks[b].Hi])
		}
	}
	s.samples = append(s.samples, solve.Point{Actions: x, Round: f.Round})
	return nil
}

// Play returns how the run ended, for a [solve.Judge]. Cfg is what it was played with.
func (r *Result) Play(cfg Config) solve.Play {
	end := solve.Point{Actions: r.Actions, Prices: r.Prices, Round: max(r.Rounds-1, 0)}
	return solve.Play{End: end, Stretch: r.Stretch, Noise: cfg.Noise()}
}

// Play returns the one round, for a [solve.Judge].
func (f *Frame) Play(cfg Config) solve.Play {
	return solve.Play{End: solve.Point{Actions: f.Actions, Prices: f.Prices, Round: f.Round}, Noise: cfg.Noise()}
}

// Noise returns the greatest standard deviation of the noise on a player's gradient, or +Inf
// if that depends on play.
func (c Config) Noise() float64 {
	of := func(m feedback.Model) float64 {
		if m.Kind == feedback.Payoff || m.Noise.Relative && m.Noise.Sigma > 0 {
			return math.Inf(1)
		}
		return m.Noise.Sigma
	}
	most := of(c.Feedback)
	for family := range c.Cohorts {
		most = max(most, of(c.For(family).Feedback))
	}
	return most
}
