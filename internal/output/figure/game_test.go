package figure

import (
	"encoding/json"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// A monopolist with the gradient 2 − 2x, who starts at 0, is 2^−t short of the
// equilibrium of 1 after t steps of 1/4.
const monopoly = `
game: {type: cournot, intercept: 2, slope: 1, cost: [0], capacity: 5}
learner: {method: omd, step: {scale: 0.25, power: 0}}
rounds: 12`

func TestCurvesFollowTheClosedForm(t *testing.T) {
	figures := draw(t, build(monopoly))
	for _, c := range []struct {
		figure, series string
		last           float64
		at             func(short float64) float64
	}{
		{"actions", "player 0", 12, func(short float64) float64 { return 1 - short }},
		{"distance", "", 12, func(short float64) float64 { return short }},
		{"coupling", "", 11, func(short float64) float64 { return short * short / 2 }},
	} {
		s := find(t, figures, c.figure, c.series)
		if s.X[0] != 0 || s.X[len(s.X)-1] != c.last {
			t.Errorf("%s covers the rounds %v", c.figure, s.X)
		}
		for i, played := range s.X {
			if want := c.at(math.Exp2(-played)); math.Abs(s.Y[i]-want) > 1e-12 {
				t.Errorf("%s after %v rounds is %v, want %v", c.figure, played, s.Y[i], want)
			}
		}
	}
}

func TestALargeMixedGameIsNotSolvedForItsReport(t *testing.T) {
	pennies := func(n int, sign float64) (table [][]float64) {
		for i := range n {
			table = append(table, make([]float64, n))
			table[i][i] = sign * float64(1+i%3)
		}
		return table
	}
	for n, want := range map[int]bool{5: true, 70: false} {
		payoffs := must(json.Marshal([][][]float64{pennies(n, 1), pennies(n, -1)}))
		figures := draw(t, build(`{rounds: 20, game: {type: finite, payoffs: `+string(payoffs)+`}}`))
		find(t, figures, "gap", "relative gap")
		if got := slices.ContainsFunc(figures, func(f Figure) bool { return f.Name == "distance" }); got != want {
			t.Errorf("with %d strategies each, the distance is drawn: %v", n, got)
		}
	}
}

func TestCouplingIsWeighted(t *testing.T) {
	// Two like bidders with a gain of 2 bid 1/2 each, and λ is 1/2. Both start in the middle, at 1.
	s := build(`
game: {type: kelly, players: 2, gain: 2, budget: 2, supply: [1.3333333333333333], barrier: 1}
rounds: 1`)
	if got, want := find(t, draw(t, s), "coupling", "").Y[0], 2*0.5*(0.5*0.5/2); math.Abs(got-want) > 1e-9 {
		t.Errorf("the coupling is %v, want %v", got, want)
	}
}

// A tally is a method whose learners count what reaches them.
type tally struct {
	sync.Mutex
	messages, lateness float64
}

func (t *tally) New(set.Family, []float64) (learn.Learner, error) { return t, nil }

func (*tally) Act(x []float64) { clear(x) }

func (t *tally) Learn(_ int, in *learn.Arrivals) {
	t.Lock()
	defer t.Unlock()
	for i, count := range in.Count {
		t.messages, t.lateness = t.messages+count, t.lateness+in.Age[i]
	}
}

func TestDelaysAreThoseThatTheLearnersMet(t *testing.T) {
	for _, kind := range []string{"gradient", "payoff"} {
		s := build(`
game: {type: cournot, players: 1500, intercept: 2, slope: 1, cost: 0, capacity: 5}
feedback: {delay: {type: uniform, max: 30}, loss: 0.1}
rounds: 60
seed: 7`, "feedback.kind="+kind)
		met := new(tally)
		s.Method = met
		bars := find(t, draw(t, s), "delays", "")
		var messages, lateness float64
		for i, delay := range bars.X {
			messages, lateness = messages+bars.Y[i], lateness+delay*bars.Y[i]
		}
		// Each player's first three payoffs only set its baseline, and reach no learner.
		withheld := map[string]float64{"payoff": 3 * 1500}[kind]
		if later := lateness - met.lateness; messages != met.messages+withheld || later < 0 || later > 30*withheld {
			t.Errorf("%s: drew %v messages, late by %v in all; the learners met %v and %v", kind, messages, lateness, met.messages, met.lateness)
		}
	}
}

func TestSchedulesAreShortAndHoldBothEnds(t *testing.T) {
	for _, rounds := range []int{1, 2, 3, 1000, feedback.MaxRounds} {
		s := newSchedule(rounds, 100)
		if len(s) > 102 || s[0] != 0 || s[len(s)-1] != rounds-1 || !slices.IsSorted(s) || s.next(rounds) != math.MaxInt {
			t.Errorf("the schedule of %d rounds is %v", rounds, s)
		}
	}
}
