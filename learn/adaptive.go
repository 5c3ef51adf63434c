package learn

import (
	"github.com/tatonne/tatonne/internal/agent/anchored"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// Adaptive is anchored gradient ascent that finds its own step. It needs no setting,
// in any units and under any noise, delay or loss, in markets and in zero-sum games
// alike. In each round a player takes
//
//	y += gain/horizon · (the sum of the gradients that arrived) + a pull toward its running means
//	x = project(y)
//
// The pull damps the circling that plain ascent falls into. The gain grows while play
// keeps its way, and shrinks when it is tossed about. The horizon, over which the
// means run, lengthens under noise, so that the step falls as 1/t, and shortens when
// the game changes. Each coordinate of a box has a step of its own.
//
// docs/learners.md says what is proved of this rule, and has the evidence.
type Adaptive struct{}

// Optimistic is another name for [Adaptive].
type Optimistic = Adaptive

// Tolerant implements [Tolerant].
func (Adaptive) Tolerant() {}

// New implements [Method].
func (Adaptive) New(sets set.Family, start []float64) (Learner, error) {
	l := anchored.Default.New(sets, start)
	if width := l.Width(); width > anchored.Widest {
		return nil, param.Errorf("method", "adaptive takes sets up to %g across, not %g; tighten the bounds", anchored.Widest, width)
	}
	return adaptive{l}, nil
}

type adaptive struct{ *anchored.Learner }

func (l adaptive) Learn(t int, in *Arrivals) { l.Learner.Learn(t, in.Sum, in.Count, in.Age) }
