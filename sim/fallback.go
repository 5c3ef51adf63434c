package sim

import "sync/atomic"

// A fallback keeps the latest profile at which every gradient was defined, so that a
// run that happens to end in mid-retreat still has a result. It costs nothing until
// the first undefined gradient.
type fallback struct {
	lapsed  atomic.Bool // a gradient of the last round was undefined
	wary    bool        // one has been, ever
	last    []float64   // the profile of the last round, once wary
	defined []float64
}

// note takes the profile that is about to be played.
func (f *fallback) note(x []float64) {
	if f.lapsed.Load() {
		f.lapsed.Store(false)
		f.wary = true
	} else {
		f.defined, f.last = f.last, f.defined
	}
	if f.wary {
		f.last = append(f.last[:0], x...)
	}
}
