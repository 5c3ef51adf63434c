package tatonne

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/param"
)

var errUnwanted = errors.New("this agent takes none")

func (a *Agent) checkValue(f Feedback) (err error) {
	switch {
	case a.pipeline.Payoff && f.Gradient != nil:
		err = param.Errorf("gradient", "%w; give a payoff", errUnwanted)
	case a.pipeline.Payoff && f.Payoff == nil:
		err = param.Errorf("payoff", "missing; give a number")
	case a.pipeline.Payoff:
		err = checkNumber("payoff", *f.Payoff)
	case f.Payoff != nil:
		err = param.Errorf("payoff", "%w; give a gradient, or create it with feedback.kind payoff", errUnwanted)
	default:
		err = checkVector("gradient", f.Gradient, len(a.action))
	}
	return err
}

func (a *Agent) checkReadings(readings []float64) error {
	if a.sensors == 0 && len(readings) > 0 {
		return param.Errorf("readings", "%w, as it has no limits", errUnwanted)
	} else if len(readings) != a.sensors {
		return checkVector("readings", readings, a.sensors)
	}
	if k := slices.IndexFunc(readings, func(y float64) bool { return math.Abs(y) > largest }); k >= 0 {
		return checkNumber("readings."+strconv.Itoa(k), readings[k])
	}
	return nil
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

// within is the workspace of an agent that has had bounds for a round.
type within struct {
	bounds.Box
	work []float64
}

// bound checks a round's bounds, and copies them to the workspace.
func (a *Agent) bound(lower, upper []float64) error {
	n := len(a.action)
	if lower != nil && len(lower) != n {
		return param.Errorf("lower", "has %d entries; give %d", len(lower), n)
	} else if upper != nil && len(upper) != n {
		return param.Errorf("upper", "has %d entries; give %d", len(upper), n)
	}
	if a.within == nil {
		a.within = &within{work: make([]float64, 4*n)}
	}
	box, work := &a.within.Box, a.within.work
	box.Open(n)
	copy(box.Lower, lower)
	copy(box.Upper, upper)
	for j, least := range box.Lower {
		if most := box.Upper[j]; !(least <= largest) {
			return checkNumber("lower."+strconv.Itoa(j), least)
		} else if !(most >= max(least, -largest)) {
			return param.Errorf("upper."+strconv.Itoa(j), "must be a number of at least the lower bound, %v, not %v", least, most)
		}
	}
	if copy(work, a.action); box.Project(work[:n], a.known, work[n:]) {
		return nil
	}
	key := "upper"
	if upper == nil {
		key = "lower"
	}
	return param.Errorf(key, "no action of the set lies within these bounds")
}
