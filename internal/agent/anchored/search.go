package anchored

import (
	"math"

	"github.com/tatonne/tatonne/set"
)

// lost reports whether unit i, which has heard in this period, has heard nothing that
// says which way to go: its gradient is undefined, or has long been too small to move
// it. If it has heard more, its search ends. Sum is that of the period's last round.
func (l *Learner) lost(i int, sum []float64) bool {
	// A gradient may be 0 now and then, as that of a rare event is.
	const patience, rest = 4 * period, 1e-3
	u := &l.units[i]
	if u.wait -= period; u.undefined > 0 {
		return true
	} else if u.gain == 0 {
		return u.offset != 0 || u.wait < -patience
	}
	lo, hi := l.shape.Offset(i), l.shape.Offset(i+1)
	if u.offset == 0 {
		for k := lo; k < hi; k++ {
			x := l.x[k]
			if x+l.step[k]*sum[k] != x || l.scores[k] != x || (x-l.fast[k])*(x-l.fast[k]) > rest*rest*u.noise+resolution*resolution*x*x+tiny {
				return false
			}
		}
		return true
	}
	for k := lo; k < hi; k++ {
		if math.Abs(l.scores[k]-l.mean[k]) > resolution/100*math.Abs(l.mean[k]) {
			u.offset = 0
			copy(l.slow[lo:hi], l.mean[lo:hi])
			return false
		}
	}
	return true
}

// search tries points ever farther from where unit i got lost, on either side in turn,
// and waits at each for the news. The first is as near as recent motion, so at an
// equilibrium it is no farther than rounding. If the whole line is flat, the unit goes
// back and rests; if it is undefined, the unit starts over.
func (l *Learner) search(i int) {
	u, x, origin := &l.units[i], l.shape.Of(l.x, i), l.shape.Of(l.slow, i)
	undefined := u.undefined > 0
	u.undefined = 0
	switch {
	case l.rule.Search == 0 || u.width == 0 || u.offset != 0 && u.wait > 0:
		return
	case u.offset == 0:
		l.widen(i)
		if u.offset = resolution * largest(x); u.offset == 0 {
			u.offset = resolution * u.width
		}
		for k, fast := range l.shape.Of(l.fast, i) {
			u.offset = max(u.offset, math.Abs(x[k]-fast)/l.rule.Search)
		}
		u.energy, u.noise = 0, 0
		if copy(origin, x); undefined {
			u.gain, u.reach = u.gain/2, u.reach/2
		}
	case math.Abs(u.offset) <= l.rule.Search*u.width:
		u.offset *= -l.rule.Search
	case undefined:
		u.offset = math.Mod(math.Abs(u.offset)*math.Phi, u.width) / (l.rule.Search * l.rule.Search)
	default:
		if !math.IsInf(u.offset, 0) {
			l.place(i, origin)
		}
		u.offset = math.Inf(1)
		return
	}
	u.wait = 2 * u.lag
	l.try(i)
}

// try puts unit i at its offset from the origin, on the line to the middle of its set.
func (l *Learner) try(i int) {
	u, origin, point := &l.units[i], l.shape.Of(l.slow, i), l.shape.Of(l.next, i)
	own := l.set(i)
	own.Middle(point)
	for k := range point {
		point[k] -= origin[k]
	}
	length := largest(point)
	if length <= resolution*u.width {
		for k := range point {
			point[k] = float64(k + 1)
		}
		length = float64(len(point))
	}
	for k := range point {
		point[k] = origin[k] + u.offset*(point[k]/length)
	}
	own.Project(point, point)
	l.place(i, point)
}

// place puts unit i at rest at a point.
func (l *Learner) place(i int, point []float64) {
	for _, v := range [...][]float64{l.x, l.scores, l.fast, l.mean} {
		copy(l.shape.Of(v, i), point)
	}
	l.derive(i)
}

// set returns that of unit i, which lasts until the next call.
func (l *Learner) set(i int) set.Set {
	if l.members != nil {
		return l.members[i]
	}
	l.interval = set.Box{Lower: l.boxes.Lower[i : i+1], Upper: l.boxes.Upper[i : i+1]}
	return &l.interval
}
