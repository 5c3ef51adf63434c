package limit

import (
	"math"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// The hypotheses of a bank are every pair of these.
var (
	drifts = [...]float64{0, 0.012, 0.04, 0.12, 0.3, 0.7, 2, 8}
	bends  = [...]float64{0, 0.3, 4}
)

const hypotheses = len(drifts) * len(bends)

const (
	sure  = 5 // the standard deviations of margin under the likeliest hypothesis
	tails = 8 // the degrees of freedom of the likelihood, so that no one reading decides

	// Evidence against a hypothesis is capped, so that a change in the plant soon shows.
	// Recent evidence only just rules it out, and fades over so many samples once the
	// limits are known to move. Overall evidence keeps a lull from lowering the margin.
	recentCap  = sure*sure/2.0 + 2
	rarer      = 2 // both caps rise by this with each faster drift, so that no one reading revives it
	memory     = 200
	overallCap = 300

	wild    = 4  // the standard deviations beyond which a reading is wild
	lone    = 30 // the readings since the last wild one that make another a spike
	persist = 6  // the wild readings in a row that show a jump away from the limits

	courseRate = 0.1 // the weight of the last point in the course
)

// A bank holds a Kalman filter for each hypothesis, on some consecutive sensors that
// answer together, and weighs the hypotheses for each sensor by their likelihood.
type bank struct {
	first, sensors int
	filters        [hypotheses]kalman
	means, covers  []float64 // the filters', end to end

	anchor []float64 // the last point sampled
	course []float64 // a running mean of those, which follows travel but not probes
	seen   float64   // its round
	known  bool      // the levels are

	// For each hypothesis and then each sensor: the log-likelihood less the best one's,
	// of recent samples and of all.
	recent, overall []float64
	// For each sensor: the wild readings in a row, with the sign of their errors, and
	// the readings since the last wild one.
	run, calm []float64

	// These follow from the likelihoods.
	deviations []float64 // the margin that each hypothesis needs, for each sensor
	plausible  [hypotheses]bool
	likeliest  []int // for each sensor
}

func newBank(first, sensors, dim int, steepest float64) *bank {
	b, n := &bank{first: first, sensors: sensors, likeliest: make([]int, sensors)}, slopes+dim
	dense.Allocate(dense.Of(&b.means, hypotheses*sensors*n), dense.Of(&b.covers, hypotheses*n*n), dense.Of(&b.anchor, dim),
		dense.Of(&b.course, dim), dense.Of(&b.recent, hypotheses*sensors), dense.Of(&b.overall, hypotheses*sensors),
		dense.Of(&b.run, sensors), dense.Of(&b.calm, sensors), dense.Of(&b.deviations, hypotheses*sensors))
	for j := range b.filters {
		f := &b.filters[j]
		*f = kalman{drifts[j/len(bends)], bends[j%len(bends)], dense.Row(b.means, j, sensors*n), dense.Row(b.covers, j, n*n)}
		for i := slopes; i < n; i++ {
			f.covariance[i*n+i] = steepest * steepest / 4
		}
	}
	kernel.Fill(b.calm, lone)
	b.weigh()
	return b
}

// part returns a bank of its own for some of the sensors.
func (b *bank) part(lo, hi int) *bank {
	p, n := newBank(b.first+lo, hi-lo, len(b.anchor), 0), slopes+len(b.anchor)
	p.seen, p.known = b.seen, b.known
	copy(p.covers, b.covers)
	copy(p.anchor, b.anchor)
	copy(p.course, b.course)
	copy(p.run, b.run[lo:])
	copy(p.calm, b.calm[lo:])
	for j := range b.filters {
		copy(p.filters[j].mean, b.filters[j].mean[lo*n:])
		copy(dense.Row(p.recent, j, p.sensors), b.recent[j*b.sensors+lo:])
		copy(dense.Row(p.overall, j, p.sensors), b.overall[j*b.sensors+lo:])
	}
	p.weigh()
	return p
}

// features writes those of the point z in a round, and returns its squared distance
// from the anchor.
func (b *bank) features(f, z []float64, round float64) float64 {
	f[level], f[trend] = 1, round-b.seen
	kernel.Sub(f[slopes:], z, b.anchor)
	return kernel.Dot(f[slopes:], f[slopes:])
}

// observe takes the sensors' readings y at the point z of a round.
func (b *bank) observe(t *Tracker, round float64, z, y []float64, moving bool) {
	w, n := &t.work, slopes+len(z)
	apart, latest := b.features(w.features, z, round), round >= b.seen
	if !b.known {
		for j := range b.filters {
			b.filters[j].restart(y, w.leans[:n])
		}
		b.seen, b.known = round, true
		copy(b.anchor, z)
		copy(b.course, z)
		return
	}
	travel := 0.0
	if latest {
		kernel.Sub(w.move, z, b.course)
		kernel.Axpy(b.course, courseRate, w.move)
		travel = courseRate * kernel.Norm(w.move) / t.gone
		b.seen = round
		copy(b.anchor, z)
	}
	errors := w.errors[:hypotheses*b.sensors]
	for j := range b.filters {
		f, readings, lean := &b.filters[j], dense.Row(errors, j, b.sensors), dense.Row(w.leans, j, n)
		ofLevel, ofTrend := f.wander(math.Abs(w.features[trend]))
		f.predict(readings, w.features)
		variance := f.variance(lean, w.features) + ofLevel + dense.Square(t.curve(f)*apart/2)
		// A sample that was overtaken corrects the state without moving it back.
		if latest {
			f.advance(readings, lean, variance, ofTrend, dense.Square(f.bend*t.steep)*travel*ageing/float64(len(z)))
		}
		w.spreads[j] = variance + 1
		kernel.Sub(readings, y, readings)
	}
	b.score(t, errors, moving)
	for j := range b.filters {
		b.filters[j].correct(dense.Row(errors, j, b.sensors), dense.Row(w.leans, j, n), w.spreads[j])
	}
	b.weigh()
}

// score adds the errors to the evidence, and clears those that are to be set aside.
func (b *bank) score(t *Tracker, errors []float64, moving bool) {
	w := &t.work
	misfits := w.misfits[:len(errors)]
	kernel.Mul(misfits, errors, errors)
	for j, spread := range w.spreads {
		row := dense.Row(misfits, j, b.sensors)
		kernel.Affine(row, 1/(tails*spread), row, 1)
	}
	kernel.Log(w.logs[:], w.spreads[:])
	kernel.Log(misfits, misfits)
	for j, log := range w.logs {
		row := dense.Row(misfits, j, b.sensors)
		kernel.Affine(row, (tails+1)/2.0, row, log/2)
	}
	for k := range b.sensors {
		b.screen(t, k, errors, misfits)
	}
	if moving {
		dense.Scale(b.recent, 1-1.0/memory)
	}
	for _, evidence := range [...]struct {
		scores []float64
		floor  float64
	}{{b.recent, -recentCap}, {b.overall, -overallCap}} {
		kernel.Sub(evidence.scores, evidence.scores, misfits)
		for k := range b.sensors {
			best := math.Inf(-1)
			for i := k; i < len(misfits); i += b.sensors {
				best = larger(best, evidence.scores[i])
			}
			for j, i := 0, k; j < hypotheses; j, i = j+1, i+b.sensors {
				evidence.scores[i] = larger(evidence.scores[i]-best, evidence.floor-rarer*float64(j/len(bends)))
			}
		}
	}
}

// screen deals with a reading of sensor k that no plausible hypothesis explains. One
// alone is set aside. When several agree the plant has jumped, which is believed at
// once if it is toward a limit.
func (b *bank) screen(t *Tracker, k int, errors, misfits []float64) {
	best := b.likeliest[k]
	for j := range hypotheses {
		j = (j + best) % hypotheses
		if i := j*b.sensors + k; dense.Square(errors[i]*sure) <= dense.Square(wild*b.deviations[i])*t.work.spreads[j] {
			b.run[k], b.calm[k] = 0, b.calm[k]+1
			return
		}
	}
	side := math.Copysign(1, errors[best*b.sensors+k])
	if b.run[k]*side <= 0 {
		b.run[k] = 0
	}
	b.run[k] += side
	run := math.Abs(b.run[k])
	jumped := run >= persist || run >= 2 && t.limited(b.first+k, side)
	frequent := run == 1 && b.calm[k] < lone
	b.calm[k] = 0
	for j := range b.filters {
		i := j*b.sensors + k
		if jumped {
			b.filters[j].mean[k*(slopes+len(b.anchor))] += errors[i]
		}
		if errors[i] = 0; !jumped && !frequent {
			misfits[i] = 0
		}
	}
}

// weigh gives each hypothesis the margin at which its likelihood, times its chance
// of a larger error, is that of the likeliest at its full margin.
func (b *bank) weigh() {
	for j := hypotheses - 1; j >= 0; j-- {
		b.plausible[j] = false
		for k := range b.sensors {
			i := j*b.sensors + k
			b.deviations[i] = 0
			if squared := sure*sure + 2*larger(b.recent[i], b.overall[i]); squared > 0 {
				b.deviations[i], b.plausible[j] = math.Sqrt(squared), true
			}
			if b.recent[i] == 0 {
				b.likeliest[k] = j
			}
		}
	}
}

func (b *bank) state(c *state.Codec) {
	c.Floats("means", b.means)
	c.Floats("covariances", b.covers)
	c.Floats("anchor", b.anchor)
	c.Floats("course", b.course)
	c.Float("seen", &b.seen)
	c.Bool("known", &b.known)
	c.Floats("recent", b.recent)
	c.Floats("overall", b.overall)
	c.Floats("run", b.run)
	if c.Floats("calm", b.calm); c.Loaded() {
		b.weigh()
	}
}

// larger is max without the cost of its care for NaN.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}
