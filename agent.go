package tatonne

import (
	"cmp"
	"encoding/json"
	"sync"

	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

// An Agent learns by acting. It is safe for concurrent use, and in the steady
// state Act and Observe allocate nothing. Make one with [New] or [Restore].
type Agent struct {
	mu sync.Mutex
	*settings
	stages   *pipeline.Block
	round    int // how many have been played
	skipped  int // the round numbers that Restore has passed over
	received int
	action   []float64 // the last played
	open     unanswered
	value    [1]float64 // workspace for a payoff
	within   *within    // and for a round's bounds

	// Of an agent with limits.
	member   *safe.Member  // the last of its stages
	incoming *safe.Message // workspace
}

// Feedback is what became known about one round's action.
type Feedback struct {
	// Gradient is that of the objective at the action, with or without noise.
	Gradient []float64
	// Payoff is the objective's value, for an agent that is told no gradients.
	Payoff *float64
	// Readings are the limited quantities, for an agent with limits. NaN is a sensor
	// that did not answer.
	Readings []float64
	// Action is what was really applied, if that is not what the agent played.
	Action []float64
}

// Config returns the agent's description, with the defaults filled in.
func (a *Agent) Config() Config {
	a.mu.Lock()
	defer a.mu.Unlock()
	return describe(a.config)
}

// Created returns the agent's description as it was before any [Agent.Change].
func (a *Agent) Created() Config {
	a.mu.Lock()
	defer a.mu.Unlock()
	return describe(a.first())
}

func describe(config []byte) (c Config) {
	_ = json.Unmarshal(config, &c) // New wrote it
	return c
}

// Act applies the feedback that has come since the last call, and returns the
// next round, counted from 0, and the action to play in it. The action reuses the
// memory of buffer if that has room; pass nil to get a new slice.
func (a *Agent) Act(buffer []float64) (round int, action []float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.act(buffer)
}

func (a *Agent) act(buffer []float64) (round int, action []float64) {
	round = a.round + a.skipped
	a.stages.Act(a.action, a.round)
	a.open.add(round, a.round, a.action)
	a.round++
	return round, append(buffer[:0], a.action...)
}

// ActWithin is [Agent.Act] with bounds on each coordinate for this round only, such as
// the sun that there is. Either list may be nil, and a bound may be infinite. An error,
// which is a [param.Error], changes nothing.
func (a *Agent) ActWithin(buffer, lower, upper []float64) (round int, action []float64, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if lower != nil || upper != nil {
		if err := a.bound(lower, upper); err != nil {
			return 0, nil, err
		}
		a.stages.Limit(&a.within.Box, a.action)
	}
	round, action = a.act(buffer)
	return round, action, nil
}

// Observe queues the feedback on a round, for the next Act to apply. Rounds may be
// answered in any order. It reports false, and ignores f, if the round was answered
// before or is older than the agent's patience. An error, which is a [param.Error],
// changes nothing. Observe keeps nothing of f.
func (a *Agent) Observe(round int, f Feedback) (applied bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// After a Restore, a higher number may be from before the crash.
	if next := a.round + a.skipped; round < 0 || round >= next && a.skipped == 0 {
		return false, param.Errorf("round", "%d has not been played; the next round is %d", round, next)
	}
	if err := cmp.Or(a.checkValue(f), a.checkReadings(f.Readings)); err != nil {
		return false, err
	}
	place, played, action, ok := a.open.find(round)
	if f.Action != nil {
		if action, err = f.Action, checkVector("action", f.Action, len(a.action)); err != nil {
			return false, err
		}
	}
	if !ok {
		return false, nil
	}
	report := pipeline.Report{Value: f.Gradient, Action: action, Readings: f.Readings}
	if a.pipeline.Payoff {
		report.Value = append(a.value[:0], *f.Payoff)
	}
	if err := a.stages.Observe(0, played, report); err != nil {
		return false, err
	}
	a.open.remove(place)
	a.received++
	return true, nil
}
