package anchored

import "math"

// A motion says how a unit has moved of late, from the distances between its action
// and its running means.
type motion struct {
	quick  float64 // |action − fast|²
	recent float64 // |action − mean|²
	older  float64 // |mean − slow|²/4, which equals recent in steady travel
	held   bool    // the set stops it where it is, which says nothing of the step
	size   float64 // the largest coordinate
	trend  float64 // ⟨action − mean, mean − slow⟩/2
}

// review ends a period. Sum is that of its last round.
func (l *Learner) review(sum []float64) {
	const lagMemory = 16 // the arrivals over which the delay is averaged
	for i := range l.units {
		u := &l.units[i]
		heard := l.count[u.player]
		u.lag += (l.age[u.player] - heard*u.lag) / larger(heard, lagMemory)
		switch {
		case heard > 0 && l.lost(i, sum):
			l.search(i)
		case u.gain > 0 && u.offset == 0:
			if m := l.follow(i); !m.held {
				l.tune(u, m)
			}
			l.widen(i)
			l.restrain(i)
		}
		l.derive(i)
	}
	clear(l.count)
	clear(l.age)
}

// follow measures unit i's motion, and draws its means after it.
func (l *Learner) follow(i int) (m motion) {
	u := &l.units[i]
	quick, steady, excess := period/l.shortest(u), period/u.horizon, 0.0
	lo, hi, moved := l.shape.Offset(i), l.shape.Offset(i+1), false
	for k := lo; k < hi; k++ {
		x := l.x[k]
		v, a, b := x-l.fast[k], x-l.mean[k], (l.mean[k]-l.slow[k])/2
		m.quick, m.recent, m.older, m.trend = m.quick+v*v, m.recent+a*a, m.older+b*b, m.trend+a*b
		m.size = larger(m.size, math.Abs(x))
		l.fast[k] += quick*v + tiny
		l.mean[k] += steady*a + tiny
		l.slow[k] += steady * b
		excess, moved = larger(excess, math.Abs(l.scores[k]-x)), moved || x != l.next[k]
	}
	m.held = excess > 0 && !moved
	// Scores beyond the set keep noise from lifting play off a bound. They fade with
	// the horizon, and stay within a width, so that play wakes when the game changes.
	if keep := 1 - steady; excess > 0 {
		if keep*excess > u.width {
			keep = u.width / excess
		}
		for k := lo; k < hi; k++ {
			l.scores[k] = l.x[k] + keep*(l.scores[k]-l.x[k])
		}
	}
	return m
}

// tune sets the gain and the horizon. The trend is the part of the motion that has
// kept its way. It equals the scatter in steady travel, is a small share of it in a
// random walk, and vanishes where steps are so long that they toss play about a point.
func (l *Learner) tune(u *unit, m motion) {
	r, shortest, share := &l.rule, l.shortest(u), period/u.horizon
	noise := m.quick / shortest
	scatter := m.recent + r.Noise*noise*u.horizon
	energy := scatter + m.older
	u.noise += share / 2 * (noise - u.noise)
	surge := 1.0
	if energy > u.energy && m.trend < 0 && u.energy > 0 { // a swing wider than the last
		surge -= smaller(2*shortest/u.horizon, 1) * smaller(1-math.Sqrt(u.energy/energy), 0.5)
	}
	u.energy = larger(energy, u.energy+share/2*(energy-u.energy))

	growth := surge * factor(r.GainRate*share*(m.trend-r.Threshold*scatter)/(u.energy+tiny))
	if rounding := resolution * larger(m.size, resolution*u.width); growth > 1 || energy > 100*rounding*rounding {
		u.gain = smaller(u.gain*growth, math.MaxFloat64)
	}
	u.reach = smaller(u.reach*larger(growth, 1), r.Trust*u.width)

	wander := u.noise * u.horizon
	change := (m.recent - r.Trend*m.trend - r.Toss*wander) / (m.recent + m.older + r.Noise*wander + tiny)
	u.horizon *= factor(share * (r.HorizonRate*change + r.Swing*m.recent/(u.width*u.width)))
	if m.recent > r.Alarm*wander {
		u.horizon /= 2
	}
	u.horizon = larger(u.horizon, shortest)
}

// factor is near exp(x), and cheaper.
func factor(x float64) float64 {
	if x > 0 {
		return 1 + x
	}
	return 1 / (1 - x)
}
