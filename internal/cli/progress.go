package cli

import (
	"io"
	"math"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/tatonne/tatonne/sim"
)

// A progress bar appears on a terminal once work has proved long.
type progress struct {
	w           io.Writer // nil unless it is a terminal
	unit        string
	total       int
	start, last time.Time
	bar         *progressbar.ProgressBar

	next, stride int // the next round to look at the clock, and the rounds between looks
}

func newProgress(w io.Writer, total int, unit string) *progress {
	if !isTerminal(w) {
		return &progress{next: math.MaxInt}
	}
	return &progress{w: w, unit: unit, total: total, start: time.Now(), last: time.Now(), stride: 1}
}

// show says how many units are done.
func (p *progress) show(done int) {
	const showAfter = 500 * time.Millisecond
	if p.w == nil || time.Since(p.start) < showAfter {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(p.total,
			progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(p.unit), progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(24), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
}

// clear wipes the bar, if there is one.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// Next implements [sim.Observer].
func (p *progress) Next(t int) int { return max(t, p.next) }

// ReadsPrices spares the run their cost; see [sim.Observer].
func (*progress) ReadsPrices(int) bool { return false }

// Observe implements [sim.Observer]. A round may take less time than reading the
// clock, so it looks only some twenty times a second.
func (p *progress) Observe(f *sim.Frame) error {
	now := time.Now()
	if now.Sub(p.last) < 30*time.Millisecond {
		p.stride *= 2
	}
	p.last, p.next = now, f.Round+p.stride
	p.show(f.Round)
	return nil
}
