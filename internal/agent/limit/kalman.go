package limit

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A kalman is a Kalman filter for some sensors, under one hypothesis on how fast their
// readings drift and bend. A sensor's state is its level at the last point sampled,
// its trend in a round, and its slopes, all in units of its noise. Covariances do not
// depend on the readings, so sensors that answer together share one.
type kalman struct {
	drift float64 // the standard deviation of a level's move in a round
	bend  float64 // the change of a slope across the farthest distance gone, in bounds on it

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

const (
	// A trend changes by this share of the drift's square in a round, which gives it about
	// the memory of the level. Drift above 1/trendCap is taken to be rough, not smooth.
	trendRate = 0.25
	trendCap  = 10

	ageing = 0.1 // the share of a bend's square that slopes lose in certainty, across the distance gone
)

// wander returns the variance that drift adds to a level in so many rounds, and to a
// trend.
func (f *kalman) wander(rounds float64) (ofLevel, ofTrend float64) {
	turn := f.drift * f.drift / (1 + trendCap*f.drift) * trendRate
	ofTrend = turn * turn * rounds
	return f.drift*f.drift*rounds + ofTrend*(rounds-1)*(rounds-0.5)/3, ofTrend
}

// predict writes each sensor's expected reading at some features.
func (f *kalman) predict(readings, features []float64) { kernel.MatVec(readings, f.mean, features) }

// variance returns that of a prediction, without what drift and bend have added since
// the last sample. It writes the covariance of the state with the prediction to lean.
func (f *kalman) variance(lean, features []float64) float64 {
	kernel.MatVec(lean, f.covariance, features)
	return max(kernel.Dot(lean, features), 0)
}

// advance makes a prediction the new level, with that variance.
func (f *kalman) advance(readings, lean []float64, variance, ofTrend, ofSlopes float64) {
	n := len(lean)
	for k, reading := range readings {
		f.mean[k*n] = reading
	}
	lean[level] = variance
	for i, c := range lean {
		f.covariance[i], f.covariance[i*n] = c, c
	}
	f.covariance[trend*n+trend] += ofTrend
	for i := slopes; i < n; i++ {
		f.covariance[i*n+i] += ofSlopes
	}
}

// correct takes in the errors of a prediction, whose variance with noise is spread.
func (f *kalman) correct(errors, lean []float64, spread float64) {
	dense.Scale(lean, 1/math.Sqrt(spread)) // so that the covariance stays symmetric to the bit
	kernel.AddOuter(f.mean, 1/math.Sqrt(spread), errors, lean)
	kernel.AddOuter(f.covariance, -1, lean, lean)
}

// restart takes the readings for the levels, knowing nothing else of those.
func (f *kalman) restart(readings, lean []float64) {
	clear(lean)
	f.advance(readings, lean, 1, 0, 0)
}
