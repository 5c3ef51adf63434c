package pipeline

import (
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// optimisticSets returns the sets in which the members' learners move, and the
// baselines at which they start.
func optimisticSets(members []*safe.Member) (Sets, []float64) {
	sets := make(Sets, len(members))
	for i, m := range members {
		sets[i] = m.OptimisticSet()
	}
	shape := sets.Layout()
	start := make([]float64, shape.Size())
	for i, m := range members {
		m.Center(shape.Of(start, i))
	}
	return sets, start
}

// Sets is a [set.Family] of any sets that are of one size.
type Sets []set.Set

// Layout implements [set.Family].
func (s Sets) Layout() set.Layout { return set.Even(len(s), s[0].Size()) }

// Member implements [set.Family].
func (s Sets) Member(i int) set.Set { return s[i] }

// Slice implements [set.Family].
func (s Sets) Slice(lo, hi int) set.Family { return s[lo:hi] }

// Project implements [set.Family].
func (s Sets) Project(x, y []float64) {
	shape := s.Layout()
	for i, member := range s {
		member.Project(shape.Of(x, i), shape.Of(y, i))
	}
}
