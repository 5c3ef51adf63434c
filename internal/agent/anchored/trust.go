package anchored

import "math"

// limit returns the longest move of a coordinate that shorten need not look at. Quick
// is 1 over the shortest horizon.
func (u *unit) limit(quick float64) float64 {
	if u.gain == 0 {
		return math.Inf(1) // only the search moves it
	}
	if u.energy == 0 {
		return u.reach * quick
	}
	return smaller(u.reach*quick, math.Sqrt(u.energy))
}

// shorten cuts the moves that leave the trust region, and halves the gains that made
// them. No move may exceed the reach. One that turns back may not exceed the recent
// motion either, which stops a step that has grown too long before play is thrown far.
func (l *Learner) shorten() {
	for i := range l.units {
		u, lo, hi := &l.units[i], l.shape.Offset(i), l.shape.Offset(i+1)
		var length, onward, along float64
		for k := lo; k < hi; k++ {
			move := l.next[k] - l.x[k]
			length, onward, along = larger(length, math.Abs(move)), onward+move*(l.x[k]-l.fast[k]), along+move*(l.x[k]-l.slow[k])
		}
		allowed := l.limit[lo]
		if length <= allowed {
			continue
		}
		reach := u.reach / l.shortest(u)
		if onward >= 0 {
			allowed = reach
		}
		if length <= allowed || length <= resolution*largest(l.x[lo:hi]) {
			continue
		}
		for k := lo; k < hi; k++ {
			l.next[k] = l.x[k] + allowed/length*(l.next[k]-l.x[k])
		}
		l.set(i).Project(l.next[lo:hi], l.next[lo:hi]) // constraints may have cut a set that is not convex
		copy(l.scores[lo:hi], l.next[lo:hi])
		if u.gain = larger(u.gain/2, math.SmallestNonzeroFloat64); along < 0 && length > reach {
			u.reach *= 1 - 1.0/period // so that play closes in on what it keeps leaping over
		}
		l.derive(i)
	}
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
