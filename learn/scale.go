package learn

import (
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// The learners that take no step measure their moves against these.
const (
	leap  = 0.125 // squared moves above this share of the set's squared diameter are wild
	still = 1e-22 // those below this share of |x|² may be rounding
)

func membersOf(sets set.Family) []set.Set {
	members := make([]set.Set, sets.Layout().Players())
	for i := range members {
		members[i] = sets.Member(i)
	}
	return members
}

// place writes the players' first actions to x.
func place(x []float64, sets set.Family, start []float64) {
	if start == nil {
		set.Middle(x, sets)
		return
	}
	copy(x, start)
}

// crossing returns the step at which the gradient g would carry a player about
// once across its set, in whatever units, or 0 if g favours no point of the set.
// x is in the set, and work is workspace.
func crossing(s set.Set, g, x, work []float64) float64 {
	for k := range g {
		work[k] = -g[k]
	}
	diameter := s.Diameter()
	if step := diameter / (s.Gap(g, x) + s.Gap(work, x)) * diameter; finite(step) {
		return step
	}
	return 0
}

// moderate reports whether x is defined, and small enough to be projected.
func moderate(x []float64) bool { return finite(kernel.Dot(x, x)) }

func finite(x float64) bool { return x*0 == 0 }
