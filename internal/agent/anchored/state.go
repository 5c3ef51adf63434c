package anchored

// State calls field with each part of the learner's memory, as [learn.Stateful] says.
func (l *Learner) State(field func(name string, values []float64)) {
	l.refresh(0, len(l.Gain))
	field("x", l.X)
	field("scores", l.Scores)
	field("fast", l.Fast)
	field("mean", l.Mean)
	field("slow", l.Slow)
	field("gain", l.Gain)
	field("horizon", l.Horizon)
	field("lag", l.Lag)
	field("gap", l.Gap)
	field("noise", l.Noise)
	field("peak", l.Peak)
	field("reach", l.Reach)
	field("undefined", l.Undefined)
	field("offset", l.Offset)
	field("wait", l.wait)
	if l.rows == nil {
		l.realign()
	}
	l.deriveAll()
}

// realign drops the scores that no longer clip to their actions, as when a bound has moved
// away. Else play would leap to them.
func (l *Learner) realign() {
	for k, x := range l.X {
		if lower, upper := l.bounds.Of(k, 1); min(max(l.Scores[k], lower[0]), upper[0]) != x {
			l.Scores[k] = x
		}
	}
}
