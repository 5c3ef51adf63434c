package filter

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	// These are shares of the farthest that the agent has gone.
	trust    = 0.4   // the most that it moves before it can hear of that
	frontier = 0.08  // the most that it then goes farther than ever, once half the room is used
	probe    = 0.012 // the longest probe in a random direction
	longest  = 0.02  // and the longest toward the baseline

	// These say by what share of its margin a probe should move a reading. Margins count
	// up to so many times the noise, lest probes that widen them grow with them.
	swing   = 0.25 // one in a random direction
	backoff = 0.15 // one toward the baseline
	widest  = 6

	// A step must leave half the margin even if slopes are as steep as declared, up to
	// so many times what they seem. So the agent nears a limit ever more slowly.
	steeper = 6
)

// A stride says how far to move from the last point sampled.
type stride struct {
	free    float64 // what the declared slopes vouch for
	farther float64 // the share by which to go beyond the farthest point
	back    float64 // the share of the way to the baseline by which to probe
}

// A barrier bounds by how much a reading may rise from the baseline, at its likeliest slopes.
type barrier struct {
	sensor      int
	sign, bound float64
}

// measure returns the stride that all limits allow in a round.
func (f *Tracking) measure(round int) stride {
	m, t := f.model, f.model.Tracker
	anchor, _ := t.Anchor()
	t.Excess(f.excess, anchor, round)
	t.Readings(f.readings, anchor)
	t.Rises(f.rises, anchor)
	s := stride{math.Inf(1), trust, longest}
	f.barriers = f.barriers[:0]
	for r, l := range m.Limits {
		k := l.Sensor
		room, used := l.Bound-l.Sign*f.readings[k], l.Sign*f.rises[k]
		margin := room + f.excess[r]
		if used > 0 {
			s.farther = min(s.farther, frontier*max(room/used, 1))
		}
		play := max(min(margin, widest*t.Unit(k)), room/4)
		s.free = min(s.free, -f.excess[r]/m.Norms[k]/2)
		f.swings[r] = swing * play
		s.back = min(s.back, backoff*play/max(l.Slack, used))

		// A limit that is far off by the declared slopes needs no barrier.
		if room -= f.Reserve[r]; room > margin && room-margin/2 < m.Norms[k]*2*t.Gone() {
			caution := min(max(m.Norms[k]/t.Steepness(k), 1), steeper)
			f.barriers = append(f.barriers, barrier{k, l.Sign, used + (room-margin/2)/caution})
		}
	}
	return s
}

// track takes a bounded step toward z, as far as the tracker finds safe. It returns the
// share of the way to the baseline by which to probe from there.
func (f *Tracking) track(z []float64, c conditions) (back float64) {
	m, t, s := f.model, f.model.Tracker, f.measure(c.round)
	anchor, seen := t.Anchor()
	if c.region == nil || m.Linear.Estimate.Trusted() {
		f.near(z, max(trust*t.Gone(), s.free)/max(float64(c.round)-seen, 1))
		dense.Shorten(z, t.Gone()+max(s.farther*t.Gone(), s.free))
	}
	if c.region == nil || t.Drifting() {
		f.dither(z, c.round)
	}
	if f.Retreat > 0 {
		dense.Shorten(z, (1-f.Retreat)*kernel.Norm(anchor))
	}
	if m.Windows != nil {
		m.Windows.Choose(z, c.round)
	}
	copy(f.wish, z)
	f.start(z)
	if c.modelled = true; !f.project(z, c) && !f.approach(z, c.round) {
		f.retreat(z, c.round)
	}
	if kernel.Norm(z) < f.refuge() {
		copy(z, f.wish)
		dense.Shorten(z, f.refuge())
	}
	return s.back
}

// dither adds a random probe to z. It goes mostly along the limits, where it costs little
// and shows how the coordinates' slopes compare, which is what places the optimum.
func (f *Tracking) dither(z []float64, round int) {
	m, random := f.model, f.explorer.draws(f.explorer.id, round/f.Hold)
	length := probe * f.gone()
	for i := range f.other {
		f.other[i] = length / math.Sqrt(float64(len(z))) * float64(1-2*random.IntN(2))
	}
	f.start(f.other)
	for r, l := range m.Limits {
		if m.Tracker.Steepness(l.Sensor)*length > f.swings[r] {
			f.cutAt(barrier{l.Sensor, 1, f.swings[r]})
			f.cutAt(barrier{l.Sensor, -1, f.swings[r]})
		}
	}
	if f.cuts.Solve() {
		kernel.Add(z, z, f.cuts.X)
	}
}

// approach writes a safe point on the way from the last one sampled to the wish, and
// reports whether there is any. It serves where cuts close in too slowly on a thin region.
func (f *Tracking) approach(z []float64, round int) bool {
	anchor, _ := f.model.Tracker.Anchor()
	kernel.Sub(f.other, f.wish, anchor)
	share := 1.0
	for _, b := range f.barriers {
		slopes := f.model.Tracker.Slopes(b.sensor)
		if rise := b.sign * kernel.Dot(slopes, f.other); rise > 0 {
			share = min(share, (b.bound-b.sign*kernel.Dot(slopes, anchor))/rise)
		}
	}
	const halvings = 6
	for range halvings {
		floats.AddScaledTo(z, anchor, share, f.other)
		f.model.Tracker.Excess(f.excess, z, round)
		if kernel.Add(f.excess, f.excess, f.Reserve); floats.Max(f.excess) <= 0 && f.certified(z, round) {
			return true
		}
		share /= 2
	}
	return false
}

// retreat writes the point to play when no safe one near the wish was found. The way
// to the baseline is known to help, whatever the slopes seem to be.
func (f *Tracking) retreat(z []float64, round int) {
	anchor, _ := f.model.Tracker.Anchor()
	f.model.Tracker.Excess(f.excess, anchor, round)
	share := 0.0
	for r, l := range f.model.Limits {
		excess := max(f.excess[r]+f.Reserve[r], 0)
		share = max(share, excess/(excess+l.Slack))
	}
	share = max(share, f.Retreat)
	floats.ScaleTo(z, 1-share, anchor)
	for more := 1.0 / 1024; share < 1 && !f.certified(z, round); more *= 2 {
		share = min(share+more, 1)
		floats.ScaleTo(z, 1-share, anchor)
	}
	f.Retreat = share
}

// near moves z toward the center, until it is within a distance.
func (f *Tracking) near(z []float64, distance float64) {
	if apart := floats.Distance(z, f.Center, 2); apart > distance {
		kernel.Sub(z, z, f.Center)
		floats.AddScaledTo(z, f.Center, distance/apart, z)
	}
}
