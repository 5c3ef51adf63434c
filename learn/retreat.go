package learn

import "math"

// hold keeps in place the parts whose next point y is undefined or overflows, and
// marks their epochs as undefined.
func (l *adaptive) hold(y []float64) {
	for i := range l.epochs {
		if part := l.parts.Of(y, i); !moderate(part) {
			copy(part, l.parts.Of(l.x, i))
			l.squares[l.parts.Offset(i)] = math.NaN()
		}
	}
}

// retreat moves part i away from an undefined gradient, and returns its new step.
// It backs toward home, by a share of its recent strides that doubles with each
// failure. If home fails too, it starts afresh elsewhere.
func (l *adaptive) retreat(i int, p path) float64 {
	s, x, home, step := &l.epochs[i], l.parts.Of(l.x, i), l.parts.Of(l.home, i), l.steps[l.parts.Offset(i)]
	s.failures++
	away := 0.0
	for k := range x {
		away += (home[k] - x[k]) * (home[k] - x[k])
	}
	if step == 0 || away == 0 {
		l.search(i, int(s.failures))
		l.opening = true
		return 0
	}
	const firstShare = 0.25
	share := math.Ldexp(firstShare*math.Sqrt(max(s.span/away, p.span/away, still)), int(s.failures)-1)
	if share >= 1 {
		copy(x, home)
	} else {
		for k := range x {
			x[k] += share * (home[k] - x[k])
		}
		l.part(i).Project(x, x)
	}
	if s.failures == 1 { // later failures may be late news of the same one
		s.span, s.turns, step = s.span/2, s.turns+1, step/2
	}
	return step
}

// search puts part i at the nth of the points that it tries for a defined
// gradient: the middle of its set, then ever nearer to two opposite ends in turn.
func (l *adaptive) search(i, n int) {
	part, x, end := l.part(i), l.parts.Of(l.x, i), l.parts.Of(l.work, i)
	part.Middle(x)
	const tries = 100 // by then the ends are reached, to rounding
	n = (n - 1) % tries
	if n == 0 {
		return
	}
	reach := part.Diameter() * float64(1-n%2*2)
	for k := range x {
		end[k] = x[k] + reach*float64(k+1)
	}
	part.Project(end, end)
	for k := range x {
		x[k] = end[k] + math.Ldexp(x[k]-end[k], -(n+1)/2)
	}
	part.Project(x, x)
}
