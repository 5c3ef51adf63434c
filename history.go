package tatonne

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/param"
)

// History gives the agent a warm start from a log, in order of time. Each sample has
// its Action, and its Readings if the agent has limits. If samples also have gradients
// or payoffs, the learner goes on from the best of them, and payoffs join its fitted
// model. An error, which is a
// [param.Error], changes nothing.
func (a *Agent) History(samples []Feedback) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(samples) == 0 {
		return param.Errorf("samples", "is empty; give at least one")
	}
	var actions, readings [][]float64
	for i, f := range samples {
		err := cmp.Or(checkVector("action", f.Action, len(a.action)), a.checkReadings(f.Readings))
		if f.Gradient != nil || f.Payoff != nil || a.sensors == 0 {
			err = cmp.Or(err, a.checkValue(f))
		}
		if err != nil {
			return param.At("samples."+strconv.Itoa(i), err)
		}
		actions, readings = append(actions, f.Action), append(readings, f.Readings)
	}
	if a.member != nil {
		if err := a.member.Recall(actions, readings); err != nil {
			return param.At("samples", err)
		}
	}
	a.recallPayoffs(samples)
	best := a.best(samples)
	if best == nil {
		return nil
	}
	a.moves().Project(best, best)
	return param.At("samples", a.stages.Restart(best))
}

func (a *Agent) recallPayoffs(samples []Feedback) {
	var actions [][]float64
	var payoffs []float64
	for _, f := range samples {
		if f.Payoff != nil {
			actions, payoffs = append(actions, f.Action), append(payoffs, *f.Payoff)
		}
	}
	a.stages.Recall(actions, payoffs)
}

// best returns the action with the best payoff, or whose gradient leaves the least to
// gain within the set. It is nil if no sample has either.
func (a *Agent) best(samples []Feedback) (action []float64) {
	least, sign := math.Inf(1), 1.0
	if a.pipeline.Minimize {
		sign = -1
	}
	for _, f := range samples {
		loss := math.Inf(1)
		if f.Payoff != nil {
			loss = -sign * *f.Payoff
		} else if f.Gradient != nil {
			uphill, x := slices.Clone(f.Gradient), slices.Clone(f.Action)
			dense.Scale(uphill, sign)
			a.moves().Project(x, x)
			loss = a.moves().Gap(uphill, x)
		}
		if loss < least {
			least, action = loss, slices.Clone(f.Action)
		}
	}
	return action
}
