package filter

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Region is a copy of the points that a filter lets through.
type Region struct {
	prior *limit.Prior
	ball  float64
	// The points z with rows·z + |metric·z| ≤ slack. Rows is nil before an estimate.
	rows, metric, slack []float64
	estimate            *limit.Estimate // with a margin, which leaves those too wide
}

// Reach returns the largest multiple of z in the region. It overwrites z.
func (r Region) Reach(z []float64) float64 {
	p, length := r.prior, kernel.Norm(z)
	if r.rows == nil {
		return r.ball / length
	}
	stretched := make([]float64, p.Features)
	kernel.MatVec(stretched[:p.Dim], r.metric, z)
	reach := p.Radius / length
	for k, slack := range r.slack {
		if rise := kernel.Dot(dense.Row(r.rows, k, p.Dim), z) + kernel.Norm(stretched); rise > 0 {
			reach = min(reach, slack/rise)
		}
	}
	if r.estimate != nil && length > 0 {
		floats.Scale(reach, z)
		reach *= r.estimate.Reach(p, append(z, p.Unit), make([]float64, p.Rows), stretched)
	}
	return max(reach, r.ball/length)
}
