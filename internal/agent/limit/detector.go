package limit

import (
	"math"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	scales     = 9    // the time scales of a detector: 1, 4, 16, … readings
	longScale  = 16   // the readings that give a fair measure of their own scatter
	leastNerve = 0.01 // the share of the ball that a member explores in spite of any reading

	// Wild readings are set aside until more than this many have come of late, which
	// means over about so many readings.
	tolerated, lately = 2, 20

	// Errors drift if those of so many readings are correlated by this much with the next.
	correlation, correlated = 0.3, 200
)

// A change detector compares each new reading with what the estimate foretold. A jump
// shows in a few readings, and a slow drift or a slight bend in the mean of many.
type detector struct {
	seen   int
	totals []float64 // of each time scale in turn

	// For each sensor: the last error, and fading sums of its square and of its product
	// with the one before.
	last, power, echo []float64

	spikes int     // the wild readings that were set aside
	alarm  float64 // a fading count of them
}

// A stretch holds sums over some readings.
type stretch struct {
	all             []float64
	errors, squares []float64 // for each sensor
	width           *float64  // of the estimate
}

func (d *detector) stretch(scale int) stretch {
	n := len(d.totals) / scales / 2
	all := dense.Row(d.totals, scale, 2*n+1)
	return stretch{all, all[:n], all[n : 2*n], &all[2*n]}
}

// forgive reports whether a wild reading may be a faulty sensor's.
func (d *detector) forgive() bool {
	if d.alarm++; d.alarm > tolerated {
		return false
	}
	d.spikes++
	return true
}

// Observe checks the readings y at the point z, and keeps them unless they are a spike.
func (m *Linear) Observe(z, y []float64) {
	m.detector.alarm *= 1 - 1.0/lately
	check := m.screen
	if m.Estimate.Trusted() {
		check = m.compare
	}
	if w := m.features(z); check(w, y) {
		m.recent.Add(m.Prior, w, y)
	}
}

// screen checks readings y that come before any estimate, and reports whether to
// keep them. One far past its limit shrinks the ball; whether it shows a long row
// or much noise is for the first estimate to say.
func (m *Linear) screen(w, y []float64) bool {
	length, chance, wild := kernel.Norm(w[:m.Dim]), m.deviations()*m.Noise, false
	room := m.Radius
	for _, l := range m.Limits {
		rise := l.Sign*y[l.Sensor] - l.Base()
		if rise > l.Slack+chance {
			m.nerve = max(min(m.nerve, length/m.Ball*l.Slack/rise/2), leastNerve)
		}
		room = min(room, (l.Slack-rise-chance-m.Grain)/m.Norms[l.Sensor]/2) // half, as the noise is yet unchecked
		most := m.Norms[l.Sensor]*length + chance + m.Grain
		wild = wild || rise > most || rise < -most && !m.Inexact
	}
	if wild || m.Constant {
		m.Room = 0
	} else if room > 0 {
		m.Room = room
		copy(m.Sampled, w)
	}
	return !wild || !m.detector.forgive()
}

// compare checks readings y against the estimate, alone and in each stretch that
// they complete, and reports whether to keep them.
func (m *Linear) compare(w, y []float64) bool {
	d, e := &m.detector, &m.Estimate
	now := d.stretch(0)
	kernel.MatVec(now.errors, e.Rows, w)
	kernel.Sub(now.errors, y, now.errors)
	kernel.Mul(now.squares, now.errors, now.errors)
	copy(m.y, now.errors)
	*now.width = e.width(w, m.scratch)
	for scale, length := 0, 1; scale < scales && (d.seen+1)&(length-1) == 0; scale, length = scale+1, 4*length {
		if m.refutes(&now, float64(length)) {
			if scale == 0 && d.forgive() {
				clear(now.all)
				return false
			}
			m.Doubts |= Moved
		}
		next := d.stretch(min(scale+1, scales-1))
		kernel.Add(next.all, next.all, now.all)
		clear(now.all)
		now = next
	}
	d.seen++
	m.listen()
	return true
}

// listen tells drift from noise, once the errors m.y are too large for the declared noise.
// That has voided the proof already, so this test needs no share of the risk.
func (m *Linear) listen() {
	d := &m.detector
	for k, e := range m.y {
		d.power[k] += e*e - d.power[k]/correlated
		d.echo[k] += e*d.last[k] - d.echo[k]/correlated
		d.last[k] = e
		if m.Doubts&Noisier != 0 && !m.Constant && d.seen >= correlated && d.echo[k] > correlation*d.power[k] {
			m.Doubts |= Moved
		}
	}
}

// Listened reports whether there have been enough readings to tell drift from noise.
func (m *Linear) Listened() bool { return m.detector.seen >= correlated }

// refutes reports whether the errors of a full stretch are too large for chance.
func (m *Linear) refutes(s *stretch, length float64) bool {
	e, usual := &m.Estimate, math.Sqrt(2*surprise*length)*m.Noise
	for k, sum := range s.errors {
		wrong := math.Abs(sum)
		if wrong-*s.width <= usual {
			continue
		}
		// A bend or a drift inflates the estimate's noise, and would hide behind it.
		// Twice the scatter within a long stretch is a bound that is free of that.
		noise := e.Noise
		if length >= longScale {
			scatter := math.Sqrt(max(s.squares[k]-wrong*wrong/length, 0) / (length - 1))
			noise = min(noise, max(m.Noise, 2*scatter))
		}
		if wrong-*s.width*e.blur(m.Prior, k) > m.deviations()*math.Sqrt(length)*noise+length*m.Grain {
			return true
		}
	}
	return false
}

// deviations returns how many standard deviations make a test fail. It grows with
// the readings, so that all tests of the whole fleet, however long it runs, stay
// within the share of the risk that the estimates leave.
func (m *Linear) deviations() float64 {
	const tests = 4 // for each reading: two sides, in ⁴⁄₃ stretches or against two limits
	n := m.Samples() + 1
	shares := tests * (Freedom + 1) * float64(m.Agents*m.Rows) * n * (n + 1)
	return math.Sqrt(2 * max(surprise, math.Log(shares)-math.Log(m.Risk)))
}

func (d *detector) state(c *state.Codec) {
	defer c.Leave(c.Enter("detector"))
	c.Int("seen", &d.seen)
	c.Int("spikes", &d.spikes)
	c.Float("alarm", &d.alarm)
	c.Floats("last", d.last)
	c.Floats("power", d.power)
	c.Floats("echo", d.echo)
	c.Floats("stretches", d.totals)
}
