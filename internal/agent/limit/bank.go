package limit

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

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

var (
	recentFloor  = each(func(rank int, _ float64) float64 { return -recentCap - rarer*float64(rank) })
	overallFloor = each(func(rank int, _ float64) float64 { return -overallCap - rarer*float64(rank) })
)

// A bank holds the filters of some consecutive sensors that answer together, and weighs
// the hypotheses for each sensor by their likelihood.
type bank struct {
	first, sensors int
	kalman

	anchor []float64 // the last point sampled
	course []float64 // a running mean of those, which follows travel but not probes
	seen   float64   // its round
	known  bool      // the levels are

	// For each sensor and then each hypothesis: the log-likelihood less the best one's,
	// of recent samples and of all.
	recent, overall []float64
	// For each sensor: the wild readings in a row, with the sign of their errors, and
	// the readings since the last wild one.
	run, calm []float64

	// These follow from the likelihoods, for each sensor.
	deviations []float64 // the margin that each hypothesis needs, or 0 if it is ruled out
	likeliest  []uint8
}

func newBank(first, sensors, dim int, steepest float64) *bank {
	n, all := slopes+dim, sensors*hypotheses
	b := &bank{first: first, sensors: sensors, kalman: kalman{size: n}, likeliest: make([]uint8, sensors)}
	// Whole entries come first, so that none straddles more lines of the cache than it must.
	dense.Allocate(dense.Of(&b.mean, all*n), dense.Of(&b.covariance, hypotheses*kernel.Triangle(n)),
		dense.Of(&b.recent, all), dense.Of(&b.overall, all), dense.Of(&b.deviations, all),
		dense.Of(&b.anchor, dim), dense.Of(&b.course, dim), dense.Of(&b.run, sensors), dense.Of(&b.calm, sensors))
	for i := slopes; i < n; i++ {
		kernel.Fill(b.diagonal(i), steepest*steepest/4)
	}
	kernel.Fill(b.calm, lone)
	b.weigh(0, b.sensors)
	return b
}

// part returns a bank of its own for some of the sensors.
func (b *bank) part(lo, hi int) *bank {
	p := newBank(b.first+lo, hi-lo, len(b.anchor), 0)
	p.seen, p.known = b.seen, b.known
	copy(p.mean, b.of(lo))
	copy(p.covariance, b.covariance)
	copy(p.anchor, b.anchor)
	copy(p.course, b.course)
	copy(p.recent, b.recent[lo*hypotheses:])
	copy(p.overall, b.overall[lo*hypotheses:])
	copy(p.run, b.run[lo:])
	copy(p.calm, b.calm[lo:])
	p.weigh(0, p.sensors)
	return p
}

// features writes those of the point z in a round, and returns its squared distance
// from the anchor.
func (b *bank) features(f, z []float64, round float64) float64 {
	f[level], f[trend] = 1, round-b.seen
	kernel.Sub(f[slopes:], z, b.anchor)
	return kernel.Dot(f[slopes:], f[slopes:])
}

// A sample is what the sensors of a bank have in common when they take in their readings.
type sample struct {
	features, lean []float64
	spread, gain   kernel.Entry // the variance of a prediction with noise, and one over that
	latest         bool         // one that was overtaken corrects the state without moving it back
	kept           float64      // the share of recent evidence that lasts
}

// together is how many sensors take in a sample at once. Their means stay in the cache meanwhile.
const together = 8

// observe takes the sensors' readings y at the point z of a round.
func (b *bank) observe(t *Tracker, round float64, z, y []float64, moving bool) {
	w := &t.work
	if !b.known {
		b.restart(y, w.lean)
		b.seen, b.known = round, true
		copy(b.anchor, z)
		copy(b.course, z)
		t.believe(b, 0, b.sensors)
		return
	}
	s := sample{features: w.features, lean: w.lean, latest: round >= b.seen, kept: 1}
	if moving {
		s.kept -= 1.0 / memory
	}
	apart := b.features(s.features, z, round)
	rounds := math.Abs(s.features[trend])
	b.variance(&s.spread, s.lean, s.features, rounds)
	kernel.Axpy(s.spread[:], dense.Square(t.curve()*apart/2), bendSquares[:])
	if s.latest {
		move := w.widened[slopes:]
		kernel.Sub(move, z, b.course)
		kernel.Axpy(b.course, courseRate, move)
		travel := courseRate * kernel.Norm(move) / t.gone
		b.advance(s.lean, &s.spread, rounds, dense.Square(t.steep)*travel*ageing/float64(len(z)))
		b.seen = round
		copy(b.anchor, z)
	}
	kernel.Add(s.spread[:], s.spread[:], ones[:])
	b.narrow(&s.gain, s.lean, &s.spread)
	for lo := 0; lo < b.sensors; lo += together {
		hi := min(lo+together, b.sensors)
		b.correct(t, &s, lo, y[lo:hi])
		b.weigh(lo, hi)
		t.believe(b, lo, hi)
	}
}

// correct takes the readings y of the sensors from lo on into their means and their evidence.
func (b *bank) correct(t *Tracker, s *sample, lo int, y []float64) {
	var room [2][together * hypotheses]float64
	errors, misfits := room[0][:len(y)*hypotheses], room[1][:len(y)*hypotheses]
	if b.predict(errors, lo, s.features); s.latest {
		b.relevel(lo, errors)
	}
	kernel.Rows{Width: hypotheses}.Spread(misfits, y)
	kernel.Sub(errors, misfits, errors)
	kernel.BatchStudent(misfits, errors, &s.spread, tails)
	for i := range y {
		b.screen(t, lo+i, kernel.At(errors, i), kernel.At(misfits, i), &s.spread)
	}
	kernel.BatchCompare(b.recent[lo*hypotheses:][:len(misfits)], s.kept, misfits, recentFloor)
	kernel.BatchCompare(b.overall[lo*hypotheses:][:len(misfits)], 1, misfits, overallFloor)
	kernel.BatchAddOuter(b.of(lo), &s.gain, errors, s.lean)
}

// screen deals with a reading of sensor k that no plausible hypothesis explains. One
// alone is set aside. When several agree the plant has jumped, which is believed at
// once if it is toward a limit.
func (b *bank) screen(t *Tracker, k int, errors, misfits, spread *kernel.Entry) {
	best, deviations := int(b.likeliest[k]), kernel.At(b.deviations, k)
	for j := range hypotheses {
		if j = (j + best) % hypotheses; dense.Square(errors[j]*sure) <= dense.Square(wild*deviations[j])*spread[j] {
			b.run[k], b.calm[k] = 0, b.calm[k]+1
			return
		}
	}
	side := math.Copysign(1, errors[best])
	if b.run[k]*side <= 0 {
		b.run[k] = 0
	}
	b.run[k] += side
	run := math.Abs(b.run[k])
	jumped := run >= persist || run >= 2 && t.limited(b.first+k, side)
	frequent := run == 1 && b.calm[k] < lone
	b.calm[k] = 0
	if levels := kernel.At(b.of(k), level)[:]; jumped {
		kernel.Add(levels, levels, errors[:])
	} else if !frequent {
		clear(misfits[:])
	}
	clear(errors[:])
}

// weigh gives each hypothesis the margin at which its likelihood, times its chance
// of a larger error, is that of the likeliest at its full margin. It does so for
// the sensors from lo to before hi.
func (b *bank) weigh(lo, hi int) {
	kernel.Deviations(b.deviations[lo*hypotheses:hi*hypotheses], b.recent[lo*hypotheses:], b.overall[lo*hypotheses:], sure)
	for k := lo; k < hi; k++ {
		b.likeliest[k] = uint8(max(slices.Index(kernel.At(b.recent, k)[:], 0), 0))
	}
}

func (b *bank) state(c *state.Codec) {
	c.Floats("means", b.mean)
	c.Floats("covariances", b.covariance)
	c.Floats("anchor", b.anchor)
	c.Floats("course", b.course)
	c.Float("seen", &b.seen)
	c.Bool("known", &b.known)
	c.Floats("recent", b.recent)
	c.Floats("overall", b.overall)
	c.Floats("run", b.run)
	if c.Floats("calm", b.calm); c.Loaded() {
		b.weigh(0, b.sensors)
	}
}

// larger is max without the cost of its care for NaN.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}
