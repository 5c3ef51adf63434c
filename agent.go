package tatonne

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"sync"

	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

// An Agent learns by acting. It is safe for concurrent use, and in the steady
// state Act and Observe allocate nothing. Make one with [New] or [Restore].
type Agent struct {
	config []byte // as JSON, with the defaults filled in
	payoff bool   // it is told payoffs, not gradients

	ownSet, ownMethod bool // an [Option] gave them

	mu       sync.Mutex
	stages   *pipeline.Block
	round    int // the next to be played
	received int
	action   []float64 // the last played
	open     unanswered
	value    [1]float64 // workspace for a payoff

	// Of an agent with limits.
	member     *safe.Member // the last of its stages
	sensors    int
	neighbours []int         // nil outside a fleet
	incoming   *safe.Message // workspace
}

// Feedback is what became known about one round's action.
type Feedback struct {
	// Gradient is that of the objective at the action, with or without noise.
	Gradient []float64
	// Payoff is the objective's value, for an agent that is told no gradients.
	Payoff *float64
	// Readings are the limited quantities, for an agent with limits.
	Readings []float64
}

// Config returns the agent's description, with the defaults filled in.
func (a *Agent) Config() Config {
	var c Config
	_ = json.Unmarshal(a.config, &c) // New wrote it
	return c
}

// Act applies the feedback that has come since the last call, and returns the
// next round, counted from 0, and the action to play in it. The action reuses the
// memory of buffer if that has room; pass nil to get a new slice.
func (a *Agent) Act(buffer []float64) (round int, action []float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	round = a.round
	a.stages.Act(a.action, round)
	a.open.add(round, a.action)
	a.round++
	return round, append(buffer[:0], a.action...)
}

var errUnwanted = errors.New("this agent takes none")

// Observe queues the feedback on a round, for the next Act to apply. Rounds may be
// answered in any order. It reports false, and ignores f, if the round was answered
// before or is older than the agent's patience. An error, which is a [param.Error],
// changes nothing. Observe keeps nothing of f.
func (a *Agent) Observe(round int, f Feedback) (applied bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if round < 0 || round >= a.round {
		return false, param.Errorf("round", "%d has not been played; the next round is %d", round, a.round)
	}
	if err := a.check(f); err != nil {
		return false, err
	}
	place, action, ok := a.open.find(round)
	if !ok {
		return false, nil
	}
	report := pipeline.Report{Value: f.Gradient, Action: action, Readings: f.Readings}
	if a.payoff {
		report.Value = append(a.value[:0], *f.Payoff)
	}
	if err := a.stages.Observe(0, round, report); err != nil {
		return false, err
	}
	a.open.remove(place)
	a.received++
	return true, nil
}

func (a *Agent) check(f Feedback) (err error) {
	switch {
	case a.payoff && f.Gradient != nil:
		err = param.Errorf("gradient", "%w; give a payoff", errUnwanted)
	case a.payoff && f.Payoff == nil:
		err = param.Errorf("payoff", "missing; give a number")
	case a.payoff:
		err = checkNumber("payoff", *f.Payoff)
	case f.Payoff != nil:
		err = param.Errorf("payoff", "%w; give a gradient, or create it with feedback.kind payoff", errUnwanted)
	default:
		err = checkVector("gradient", f.Gradient, len(a.action))
	}
	if err == nil && a.member == nil && len(f.Readings) > 0 {
		err = param.Errorf("readings", "%w, as it has no limits", errUnwanted)
	}
	return cmp.Or(err, checkVector("readings", f.Readings, a.sensors))
}

func checkVector(key string, v []float64, size int) error {
	switch {
	case v == nil && size > 0:
		return param.Errorf(key, "missing; give a list of %d", size)
	case len(v) != size:
		return param.Errorf(key, "has %d entries; give %d", len(v), size)
	}
	for k, x := range v {
		if !(math.Abs(x) <= largest) {
			return checkNumber(key+"."+strconv.Itoa(k), x)
		}
	}
	return nil
}

// largest bounds feedback, steps and sets, so that their products and sums cannot overflow.
const largest = 1e90

func checkNumber(key string, x float64) error {
	if math.Abs(x) <= largest {
		return nil
	}
	return param.Errorf(key, "must be a finite number of at most %g in size, not %v", largest, x)
}
