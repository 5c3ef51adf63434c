package anchored

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// review ends a period. Sum is that of its last round.
func (l *Learner) review(sum []float64) {
	var motions kernel.Motions
	for lo := 0; lo < len(l.Gain); lo += kernel.Batch {
		hi := min(lo+kernel.Batch, len(l.Gain))
		if l.listen(&motions, lo, hi, sum) > 0 {
			for i := lo; i < hi; i++ {
				if motions.Still[i-lo] > 0 && l.lost(i, sum) {
					l.search(i)
					motions.Telling[i-lo] = 0
				}
			}
		}
		if l.members == nil {
			kernel.Follow(&l.Anchored, &motions, lo, hi-lo)
		} else {
			kernel.RowsOf(l.shape).Follow(&l.Anchored, &motions, lo, hi-lo, l.next)
		}
		kernel.Tune(&l.Anchored, &l.rule.Tuning, &motions, lo, hi-lo)
		if l.unbounded || l.stiffness != nil {
			for i := lo; i < hi; i++ {
				l.widen(i)
				l.restrain(i)
			}
		}
		l.deriveBatch(lo, hi)
	}
	clear(l.count)
	clear(l.age)
}

// listen updates the delays of units lo to hi − 1, and returns how many are still. A unit
// is either a coordinate or a player, and looks up what is kept for the other.
func (l *Learner) listen(motions *kernel.Motions, lo, hi int, sum []float64) float64 {
	s, r := &l.Anchored, &l.rule.Tuning
	switch {
	case len(l.X) > len(l.Gain):
		var x, step, push [kernel.Batch]float64
		for j := range hi - lo {
			k := l.shape.Offset(lo + j)
			x[j], step[j], push[j] = l.X[k], l.Step[k], sum[k]
		}
		return kernel.Listen(s, r, motions, lo, l.count[lo:hi], l.age[lo:], x[:], step[:], push[:])
	case len(l.count) < len(l.Gain):
		var count, age [kernel.Batch]float64
		for j, player := range l.owner[lo:hi] {
			count[j], age[j] = l.count[player], l.age[player]
		}
		return kernel.Listen(s, r, motions, lo, count[:hi-lo], age[:], l.X[lo:], l.Step[lo:], sum[lo:])
	default:
		return kernel.Listen(s, r, motions, lo, l.count[lo:hi], l.age[lo:], l.X[lo:], l.Step[lo:], sum[lo:])
	}
}
