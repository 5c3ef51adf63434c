package limit

import (
	"cmp"
	"math"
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

	work struct {
		features, widened, move, y, readings, leans, errors, misfits []float64
		spreads, logs                                                [hypotheses]float64
	}
	// For each limit, the hypothesis that gave its last bound.
	binding []int
}

// NewTracker returns a tracker that has seen no reading.
func NewTracker(p *Prior) *Tracker {
	t, n := &Tracker{prior: p, gone: p.Ball, binding: make([]int, len(p.Limits))}, slopes+p.Dim
	w := &t.work
	dense.Allocate(dense.Of(&t.units, p.Rows), dense.Of(&w.features, n), dense.Of(&w.widened, n), dense.Of(&w.move, p.Dim), dense.Of(&w.y, p.Rows),
		dense.Of(&w.readings, p.Rows), dense.Of(&w.leans, hypotheses*n), dense.Of(&w.errors, hypotheses*p.Rows), dense.Of(&w.misfits, hypotheses*p.Rows))
	for k, norm := range p.Norms {
		t.units[k] = max(p.Noise, resolution*p.Ball*norm)
		t.steepest = max(t.steepest, norm/t.units[k])
	}
	t.steep = t.steepest
	t.banks = []*bank{newBank(0, p.Rows, p.Dim, t.steepest)}
	return t
}

// mostBanks returns into how many banks the sensors may be split: each into its own,
// unless the covariances would then take more than 8 MB.
func mostBanks(dim, sensors int) int {
	return min(max(1<<20/(hypotheses*(slopes+dim)*(slopes+dim)), 1), sensors)
}

// TrackerBytes estimates the memory of a tracker.
func TrackerBytes(dim, sensors int) float64 {
	n := float64(slopes + dim)
	return 8 * float64(hypotheses) * ((n*n+n+8)*float64(mostBanks(dim, sensors)) + (n+6)*float64(sensors))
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
	for _, b := range t.banks {
		for k, j := range b.likeliest {
			t.steep = larger(t.steep, few*kernel.Norm(dense.Row(b.filters[j].mean, k, slopes+len(z))[slopes:]))
		}
	}
	t.steep = min(t.steep, t.steepest)
}

// curve returns the second derivative that a filter allows for.
func (t *Tracker) curve(f *kalman) float64 { return f.bend * t.steep / t.gone }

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
	return slices.ContainsFunc(t.banks, func(b *bank) bool { return slices.Max(b.likeliest) >= len(bends) })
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

// widen copies the features with the move lengthened, and returns the factor. A move is
// chosen by the estimated slopes, so it seeks out the direction in which they are most
// wrong. There the error is the root of a chi-square, which with more than a dozen
// coordinates exceeds the margin of a direction chosen beforehand.
func (t *Tracker) widen() float64 {
	const tail = 1.5 // about two of its standard deviations
	w, factor := &t.work, max((math.Sqrt(float64(t.prior.Dim))+tail)/sure, 1)
	copy(w.widened, w.features)
	dense.Scale(w.widened[slopes:], factor)
	return factor
}

// Excess writes, for each limit, the most by which the point z may pass it in a round.
func (t *Tracker) Excess(excess, z []float64, round int) {
	w, limits, n := &t.work, t.prior.Limits, slopes+len(z)
	kernel.Fill(excess, math.Inf(-1))
	lo := 0
	for _, b := range t.banks {
		hi := lo
		for hi < len(limits) && limits[hi].Sensor < b.first+b.sensors {
			hi++
		}
		apart := b.features(w.features, z, float64(round))
		t.widen()
		for j, plausible := range b.plausible {
			if !plausible {
				continue
			}
			f, readings, deviations := &b.filters[j], w.readings[:b.sensors], dense.Row(b.deviations, j, b.sensors)
			ofLevel, _ := f.wander(w.features[trend])
			f.predict(readings, w.features)
			margin := math.Sqrt(f.variance(w.leans[:n], w.widened)+ofLevel) + t.curve(f)*apart/2/sure
			for r := lo; r < hi; r++ {
				k := limits[r].Sensor - b.first
				if most := limits[r].Sign*readings[k] + deviations[k]*margin; most > excess[r] && deviations[k] > 0 {
					excess[r], t.binding[r] = most, j
				}
			}
		}
		lo = hi
	}
	for r, l := range limits {
		excess[r] = excess[r]*t.units[l.Sensor] - l.Bound
	}
}

// Gradient writes that of limit r's excess, at the arguments of the last call of Excess.
func (t *Tracker) Gradient(gradient []float64, r int, z []float64, round int) {
	w, l, n := &t.work, t.prior.Limits[r], slopes+len(z)
	b, k := t.find(l.Sensor)
	f, deviations, lean := &b.filters[t.binding[r]], b.deviations[t.binding[r]*b.sensors+k], w.leans[:n]
	b.features(w.features, z, float64(round))
	widening := t.widen()
	ofLevel, _ := f.wander(w.features[trend])
	variance := f.variance(lean, w.widened) + ofLevel
	kernel.Affine(gradient, l.Sign, dense.Row(f.mean, k, n)[slopes:], 0)
	kernel.Axpy(gradient, widening*deviations/math.Sqrt(max(variance, ULP)), lean[slopes:])
	kernel.Axpy(gradient, deviations*t.curve(f)/sure, w.features[slopes:])
	dense.Scale(gradient, t.units[l.Sensor])
}

// Believe writes a sensor's likeliest slopes, and returns its likeliest reading at z.
func (t *Tracker) Believe(gradient []float64, sensor int, z []float64) float64 {
	b, k := t.find(sensor)
	mean := dense.Row(b.filters[b.likeliest[k]].mean, k, slopes+len(z))
	kernel.Affine(gradient, t.units[sensor], mean[slopes:], 0)
	return t.units[sensor]*mean[level] + kernel.Dot(gradient, z) - kernel.Dot(gradient, b.anchor)
}

// Steeper reports whether some reading is steeper than declared, beyond the error of
// its likeliest slopes.
func (t *Tracker) Steeper() bool {
	w, n := &t.work, slopes+t.prior.Dim
	for sensor, norm := range t.prior.Norms {
		b, k := t.find(sensor)
		f := &b.filters[b.likeliest[k]]
		copy(w.features, dense.Row(f.mean, k, n))
		clear(w.features[:slopes])
		length := kernel.Norm(w.features)
		if length-sure*math.Sqrt(f.variance(w.leans[:n], w.features))/length > norm/t.units[sensor] {
			return true
		}
	}
	return false
}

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
		b.state(c)
		c.Leave(mark)
	}
}
