package anchored

import "math"

// A motion says how a unit has moved of late, from the distances between its action
// and its running means.
type motion struct {
	quick  float64 // |action − fast|²
	recent float64 // |action − mean|²
	older  float64 // |mean − slow|²/4, which equals recent in steady travel
	trend  float64 // ⟨action − mean, mean − slow⟩/2
	size   float64 // |action|²

	telling bool // it says something of the step
}

// review ends a period. Sum is that of its last round.
//
// This is most of the learner's cost. Each stage runs over a batch of units, so that
// their divisions overlap, and what noise decides is not left to branches.
func (l *Learner) review(sum []float64) {
	var motions [32]motion
	for first := 0; first < len(l.units); first += len(motions) {
		units := l.units[first:min(first+len(motions), len(l.units))]
		l.listen(first, units, motions[:len(units)], sum)
		l.follow(units, motions[:len(units)])
		l.tune(units, motions[:len(units)])
		for i := range units {
			if units[i].unbounded || l.stiffness != nil {
				l.widen(first + i)
				l.restrain(first + i)
			}
		}
		l.deriveUnits(units)
	}
	clear(l.count)
	clear(l.age)
}

// listen updates the delays of the units from the first on, and lets those search that are lost.
func (l *Learner) listen(first int, units []unit, motions []motion, sum []float64) {
	const lagMemory = 6 // the arrivals in the sample over which the delay is averaged
	for i := range units {
		u := &units[i]
		heard, k := l.count[u.player], u.lo
		u.lag += (l.age[u.player] - heard*u.lag) / larger(heard, lagMemory)
		if u.offset == 0 { // the gap is 1 over the share of rounds that bring a push
			pushed := 0.0
			if sum[k] != 0 {
				pushed = 1
			}
			u.gap += (1 - pushed*u.gap) / 4
		}
		u.quick = 1 / l.shortest(u)
		active := u.gain > 0 && u.offset == 0
		moving := active && u.undefined == 0 && l.x[k]+l.step[k]*sum[k] != l.x[k]
		if !moving && heard > 0 && l.lost(first+i, sum) {
			l.search(first + i)
			active = false
		}
		motions[i].telling = active
	}
}

// follow measures each unit's motion, and draws its means after it.
func (l *Learner) follow(units []unit, motions []motion) {
	xs := l.x
	fast, mean, slow, scores, last := l.fast[:len(xs)], l.mean[:len(xs)], l.slow[:len(xs)], l.scores[:len(xs)], l.next[:len(xs)]
	if l.members == nil {
		last = xs // a coordinate that a box stops has not moved
	}
	for i := range units {
		u := &units[i]
		if !motions[i].telling {
			continue
		}
		quick, steady := period*u.quick, period/u.horizon
		var near, recent, older, trend, size, moved, excess float64
		for k := u.lo; k < u.hi; k++ {
			x := xs[k]
			v, a, b, beyond := x-fast[k], x-mean[k], (mean[k]-slow[k])/2, scores[k]-x
			near, recent, older, trend = near+v*v, recent+a*a, older+b*b, trend+a*b
			size, moved, excess = size+x*x, moved+math.Abs(x-last[k]), excess+beyond*beyond
			fast[k] += quick*v + tiny
			mean[k] += steady*a + tiny
			slow[k] += steady * b
			// Scores beyond the set keep noise from lifting play off a bound. They fade
			// with the horizon, so that play wakes when the game changes.
			scores[k] -= steady * beyond
		}
		if excess > u.width*u.width*float64(u.hi-u.lo) {
			for k := u.lo; k < u.hi; k++ {
				scores[k] = xs[k] + (scores[k]-xs[k])*(u.width/math.Sqrt(excess))
			}
		}
		// That the set holds a unit where it is says nothing of its step.
		motions[i] = motion{near, recent, older, trend, size, moved > 0 || excess == 0}
	}
}

// tune sets the gains and the horizons. The trend is the part of the motion that has
// kept its way. It equals the scatter in steady travel, is a small share of it in a
// random walk, and vanishes where steps are so long that they toss play about a point.
func (l *Learner) tune(units []unit, motions []motion) {
	r := &l.rule
	for i := range units {
		u, m := &units[i], &motions[i]
		if !m.telling {
			continue
		}
		horizon, share := u.horizon, period/u.horizon
		noise := m.quick * u.quick
		scatter := m.recent + r.Noise*noise*horizon
		energy := scatter + m.older
		peak := smaller(u.energy, 1e6*energy) // lest a leap long ago hide a crawl
		u.noise += share / 2 * (noise - u.noise)
		u.energy = peak + share/2*(energy-peak) + (1-share/2)*positive(energy-peak)

		growth := factor(r.GainRate*share*(m.trend-r.Threshold*scatter), u.energy)
		if positive(energy-peak)*positive(-m.trend) > 0 && peak > 0 && u.gap <= sparse { // a swing wider than the last
			growth *= 1 - smaller(2/(horizon*u.quick), 1)*smaller(1-math.Sqrt(peak/energy), 0.5)
		}
		const rounding = 100 * resolution * resolution
		if energy < rounding*(m.size+resolution*resolution*u.width*u.width) {
			growth = larger(growth, 1) // a shorter step could never move it again
		}
		u.gain = smaller(u.gain*growth, math.MaxFloat64)
		if 100*m.quick > u.reach*u.reach { // only speed earns a longer reach
			u.reach = smaller(u.reach*(1+positive(growth-1)), r.Trust*u.width)
		}

		wander := u.noise * horizon
		scale := m.recent + m.older + r.Noise*wander
		change := r.HorizonRate * (m.recent - r.Trend*m.trend - r.Toss*smaller(wander, 20*energy))
		if !u.unbounded {
			change += r.Swing * m.recent / (u.width * u.width) * scale
		}
		if horizon *= factor(share*change, scale); m.recent > r.Alarm*wander {
			horizon /= 2
		}
		shortest := l.shortest(u)
		u.horizon = shortest + positive(horizon-shortest)
	}
}

// factor is near exp(x/scale), and cheaper.
func factor(x, scale float64) float64 {
	return (scale + tiny + positive(x)) / (scale + tiny + positive(-x))
}

// positive is max(x, 0).
func positive(x float64) float64 { return (x + math.Abs(x)) / 2 }
