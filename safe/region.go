package safe

import (
	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Region is the set of actions that a member has learned to be safe. It is a copy,
// which later rounds do not change.
type Region struct {
	plan   *Plan
	points *filter.Region
}

// Region returns what the member has learned to be safe. Of limits that drift or bend,
// that is only the tangent of each, with the margin that it needs where the member now plays.
// A member of a shared plant has none of its own.
func (m *Member) Region() Region { return m.role.region() }

func (m *controller) region() Region {
	if r := m.method.region(); r != nil {
		return Region{m.plan, r.Clone()}
	}
	return Region{m.plan, m.filter.Tangents(m.gossip.Round()).Clone()}
}

// Reach returns how far the region extends from the baseline, as a multiple of a
// direction that lies along the known set. It takes no account of that set's edges.
func (r Region) Reach(direction []float64) float64 {
	if r.plan == nil || len(direction) != r.plan.size {
		return 0
	}
	z, shift := make([]float64, r.plan.prior.Dim), make([]float64, len(direction))
	kernel.Div(shift, direction, r.plan.space.Scale)
	r.plan.space.Reduce(z, shift)
	return r.points.Clone().Reach(shift[:len(z)], z) // a region has workspace, and this one may be shared
}
