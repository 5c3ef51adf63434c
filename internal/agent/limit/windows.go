package limit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// spans is the number of windows on a sensor, whose blocks hold 1, 4, 16, … readings.
const spans = 6

// The places in the sums of a block of samples.
const (
	sumCount = iota
	sumReadings
	sumRounds
	sumSquares // of the points' lengths
	sumPoints
)

// Windows bound readings with certainty, from declared bounds on their drift and
// curvature. A window is a sensor's latest samples: its last full block, and the block
// that is filling. Their mean bounds the reading at their mean point, and the declared
// slopes carry that bound to other points. docs/safety.md has the proof.
type Windows struct {
	prior  *Prior
	blocks []float64 // for each sensor and span, the full block and then the other
	counts []float64 // of each sensor's readings
	age    float64   // of the baseline's exact readings, in round 0

	// For each limit, the window in use: its mean point, and the bound there.
	centers, bounds []float64
	sum             []float64 // workspace
}

// NewWindows returns windows that hold no sample.
func NewWindows(p *Prior) *Windows {
	w, n := &Windows{prior: p}, sumPoints+p.Dim
	dense.Allocate(dense.Of(&w.blocks, p.Rows*spans*2*n), dense.Of(&w.counts, p.Rows),
		dense.Of(&w.centers, len(p.Limits)*p.Dim), dense.Of(&w.bounds, len(p.Limits)), dense.Of(&w.sum, n))
	return w
}

func (w *Windows) window(sensor, span int) (full, filling []float64) {
	i, n := 2*(sensor*spans+span), len(w.sum)
	return dense.Row(w.blocks, i, n), dense.Row(w.blocks, i+1, n)
}

// Observe takes the readings y at the point z of a round. None is set aside, since
// the choice of samples must not depend on their noise.
func (w *Windows) Observe(round int, z, y []float64) {
	w.sum[sumCount], w.sum[sumRounds], w.sum[sumSquares] = 1, float64(round), kernel.Dot(z, z)
	copy(w.sum[sumPoints:], z)
	for k, reading := range y {
		if math.IsNaN(reading) {
			continue
		}
		w.sum[sumReadings] = reading
		w.counts[k]++
		for span := range spans {
			full, filling := w.window(k, span)
			if kernel.Add(filling, filling, w.sum); filling[sumCount] == float64(int(1)<<(2*span)) {
				copy(full, filling)
				clear(filling)
			}
		}
	}
}

// Choose gives each limit the window that bounds it best at the point z in a round.
// The baseline serves as one too.
func (w *Windows) Choose(z []float64, round int) {
	p := w.prior
	for r, l := range p.Limits {
		k, center := l.Sensor, dense.Row(w.centers, r, p.Dim)
		clear(center)
		w.bounds[r] = w.base(l, round)
		least := w.bounds[r] + p.Norms[k]*kernel.Norm(z)
		shares := float64(p.Agents*p.Rows*2*spans) * w.counts[k] * (w.counts[k] + 1)
		deviations := math.Sqrt(2 * math.Log(shares/p.Risk))
		for span := range spans {
			full, filling := w.window(k, span)
			kernel.Add(w.sum, full, filling)
			count, mean := w.sum[sumCount], w.sum[sumPoints:]
			if count == 0 {
				break
			}
			dense.Scale(w.sum, 1/count)
			scatter := max(w.sum[sumSquares]*(1+count*ULP)-kernel.Dot(mean, mean), 0)
			bound := l.Sign*w.sum[sumReadings] + deviations*p.Noise/math.Sqrt(count) + p.Grain +
				p.Drift[k]*(float64(round)-w.sum[sumRounds]) + min(p.Curvature[k]*scatter/2, p.Norms[k]*math.Sqrt(scatter))
			if there := bound + p.Norms[k]*floats.Distance(z, mean, 2); there < least {
				least, w.bounds[r] = there, bound
				copy(center, mean)
			}
		}
	}
}

// base returns the most that a limit's reading is at the baseline in a round. A
// margin holds in every round, and exact readings in the first.
func (w *Windows) base(l Limit, round int) float64 {
	if w.prior.Inexact {
		return l.Base()
	}
	return min(l.Base()+w.prior.Drift[l.Sensor]*(w.age+float64(round)), l.Bound)
}

// Excess returns the most by which the point z may pass limit r, by its chosen window,
// and writes the gradient of that.
func (w *Windows) Excess(gradient []float64, r int, z []float64) float64 {
	l := w.prior.Limits[r]
	kernel.Sub(gradient, z, dense.Row(w.centers, r, len(z)))
	distance, norm := kernel.Norm(gradient), w.prior.Norms[l.Sensor]
	dense.Scale(gradient, norm/max(distance, math.SmallestNonzeroFloat64*1e100))
	return w.bounds[r] + norm*distance - l.Bound
}

// Certifies reports whether z is safe in the round of the last choice: by the chosen
// windows, or by a point on the chord from one of them to the baseline.
func (w *Windows) Certifies(z []float64, round int) bool {
	p, aside := w.prior, w.sum[sumPoints:]
	for r, l := range p.Limits {
		if w.Excess(aside, r, z) <= 0 {
			continue
		}
		center, norm := dense.Row(w.centers, r, p.Dim), p.Norms[l.Sensor]
		length := kernel.Dot(center, center)
		share := min(max(kernel.Dot(z, center)/length, 0), 1)
		floats.AddScaledTo(aside, z, -share, center)
		sag := share * (1 - share) * min(p.Curvature[l.Sensor]*length/2, 2*norm*math.Sqrt(length))
		if !(share*w.bounds[r]+(1-share)*w.base(l, round)+sag+norm*kernel.Norm(aside) <= l.Bound) {
			return false
		}
	}
	return true
}

// State passes all that the windows remember through c.
func (w *Windows) State(c *state.Codec) {
	c.Floats("windows.blocks", w.blocks)
	c.Float("windows.age", &w.age)
	c.Floats("windows.counts", w.counts)
}
