package anchored

import "github.com/tatonne/tatonne/internal/numeric/kernel"

// due reports whether round t ends a period. Periods are two rounds short and long in
// turn, and slip a round now and then, so that no cycle of play or of feedback can hide
// between reviews.
func due(t int) bool {
	const slip = 16*period - 1
	phase := (t + t/slip) % (2 * period)
	return phase == period-1 || phase == 2*period-3
}

// review ends a period. The arrivals of its last round stand for those of all.
func (l *Learner) review(sum, count, age []float64) {
	var motions kernel.Motions
	for lo := 0; lo < len(l.Gain); lo += kernel.Batch {
		hi := min(lo+kernel.Batch, len(l.Gain))
		l.refresh(lo, hi)
		if l.listen(&motions, lo, hi, sum, count, age) > 0 {
			for i := lo; i < hi; i++ {
				if motions.Still[i-lo] > 0 && l.lost(i, sum) {
					l.search(i)
					motions.Telling[i-lo] = 0
				}
			}
		}
		if l.follow(&motions, lo, hi) > 0 {
			kernel.Tune(&l.Anchored, &l.rule.Tuning, &motions, lo, hi-lo)
		}
		if l.extras != nil {
			for i := lo; i < hi; i++ {
				l.widen(i)
				l.restrain(i)
			}
		}
		l.deriveBatch(lo, hi)
	}
}

// follow measures the motion of units lo to hi − 1, and returns how many tell of their steps.
func (l *Learner) follow(motions *kernel.Motions, lo, hi int) float64 {
	if l.rows == nil {
		return kernel.Follow(&l.Anchored, motions, lo, hi-lo)
	}
	return kernel.RowsOf(l.shape).Follow(&l.Anchored, motions, lo, hi-lo)
}

// listen updates the delays of units lo to hi − 1, and returns how many are still. A unit
// is either a coordinate or a player, and looks up what is kept for the other.
func (l *Learner) listen(motions *kernel.Motions, lo, hi int, sum, count, age []float64) float64 {
	switch s := &l.Anchored; {
	case len(l.X) > len(l.Gain):
		var x, step, push [kernel.Batch]float64
		for j := range hi - lo {
			k := l.shape.Offset(lo + j)
			x[j], step[j], push[j] = l.X[k], l.Step[k], sum[k]
		}
		return kernel.Listen(s, motions, lo, count[lo:hi], age[lo:], x[:], step[:], push[:])
	case l.players.Players() < len(l.Gain):
		var counts, ages [kernel.Batch]float64
		for k, player := lo, l.players.Owner(lo); k < hi; player++ {
			for end := min(hi, l.players.Offset(player+1)); k < end; k++ {
				counts[k-lo], ages[k-lo] = count[player], age[player]
			}
		}
		return kernel.Listen(s, motions, lo, counts[:hi-lo], ages[:], l.X[lo:], l.Step[lo:], sum[lo:])
	default:
		return kernel.Listen(s, motions, lo, count[lo:hi], age[lo:], l.X[lo:], l.Step[lo:], sum[lo:])
	}
}
