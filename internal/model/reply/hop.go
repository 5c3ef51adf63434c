package reply

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// How many steps a climb by the gradient may take.
const brief, thorough = 8, 60

// hop is basin hopping: it starts or stops some activities of the best action so far, and
// lets the rest adjust. To close one plant may pay only once the others have taken up its
// share of a constraint, which no search along a line would see.
func (p *player) hop(random *rand.Rand) {
	p.follow(p.pointAt(p.best.y), thorough)
	if p.region != nil || p.project != nil {
		p.exchange()
	}
	p.followEdges()
	for trial := 0; p.effort > 0; trial++ {
		// Runs are too many to follow each, so the best of several is.
		before, from, draws := p.best.value, point{value: math.Inf(-1)}, 1
		if trial%3 == 2 {
			draws += random.IntN(len(p.action))
		}
		for range draws {
			if y := p.kick(trial, random); p.repair(y) {
				if value := p.evaluate(y); value > from.value && value != before {
					from = point{y, value}
				}
			}
		}
		if p.follow(from, brief); p.best.value > before {
			p.follow(p.pointAt(p.best.y), thorough)
		}
	}
}

// followEdges tries more and less of everything. Where that is best at the edge of a drop which
// ties coordinates, as when all share a truck, it climbs on along the edge.
func (p *player) followEdges() {
	const samples = 160
	l := p.through(p.best.y, p.pointAt(make([]float64, len(p.action))).y)
	for t := range p.summits(l, samples) {
		p.at(l, t)
		at, k := p.pointAt(p.trial), 0
		for j := range at.y {
			if math.Abs(l.way[j]) > math.Abs(l.way[k]) {
				k = j
			}
		}
		place, way := p.ledge(at, k)
		if at.y[k] = place; way == 0 {
			continue
		}
		if e, ok := p.edge(at.y, k, way*edgeStep); ok {
			for j, a := range e.normal { // so that differences do not fall over
				e.upper -= 2 * math.Abs(a) * hair(p.size[j], at.y[j])
			}
			if p.cuts.edge, p.cuts.ready = &e, false; p.repair(at.y) {
				p.follow(p.pointAt(at.y), thorough)
			}
			p.cuts.edge, p.cuts.ready = nil, false
		}
	}
}

// kick returns the best action with some coordinates changed: by turns each one alone, a
// pair, and a run of them, such as the hours of a night.
func (p *player) kick(trial int, random *rand.Rand) []float64 {
	y, n := slices.Clone(p.best.y), len(p.action)
	var running, stopped []int
	level := 0.0
	for k := range y {
		if y[k] == p.idle(k) {
			stopped = append(stopped, k)
		} else {
			running, level = append(running, k), level+math.Abs(y[k]-p.idle(k))
		}
	}
	level, share := level/float64(max(len(running), 1)), 0.2+1.6*random.Float64()
	turn := func(k int, on bool) {
		if y[k] = p.idle(k); on {
			step := share * [...]float64{p.size[k], max(p.size[k], level)}[trial/3%2]
			if y[k] == p.upper[k] || y[k] > p.lower[k] && random.IntN(2) == 0 {
				step = -step
			}
			y[k] = min(max(y[k]+step, p.lower[k]), p.upper[k])
		}
	}
	switch first := trial / 3 % n; {
	case trial%3 == 0:
		turn(first, y[first] == p.idle(first) || trial > 3*n && random.IntN(2) == 0)
	case trial%3 == 1 && running != nil && stopped != nil:
		turn(running[random.IntN(len(running))], false)
		turn(stopped[random.IntN(len(stopped))], true)
	default:
		first = random.IntN(n)
		on := trial%2 == 0 && stopped != nil
		for k := range 1 + random.IntN(1+random.IntN(n)) {
			if k = (first + k) % n; !on || y[k] == p.idle(k) {
				turn(k, on)
			}
		}
	}
	p.pinIdle(y)
	return y
}

// idle returns the value at which coordinate k does nothing.
func (p *player) idle(k int) float64 { return min(max(0, p.lower[k]), p.upper[k]) }

// pinIdle puts the coordinates that are idle on a bound far beyond it, so that a projection
// leaves them there.
func (p *player) pinIdle(y []float64) {
	for k := range y {
		if y[k] == p.lower[k] && y[k] == p.idle(k) {
			y[k] -= p.far()
		}
	}
}

// far returns a move that outweighs any other in a projection, yet costs it few digits.
func (p *player) far() float64 { return 100 * slices.Max(p.size) }

// follow climbs from a point by the spectral projected gradient method, on differences of
// the payoff. A brief climb stops early if it has no hope of passing the best point.
func (p *player) follow(at point, steps int) {
	n, far := len(at.y), p.far()
	all := make([]float64, 4*n)
	slope, before, moved, target := all[:n], all[n:2*n], all[2*n:3*n], all[3*n:]
	rate := 0.0
	for step := 0; step < steps && p.effort > 0 && !math.IsInf(at.value, -1); step++ {
		copy(before, slope)
		p.difference(slope, at)
		// A coordinate on a bound may have the slope of a jump, and tells nothing of the rest.
		var length, bend, steepness, size float64
		for k, y := range at.y {
			if p.lower[k] < y && y < p.upper[k] {
				length, bend = length+moved[k]*moved[k], bend+moved[k]*(before[k]-slope[k])
				steepness, size = steepness+math.Abs(slope[k]), size+p.size[k]
			}
		}
		switch {
		case bend > 0:
			rate = length / bend
		case step > 0:
			rate *= 4
		case steepness > 0:
			rate = 0.2 * size / steepness
		default:
			return
		}
		for k, y := range at.y {
			target[k] = y + min(max(rate*slope[k], -far), far)
		}
		if !p.repair(target) {
			return
		}
		kernel.Sub(moved, target, at.y)
		value := p.evaluate(target)
		for tries := 0; !(value > at.value); tries++ {
			if tries == 4 {
				return
			}
			kernel.Affine(moved, 0.25, moved, 0)
			kernel.Add(target, at.y, moved)
			value = p.evaluate(target)
		}
		gain := value - at.value
		if copy(at.y, target); gain < 1e-12*p.stake || steps == brief && step > 0 && 10*gain < p.best.value-value {
			return
		}
		at.value = value
	}
}

// difference writes the payoff's slopes at a point, each taken toward the inside of the box.
func (p *player) difference(slope []float64, at point) {
	copy(p.trial, at.y)
	for k, y := range at.y {
		step := hair(p.size[k], y)
		if y+step > p.upper[k] {
			step = -step
		}
		p.trial[k] = y + step
		if slope[k] = (p.payoff(p.trial) - at.value) / step; math.IsNaN(slope[k]) {
			slope[k] = 0
		}
		p.trial[k] = y
	}
	p.spend(len(at.y))
}
