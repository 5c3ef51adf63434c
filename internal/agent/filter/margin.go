package filter

import (
	"slices"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Margin filters as the paper's safe-ogd does, by one estimate of the rows and a
// margin B: it keeps the points with row·z + B|z| ≤ slack.
type Margin struct {
	Width  float64 // B; 0 while there is no estimate
	Extent float64 // how far the region reaches

	model       *limit.Linear
	projector   projector
	rows, slack []float64
}

// NewMargin returns a filter that has no estimate yet, within a known set.
func NewMargin(model *limit.Linear, frame *cone.Frame) *Margin {
	f := &Margin{model: model, rows: make([]float64, model.Rows*model.Dim), slack: make([]float64, model.Rows)}
	f.projector.Projector = cone.New(frame, model.Rows)
	f.projector.Radius = model.Radius
	return f
}

// Update takes up an estimate and its margin. It overwrites z.
func (f *Margin) Update(estimate []float64, width float64, z []float64) {
	f.Width = width
	f.aim(estimate)

	// The region is measured along each axis, since a radius may be far too large.
	farthest, radius := f.model.SafeRadius(), f.model.Radius
	for i := 0; i < 2*len(z) && 2*farthest < radius; i++ {
		clear(z)
		z[i/2] = float64(1-i%2*2) * radius
		f.Confine(z)
		farthest = max(farthest, kernel.Norm(z))
	}
	f.Extent = min(2*farthest, radius)
}

func (f *Margin) aim(estimate []float64) {
	p := f.model.Prior
	for k, slack := range p.Slack {
		theta := dense.Row(estimate, k, p.Features)
		copy(dense.Row(f.rows, k, p.Dim), theta)
		if f.slack[k] = slack; p.Inexact {
			f.slack[k] -= min(0, p.Unit*(theta[p.Dim]+f.Width))
		}
	}
	f.projector.AimRound(f.rows, f.Width, f.slack)
}

// Confine projects z onto the region.
func (f *Margin) Confine(z []float64) { f.projector.Project(z, z) }

// Play scales the point into the member's own region, so that its safety never rests
// on what a neighbour sent.
func (f *Margin) Play(z, point []float64) { f.projector.Shrink(z, point) }

// Region returns the region.
func (f *Margin) Region() Region {
	r, d := Region{prior: f.model.Prior, ball: f.model.SafeRadius()}, f.model.Dim
	if f.Width > 0 {
		r.rows, r.metric, r.slack = slices.Clone(f.rows), make([]float64, d*d), slices.Clone(f.slack)
		for i := range d {
			r.metric[i*d+i] = f.Width
		}
	}
	return r
}

// State passes all that the filter remembers through c, but for its estimate.
func (f *Margin) State(c *state.Codec, estimate []float64) {
	defer c.Leave(c.Enter("filter"))
	c.Float("width", &f.Width)
	if c.Float("extent", &f.Extent); c.Loaded() && f.Width > 0 {
		f.aim(estimate)
	}
	f.projector.state(c, "projector")
}
