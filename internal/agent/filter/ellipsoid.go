package filter

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	optimism = 0.3 // the tilt, in standard errors
	scouting = 8   // the rounds from one action on the way to the point to the next
)

// An Ellipsoid filters by the confidence ellipsoid of a linear model. The learner
// moves within an optimistic set, and the filter plays the nearest point of the
// pessimistic set, which is safe for certain.
//
// Moving within the pessimistic set itself would stall, since that is wide only where
// members have already played. The optimistic set is the estimate, tilted at random
// by about its own error (as in Thompson sampling). So members push outward wherever
// the optimum may lie, and probe less as the error shrinks.
type Ellipsoid struct {
	model    *limit.Linear
	explorer *Explorer

	tilt                    []float64 // standard normal numbers, drawn with each estimate
	last                    []float64 // the last point played, without its probe
	optimistic, pessimistic projector

	rows, metric, slack, other []float64 // workspace
}

// NewEllipsoid returns the filter of a model, within a known set.
func NewEllipsoid(model *limit.Linear, frame *cone.Frame, explorer *Explorer) *Ellipsoid {
	f := &Ellipsoid{model: model, explorer: explorer}
	f.optimistic.Projector, f.pessimistic.Projector = cone.New(frame, model.Rows), cone.New(frame, model.Rows)
	f.optimistic.Radius = model.Radius
	d := model.Dim
	dense.Allocate(dense.Of(&f.last, d), dense.Of(&f.other, d), dense.Of(&f.tilt, d),
		dense.Of(&f.rows, model.Rows*d), dense.Of(&f.metric, d*d), dense.Of(&f.slack, model.Rows))
	f.aim()
	return f
}

// Update takes up the model's new estimate.
func (f *Ellipsoid) Update() {
	// Members that hold the same pool draw the same tilt, and so push together.
	random := f.explorer.draws(-1, limit.Grade(f.model.Estimate.Count))
	for i := range f.tilt {
		f.tilt[i] = random.NormFloat64()
	}
	f.aim()
}

// describe writes the estimate's region to the workspace. With a margin it leaves out
// the error of the intercept, which certify then makes up for.
func (f *Ellipsoid) describe() {
	p, e := f.model.Prior, &f.model.Estimate
	for k := range f.slack {
		copy(dense.Row(f.rows, k, p.Dim), dense.Row(e.Rows, k, p.Features))
		f.slack[k] = p.Slack[k] - e.Intercept(p, k)
	}
	for i := range p.Dim {
		kernel.Affine(dense.Row(f.metric, i, p.Dim), e.Beta, dense.Row(e.Whiten, i, p.Features), 0)
	}
}

func (f *Ellipsoid) aim() {
	p, e := f.model.Prior, &f.model.Estimate
	if !e.Trusted() {
		clear(f.rows)
		f.optimistic.AimRound(f.rows, p.RowNorm, p.Slack)
		f.pessimistic.AimRound(f.rows, p.RowNorm, p.Slack)
		return
	}
	f.describe()
	f.pessimistic.Aim(f.rows, f.metric, f.slack)

	// One tilt serves all rows, so that they are all optimistic together half the time.
	kernel.VecMat(f.other, f.tilt, f.metric)
	for k := range p.Rows {
		kernel.Axpy(dense.Row(f.rows, k, p.Dim), optimism*e.Noise/e.Beta, f.other)
	}
	f.optimistic.AimRound(f.rows, 0, f.slack)
}

// Confine projects z onto the optimistic set.
func (f *Ellipsoid) Confine(z []float64) { f.optimistic.Project(z, z) }

// Play writes to z the safe point to play in a round, for a learner that wants a point.
func (f *Ellipsoid) Play(z, point []float64, round int) {
	f.pessimistic.Project(z, point)
	f.certify(z, point)
	copy(f.last, z)
	switch {
	case !f.model.Estimate.Trusted():
		dense.Shorten(z, f.model.SafeRadius())
		f.explorer.Probe(f.other, round)
		kernel.Add(z, z, f.other)
		floats.Scale(0.5, z)
	case (round+f.explorer.id)%scouting == 0:
		// The nearest safe point can be the tip of a thin region, which teaches nothing
		// new. On the way to the point itself, the wider the margin the more is learned.
		f.pessimistic.Shrink(z, point)
		f.certify(z, point)
	}
}

// certify finishes a projection z of the point onto the pessimistic set.
func (f *Ellipsoid) certify(z, point []float64) {
	if f.model.Inexact && f.model.Estimate.Trusted() {
		floats.Scale(f.model.Reach(z), z)
	}
	// Where noise is large beside the slack, the ball reaches farther than the region.
	if ball, length := f.model.SafeRadius(), kernel.Norm(point); ball > kernel.Norm(z) && length > 0 {
		if scale := min(1, ball/length); (1-scale)*length < floats.Distance(z, point, 2) {
			floats.ScaleTo(z, scale, point)
		}
	}
}

// Center writes the last point played, without its probe.
func (f *Ellipsoid) Center(z []float64) { copy(z, f.last) }

// Region returns the pessimistic set.
func (f *Ellipsoid) Region() Region {
	r, e := Region{prior: f.model.Prior, ball: f.model.SafeRadius()}, &f.model.Estimate
	if !e.Trusted() {
		return r
	}
	f.describe()
	r.rows, r.metric, r.slack = slices.Clone(f.rows), slices.Clone(f.metric), slices.Clone(f.slack)
	if f.model.Inexact {
		r.estimate = &limit.Estimate{Rows: slices.Clone(e.Rows), Whiten: slices.Clone(e.Whiten), Beta: e.Beta}
	}
	return r
}

// State passes all that the filter remembers through c. Its model must go first.
func (f *Ellipsoid) State(c *state.Codec) {
	defer c.Leave(c.Enter("filter"))
	c.Floats("tilt", f.tilt)
	if c.Floats("last", f.last); c.Loaded() {
		f.aim()
	}
	f.optimistic.state(c, "optimistic")
	f.pessimistic.state(c, "pessimistic")
}
