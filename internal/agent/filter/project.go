package filter

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/numeric/cuts"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// conditions say what a projection must keep besides the known set.
type conditions struct {
	box    bounds.Box
	region *Region // or nil

	modelled bool // the barriers, and the bounds of the tracker and of any windows
	round    int
}

const (
	// Curved conditions are kept by their tangents, moved inward so that a few suffice:
	inset       = 1e-4 // as a share of the distance from the baseline
	sensorInset = 0.05 // or in units of a sensor's noise

	passes = 12
)

// start begins a projection of z.
func (f *Tracking) start(z []float64) {
	if f.cuts == nil {
		f.cuts = cuts.New(len(z))
	}
	f.cuts.Start(z, f.gone())
}

// gone returns about how far from the baseline points lie.
func (f *Tracking) gone() float64 {
	if f.model.Tracker == nil {
		return max(f.model.Ball, kernel.Norm(f.Center))
	}
	return f.model.Tracker.Gone()
}

// project moves z to about the nearest point that meets the conditions, and reports
// whether it found one. Any cuts that the projection already has count too.
func (f *Tracking) project(z []float64, c conditions) bool {
	for range passes {
		if !f.settle(c) {
			return false
		}
		if !c.modelled || !f.cutModelled(c.round) {
			copy(z, f.cuts.X)
			return true
		}
	}
	return false
}

// settle meets the conditions that are cheap to check.
func (f *Tracking) settle(c conditions) bool {
	for range 4 * passes {
		if !f.cuts.Solve() {
			return false
		}
		if box, known, barred := f.cutBox(c.box), f.cutKnown(), c.modelled && f.cutBarriers(); !box && !known && !barred && !f.cutRegion(c.region) {
			return true
		}
	}
	return false
}

// Each of the following adds a cut for the conditions that the projection breaks, and
// reports whether there are any.

func (f *Tracking) cutBox(box bounds.Box) (broken bool) {
	if box.IsZero() {
		return false
	}
	s, rounding := f.space, f.rounding()
	s.Expand(f.shift, f.cuts.X)
	for j, shift := range f.shift {
		for _, side := range [...]struct{ sign, bound float64 }{{1, box.Upper[j]}, {-1, box.Lower[j]}} {
			if most := side.sign * (side.bound - s.Baseline[j]) / s.Scale[j]; side.sign*shift > most+rounding {
				f.axis[j] = side.sign
				s.Reduce(f.normal, f.axis)
				f.cuts.Add(f.normal, most)
				f.axis[j], broken = 0, true
			}
		}
	}
	return broken
}

func (f *Tracking) cutKnown() (broken bool) {
	s, z, rounding := f.space, f.cuts.X, f.rounding()
	if s.Center != nil && s.Room(z) < -rounding {
		kernel.Sub(f.normal, z, s.Center)
		dense.Scale(f.normal, 1/kernel.Norm(f.normal))
		f.cuts.Cut(f.normal, inset*min(kernel.Norm(z), s.Radius)-s.Room(z))
		return true
	}
	kernel.MatVec(f.heights, s.Rows, z)
	for k, upper := range s.Upper {
		if f.heights[k] > upper+rounding {
			f.cuts.Add(dense.Row(s.Rows, k, len(z)), upper)
			broken = true
		}
	}
	return broken
}

func (f *Tracking) cutBarriers() (broken bool) {
	t, rounding := f.model.Tracker, f.rounding()
	t.Rises(f.rises, f.cuts.X)
	for _, b := range f.barriers {
		if b.sign*f.rises[b.sensor] > b.bound+rounding*t.Steepness(b.sensor) {
			f.cutAt(b)
			broken = true
		}
	}
	return broken
}

func (f *Tracking) cutAt(b barrier) {
	kernel.Affine(f.normal, b.sign, f.model.Tracker.Slopes(b.sensor), 0)
	f.cuts.Add(f.normal, b.bound)
}

func (f *Tracking) cutRegion(r *Region) bool {
	if r == nil {
		return false
	}
	reach := r.Reach(f.normal, f.cuts.X)
	if reach >= 1-1e-10 { // slacks leave room for that
		return false
	}
	f.cuts.Add(f.normal, reach*(1-inset)*kernel.Dot(f.normal, f.cuts.X))
	return true
}

func (f *Tracking) cutModelled(round int) (broken bool) {
	m, z := f.model, f.cuts.X
	m.Tracker.Excess(f.excess, z, round)
	kernel.Add(f.excess, f.excess, f.Reserve)
	const most = 8 // cuts in a pass; the rest are often met with those
	for range most {
		r := floats.MaxIdx(f.excess)
		if f.excess[r] <= 0 {
			break
		}
		m.Tracker.Gradient(f.normal, r, z, round)
		f.cuts.Cut(f.normal, f.excess[r]+sensorInset*m.Tracker.Unit(m.Limits[r].Sensor))
		f.excess[r], broken = math.Inf(-1), true
	}
	for r := 0; m.Windows != nil && r < len(m.Limits); r++ {
		if excess := m.Windows.Excess(f.normal, r, z) + f.Reserve[r]; excess > 0 {
			f.cuts.Cut(f.normal, excess+sensorInset*m.Tracker.Unit(m.Limits[r].Sensor))
			broken = true
		}
	}
	return broken
}

// rounding is the distance by which a point may miss a flat condition.
func (f *Tracking) rounding() float64 { return 2e-12 * f.gone() }
