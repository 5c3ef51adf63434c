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
	optimism   = 0.3  // the tilt, in standard errors
	probeShare = 0.25 // of the room about a sample, the part that goes to a probe
	scouting   = 8    // the rounds from one action on the way to the point to the next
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

	hoped, safe Region // what those two project onto

	other []float64 // workspace
}

// NewEllipsoid returns the filter of a model, within a known set.
func NewEllipsoid(model *limit.Linear, frame *cone.Frame, explorer *Explorer) *Ellipsoid {
	f := &Ellipsoid{model: model, explorer: explorer, hoped: newRegion(model.Prior), safe: newRegion(model.Prior)}
	f.optimistic.Projector, f.pessimistic.Projector = cone.New(frame, len(model.Limits)), cone.New(frame, len(model.Limits))
	f.optimistic.Radius = model.Radius
	d := model.Dim
	dense.Allocate(dense.Of(&f.last, d), dense.Of(&f.other, d), dense.Of(&f.tilt, d))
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

func (f *Ellipsoid) aim() {
	p, e := f.model.Prior, &f.model.Estimate
	if f.hoped.ball = p.Ball; !e.Trusted() {
		rows, slack := make([]float64, len(p.Limits)*p.Dim), make([]float64, len(p.Limits))
		for r, l := range p.Limits {
			slack[r] = l.Slack * (p.RowNorm / p.Norms[l.Sensor])
		}
		f.pessimistic.AimRound(rows, p.RowNorm, slack)
		if !p.Constant { // the learner may run ahead of the balls about the samples
			f.hoped.ball = p.Radius
			kernel.Fill(slack, p.Radius*p.RowNorm)
		}
		f.optimistic.AimRound(rows, p.RowNorm, slack)
		return
	}
	// With a margin this leaves out the error of the intercept, which certify makes up for.
	f.safe.describe(e.Rows, 0)
	f.safe.metric = f.safe.metric[:0]
	for i := range p.Dim {
		f.safe.metric = append(f.safe.metric, dense.Row(e.Whiten, i, p.Features)[:p.Dim]...)
	}
	if dense.Scale(f.safe.metric, e.Beta); p.Inexact {
		f.safe.estimate = e
	}
	f.pessimistic.Aim(f.safe.rows, f.safe.metric, f.safe.slack)

	// One tilt serves all rows, so that they are all optimistic together half the time.
	f.hoped.describe(e.Rows, 0)
	kernel.VecMat(f.other, f.tilt, f.safe.metric)
	for r := range p.Limits {
		kernel.Axpy(dense.Row(f.hoped.rows, r, p.Dim), optimism*e.Noise/e.Beta, f.other)
	}
	f.optimistic.AimRound(f.hoped.rows, 0, f.hoped.slack)
}

// Confine projects z onto the optimistic set, and returns that.
func (f *Ellipsoid) Confine(z []float64) *Region {
	f.optimistic.Project(z, z)
	return &f.hoped
}

// Play writes to z the safe point to play in a round, for a learner that wants a point.
func (f *Ellipsoid) Play(z, point []float64, round int) {
	f.pessimistic.Project(z, point)
	f.certify(z, point)
	copy(f.last, z)
	switch {
	case !f.model.Estimate.Trusted() && f.model.Room > 0:
		m := f.model
		kernel.Sub(z, point, m.Sampled)
		dense.Shorten(z, m.Room*(1-probeShare))
		kernel.Add(z, z, m.Sampled)
		copy(f.last, z)
		f.explorer.Probe(f.other, round)
		kernel.Axpy(z, probeShare*min(m.Room/m.Ball, 1), f.other)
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
	case (round+f.explorer.id)%scouting == scouting/2 && f.model.Inexact:
		// Play at one point cannot tell slopes from intercepts. So step back, by as much
		// of the way as the doubt about the slopes takes of the slack.
		kernel.MatVec(f.other, f.safe.metric, z)
		floats.Scale(max(1-kernel.Norm(f.other)/slices.Min(f.safe.slack), 0), z)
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

// Center writes the last point that it gave, without its probe.
func (f *Ellipsoid) Center(z []float64) { copy(z, f.last) }

// Region returns the pessimistic set, until the next call of any method.
func (f *Ellipsoid) Region() *Region {
	f.safe.ball, f.safe.sampled, f.safe.room = f.model.SafeRadius(), f.model.Sampled, f.model.Room
	return &f.safe
}

// State passes all that the filter remembers through c. Its model must go first.
func (f *Ellipsoid) State(c *state.Codec) {
	defer c.Leave(c.Enter("filter"))
	c.Floats("tilt", f.tilt)
	if c.Floats("last", f.last); c.Loaded() {
		f.aim()
	}
	f.optimistic.state(c, "optimistic_projection")
	f.pessimistic.state(c, "pessimistic_projection")
}
