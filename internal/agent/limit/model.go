package limit

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Model is all that an agent believes of its limits. It holds up to three accounts
// of them, and an action must be safe by each.
//
// [Linear] proves safety if the limits are linear and constant, and counts until the
// readings refute that. The [Tracker] learns how they drift and bend, and proves
// nothing. [Windows] prove safety from declared bounds on drift and curvature.
type Model struct {
	*Prior
	Linear  *Linear
	Tracker *Tracker // nil while limits that were declared constant seem to be
	Windows *Windows // nil unless bounds were declared

	heard      []float64 // for each sensor, the round in which it last answered
	incomplete float64   // the samples in which one did not
	expired    int       // readings from before this round are of unknown age
}

// NewModel returns a model that has seen no reading.
func NewModel(p *Prior) *Model {
	m := &Model{Prior: p, Linear: NewLinear(p), heard: make([]float64, p.Rows)}
	if !p.Constant {
		m.Tracker = NewTracker(p)
	}
	if p.Drift != nil {
		m.Windows = NewWindows(p)
	}
	return m
}

// Fits reports whether the limits may be linear and constant, whatever their noise.
func (m *Model) Fits() bool { return m.Linear.Doubts&(Moved|Steeper) == 0 && m.Windows == nil }

// Holds reports whether the linear account still counts. Unless it was declared, it
// gives way as soon as it proves nothing: if the readings are noisier than declared, or if
// all sensors seldom answer together, since it learns only from samples in which they do.
func (m *Model) Holds() bool {
	const seldom = 8
	return m.Fits() && (m.Constant || m.Linear.Doubts == 0 && m.incomplete < seldom*(m.Linear.Samples()+Freedom))
}

// Observe takes the readings y at the point z of a round, which arrive just before round now.
func (m *Model) Observe(round, now int, z, y []float64) {
	if round < m.expired || m.remote(z) {
		return
	}
	for k, reading := range y {
		if !math.IsNaN(reading) {
			m.heard[k] = float64(now)
		}
	}
	m.fit(round, z, y)
	if m.Windows != nil {
		m.Windows.Observe(round, z, y)
	}
}

// remote reports whether a point lies far outside where play can be. A sample there is set aside:
// it would outweigh all others, and steps and bend are measured against the farthest one.
func (m *Model) remote(z []float64) bool { return kernel.Norm(z) > 2*m.Radius }

func (m *Model) fit(round int, z, y []float64) {
	if !kernel.Finite(y) {
		m.incomplete++
	} else if m.Fits() {
		m.Linear.Observe(z, y)
	}
	if m.Track(); m.Tracker != nil {
		m.Tracker.Observe(round, z, y, !m.Holds())
	}
}

// Track starts the tracker if the linear account, declared constant, has been refuted.
func (m *Model) Track() {
	if m.Tracker == nil && !m.Holds() {
		m.Tracker = NewTracker(m.Prior)
	}
}

// Recall takes the next sample of a log. The log is of unknown age, so it teaches
// slopes, and how fast levels move, but not where they now stand.
func (m *Model) Recall(now int, z, y []float64) {
	if m.Tracker != nil {
		m.Tracker.Shift(-1)
	}
	if !m.remote(z) {
		m.fit(now-1, z, y)
	}
}

// Expire forgets where the readings stand, after a gap of unknown length before round now.
func (m *Model) Expire(now int) {
	if m.Tracker != nil {
		m.Tracker.Expire()
		m.expired = now
	}
	if m.Windows != nil && now > 0 {
		m.Windows = NewWindows(m.Prior)
		m.Windows.age = math.MaxFloat32
	}
}

// Believe writes a sensor's likeliest slopes, and returns its likeliest reading at z,
// if anything is known of them.
func (m *Model) Believe(gradient []float64, sensor int, z []float64) (y float64, ok bool) {
	if m.Tracker != nil && m.Tracker.Ready() {
		return m.Tracker.Believe(gradient, sensor, z), true
	}
	return m.Linear.Believe(gradient, sensor, z), m.Holds() && m.Linear.Estimate.Trusted()
}

// Silence returns for how many rounds the quietest sensor has not answered.
func (m *Model) Silence(now int) float64 { return float64(now) - slices.Min(m.heard) }

// State passes all that the model remembers through c.
func (m *Model) State(c *state.Codec) {
	c.Floats("heard", m.heard)
	c.Float("incomplete", &m.incomplete)
	c.Int("expired", &m.expired)
	m.Linear.State(c)
	tracking := m.Tracker != nil
	if c.Bool("tracking", &tracking); tracking {
		if m.Tracker == nil {
			m.Tracker = NewTracker(m.Prior)
		}
		m.Tracker.State(c)
	}
	if m.Windows != nil {
		m.Windows.State(c)
	}
}
