package pipeline

import (
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// optimisticSets returns the sets in which the members' learners move, and the
// baselines at which they start.
func optimisticSets(members []*safe.Member) (set.List, []float64) {
	sets := make(set.List, len(members))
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
