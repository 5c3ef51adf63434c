package limit

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// widening returns the factor by which a move is lengthened to find its margin. A move is
// chosen by the estimated slopes, so it seeks out the direction in which they are most
// wrong. There the error is the root of a chi-square, which with more than a dozen
// coordinates exceeds the margin of a direction chosen beforehand.
func (t *Tracker) widening() float64 {
	const tail = 1.5 // about two of its standard deviations
	return max((math.Sqrt(float64(t.prior.Dim))+tail)/sure, 1)
}

// bound fills the workspace with a bank's margins at the first n of its features, whose
// move has that squared length.
func (t *Tracker) bound(b *bank, n int, apart float64) {
	w := &t.work
	copy(w.widened, w.features[:slopes])
	kernel.Affine(w.widened[slopes:], t.widening(), w.features[slopes:], 0)
	b.variance(&w.deviation, w.lean, w.widened[:n], w.features[trend])
	kernel.Sqrt(w.deviation[:], w.deviation[:])
	w.margin = w.deviation
	kernel.Axpy(w.margin[:], t.curve()*apart/2/sure, bendSizes[:])
	if w.bounded = b; n < b.size {
		w.bounded = nil // since a gradient needs all of the lean
	}
}

// Excess writes, for each limit, the most by which the point z may pass it in a round.
func (t *Tracker) Excess(excess, z []float64, round int) {
	w := &t.work
	for _, b := range t.banks {
		n, apart := b.size, b.features(w.features, z, float64(round))
		if apart == 0 {
			n = slopes
		}
		t.bound(b, n, apart)
		kernel.BatchExtent(w.extents[2*b.first:][:2*b.sensors], b.mean, b.size, w.features[:n], b.deviations, &w.margin)
	}
	for r, l := range t.prior.Limits {
		most := w.extents[2*l.Sensor]
		if l.Sign < 0 {
			most = w.extents[2*l.Sensor+1]
		}
		excess[r] = most*t.units[l.Sensor] - l.Bound
	}
}

// Gradient writes that of limit r's excess, at the arguments of the last call of Excess.
func (t *Tracker) Gradient(gradient []float64, r int, z []float64, round int) {
	w, l := &t.work, t.prior.Limits[r]
	b, k := t.find(l.Sensor)
	if w.bounded != b {
		t.bound(b, b.size, b.features(w.features, z, float64(round)))
	}
	var readings kernel.Entry
	b.predict(readings[:], k, w.features)
	deviations, binding, most := kernel.At(b.deviations, k), 0, math.Inf(-1)
	for j, d := range deviations {
		if bound := l.Sign*readings[j] + d*w.margin[j]; d > 0 && bound > most {
			binding, most = j, bound
		}
	}
	unit, d := t.units[l.Sensor], deviations[binding]
	doubt, bend := t.widening()*d/max(w.deviation[binding], math.Sqrt(ULP)), d*bendSizes[binding]*t.curve()/sure
	mean := b.of(k)
	for i := range gradient {
		at := (slopes+i)*hypotheses + binding
		gradient[i] = unit * (l.Sign*mean[at] + doubt*w.lean[at] + bend*w.features[slopes+i])
	}
}
