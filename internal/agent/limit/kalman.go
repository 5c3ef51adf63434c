package limit

import (
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// hypotheses is how many there are on how fast readings drift and bend. They are the problems
// of a batch, so each quantity that depends on them is a [kernel.Entry].
const hypotheses = kernel.Problems

// The hypotheses are every pair of these.
var (
	// The standard deviation of a level's move in a round.
	drifts = [hypotheses / len(bends)]float64{0, 0.012, 0.04, 0.12, 0.3, 0.7, 2, 8}
	// The change of a slope across the farthest distance gone, in bounds on it.
	bends = [...]float64{0, 0.3, 4}
)

const (
	// A trend changes by this share of the drift's square in a round, which gives it about
	// the memory of the level. Drift above 1/trendCap is taken to be rough, not smooth.
	trendRate = 0.25
	trendCap  = 10

	ageing = 0.1 // the share of a bend's square that slopes lose in certainty, across the distance gone
)

// each returns a function of every hypothesis, given the rank of its drift and its bend.
func each(f func(rank int, bend float64) float64) *kernel.Entry {
	var e kernel.Entry
	for j := range e {
		e[j] = f(j/len(bends), bends[j%len(bends)])
	}
	return &e
}

var (
	ones        = each(func(int, float64) float64 { return 1 })
	bendSizes   = each(func(_ int, bend float64) float64 { return bend })
	bendSquares = each(func(_ int, bend float64) float64 { return bend * bend })

	// The variances that a round adds.
	levelWander = each(func(rank int, _ float64) float64 { return drifts[rank] * drifts[rank] })
	trendWander = each(func(rank int, _ float64) float64 {
		turn := drifts[rank] * drifts[rank] / (1 + trendCap*drifts[rank]) * trendRate
		return turn * turn
	})
)

// A kalman is a Kalman filter for some sensors, under every hypothesis. A sensor's state is
// its level at the last point sampled, its trend in a round, and its slopes, all in units of
// its noise. Covariances do not depend on the readings, so sensors that answer together
// share one.
type kalman struct {
	size       int       // of a state
	mean       []float64 // a state for each sensor
	covariance []float64
}

// The places in a state, and in the features that predict a reading from it: 1, the
// rounds since the last sample, and the move from its point.
const (
	level = iota
	trend
	slopes
)

// of returns the state of sensor k, and those that follow.
func (f *kalman) of(k int) []float64 { return f.mean[k*f.size*hypotheses:] }

// diagonal returns the variance of place i in a state.
func (f *kalman) diagonal(i int) []float64 { return kernel.At(f.covariance, kernel.Triangle(i)+i)[:] }

// predict writes the expected readings of the sensors from k on. Features that are left out are 0.
func (f *kalman) predict(readings []float64, k int, features []float64) {
	kernel.BatchMatVec(readings, f.of(k), f.size, features)
}

// variance writes that of a prediction so many rounds from the last sample, without what
// bend adds. It writes the covariance of the state with the prediction to lean.
func (f *kalman) variance(variance *kernel.Entry, lean, features []float64, rounds float64) {
	kernel.BatchSymVec(lean, f.covariance, features)
	kernel.BatchMatVec(variance[:], lean, len(features), features)
	turns := rounds * (rounds - 1) * (rounds - 0.5) / 3
	for j, v := range variance {
		variance[j] = larger(v, 0) + rounds*levelWander[j] + turns*trendWander[j]
	}
}

// advance makes a prediction the level, with that variance. It adds the trend's wander in
// so many rounds, and a share of each bend's square to the slopes' variances.
func (f *kalman) advance(lean []float64, variance *kernel.Entry, rounds, bent float64) {
	*kernel.At(lean, level) = *variance
	for i := range f.size {
		*kernel.At(f.covariance, kernel.Triangle(i)) = *kernel.At(lean, i)
	}
	kernel.Axpy(f.diagonal(trend), rounds, trendWander[:])
	for i := slopes; i < f.size; i++ {
		kernel.Axpy(f.diagonal(i), bent, bendSquares[:])
	}
}

// relevel sets the levels of the sensors from k on.
func (f *kalman) relevel(k int, levels []float64) {
	kernel.CopyRows(f.of(k), f.size*hypotheses, levels, hypotheses)
}

// narrow takes a reading into the covariance, given the variance of its prediction with
// noise. It writes the gain by which the errors and the lean then correct the means.
func (f *kalman) narrow(gain *kernel.Entry, lean []float64, spread *kernel.Entry) {
	kernel.Affine(gain[:], -1, spread[:], 0)
	kernel.Div(gain[:], ones[:], gain[:])
	kernel.BatchAddSquare(f.covariance, gain, lean)
	kernel.Affine(gain[:], -1, gain[:], 0)
}

// restart takes the readings for the levels, knowing nothing else of those.
func (f *kalman) restart(y, lean []float64) {
	clear(lean)
	f.advance(lean, ones, 0, 0)
	for k, reading := range y {
		kernel.Fill(kernel.At(f.of(k), level)[:], reading)
	}
}
