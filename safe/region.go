package safe

import "github.com/tatonne/tatonne/internal/agent/filter"

// A Region is the set of actions that a member has learned to be safe, before any
// retreat. It is a copy, which later rounds do not change.
type Region struct {
	plan   *Plan
	points filter.Region
}

// Region returns what the member has learned to be safe.
func (m *Member) Region() Region { return Region{m.plan, m.method.region()} }

// Reach returns how far the region extends from the baseline, as a multiple of a
// direction that lies along the known set. It takes no account of that set's edges.
func (r Region) Reach(direction []float64) float64 {
	if r.plan == nil || len(direction) != r.plan.size {
		return 0
	}
	z := make([]float64, r.plan.prior.Dim)
	r.plan.frame.Reduce(z, direction)
	return r.points.Reach(z)
}
