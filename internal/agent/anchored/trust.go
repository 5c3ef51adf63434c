package anchored

import "math"

// limitOf returns the longest move of a coordinate that shorten need not look at.
func (l *Learner) limitOf(u *unit) float64 {
	if u.gain == 0 || l.rule.Trust == 0 {
		return math.Inf(1)
	}
	if u.energy == 0 {
		return u.reach * u.quick
	}
	return min(u.reach*u.quick, math.Sqrt(u.energy))
}

// shorten cuts the moves that leave the trust region, and halves the gains that made
// them. No move may exceed the reach. One that turns back may not exceed the recent
// motion either, which stops a step that has grown too long before play is thrown far.
func (l *Learner) shorten() {
	x, limit := l.x[:len(l.next)], l.limit[:len(l.next)]
	for k := 0; k < len(x); k++ {
		if math.Abs(l.next[k]-x[k]) > limit[k] {
			i := k
			if l.members != nil {
				i = l.shape.Owner(k)
			}
			l.shortenUnit(i)
			k = int(l.units[i].hi) - 1
		}
	}
}

func (l *Learner) shortenUnit(i int) {
	u := &l.units[i]
	x, next, fast, slow := l.x[u.lo:u.hi], l.next[u.lo:u.hi], l.fast[u.lo:u.hi], l.slow[u.lo:u.hi]
	var length, onward, along float64
	for k := range x {
		move := next[k] - x[k]
		length, onward, along = larger(length, math.Abs(move)), onward+move*(x[k]-fast[k]), along+move*(x[k]-slow[k])
	}
	allowed, reach := l.limit[u.lo], u.reach*u.quick
	if onward >= 0 || u.gap > sparse { // a lone push after a calm is no turn
		allowed = reach
	}
	if length <= allowed || length <= resolution*largest(x) {
		return
	}
	for k := range x {
		next[k] = x[k] + allowed/length*(next[k]-x[k])
	}
	l.set(i).Project(next, next) // constraints may have cut a set that is not convex
	copy(l.scores[u.lo:u.hi], next)
	if u.gain = larger(u.gain/2, math.SmallestNonzeroFloat64); along < 0 && length > reach {
		u.reach *= larger(reach/length, 0.7) // so that play closes in on what it keeps leaping over
	}
	l.derive(i)
}

// repair mends the scores that are undefined, or too large to project.
func (l *Learner) repair(sum []float64) {
	for i := range l.units {
		u, scores, x, gradient := &l.units[i], l.shape.Of(l.scores, i), l.shape.Of(l.x, i), l.shape.Of(sum, i)
		if largest(scores) <= 1e4*Widest {
			continue
		}
		copy(scores, x)
		if size := largest(gradient); !finite(size) {
			u.undefined = 1
		} else if size > 0 {
			u.gain = smaller(u.gain, larger(u.reach/size, math.SmallestNonzeroFloat64))
			l.derive(i)
		}
	}
}
