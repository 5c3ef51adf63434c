package anchored

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Learner is the state of a block of players. Each coordinate of a box has a step
// of its own, and on any other set each player has: these are its units.
type Learner struct {
	kernel.Anchored

	rule    *Rule
	players set.Layout
	shape   set.Layout // of the units
	wait    []float64  // for each unit, the rounds until the search's next try

	unopened []int   // the units that have no gain yet
	extras   *extras // nil if it needs none

	bounds kernel.Bounds // of the sets, if they are boxes
	rows   *rows         // or else
}

// extras holds what few learners need, since a server may keep very many.
type extras struct {
	stiffness []float64 // for each coordinate, or nil if unknown
	unbounded []bool    // for each unit, whether its set has no bound; or nil if all have
}

// rows holds what only sets other than boxes need.
type rows struct {
	sets    set.Family
	members []set.Set
	next    []float64 // the actions to come
}

// New returns a learner for a family of players, who begin at start, or in the
// middle of their sets if that is nil. It keeps the rule.
func (r *Rule) New(sets set.Family, start []float64) *Learner {
	l := &Learner{rule: r, players: sets.Layout(), shape: sets.Layout()}
	boxes, separate := sets.(set.Boxes)
	if separate {
		l.shape, l.bounds = set.Even(l.players.Size(), 1), kernel.Bounds{Lower: boxes.Lower, Upper: boxes.Upper}
		if repeats(boxes.Lower) && repeats(boxes.Upper) { // then a round has less to read
			l.bounds.Lower, l.bounds.Upper = l.bounds.Of(0, 1)
		}
	} else {
		l.rows = &rows{sets: sets, members: make([]set.Set, l.shape.Players()), next: make([]float64, l.shape.Size())}
	}
	l.allocate()
	if copy(l.X, start) == 0 {
		set.Middle(l.X, sets)
	}
	for _, point := range [][]float64{l.Scores, l.Fast, l.Mean, l.Slow} {
		copy(point, l.X)
	}
	for i := range l.Gain {
		if l.Horizon[i], l.Gap[i] = period, 1; separate {
			l.Span[i] = boxes.Upper[i] - boxes.Lower[i]
		} else {
			l.rows.members[i] = sets.Member(i)
			l.Span[i] = l.rows.members[i].Diameter() / l.diagonal(i) // since all may move at once
		}
		if math.IsInf(l.Span[i], 1) {
			if l.extras == nil {
				l.extras = &extras{unbounded: make([]bool, len(l.Gain))}
			}
			l.extras.unbounded[i] = true
		}
	}
	l.deriveAll()
	return l
}

func (l *Learner) allocate() {
	n, units := l.shape.Size(), l.shape.Players()
	dense.Allocate(
		dense.Of(&l.X, n), dense.Of(&l.Scores, n), dense.Of(&l.Step, n), dense.Of(&l.Pull, n), dense.Of(&l.Anchor, n),
		dense.Of(&l.Limit, n), dense.Of(&l.Fast, n), dense.Of(&l.Mean, n), dense.Of(&l.Slow, n),
		dense.Of(&l.Gain, units), dense.Of(&l.Horizon, units), dense.Of(&l.Lag, units), dense.Of(&l.Gap, units),
		dense.Of(&l.Noise, units), dense.Of(&l.Peak, units), dense.Of(&l.Span, units), dense.Of(&l.Reach, units),
		dense.Of(&l.Undefined, units), dense.Of(&l.Offset, units), dense.Of(&l.wait, units),
	)
}

// diagonal returns how many times its span unit i's set is across.
func (l *Learner) diagonal(i int) float64 { return math.Sqrt(float64(len(l.shape.Of(l.X, i)))) }

// Width returns the diameter of the widest set that has bounds.
func (l *Learner) Width() (width float64) {
	for i := range l.Gain {
		width = max(width, l.Span[i]*l.diagonal(i))
	}
	return width
}

// Act writes the players' actions to x.
func (l *Learner) Act(x []float64) {
	if l.rows == nil {
		l.bounds.Clip(0, x[:len(l.X)], l.Scores)
	} else {
		copy(x, l.X)
	}
}

// refresh brings X up to date for units lo to hi − 1. In boxes the actions are the scores
// clipped, so most rounds save memory traffic by leaving X alone.
func (l *Learner) refresh(lo, hi int) {
	if l.rows == nil {
		l.bounds.Clip(lo, l.X[lo:hi], l.Scores[lo:])
	}
}

// Restrain keeps the steps stable for gradients that change by at most stiffness[k]
// as coordinate k moves by 1. It keeps the slice.
func (l *Learner) Restrain(stiffness []float64) {
	if l.extras == nil {
		l.extras = new(extras)
	}
	l.extras.stiffness = stiffness
}

// Resume puts a player at x, with the step that suits a payoff of the given curvature
// along each coordinate after so many rounds of noisy feedback. A curvature of 0 is
// unknown.
func (l *Learner) Resume(player int, x, curvature []float64, rounds int) {
	first := l.players.Offset(player)
	for i := l.shape.Owner(first); l.shape.Offset(i) < first+len(x); i++ {
		lo, hi := l.shape.Offset(i)-first, l.shape.Offset(i+1)-first
		copy(l.shape.Of(l.Slow, i), x[lo:hi])
		l.place(i, x[lo:hi])
		l.widen(i)
		l.Horizon[i] = max(period, float64(rounds)/10) // about as if it had played them itself
		if gain := 2 * l.Horizon[i] / float64(rounds) / largest(curvature[lo:hi]); gain > 0 && finite(gain) {
			l.Gain[i], l.Reach[i] = gain, 1
		}
		l.derive(i)
	}
	l.unopened = slices.DeleteFunc(l.unopened, func(i int) bool { return l.Gain[i] > 0 })
}

// Learn ends round t with the sums of the gradients that arrived in it, and each
// player's count of them and their summed delays.
func (l *Learner) Learn(t int, sum, count, age []float64) {
	if len(l.unopened) > 0 {
		l.open(sum, count, age)
	}
	if l.rows == nil {
		l.moveBoxes(sum)
	} else {
		l.moveRows(sum)
	}
	if due(t) {
		l.review(sum, count, age)
	}
}

// open gives a gain to the units whose first useful gradient has arrived.
func (l *Learner) open(sum, count, age []float64) {
	lo, hi := len(l.Gain), 0
	l.unopened = slices.DeleteFunc(l.unopened, func(i int) bool {
		if player := l.players.Owner(l.shape.Offset(i)); count[player] > 0 {
			l.Lag[i] = max(l.Lag[i], age[player]/count[player])
			l.scale(i, largest(l.shape.Of(sum, i))/count[player])
		}
		if l.Gain[i] > 0 {
			lo, hi = min(lo, i), i+1
		}
		return l.Gain[i] > 0
	})
	if lo < hi {
		l.deriveBatch(lo, hi)
	}
}

// scale sets unit i's gain from the size of one gradient, if that says anything. The gain
// is likely to be too large, since the trust region mends that faster than travel would
// mend one too small.
func (l *Learner) scale(i int, gradient float64) {
	distance := l.Span[i]
	if l.Offset[i] != 0 { // play may have begun at an equilibrium, and must stay there
		distance = min(distance, math.Abs(l.Offset[i]))
	}
	if gain := l.rule.Stride * distance / gradient; gain > 0 && finite(gain) {
		l.Gain[i], l.Reach[i], l.Offset[i], l.Horizon[i] = gain, 1, 0, l.shortest(i)
		l.restrain(i)
	}
}

// widen takes the width of a set without bounds from the size of play.
func (l *Learner) widen(i int) {
	if e := l.extras; e != nil && e.unbounded != nil && e.unbounded[i] {
		l.Span[i] = min(max(1, 2*largest(l.shape.Of(l.Fast, i))), Widest)
	}
}

// restrain lowers unit i's gain to what a known stiffness allows under its delay.
func (l *Learner) restrain(i int) {
	if e := l.extras; e != nil && e.stiffness != nil {
		l.Gain[i] = min(l.Gain[i], l.Horizon[i]/(1+l.Lag[i])/largest(l.shape.Of(e.stiffness, i)))
	}
}

func (l *Learner) shortest(i int) float64 { return kernel.Shortest(l.Lag[i], l.Gap[i]) }

// derive works out what the rounds until the next review need of unit i.
func (l *Learner) derive(i int) { l.deriveBatch(i, i+1) }

// deriveBatch is derive for units lo to hi − 1.
func (l *Learner) deriveBatch(lo, hi int) {
	first, end := l.shape.Offset(lo), l.shape.Offset(hi)
	step, pull, share, limit := l.Step[first:end], l.Pull[first:end], l.Anchor[first:end], l.Limit[first:end]
	kernel.Derive(&l.Anchored, &l.rule.Tuning, lo, step[:hi-lo], pull, share, limit)
	if len(step) > hi-lo { // spread each unit's numbers over its coordinates, the last unit's first
		for j, k := hi-lo-1, len(step)-1; j >= 0; j-- {
			a, b, c, d := step[j], pull[j], share[j], limit[j]
			for start := l.shape.Offset(lo+j) - first; k >= start; k-- {
				step[k], pull[k], share[k], limit[k] = a, b, c, d
			}
		}
	}
	kernel.Blend(share, l.Fast[first:], l.Mean[first:]) // two anchors pull as one, at their weighted mean
}

func (l *Learner) deriveAll() {
	l.unopened = slices.Grow(l.unopened[:0], len(l.Gain))
	for i := range l.Gain {
		l.widen(i)
		if l.Horizon[i] = max(l.Horizon[i], period); l.Gain[i] == 0 && l.Span[i] > 0 {
			l.unopened = append(l.unopened, i)
		}
	}
	l.deriveBatch(0, len(l.Gain))
}

// largest returns the largest size of an entry, which is not finite if any is not.
func largest(x []float64) (size float64) {
	for _, v := range x {
		size = max(size, math.Abs(v))
	}
	return size
}

// repeats reports whether x is one number, many times.
func repeats(x []float64) bool { return len(x) > 1 && slices.Equal(x[1:], x[:len(x)-1]) }

func finite(x float64) bool { return x*0 == 0 }
