package learn

import (
	"math"
	"math/bits"
	"slices"
)

const (
	beat      = 4   // epochs last whole beats of so many rounds
	resting   = 1.5 // an epoch without a move is followed by one so many times as long
	restraint = 0.3 // the most that step · stiffness · (1 + delay) may be
)

// reviewAll ends the epochs that are due and, if it is time to look for a change, those that
// a change in the game has overtaken.
func (l *adaptive) reviewAll(now float64, detect bool) {
	next := math.Inf(1)
	for i, due := range l.due {
		switch {
		case now >= due || detect && l.overtaken(i, now):
			l.review(i, now)
		case detect && l.epochs[i].long() && l.drifts(i, now):
			l.rejuvenate(i, now)
		}
		next = smaller(l.due[i], next)
	}
	l.next = next
}

// review ends part i's epoch, and sets the step and the length of its next.
func (l *adaptive) review(i int, now float64) {
	if l.count[i] == 0 {
		return // silence says nothing about the step
	}
	s, lo, hi := &l.epochs[i], l.parts.Offset(i), l.parts.Offset(i+1)
	s.lag += (l.age[i]/l.count[i] - s.lag) * lagRate
	l.count[i], l.age[i] = 0, 0
	if now < l.due[i] {
		s.length = smaller(s.length, now-s.began)
	}
	x, from, squares, steps := l.x[lo:hi], l.from[lo:hi], l.squares[lo:hi], l.steps[lo:hi]
	trend, heading := l.trend[lo:hi], l.heading[lo:hi]
	diameter := l.diameter(i)
	p := path{room: diameter * diameter}
	for k, at := range x {
		d := at - from[k]
		p.squares, p.span, p.size = p.squares+squares[k], p.span+d*d, p.size+at*at
		p.along, p.onward = p.along+d*trend[k], p.onward+d*heading[k]
	}

	step, unit := steps[0], 0.0
	switch {
	case math.IsNaN(p.squares):
		step = l.retreat(i, p)
	case p.squares > leap*p.room:
		step /= deepest // the set hides by how much the step is too large
	case step > 0:
		var factor float64
		factor, unit = s.judge(p, now)
		step *= factor
	}
	if l.stiffness != nil {
		step = l.restrained(i, step)
	}
	setsOff := p.travels() && p.onward <= 0
	for k, at := range x {
		if setsOff {
			heading[k] = at - from[k]
		}
		trend[k] = (trend[k] + unit*(at-from[k])) * fading
		from[k], squares[k], steps[k] = at, 0, step
	}
	rest := 0.0
	if p.squares == 0 {
		rest = resting * (now - s.began) // a move will overtake the epoch
	}
	l.begin(i, now, rest)
}

// restrained returns step, or less if the known stiffness of part i needs it.
func (l *adaptive) restrained(i int, step float64) float64 {
	return min(step, restraint/(1+l.epochs[i].lag)/slices.Max(l.parts.Of(l.stiffness, i)))
}

// begin starts an epoch for part i, of its usual length or else of least rounds.
func (l *adaptive) begin(i int, now, least float64) {
	s := &l.epochs[i]
	s.length = larger(s.length, s.shortest())
	rounds := larger(s.length, least)
	// Ending on round numbers lets a block's parts be reviewed together, which is
	// several times faster than one by one.
	grain := max(1<<bits.Len(uint(rounds))/4, beat)
	s.began, l.due[i] = now, float64((int(now+rounds)+grain/2)&-grain)
	if s.long() {
		copy(l.parts.Of(l.wake, i), l.parts.Of(l.x, i))
	}
}
