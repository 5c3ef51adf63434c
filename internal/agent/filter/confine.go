package filter

import (
	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// Confine projects a learner's point z onto the set in which it moves, within a box.
// That is the optimistic region if there is one, in which z lies already, and otherwise
// that of the [Tracking.Tangents].
func (f *Tracking) Confine(z []float64, optimistic *Region, box bounds.Box, round int) {
	if optimistic != nil && box.IsZero() {
		return
	}
	if optimistic == nil {
		f.near(z, trust*f.gone()) // tangents say little of points far away
	}
	copy(f.wish, z)
	if f.start(z); optimistic == nil {
		tangents := f.Tangents(round)
		for r, slack := range tangents.slack {
			f.cuts.Add(dense.Row(tangents.rows, r, len(z)), slack)
		}
	}
	if !f.project(z, conditions{box: box, region: optimistic}) {
		f.start(f.wish)
		f.project(z, conditions{box: box})
	}
}

// Tangents returns where the likeliest slopes keep the limits, with the margin that
// they need at the last point sampled. It lasts until the next call of any method.
func (f *Tracking) Tangents(round int) *Region {
	m, t, region := f.model, f.model.Tracker, &f.tangents
	if region.rows, region.slack = region.rows[:0], region.slack[:0]; t == nil || !t.Ready() {
		return region
	}
	anchor, _ := t.Anchor()
	if t.Excess(f.excess, anchor, round); m.Windows != nil {
		m.Windows.Choose(anchor, round)
	}
	t.Readings(f.readings, anchor)
	t.Rises(f.rises, anchor)
	for r, l := range m.Limits {
		room := l.Bound - l.Sign*f.readings[l.Sensor]
		if m.Windows != nil {
			// Windows let play move only by as much as it stays further in than they ask.
			const further = 1.5
			f.excess[r] = max(f.excess[r], further*(m.Windows.Excess(f.other, r, anchor)+room)-room)
		}
		kernel.Affine(f.normal, l.Sign, t.Slopes(l.Sensor), 0)
		region.rows = append(region.rows, f.normal...)
		region.slack = append(region.slack, max(l.Sign*f.rises[l.Sensor]-f.excess[r]-f.Reserve[r], 0))
	}
	return region
}
