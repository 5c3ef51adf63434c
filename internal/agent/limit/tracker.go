package limit

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// resolution is the least noise that a tracker reckons with, as a share of the slack.
// Drift is measured in units of the noise, and exact sensors have none.
const resolution = 0.002

// A Tracker follows limits that drift and bend. It keeps a local affine model of each
// reading under several hypotheses on how fast they do, and bounds the reading by the
// most cautious hypothesis that the readings leave plausible.
type Tracker struct {
	prior    *Prior
	units    []float64 // for each sensor, the noise that it reckons with
	steepest float64   // the bound on slopes, in those units
	steep    float64   // or less, if the readings show that bound to be loose

	banks []*bank // one, until the sensors first fail to answer together
	gone  float64 // the farthest point sampled, or the safe ball's radius

	// For each sensor, under its likeliest hypothesis and in the units of the prior.
	levels, slopes, steepness []float64

	work struct {
		features, widened, y, extents, lean []float64

		// A bank's prediction at the features has this standard deviation, and with bend
		// this margin for each deviation.
		bounded           *bank
		deviation, margin kernel.Entry
	}
}

// NewTracker returns a tracker that has seen no reading.
func NewTracker(p *Prior) *Tracker {
	t, n := &Tracker{prior: p, gone: p.Ball}, slopes+p.Dim
	w := &t.work
	dense.Allocate(dense.Of(&w.lean, hypotheses*n), dense.Of(&w.features, n), dense.Of(&w.widened, n), dense.Of(&w.y, p.Rows), dense.Of(&w.extents, 2*p.Rows),
		dense.Of(&t.units, p.Rows), dense.Of(&t.levels, p.Rows), dense.Of(&t.slopes, p.Rows*p.Dim), dense.Of(&t.steepness, p.Rows))
	for k, norm := range p.Norms {
		t.units[k] = max(p.Noise, resolution*p.Ball*norm)
		t.steepest = max(t.steepest, norm/t.units[k])
	}
	t.steep = t.steepest
	t.banks = []*bank{newBank(0, p.Rows, p.Dim, t.steepest)}
	return t
}

// mostBanks returns into how many banks the sensors may be split: each into its own,
// unless the covariances would then take more than about 4 MB.
func mostBanks(dim, sensors int) int {
	return min(max(1<<20/(hypotheses*(slopes+dim)*(slopes+dim)), 1), sensors)
}

// TrackerBytes estimates the memory of a tracker.
func TrackerBytes(dim, sensors int) float64 {
	n := float64(slopes + dim)
	return 8 * float64(hypotheses) * ((n*(n+3)/2+2)*float64(mostBanks(dim, sensors)) + (n+6)*float64(sensors))
}

func (t *Tracker) split() {
	whole, count := t.banks[0], mostBanks(t.prior.Dim, t.prior.Rows)
	t.banks = make([]*bank, count)
	for i := range t.banks {
		t.banks[i] = whole.part(i*whole.sensors/count, (i+1)*whole.sensors/count)
	}
}

// Observe takes the readings y at the point z of a round. If the limits are known to
// move, old evidence of their being still fades.
func (t *Tracker) Observe(round int, z, y []float64, moving bool) {
	kernel.Div(t.work.y, y, t.units)
	if len(t.banks) == 1 && !kernel.Finite(y) && mostBanks(t.prior.Dim, t.prior.Rows) > 1 {
		t.split()
	}
	t.gone = max(t.gone, kernel.Norm(z))
	for _, b := range t.banks {
		if y := t.work.y[b.first:][:b.sensors]; kernel.Finite(y) {
			b.observe(t, float64(round), z, y, moving)
		}
	}
	// Bend is measured against a few times the slopes seen, or those that would have used
	// up the slack by now.
	const few = 4
	t.steep = t.steepest * t.prior.Ball / t.gone
	for k, steepness := range t.steepness {
		t.steep = larger(t.steep, few*steepness/t.units[k])
	}
	t.steep = min(t.steep, t.steepest)
}

// curve returns the second derivative that a bend of 1 stands for.
func (t *Tracker) curve() float64 { return t.steep / t.gone }

// limited reports whether a sensor has a limit on one side.
func (t *Tracker) limited(sensor int, sign float64) bool {
	return slices.ContainsFunc(t.prior.Limits, func(l Limit) bool { return l.Sensor == sensor && l.Sign == sign })
}

// Shift moves all that has been seen by so many rounds.
func (t *Tracker) Shift(rounds float64) {
	for _, b := range t.banks {
		b.seen += rounds
	}
}

// Expire forgets the levels, and keeps the slopes and the evidence.
func (t *Tracker) Expire() {
	for _, b := range t.banks {
		b.known = false
	}
}

// Ready reports whether the level of every reading is known. Bounds need that.
func (t *Tracker) Ready() bool {
	return !slices.ContainsFunc(t.banks, func(b *bank) bool { return !b.known })
}

// Drifting reports whether some reading most likely drifts.
func (t *Tracker) Drifting() bool {
	return slices.ContainsFunc(t.banks, func(b *bank) bool { return int(slices.Max(b.likeliest)) >= len(bends) })
}

// Anchor returns the point and the round of the newest sample.
func (t *Tracker) Anchor() (z []float64, round float64) {
	b := slices.MaxFunc(t.banks, func(a, b *bank) int { return cmp.Compare(a.seen, b.seen) })
	return b.anchor, b.seen
}

// Gone returns how far from the baseline samples have been taken.
func (t *Tracker) Gone() float64 { return t.gone }

// Unit returns the noise that the tracker reckons with in a sensor.
func (t *Tracker) Unit(sensor int) float64 { return t.units[sensor] }

// find returns a sensor's bank, and its place there.
func (t *Tracker) find(sensor int) (*bank, int) {
	b := t.banks[sort.Search(len(t.banks), func(i int) bool { return t.banks[i].first > sensor })-1]
	return b, sensor - b.first
}

// State passes all that the tracker remembers through c.
func (t *Tracker) State(c *state.Codec) {
	defer c.Leave(c.Enter("tracker"))
	c.Floats("units", t.units)
	c.Float("steepest", &t.steepest)
	c.Float("steep", &t.steep)
	c.Float("gone", &t.gone)
	split := len(t.banks) > 1
	if c.Bool("split", &split); split && len(t.banks) == 1 {
		t.split()
	}
	for i, b := range t.banks {
		mark := c.EnterItem("bank", i)
		if b.state(c); c.Loaded() {
			t.believe(b, 0, b.sensors)
		}
		c.Leave(mark)
	}
}
