package anchored

// State calls field with each part of the learner's memory, as [learn.Stateful] says.
func (l *Learner) State(field func(name string, values []float64)) {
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
	l.deriveAll()
}
