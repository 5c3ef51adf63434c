package anchored

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// moveBoxes takes a round's step in boxes. A batch in which a move needs a second look goes
// the long way.
func (l *Learner) moveBoxes(sum []float64) {
	for lo, n := 0, len(l.X); lo < n; lo += kernel.Batch {
		if lo += l.bounds.Pull(lo, l.Scores[lo:], l.Step[lo:], sum[lo:], l.Pull[lo:], l.Anchor[lo:], l.Limit[lo:]); lo == n {
			return
		}
		hi := min(lo+kernel.Batch, n)
		l.refresh(lo, hi)
		if l.pull(sum, lo, hi); l.rule.Shrink > 0 {
			var next [kernel.Batch]float64
			l.bounds.Clip(lo, next[:hi-lo], l.Scores[lo:])
			kernel.Cut(&l.Anchored, l.rule.Shrink, next[:hi-lo], lo)
			l.deriveBatch(lo, hi)
		}
	}
}

// moveRows takes a round's step in other sets, as far as it trusts.
func (l *Learner) moveRows(sum []float64) {
	next := l.rows.next
	l.pull(sum, 0, len(l.Gain))
	if l.rows.sets.Project(next, l.Scores); l.rule.Shrink > 0 && !kernel.Near(next, l.X, l.Limit) {
		for i := range l.Gain {
			to, first := l.shape.Of(next, i), l.shape.Offset(i)
			if !kernel.Near(to, l.X[first:], l.Limit[first:]) && kernel.RowsOf(l.shape).Cut(&l.Anchored, l.rule.Shrink, to, i) {
				l.project(i, to) // constraints may have cut a set that is not convex
				copy(l.Scores[first:], to)
				l.derive(i)
			}
		}
	}
	l.X, l.rows.next = next, l.X
}

// pull updates the scores of units lo to hi − 1, and mends those that are then undefined, or
// too large to project.
func (l *Learner) pull(sum []float64, lo, hi int) {
	k, end := l.shape.Offset(lo), l.shape.Offset(hi)
	if finite(kernel.Pull(l.Scores[k:end], l.Step[k:], sum[k:], l.Pull[k:], l.Anchor[k:], l.X[k:])) {
		return
	}
	for i := lo; i < hi; i++ {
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
