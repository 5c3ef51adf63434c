package learn

import (
	"math"

	"github.com/tatonne/tatonne/internal/kernel"
	"github.com/tatonne/tatonne/set"
)

// Optimistic is optimistic gradient ascent that finds its own step. Where plain
// ascent circles an equilibrium, as in zero-sum games, it spirals in. A player
// keeps a base point y, and plays ahead of it along the latest gradient g:
//
//	y = project(y + lead/(1 + 2·delay) · g)
//	x = project(y + lead · g)
//
// Looking ahead by more than the delay is what damps the circling (Fujimoto, Abe
// and Ariu). The lead starts large and shrinks for as long as play swings. Under
// noise, g is the mean of a batch of rounds, which lengthens while successive moves
// disagree.
//
// Nothing is proved of this rule; docs/learners.md has the evidence.
type Optimistic struct{}

// The constants of the optimistic rule. None has units.
var (
	FirstLead = 2.0 // in crossings of the set
	Damping   = 1.0 // how fast swings shrink the lead
	Lengthen  = 0.1
	Shorten   = 0.03
	Plus      = 3.0
	Ahead     = 1.0
	Pow       = 1.0
)

// New implements [Method].
func (Optimistic) New(sets set.Family, start []float64) (Learner, error) {
	shape := sets.Layout()
	size, n := shape.Size(), shape.Players()
	l := &optimistic{sets: sets, shape: shape, state: make([]float64, 4*size+words[batch]()*n), work: make([]float64, size)}
	a := arena(l.state)
	l.x, l.base, l.sum, l.moved = a.vector(size), a.vector(size), a.vector(size), a.vector(size)
	l.batches = records[batch](&a, n)
	for i := range n {
		l.members = append(l.members, sets.Member(i))
	}
	place(l.x, sets, start)
	copy(l.base, l.x)
	return l, nil
}

// optimistic is the learner of [Optimistic].
type optimistic struct {
	sets    set.Family
	shape   set.Layout
	members []set.Set
	state   []float64

	x, base []float64
	sum     []float64 // of the gradients in each player's batch
	moved   []float64 // the last move of the base
	batches []batch

	work []float64
}

// A batch is the rounds whose gradients a player averages for one update.
type batch struct {
	began, extra float64 // it ends with the first arrival from round began + extra on
	count, age   float64 // of its arrivals
	lag          float64 // the mean delay of recent feedback
	lead         float64 // 0 until a gradient has given the units
}

func (l *optimistic) Act(x []float64)  { copy(x, l.x) }
func (l *optimistic) State() []float64 { return l.state }

func (l *optimistic) Learn(t int, in *Arrivals) {
	kernel.Add(l.sum, l.sum, in.Sum)
	now := float64(t + 1)
	for i := range l.batches {
		b := &l.batches[i]
		b.count, b.age = b.count+in.Count[i], b.age+in.Age[i]
		if b.count > 0 && now > b.began+b.extra {
			l.update(i, now-b.began)
			b.began, b.count, b.age = now, 0, 0
			clear(l.shape.Of(l.sum, i))
		}
	}
}

// update moves player i at the end of a batch of so many rounds.
func (l *optimistic) update(i int, rounds float64) {
	b, s := &l.batches[i], l.members[i]
	x, base, sum := l.shape.Of(l.x, i), l.shape.Of(l.base, i), l.shape.Of(l.sum, i)
	moved, to := l.shape.Of(l.moved, i), l.shape.Of(l.work, i)
	if b.lead == 0 {
		b.lead, b.lag = FirstLead*crossing(s, sum, x, to)*b.count, b.age/b.count
		if b.lead == 0 {
			return
		}
	}
	b.lag += (b.age/b.count - b.lag) * min(b.count/16, 1)
	weight := Ahead + 2*b.lag/rounds

	ascend(s, to, base, b.lead/weight/b.count, sum)
	agreement := 0.0
	for k := range base {
		move := to[k] - base[k]
		agreement += move * moved[k]
		base[k], moved[k] = to[k], move
	}
	switch {
	case agreement < 0:
		b.extra += Lengthen * (b.extra + Plus)
	case agreement > 0:
		b.extra = max(b.extra-Shorten*(b.extra+Plus), 0)
	}

	ascend(s, to, base, b.lead/b.count, sum)
	swing, diameter := 0.0, s.Diameter()
	for k := range x {
		move := (to[k] - x[k]) / diameter
		swing, x[k] = swing+move*move, to[k]
	}
	b.lead /= math.Sqrt(1 + Damping*math.Pow(swing, Pow))
}

// ascend writes to dst the point of s nearest to x + step·g.
func ascend(s set.Set, dst, x []float64, step float64, g []float64) {
	for k := range dst {
		dst[k] = x[k] + step*g[k]
	}
	s.Project(dst, dst)
}
