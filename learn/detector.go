package learn

// An old player's epochs are long, so it looks for a change in the game between
// reviews.
const (
	detectEvery = 64 // the rounds between looks
	alarm       = 10 // a squared distance so many times the recent ones ends an epoch

	wakeShare = 1.0 / 16 // of its epoch, by which a part's wake trails it
	sure      = 25       // a squared distance from the wake of so many variances is drift
	youth     = 8        // by which drift multiplies the step and divides the epoch
)

// long reports whether the epoch's wake trails by more than a look and a delay.
// Over fewer rounds than a delay, any answer to late feedback looks like drift.
func (s *epoch) long() bool { return wakeShare*s.length > larger(detectEvery, s.lag) }

// overtaken reports whether part i has gone so much farther than in recent epochs
// that the game must have changed, or has met an undefined gradient.
func (l *adaptive) overtaken(i int, now float64) bool {
	s, span := &l.epochs[i], 0.0
	for k, end := l.parts.Offset(i), l.parts.Offset(i+1); k < end; k++ {
		d := l.x[k] - l.from[k]
		span += d*d + 0*l.squares[k] // NaN if squares is
	}
	return !(span <= alarm*s.span) && now-s.began >= s.shortest()
}

// drifts draws part i's wake toward it, and reports whether it had left the wake
// farther behind than a random walk would. This is an EWMA control chart: it finds
// a small change that the noise of a whole long epoch would hide.
func (l *adaptive) drifts(i int, now float64) bool {
	s := &l.epochs[i]
	trail := wakeShare * s.length
	keep := 1 - detectEvery/trail
	var span, squares float64
	for k, end := l.parts.Offset(i), l.parts.Offset(i+1); k < end; k++ {
		d := l.x[k] - l.wake[k]
		span, squares = span+d*d, squares+l.squares[k]
		l.wake[k] = l.x[k] - keep*d
	}
	variance := squares / (now - s.began) * trail / (1 + keep)
	return span > sure*variance && variance > 0
}

// rejuvenate gives part i the step and the epoch that it had when it was younger,
// so that after a false alarm the step falls as 1/t again.
func (l *adaptive) rejuvenate(i int, now float64) {
	s, lo, hi := &l.epochs[i], l.parts.Offset(i), l.parts.Offset(i+1)
	s.length, s.squares, s.span = s.length/youth, s.squares*youth, s.span*youth
	step := l.steps[lo] * youth
	if l.stiffness != nil {
		step = l.restrained(i, step)
	}
	for k := lo; k < hi; k++ {
		l.heading[k] = l.x[k] - l.wake[k]
		l.from[k], l.squares[k], l.steps[k] = l.x[k], 0, step
	}
	l.begin(i, now, 0)
}
