package anchored

import "math"

// shorten cuts the moves that leave the trust region, and shrinks the gains that made
// them. No move may exceed the reach. One that turns back may not exceed the recent
// peak either, which stops a step that has grown too long before play is thrown far.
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
	allowed, reach := l.Limit[l.shape.Offset(i)], l.Reach[i]*l.Span[i]*(1/l.shortest(i))
	if onward >= 0 || l.Gap[i] > sparse { // a lone push after a calm is no turn
		allowed = reach
	}
	if length <= allowed || length <= resolution*largest(x) {
		return
	}
	for k := range x {
		next[k] = x[k] + allowed/length*(next[k]-x[k])
	}
	l.project(i, next) // constraints may have cut a set that is not convex
	copy(l.shape.Of(l.Scores, i), next)
	if length <= reach || along < 0 || l.Reach[i] > 0.25 { // else it is the reach that is short
		l.Gain[i] = max(l.Gain[i]*l.rule.Shrink, math.SmallestNonzeroFloat64)
	}
	if onward < 0 { // lest a peak that was low by chance take all the gain
		l.Peak[i] /= l.rule.Shrink
	}
	if length > reach { // so that play closes in on what it keeps leaping over
		l.Reach[i] = min(l.Reach[i]*(1+math.Copysign(1/l.shortest(i), along)), 1)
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
			l.Gain[i] = min(l.Gain[i], max(l.Reach[i]*l.Span[i]/size, math.SmallestNonzeroFloat64))
			l.derive(i)
		}
	}
}
