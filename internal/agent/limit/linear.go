package limit

import (
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// Linear models limits as linear and constant: it keeps the samples, estimates the
// rows from them, and checks each new reading against that estimate.
type Linear struct {
	*Prior
	Estimate Estimate
	Doubts   Doubts

	// Before there is an estimate, one reading and the declared slopes show the points
	// within Room of Sampled to be safe.
	Sampled []float64
	Room    float64

	// Samples gather in recent, and move to Own once for each grade.
	Own, recent Sums
	detector    detector
	nerve       float64 // the share of the ball to explore before there is an estimate

	w, y, scratch []float64 // workspace
}

// NewLinear returns a model that has seen no reading.
func NewLinear(p *Prior) *Linear {
	m := &Linear{Prior: p, nerve: 1, Estimate: Estimate{Noise: p.Noise, RowNorm: p.RowNorm}}
	f := p.Features
	dense.Allocate(
		dense.Of(&m.Sampled, p.Dim), dense.Of(&m.w, f), dense.Of(&m.y, p.Rows), dense.Of((*[]float64)(&m.recent), p.SumsLen()),
		dense.Of(&m.Estimate.Rows, p.Rows*f), dense.Of(&m.Estimate.Whiten, f*f), dense.Of(&m.scratch, f*(f+2)),
		dense.Of(&m.detector.last, p.Rows), dense.Of(&m.detector.power, p.Rows), dense.Of(&m.detector.echo, p.Rows),
		dense.Of(&m.detector.totals, scales*(2*p.Rows+1)), dense.Of((*[]float64)(&m.Own), p.SumsLen()),
	)
	return m
}

// Samples returns how many readings the model has kept.
func (m *Linear) Samples() float64 { return m.Own.Count() + m.recent.Count() }

// Gather moves the recent samples into Own.
func (m *Linear) Gather() {
	kernel.Add(m.Own, m.Own, m.recent)
	clear(m.recent)
}

// Refit estimates the limits from s, and reports whether it could.
func (m *Linear) Refit(s Sums) bool {
	ok := m.Estimate.fit(m.Prior, s, m.scratch)
	m.Doubts |= m.Estimate.Doubts
	return ok
}

// Spikes returns how many lone wild readings were set aside.
func (m *Linear) Spikes() int { return m.detector.spikes }

// SafeRadius returns the radius within which every point is safe.
func (m *Linear) SafeRadius() float64 {
	if !m.Estimate.Trusted() {
		return m.Ball * m.nerve
	}
	return m.Ball * (m.RowNorm / m.Estimate.RowNorm)
}

// Reach is [Estimate.Reach] for the point z.
func (m *Linear) Reach(z []float64) float64 {
	return m.Estimate.Reach(m.Prior, m.features(z), m.y, m.scratch)
}

// Believe writes a sensor's estimated slopes, and returns its estimated reading at z.
func (m *Linear) Believe(gradient []float64, sensor int, z []float64) float64 {
	row := dense.Row(m.Estimate.Rows, sensor, m.Features)
	copy(gradient, row)
	return kernel.Dot(row, m.features(z))
}

// features returns workspace that holds z, and then the intercept's feature if any.
func (m *Linear) features(z []float64) []float64 {
	m.w[len(m.w)-1] = m.Unit
	copy(m.w, z)
	return m.w
}

// State passes all that the model remembers through c.
func (m *Linear) State(c *state.Codec) {
	defer c.Leave(c.Enter("linear"))
	c.Int("doubts", (*int)(&m.Doubts))
	c.Float("nerve", &m.nerve)
	c.Floats("sampled", m.Sampled)
	c.Float("room", &m.Room)
	c.Floats("recent", m.recent)
	c.Floats("own", m.Own)
	m.Estimate.state(c)
	m.detector.state(c)
}
