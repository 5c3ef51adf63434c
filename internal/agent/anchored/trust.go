package anchored

import "math"

// shorten cuts the moves that leave the trust region, and halves the gains that made
// them. No move may exceed the reach. One that turns back may not exceed the recent
// motion either, which stops a step that has grown too long before play is thrown far.
func (l *Learner) shorten() {
	x, limit := l.X[:len(l.next)], l.Limit[:len(l.next)]
	for k := 0; k < len(x); k++ {
		if math.Abs(l.next[k]-x[k]) > limit[k] {
			i := k
			if l.members != nil {
				i = l.shape.Owner(k)
			}
			l.shortenUnit(i)
			k = l.shape.Offset(i+1) - 1
		}
	}
}

func (l *Learner) shortenUnit(i int) {
	x, next, fast, slow := l.shape.Of(l.X, i), l.shape.Of(l.next, i), l.shape.Of(l.Fast, i), l.shape.Of(l.Slow, i)
	var length, onward, along float64
	for k := range x {
		move := next[k] - x[k]
		length, onward, along = max(length, math.Abs(move)), onward+move*(x[k]-fast[k]), along+move*(x[k]-slow[k])
	}
	allowed, reach := l.Limit[l.shape.Offset(i)], l.Reach[i]*(1/l.Shortest[i])
	if onward >= 0 || l.Gap[i] > sparse { // a lone push after a calm is no turn
		allowed = reach
	}
	if length <= allowed || length <= resolution*largest(x) {
		return
	}
	for k := range x {
		next[k] = x[k] + allowed/length*(next[k]-x[k])
	}
	l.set(i).Project(next, next) // constraints may have cut a set that is not convex
	copy(l.shape.Of(l.Scores, i), next)
	if l.Gain[i] = max(l.Gain[i]/2, math.SmallestNonzeroFloat64); along < 0 && length > reach {
		l.Reach[i] *= max(reach/length, 0.7) // so that play closes in on what it keeps leaping over
	}
	l.derive(i)
}

// repair mends the scores that are undefined, or too large to project.
func (l *Learner) repair(sum []float64) {
	for i := range l.Gain {
		scores, x, gradient := l.shape.Of(l.Scores, i), l.shape.Of(l.X, i), l.shape.Of(sum, i)
		if largest(scores) <= 1e4*Widest {
			continue
		}
		copy(scores, x)
		if size := largest(gradient); !finite(size) {
			l.Undefined[i] = 1
		} else if size > 0 {
			l.Gain[i] = min(l.Gain[i], max(l.Reach[i]/size, math.SmallestNonzeroFloat64))
			l.derive(i)
		}
	}
}
