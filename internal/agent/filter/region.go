package filter

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Region is the points z with rows·z + |metric·z| ≤ slack, and those in a ball. It
// is convex, or nearly so, and holds the origin.
type Region struct {
	prior               *limit.Prior
	ball                float64
	sampled             []float64       // before an estimate, the centre of another ball
	room                float64         // and its radius
	rows, metric, slack []float64       // empty before an estimate; metric may stay so
	estimate            *limit.Estimate // with a margin, which leaves those too wide

	w, y, stretched []float64 // workspace
}

func newRegion(p *limit.Prior) Region {
	r := Region{prior: p}
	dense.Allocate(dense.Of(&r.w, p.Features), dense.Of(&r.y, max(p.Rows, len(p.Limits))), dense.Of(&r.stretched, p.Features))
	return r
}

// describe takes the rows and slacks of an estimate, whose intercepts may be wrong by
// an allowance.
func (r *Region) describe(estimate []float64, allowance float64) {
	p := r.prior
	r.rows, r.slack = r.rows[:0], r.slack[:0]
	for _, l := range p.Limits {
		r.rows, r.slack = append(r.rows, dense.Row(estimate, l.Sensor, p.Features)[:p.Dim]...), append(r.slack, p.Slack(l, estimate, allowance))
		dense.Scale(r.rows[len(r.rows)-p.Dim:], l.Sign)
	}
}

// Clone returns a copy, which later rounds do not change.
func (r *Region) Clone() *Region {
	c := newRegion(r.prior)
	c.ball, c.rows, c.metric, c.slack = r.ball, slices.Clone(r.rows), slices.Clone(r.metric), slices.Clone(r.slack)
	c.sampled, c.room = slices.Clone(r.sampled), r.room
	if e := r.estimate; e != nil {
		c.estimate = &limit.Estimate{Rows: slices.Clone(e.Rows), Whiten: slices.Clone(e.Whiten), Beta: e.Beta}
	}
	return &c
}

// Reach returns the largest multiple of z in the region, and writes the outward
// normal there.
func (r *Region) Reach(normal, z []float64) float64 {
	p, length := r.prior, kernel.Norm(z)
	if copy(normal, z); length == 0 {
		return math.Inf(1)
	} else if len(r.slack) == 0 {
		return max(r.ball/length, r.reachSampled(normal, z, length))
	}
	stretched := r.stretched[:len(r.metric)/p.Dim]
	kernel.MatVec(stretched, r.metric, z)
	kernel.MatVec(r.y[:len(r.slack)], r.rows, z)
	width, reach, binding := kernel.Norm(stretched), p.Radius/length, -1
	for k, slack := range r.slack {
		if rise := r.y[k] + width; rise*reach > slack {
			reach, binding = slack/rise, k
		}
	}
	if r.estimate != nil {
		r.w[p.Dim] = p.Unit
		floats.ScaleTo(r.w[:p.Dim], min(reach, 2), z)
		if share := r.estimate.Reach(p, r.w, r.y[:p.Rows], r.stretched); share < 1 {
			reach = share * min(reach, 2)
		}
		kernel.MatVec(stretched, r.metric, z)
	}
	if reach*length <= r.ball {
		return r.ball / length
	}
	if binding >= 0 {
		if clear(normal); width > 0 {
			kernel.VecMat(normal, stretched, r.metric)
			dense.Scale(normal, 1/width)
		}
		kernel.Add(normal, normal, dense.Row(r.rows, binding, p.Dim))
	}
	return reach
}

// reachSampled is Reach for the ball about a sample, where that beats the other.
func (r *Region) reachSampled(normal, z []float64, length float64) float64 {
	if r.room == 0 {
		return 0
	}
	along := kernel.Dot(z, r.sampled) / length
	far := along + math.Sqrt(r.room*r.room-kernel.Dot(r.sampled, r.sampled)+along*along)
	if !(far > r.ball) {
		return 0
	}
	kernel.AffineLess(normal, far/length, z, 0, r.sampled)
	return far / length
}
