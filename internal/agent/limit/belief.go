package limit

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// believe takes up the likeliest state of a bank's sensors from lo to before hi.
func (t *Tracker) believe(b *bank, lo, hi int) {
	for k := lo; k < hi; k++ {
		sensor, state := b.first+k, b.of(k)[b.likeliest[k]:]
		row, unit, square := t.Slopes(sensor), t.units[sensor], 0.0
		for i := range row {
			slope := unit * state[(slopes+i)*hypotheses]
			row[i], square = slope, square+slope*slope
		}
		t.levels[sensor], t.steepness[sensor] = unit*state[level], math.Sqrt(square)
	}
}

// Slopes returns the likeliest slopes of a sensor, which nobody may change.
func (t *Tracker) Slopes(sensor int) []float64 { return dense.Row(t.slopes, sensor, t.prior.Dim) }

// Steepness returns their length.
func (t *Tracker) Steepness(sensor int) float64 { return t.steepness[sensor] }

// Rises writes by how much each reading rises over a move, at those slopes.
func (t *Tracker) Rises(rises, move []float64) { kernel.MatVec(rises, t.slopes, move) }

// Readings writes each sensor's likeliest reading at z.
func (t *Tracker) Readings(readings, z []float64) {
	for _, b := range t.banks {
		t.read(readings[b.first:][:b.sensors], b, b.first, z)
	}
}

// Believe writes a sensor's likeliest slopes, and returns its likeliest reading at z.
func (t *Tracker) Believe(gradient []float64, sensor int, z []float64) float64 {
	var reading [1]float64
	b, _ := t.find(sensor)
	t.read(reading[:], b, sensor, z)
	copy(gradient, t.Slopes(sensor))
	return reading[0]
}

// read writes the readings of a bank's sensors from one on.
func (t *Tracker) read(readings []float64, b *bank, sensor int, z []float64) {
	move := t.work.widened[slopes:]
	kernel.Sub(move, z, b.anchor)
	kernel.MatVec(readings, t.slopes[sensor*len(z):], move)
	kernel.Add(readings, readings, t.levels[sensor:])
}

// Steeper reports whether some reading is steeper than declared, beyond the error of
// its likeliest slopes.
func (t *Tracker) Steeper() bool {
	w := &t.work
	clear(w.features[:slopes])
	for sensor, norm := range t.prior.Norms {
		b, k := t.find(sensor)
		row, steepness := t.Slopes(sensor), t.steepness[sensor]
		kernel.Affine(w.features[slopes:], 1/steepness, row, 0)
		b.variance(&w.deviation, w.lean, w.features, 0)
		if steepness-sure*math.Sqrt(w.deviation[b.likeliest[k]])*t.units[sensor] > norm {
			return true
		}
	}
	return false
}
