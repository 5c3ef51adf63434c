package safe

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Region is the set of actions that a member has learned to be safe, before any
// retreat. It is a copy, which later rounds do not change.
type Region struct {
	plan *Plan
	ball float64
	// The points z with rows·z + |metric·z| ≤ slack. Rows is nil before an estimate.
	rows, metric, slack []float64
	estimate            *estimate // with a margin, which leaves those too wide
}

// Region returns what the member has learned to be safe.
func (m *Member) Region() Region {
	r := m.method.region()
	r.plan, r.ball = m.plan, m.ball()
	return r
}

// Reach returns how far the region extends from the baseline, as a multiple of a
// direction that lies along the known set. It takes no account of that set's edges.
func (r Region) Reach(direction []float64) float64 {
	p := r.plan
	if p == nil || len(direction) != p.size {
		return 0
	}
	z, stretched := make([]float64, p.dim), make([]float64, p.features)
	p.frame.Reduce(z, direction)
	length := kernel.Norm(z)
	if r.rows == nil {
		return r.ball / length
	}
	kernel.MatVec(stretched[:p.dim], r.metric, z)
	reach := p.radius / length
	for k, slack := range r.slack {
		if rise := kernel.Dot(row(r.rows, k, p.dim), z) + kernel.Norm(stretched); rise > 0 {
			reach = min(reach, slack/rise)
		}
	}
	if r.estimate != nil && length > 0 {
		floats.Scale(reach, z)
		reach *= r.estimate.reach(p, append(z, p.unit), make([]float64, p.rows), stretched)
	}
	return max(reach, r.ball/length)
}
