package anchored

import (
	"cmp"
	"math"

	"github.com/tatonne/tatonne/set"
)

// lost reports whether unit i, which is still, has heard nothing that says which way to
// go: its gradient is undefined, or has long been too small to move it. If it has heard
// more, its search ends. Sum is that of the period's last round.
func (l *Learner) lost(i int, sum []float64) bool {
	// A gradient may be 0 now and then, as that of a rare event is.
	const patience, rest = 4 * period, 1e-3
	if l.wait[i] -= period; l.Undefined[i] > 0 {
		return true
	} else if l.Gain[i] == 0 {
		return l.Offset[i] != 0 || l.wait[i] < -patience
	}
	lo, hi := l.shape.Offset(i), l.shape.Offset(i+1)
	if l.Offset[i] == 0 {
		for k := lo; k < hi; k++ {
			x := l.X[k]
			if x+l.Step[k]*sum[k] != x || l.Scores[k] != x || (x-l.Fast[k])*(x-l.Fast[k]) > rest*rest*l.Noise[i]+resolution*resolution*x*x+tiny {
				return false
			}
		}
		return true
	}
	for k := lo; k < hi; k++ {
		if math.Abs(l.Scores[k]-l.Mean[k]) > resolution/100*math.Abs(l.Mean[k]) {
			l.Offset[i] = 0
			copy(l.Slow[lo:hi], l.Mean[lo:hi])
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
	x, origin := l.shape.Of(l.X, i), l.shape.Of(l.Slow, i)
	undefined := l.Undefined[i] > 0
	l.Undefined[i] = 0
	switch {
	case l.rule.Search == 0 || l.Span[i] == 0 || l.Offset[i] != 0 && l.wait[i] > 0:
		return
	case l.Offset[i] == 0:
		rounding, motion := resolution*cmp.Or(largest(x), l.Span[i]), 0.0
		for k, fast := range l.shape.Of(l.Fast, i) {
			motion = max(motion, math.Abs(x[k]-fast)/l.rule.Search)
		}
		if undefined || motion > rounding { // it did not settle here, but was thrown
			l.Reach[i] = max(l.Reach[i]/2, tiny)
		}
		copy(origin, x)
		l.Offset[i], l.Peak[i], l.Noise[i] = max(motion, rounding), 0, 0
	case math.Abs(l.Offset[i]) <= l.rule.Search*l.Span[i]*l.diagonal(i):
		// Most orders of magnitude lie far below the action's size, and are crossed in strides.
		below := cmp.Or(largest(origin), l.Span[i]) / math.Abs(l.Offset[i])
		l.Offset[i] *= -max(l.rule.Search, math.Sqrt(math.Sqrt(below)))
	case undefined:
		l.Offset[i] = math.Mod(math.Abs(l.Offset[i])*math.Phi, l.Span[i]*l.diagonal(i)) / (l.rule.Search * l.rule.Search)
	default:
		if !math.IsInf(l.Offset[i], 0) {
			l.place(i, origin)
		}
		l.Offset[i] = math.Inf(1)
		return
	}
	if l.wait[i] = 2 * l.Lag[i]; undefined {
		l.wait[i] += period // a whole one, with no news of the last point
	}
	l.try(i)
}

// try puts unit i at its offset from the origin, on the line to the middle of its set.
func (l *Learner) try(i int) {
	origin, point := l.shape.Of(l.Slow, i), l.shape.Of(l.Scores, i)
	l.middle(i, point)
	for k := range point {
		point[k] -= origin[k]
	}
	length := largest(point)
	if length <= resolution*l.Span[i] {
		for k := range point {
			point[k] = float64(k + 1)
		}
		length = float64(len(point))
	}
	for k := range point {
		point[k] = origin[k] + l.Offset[i]*(point[k]/length)
	}
	l.project(i, point)
	l.place(i, point)
}

// place puts unit i at rest at a point.
func (l *Learner) place(i int, point []float64) {
	for _, v := range [...][]float64{l.X, l.Scores, l.Fast, l.Mean} {
		copy(l.shape.Of(v, i), point)
	}
	l.derive(i)
}

// middle writes to x the middle of unit i's set.
func (l *Learner) middle(i int, x []float64) {
	if l.rows == nil {
		lower, upper := l.bounds.Of(i, 1)
		set.Box{Lower: lower, Upper: upper}.Middle(x)
	} else {
		l.rows.members[i].Middle(x)
	}
}

// project moves x to the nearest point of unit i's set.
func (l *Learner) project(i int, x []float64) {
	if l.rows == nil {
		l.bounds.Clip(i, x, x)
	} else {
		l.rows.members[i].Project(x, x)
	}
}
