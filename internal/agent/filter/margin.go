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

	model     *limit.Linear
	projector projector
	region    Region
}

// NewMargin returns a filter that has no estimate yet, within a known set.
func NewMargin(model *limit.Linear, frame *cone.Frame) *Margin {
	f := &Margin{model: model, region: newRegion(model.Prior)}
	f.projector.Projector = cone.New(frame, len(model.Limits))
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
	r, d := &f.region, f.model.Dim
	r.describe(estimate, f.model.Unit*f.Width)
	r.metric = slices.Grow(r.metric[:0], d*d)[:d*d]
	dense.Identity(r.metric, d)
	dense.Scale(r.metric, f.Width)
	f.projector.AimRound(r.rows, f.Width, r.slack)
}

// Confine projects z onto the region.
func (f *Margin) Confine(z []float64) { f.projector.Project(z, z) }

// Play scales the point into the member's own region, so that its safety never rests
// on what a neighbour sent.
func (f *Margin) Play(z, point []float64) { f.projector.Shrink(z, point) }

// Region returns the region, until the next call of any method.
func (f *Margin) Region() *Region {
	f.region.ball = f.model.SafeRadius()
	return &f.region
}

// State passes all that the filter remembers through c, but for its estimate.
func (f *Margin) State(c *state.Codec, estimate []float64) {
	defer c.Leave(c.Enter("filter"))
	c.Float("width", &f.Width)
	if c.Float("extent", &f.Extent); c.Loaded() && f.Width > 0 {
		f.aim(estimate)
	}
	f.projector.state(c, "projection")
}
