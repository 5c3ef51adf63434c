package reply

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const epsilon = 0x1p-52

// A line is the points origin + t·way for t from lo to hi, each moved into the set.
type line struct {
	origin, way []float64
	lo, hi      float64
	here, size  float64 // the t that it was drawn through, and a large change in t
}

// axis returns the line through y along coordinate k. Its t is the coordinate itself,
// so that it can reach every number.
func (p *player) axis(y []float64, k int) line {
	l := line{slices.Clone(y), make([]float64, len(y)), p.lower[k], p.upper[k], y[k], p.size[k]}
	l.origin[k], l.way[k] = 0, 1
	return l
}

// through returns the line from y through another point, until no coordinate can go on.
func (p *player) through(y, other []float64) line {
	l := line{origin: slices.Clone(y), way: make([]float64, len(y)), size: math.Inf(1)}
	kernel.Sub(l.way, other, y)
	for k, way := range l.way {
		if way != 0 {
			down, up := (p.lower[k]-y[k])/way, (p.upper[k]-y[k])/way
			l.lo, l.hi, l.size = min(l.lo, down, up), max(l.hi, down, up), min(l.size, p.size[k]/math.Abs(way))
		}
	}
	return l
}

// place writes the point at t.
func (l line) place(y []float64, t float64) {
	for k, way := range l.way {
		y[k] = l.origin[k] + t*way
	}
}

// at returns the payoff at t, and leaves the point in p.trial.
func (p *player) at(l line, t float64) float64 {
	l.place(p.trial, t)
	return p.evaluate(p.trial)
}

// grid returns about so many places in order: evenly over the line and near its start, and
// crowded toward its start and toward 0, near which all lies if a bound is loose.
func (l line) grid(count int) []float64 {
	part, zero := max(count/6, 3), min(max(0, l.lo), l.hi)
	places := append(make([]float64, 0, 7*part+4), l.lo, l.hi, l.here, zero)
	even := func(lo, hi float64, count int) {
		for k := 1; k < count; k++ {
			places = append(places, lo+(hi-lo)*float64(k)/float64(count))
		}
	}
	crowd := func(from, to float64, count int) {
		step := math.Copysign(1e-5*l.size, to-from)
		if ratio := (to - from) / step; ratio > 1 {
			ratio = math.Pow(ratio, 1/float64(count))
			for range count {
				places, step = append(places, from+step), step*ratio
			}
		}
	}
	even(l.lo, l.hi, 2*part)
	even(max(l.lo, l.here-4*l.size), min(l.hi, l.here+4*l.size), part)
	crowd(l.here, l.lo, part)
	crowd(l.here, l.hi, part)
	crowd(zero, l.hi, part/2+1)
	crowd(zero, l.lo, part/2+1)
	for power := 6.0; power < 300 && count >= 200; power *= 1.2 { // 0 itself may be undefined
		step := l.size * math.Pow(10, -power)
		places = append(places, min(zero+step, l.hi), max(zero-step, l.lo))
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// scan moves a point of the line to the best that it finds there.
func (p *player) scan(l line, at *point, samples int) {
	for t, value := range p.summits(l, samples) {
		if value > at.value {
			at.value = p.at(l, t)
			copy(at.y, p.trial)
		}
	}
}

// summits samples a line, and yields the place and payoff at the top of its highest hills.
func (p *player) summits(l line, samples int) iter.Seq2[float64, float64] {
	if p.effort <= 0 || !(l.lo < l.hi) {
		return func(func(float64, float64) bool) {}
	}
	places := l.grid(samples)
	values, last := make([]float64, len(places)), len(places)-1
	for k, t := range places {
		values[k] = p.at(l, t)
	}
	if p.project == nil && slices.Contains(l.origin, 0) && kernel.Dot(l.way, l.way) == 1 { // an axis, which is straight
		p.curved = p.curved || dips(places, values)
	}
	var hills []int
	for k, value := range values {
		left, right := values[max(k-1, 0)], values[min(k+1, last)]
		if value >= max(left, right) && value > min(left, right) {
			hills = append(hills, k)
		}
	}
	slices.SortStableFunc(hills, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return func(yield func(float64, float64) bool) {
		for _, k := range hills[:min(len(hills), 1+samples/40)] {
			if !yield(p.summit(l, places[max(k-1, 0)], places[k], places[min(k+1, last)], values[k], min(20+samples/2, 90))) {
				return
			}
		}
	}
}

// dips reports whether some value lies clearly below the chord between its neighbours.
func dips(places, values []float64) bool {
	typical := math.Abs(values[len(values)/2])
	if math.IsInf(typical, 1) { // as beyond a constraint
		typical = math.Abs(slices.Max(values))
	}
	for k := 2; k < len(places); k++ {
		a, b, c := values[k-2], values[k-1], values[k]
		chord := a + (c-a)*(places[k-1]-places[k-2])/(places[k]-places[k-2])
		if chord-b > 1e-9*(math.Abs(a)+math.Abs(c)+typical) {
			return true
		}
	}
	return false
}

// summit narrows the bracket lo ≤ t ≤ hi by golden sections, and returns its best place
// and payoff. At a jump that is the last number before it.
func (p *player) summit(l line, lo, t, hi, value float64, steps int) (place, payoff float64) {
	for range steps {
		far := hi
		if t-lo > hi-t {
			far = lo
		}
		next := t + (far-t)*(2-math.Phi)
		if next == t {
			break
		}
		if there := p.at(l, next); there > value {
			t, next, value = next, t, there
		}
		if next < t {
			lo = next
		} else {
			hi = next
		}
	}
	return t, value
}

// ascend returns the nearest summit from the start of a line, where the payoff is value.
func (p *player) ascend(l line, value float64) (place, payoff float64) {
	first := hair(l.size, l.here)
	lo, t, hi := max(l.here-first, l.lo), l.here, min(l.here+first, l.hi)
	way := 1.0
	if p.at(l, lo) > max(p.at(l, hi), value) {
		way = -1
	}
	for step, behind := first, l.here-way*first; ; step *= 2 {
		next := min(max(l.here+way*step, l.lo), l.hi)
		there := p.at(l, next)
		if next == t || !(there >= value) {
			lo, hi = max(min(behind, next), l.lo), min(max(behind, next), l.hi)
			break
		}
		behind, t, value = t, next, there
	}
	return p.summit(l, lo, t, hi, value, 120)
}

// hair returns a step that is very short, yet long enough to show a slope.
func hair(size, t float64) float64 { return 1e-7*size + 16*epsilon*math.Abs(t) }
