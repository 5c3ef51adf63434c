package limit

import (
	"math"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	windows      = 9    // the time scales of a detector: 1, 4, 16, … readings
	longWindow   = 16   // the readings that give a fair measure of their own scatter
	leastRetreat = 0.1  // as a share of the way to the baseline
	lead         = 3    // a retreat frees this many times the error found, to stay ahead of a drift
	leastNerve   = 0.01 // the share of the ball that a member explores in spite of any reading
	probation    = 1000 // the readings after a spike within which another is no spike
	recovery     = 100  // the readings over which a spike's retreat fades
)

// A change detector compares each new reading with what the estimate foretold. A jump shows
// in one reading, and a slow drift or a slight bend in the mean of many.
//
// One wild reading may be a faulty sensor. Such a spike is set aside, and the member
// retreats and then creeps back, so that a real change shows again on the way.
type detector struct {
	seen   int
	totals []float64 // of each window in turn

	spikes  int
	wary    int     // what is left of the last spike's probation
	startle float64 // the retreat that it called for
}

// A window holds sums over some readings.
type window struct {
	all                       []float64
	errors, squares, readings []float64 // for each row
	width                     *float64  // of the estimate
}

func (c *detector) window(level int) window {
	n := len(c.totals) / windows / 3
	all := dense.Row(c.totals, level, 3*n+1)
	return window{all, all[:n], all[n : 2*n], all[2*n : 3*n], &all[3*n]}
}

// forgive reports whether a wild reading, which calls for a retreat, is a spike.
func (c *detector) forgive(retreat float64) bool {
	if c.wary > 0 {
		return false
	}
	c.spikes, c.wary, c.startle = c.spikes+1, probation, retreat
	return true
}

// retreat returns what is left of the last spike's.
func (c *detector) retreat() float64 {
	return c.startle * max(0, 1-float64(probation-c.wary)/recovery)
}

// Observe checks the readings y at the point z, and keeps them unless they are a spike.
func (m *Linear) Observe(z, y []float64) {
	w := m.features(z)
	m.detector.wary = max(m.detector.wary-1, 0)
	check := m.screen
	if m.Estimate.Trusted() {
		check = m.compare
	}
	if check(w, y) {
		m.recent.Add(m.Prior, w, y)
	}
}

// screen checks readings y that come before any estimate, and reports whether to
// keep them. One far past its limit shrinks the ball; whether it shows a long row
// or much noise is for the first estimate to say.
func (m *Linear) screen(w, y []float64) bool {
	p := m.Prior
	length, chance, wild := kernel.Norm(w[:p.Dim]), m.deviations()*p.Noise, false
	for k, slack := range p.Slack {
		if y[k] > slack+chance {
			m.nerve = max(min(m.nerve, length/p.Ball*slack/y[k]/2), leastNerve)
		}
		most := p.RowNorm*length + chance + p.Grain
		wild = wild || y[k] > most || y[k] < -most && !p.Inexact
	}
	return !wild || !m.detector.forgive(0)
}

// compare checks readings y against the estimate, alone and in each window that
// they complete, and reports whether to keep them.
func (m *Linear) compare(w, y []float64) bool {
	c, e := &m.detector, &m.Estimate
	now := c.window(0)
	kernel.MatVec(now.errors, e.Rows, w)
	kernel.Sub(now.errors, y, now.errors)
	kernel.Mul(now.squares, now.errors, now.errors)
	copy(now.readings, y)
	*now.width = e.width(w, m.scratch)
	for level, length := 0, 1; level < windows && (c.seen+1)&(length-1) == 0; level, length = level+1, 4*length {
		if retreat := m.judge(&now, float64(length)); retreat > m.Retreat {
			if level == 0 && c.forgive(retreat) {
				clear(now.all)
				return false
			}
			m.Retreat, m.Doubts = retreat, m.Doubts|Moved
		}
		next := c.window(min(level+1, windows-1))
		kernel.Add(next.all, next.all, now.all)
		clear(now.all)
		now = next
	}
	c.seen++
	return true
}

// judge tests a full window, and returns the retreat that it calls for. Scaling an
// action by 1 − r frees r of each slack.
func (m *Linear) judge(v *window, length float64) float64 {
	p, e, retreat := m.Prior, &m.Estimate, m.Retreat
	usual := math.Sqrt(2*surprise*length) * p.Noise
	for k, slack := range p.Slack {
		wrong, over := math.Abs(v.errors[k]), v.readings[k]-length*slack
		if wrong-*v.width <= usual && over <= usual {
			continue
		}
		// A bend or a drift inflates the estimate's noise, and would hide behind it.
		// Twice the scatter within a long window is a bound that is free of that.
		noise := e.Noise
		if length >= longWindow {
			scatter := math.Sqrt(max(v.squares[k]-wrong*wrong/length, 0) / (length - 1))
			noise = min(noise, max(p.Noise, 2*scatter))
		}
		chance := m.deviations()*math.Sqrt(length)*noise + length*p.Grain
		slack -= e.Intercept(p, k)
		if wrong-*v.width*e.blur(p, k) > chance {
			retreat = max(retreat, leastRetreat, lead*wrong/length/slack)
		}
		if over > chance { // past the limit in spite of the retreat so far
			retreat = max(retreat, m.Retreat+max(leastRetreat, lead*over/length/slack))
		}
	}
	return min(retreat, 1)
}

// deviations returns how many standard deviations make a test fail. It grows with
// the readings, so that all tests of the whole fleet, however long it runs, stay
// within the share of the risk that the estimates leave.
func (m *Linear) deviations() float64 {
	const tests = 4 // for each reading of a row: three in each window, with ⁴⁄₃ windows to a reading
	p, n := m.Prior, m.Samples()+1
	shares := tests * (Freedom + 1) * float64(p.Agents*p.Rows) * n * (n + 1)
	return math.Sqrt(2 * max(surprise, math.Log(shares)-math.Log(p.Risk)))
}

func (c *detector) state(with *state.Codec) {
	defer with.Leave(with.Enter("detector"))
	with.Int("seen", &c.seen)
	with.Int("spikes", &c.spikes)
	with.Int("wary", &c.wary)
	with.Float("startle", &c.startle)
	with.Floats("totals", c.totals)
}
