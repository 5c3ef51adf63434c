package safe

import (
	"math"

	"github.com/tatonne/tatonne/internal/kernel"
)

// windows is the number of time scales, of 1, 4, 16, … readings, that a watch has.
const windows = 9

// A watch compares each new reading with what the estimate foretold. A jump shows
// in one reading, and a slow drift or a slight bend in the mean of many.
type watch struct {
	seen int
	// A bend or a drift inflates the residuals, and would hide behind them. So the
	// watch allows for no more noise than twice what the first estimate found.
	loudest float64
	// For each window: the sum of each row's errors, then of each row's readings,
	// then of the estimate's widths.
	totals []float64
}

func newWatch(p *Plan) watch { return watch{totals: make([]float64, windows*(2*p.rows+1))} }

// check takes the readings y at features w, and returns the retreat that they call
// for, as a share of the way to the baseline, given the one now in force.
func (c *watch) check(p *Plan, e *estimate, w, y []float64, retreat float64, scratch []float64) float64 {
	n := p.rows
	window := row(c.totals, 0, 2*n+1)
	kernel.MatVec(window[:n], e.rows, w)
	kernel.Sub(window[:n], y, window)
	copy(window[n:], y)
	window[2*n] = e.width(w, scratch)
	if c.seen++; c.seen == 1 {
		c.loudest = 2 * e.noise
	}
	for level, length := 0, 1; level < windows && c.seen%length == 0; level, length = level+1, 4*length {
		window = row(c.totals, level, 2*n+1)
		retreat = c.judge(p, e, window, float64(length), retreat)
		if level+1 < windows {
			next := row(c.totals, level+1, 2*n+1)
			kernel.Add(next, next, window)
		}
		clear(window)
	}
	return retreat
}

// judge tests a full window. Scaling an action by 1 − r frees r of each slack, so
// a retreat frees several times the error found, to stay ahead of a drift.
func (c *watch) judge(p *Plan, e *estimate, window []float64, length, retreat float64) float64 {
	const (
		lead  = 3
		least = 0.1
	)
	n, before := p.rows, retreat
	chance := min(e.noise, c.loudest) * math.Sqrt(2*surprise*length)
	allowed := chance + window[2*n]
	for k, slack := range p.slack {
		wrong, over := math.Abs(window[k]), window[n+k]-length*slack
		if wrong <= allowed && over <= chance {
			continue
		}
		if p.inexact {
			slack -= min(0, p.unit*e.rows[k*p.features+p.dim])
		}
		if wrong > allowed {
			retreat = max(retreat, least, lead*wrong/length/slack)
		}
		if over > chance { // past the limit in spite of the retreat so far
			retreat = max(retreat, before+max(least, lead*over/length/slack))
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
