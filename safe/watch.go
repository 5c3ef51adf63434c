package safe

import (
	"math"

	"github.com/tatonne/tatonne/internal/kernel"
)

const (
	windows      = 9 // the time scales of a watch: 1, 4, 16, … readings
	leastRetreat = 0.1
)

// A watch compares each new reading with what the estimate foretold. A jump shows
// in one reading, and a slow drift or a slight bend in the mean of many.
type watch struct {
	seen   int
	totals []float64 // of each window in turn
}

// A window holds sums over some readings.
type window struct {
	all                       []float64
	errors, squares, readings []float64 // for each row
	width                     *float64  // of the estimate
}

func (c *watch) window(level int) window {
	n := len(c.totals) / windows / 3
	all := row(c.totals, level, 3*n+1)
	return window{all, all[:n], all[n : 2*n], all[2*n : 3*n], &all[3*n]}
}

// check takes the readings y at features w, and returns the retreat that they call
// for, as a share of the way to the baseline, given the one now in force.
func (c *watch) check(p *Plan, e *estimate, w, y []float64, retreat float64, scratch []float64) float64 {
	now := c.window(0)
	kernel.MatVec(now.errors, e.rows, w)
	kernel.Sub(now.errors, y, now.errors)
	kernel.Mul(now.squares, now.errors, now.errors)
	copy(now.readings, y)
	*now.width = e.width(w, scratch)
	c.seen++
	for level, length := 0, 1; level < windows && c.seen&(length-1) == 0; level, length = level+1, 4*length {
		retreat = now.judge(p, e, float64(length), retreat)
		next := c.window(min(level+1, windows-1))
		kernel.Add(next.all, next.all, now.all)
		clear(now.all)
		now = next
	}
	return retreat
}

// judge tests a full window. Scaling an action by 1 − r frees r of each slack, so
// a retreat frees several times the error found, to stay ahead of a drift.
func (v *window) judge(p *Plan, e *estimate, length, retreat float64) float64 {
	const lead = 3
	before, deviations := retreat, math.Sqrt(2*surprise*length)
	for k, slack := range p.slack {
		wrong, over := math.Abs(v.errors[k]), v.readings[k]-length*slack
		if chance := deviations * p.noise; wrong-*v.width <= chance && over <= chance {
			continue
		}
		// A bend or a drift inflates the estimate's noise, and would hide behind it.
		// The scatter within the window is free of that.
		noise := e.noise
		if length >= 16 {
			scatter := math.Sqrt(max(v.squares[k]-wrong*wrong/length, 0) / (length - 1))
			noise = min(noise, max(p.noise, 2*scatter))
		}
		if p.inexact {
			slack -= min(0, p.unit*e.rows[k*p.features+p.dim])
		}
		if wrong-*v.width > deviations*noise {
			retreat = max(retreat, leastRetreat, lead*wrong/length/slack)
		}
		if over > deviations*noise { // past the limit in spite of the retreat so far
			retreat = max(retreat, before+max(leastRetreat, lead*over/length/slack))
		}
	}
	return min(retreat, 1)
}

// flinch returns the share of the ball that is still safe to explore, judging by
// one reading that came before any estimate. Whether one far past its limit shows
// a long row or much noise is for the first estimate to say.
func (p *Plan) flinch(z, y []float64) float64 {
	share, chance := 1.0, p.noise*math.Sqrt(2*surprise)
	for k, slack := range p.slack {
		if y[k] > slack+chance {
			share = min(share, norm(z)/p.ball*slack/y[k]/2)
		}
	}
	return max(share, 0.01)
}
