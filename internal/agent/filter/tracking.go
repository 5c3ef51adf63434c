package filter

import (
	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/cuts"
	"github.com/tatonne/tatonne/internal/numeric/dense"
)

const (
	// Patience is the rounds of a sensor's silence after which an agent starts for its baseline.
	Patience = 100
	descent  = 900 // and the rounds that it takes to get there
)

// Tracking is the filter that every action passes last. It bounds the step, keeps the
// round's bounds, and allows for drift and bend by the model's tracker and windows.
type Tracking struct {
	// Center is the last point played, without its step back.
	Center []float64
	// Retreat is the share of the way to the baseline by which that was drawn back, for
	// want of news or of a safe point nearby.
	Retreat float64
	// Forced is set if the round's bounds left no point that is known to be safe.
	Forced bool

	// Reserve holds, for each limit, room to leave for what the model does not know.
	Reserve []float64
	// Hold is for how many rounds a probe is kept.
	Hold int

	model    *limit.Model
	space    *Space
	explorer *Explorer

	// Workspace.
	cuts                                     *cuts.Projection // made when first needed
	tangents                                 Region
	barriers                                 []barrier // which bound the step toward each limit
	readings, rises                          []float64 // for each sensor
	heights                                  []float64 // for each row of the known set
	swings                                   []float64 // by how much a probe may move each limit's reading
	wish, other, normal, shift, axis, excess []float64
}

// NewTracking returns the filter of a model.
func NewTracking(model *limit.Model, space *Space, explorer *Explorer) *Tracking {
	f := &Tracking{model: model, space: space, explorer: explorer, Hold: 1, tangents: newRegion(model.Prior)}
	d, size, n := model.Dim, len(space.Baseline), len(model.Limits)
	dense.Allocate(dense.Of(&f.Center, d), dense.Of(&f.wish, d), dense.Of(&f.other, d), dense.Of(&f.normal, d),
		dense.Of(&f.shift, size), dense.Of(&f.axis, size), dense.Of(&f.excess, n), dense.Of(&f.swings, n), dense.Of(&f.Reserve, n),
		dense.Of(&f.readings, model.Rows), dense.Of(&f.rises, model.Rows), dense.Of(&f.heights, len(space.Upper)))
	return f
}

// Play replaces z, which lies in the region if there is one, with the point to play
// in a round. It keeps the first of the boxes that leaves a point of the known set.
func (f *Tracking) Play(z []float64, region *Region, round int, boxes ...bounds.Box) {
	m, t := f.model, f.model.Tracker
	f.Retreat, f.Forced = min(max(m.Silence(round)-Patience, 0)/descent, 1), false
	back := 0.0
	switch {
	case t == nil:
		dense.Scale(z, 1-f.Retreat)
	case t.Ready():
		back = f.track(z, conditions{box: boxes[0], region: region, round: round})
	default:
		dense.Shorten(z, (1-f.Retreat)*f.refuge())
	}
	f.keep(z, region, boxes)
	copy(f.Center, z)
	f.Forced = f.Forced || !f.certified(z, round)

	// At a limit the projection removes the dither, and then drift passes for slope.
	// So step back at random, the way that is known to help.
	if region == nil && back > 0 && f.explorer.draws(-2, round/f.Hold).IntN(2) == 0 {
		dense.Scale(z, 1-back)
		if f.keep(z, nil, boxes); !f.certified(z, round) {
			copy(z, f.Center)
		}
	}
}

// certified reports whether z is safe by any declared bounds on drift and curvature.
func (f *Tracking) certified(z []float64, round int) bool {
	w := f.model.Windows
	if w == nil || w.Certifies(z, round) {
		return true
	}
	w.Choose(z, round)
	return w.Certifies(z, round)
}

// refuge returns the radius within which no reading need vouch for a point.
func (f *Tracking) refuge() float64 {
	if m := f.model; m.Holds() || m.Inexact && m.Linear.Doubts&limit.Steeper == 0 {
		return m.Linear.SafeRadius() / 2
	}
	return 0
}

// keep moves z into the known set and a box, and if it can into the region too.
func (f *Tracking) keep(z []float64, region *Region, boxes []bounds.Box) {
	if boxes[0].IsZero() && f.model.Tracker == nil {
		return
	}
	for _, box := range boxes {
		for _, region := range [...]*Region{region, nil} {
			if f.start(z); f.project(z, conditions{box: box, region: region}) {
				return
			}
			f.Forced = true
		}
	}
}

// State passes all that the filter remembers through c.
func (f *Tracking) State(c *state.Codec) {
	defer c.Leave(c.Enter("tracking"))
	c.Floats("center", f.Center)
	c.Float("retreat", &f.Retreat)
	c.Bool("forced", &f.Forced)
}
