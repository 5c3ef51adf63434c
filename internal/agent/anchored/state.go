package anchored

// State calls field with each part of the learner's memory, as [learn.Stateful] says.
func (l *Learner) State(field func(name string, values []float64)) {
	field("x", l.x)
	field("scores", l.scores)
	field("fast", l.fast)
	field("mean", l.mean)
	field("slow", l.slow)
	field("count", l.count)
	field("age", l.age)
	column := func(name string, of func(*unit) *float64) {
		values := l.next[:len(l.units)]
		for i := range values {
			values[i] = *of(&l.units[i])
		}
		field(name, values)
		for i, value := range values {
			*of(&l.units[i]) = value
		}
	}
	column("gain", func(u *unit) *float64 { return &u.gain })
	column("horizon", func(u *unit) *float64 { return &u.horizon })
	column("lag", func(u *unit) *float64 { return &u.lag })
	column("gap", func(u *unit) *float64 { return &u.gap })
	column("noise", func(u *unit) *float64 { return &u.noise })
	column("energy", func(u *unit) *float64 { return &u.energy })
	column("reach", func(u *unit) *float64 { return &u.reach })
	column("undefined", func(u *unit) *float64 { return &u.undefined })
	column("offset", func(u *unit) *float64 { return &u.offset })
	column("wait", func(u *unit) *float64 { return &u.wait })
	l.deriveAll()
}
