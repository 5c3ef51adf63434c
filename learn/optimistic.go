package learn

import (
	"cmp"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// Optimistic is optimistic gradient ascent that finds its own step. Where plain
// ascent circles an equilibrium, as in zero-sum games, it spirals in. A player
// keeps a base point y, and plays ahead of it along the latest gradient g:
//
//	y = project(y + lead/(2 + 2·delay) · g)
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
const (
	firstLead = 2  // in crossings of the set
	lagMemory = 16 // the arrivals over which the delay is averaged

	smooth   = 0.4  // batches lengthen while successive moves correlate less than this
	patience = 0.04 // by this share of the shortfall
	brief    = 3    // a batch with fewer extra rounds is little sign of noise

	echoMemory = 12  // the batches over which the echo is averaged
	nearer     = 1.5 // the weight in it of the last move, against 1 for the one before
	ringing    = 0.3 // an echo below minus this shows a lead near the edge of stability
	damping    = 0.7 // and shrinks the lead by this share of the excess
)

// New implements [Method].
func (Optimistic) New(sets set.Family, start []float64) (Learner, error) {
	shape := sets.Layout()
	l := &optimistic{sets: sets, shape: shape, members: membersOf(sets), work: make([]float64, shape.Size())}
	l.batches = make([]batch, shape.Players())
	n := shape.Size()
	dense.Allocate(dense.Of(&l.x, n), dense.Of(&l.base, n), dense.Of(&l.sum, n), dense.Of(&l.moved, n), dense.Of(&l.before, n))
	place(l.x, sets, start)
	copy(l.base, l.x)
	return l, nil
}

// optimistic is the learner of [Optimistic].
type optimistic struct {
	sets    set.Family
	shape   set.Layout
	members []set.Set

	x, base []float64
	sum     []float64 // of the gradients in each player's batch
	moved   []float64 // the last move of the base
	before  []float64 // and the one before that
	batches []batch

	work []float64
}

// A batch is the rounds whose gradients a player averages for one update.
type batch struct {
	began, extra float64 // it ends with the first arrival from round began + extra on
	count, age   float64 // of its arrivals
	lag          float64 // the mean delay of recent feedback
	echo         float64 // a mean of each move's correlations with the two before
	lead         float64 // 0 until a gradient has given the units
}

func (l *optimistic) Act(x []float64) { copy(x, l.x) }

func (l *optimistic) State(field func(string, []float64)) {
	field("x", l.x)
	field("base", l.base)
	field("sum", l.sum)
	field("moved", l.moved)
	field("before", l.before)
	column(field, "batch.began", l.batches, l.work, func(r *batch) *float64 { return &r.began })
	column(field, "batch.extra", l.batches, l.work, func(r *batch) *float64 { return &r.extra })
	column(field, "batch.count", l.batches, l.work, func(r *batch) *float64 { return &r.count })
	column(field, "batch.age", l.batches, l.work, func(r *batch) *float64 { return &r.age })
	column(field, "batch.lag", l.batches, l.work, func(r *batch) *float64 { return &r.lag })
	column(field, "batch.echo", l.batches, l.work, func(r *batch) *float64 { return &r.echo })
	column(field, "batch.lead", l.batches, l.work, func(r *batch) *float64 { return &r.lead })
}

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
	x, base, sum, to := l.shape.Of(l.x, i), l.shape.Of(l.base, i), l.shape.Of(l.sum, i), l.shape.Of(l.work, i)
	if b.lead == 0 {
		b.lead, b.lag = firstLead*crossing(s, sum, x, to)*b.count, b.age/b.count
		if b.lead == 0 {
			return
		}
	}
	b.lag += (b.age/b.count - b.lag) * min(b.count/lagMemory, 1)

	// The base follows more slowly under noise, which long batches betray.
	delay := b.lag / rounds
	weight := 2 + 2*delay + brief*b.extra/(b.extra+brief)
	if !ascend(s, to, base, b.lead/weight/b.count, sum) {
		b.lead = 0 // far too long for this gradient: find the units afresh
		return
	}
	b.listen(to, base, l.shape.Of(l.moved, i), l.shape.Of(l.before, i))
	copy(base, to)

	// A swing of play shrinks the lead by its share of the set, as in AdaGrad:
	// quickly while play thrashes, and by a finite amount if it settles.
	if !ascend(s, to, base, b.lead/b.count, sum) {
		return
	}
	swing, diameter := 0.0, s.Diameter()
	for k := range x {
		move := (to[k] - x[k]) / diameter
		swing, x[k] = swing+move*move, to[k]
	}
	if swing > leap { // the first gradient may have been tiny by chance
		b.lead = min(b.lead, cmp.Or(firstLead*crossing(s, sum, x, to)*b.count, b.lead))
	}
	// Swings that noise explains, in long batches with no echo, count for little.
	blame := min(max(math.Abs(b.echo)/2, 1/(1+b.extra)), 1)
	b.lead /= math.Sqrt(1 + swing*(1+delay/2)*blame*blame)
}

// listen compares the move of the base with its last two, and shifts those. The
// slow spiral toward an equilibrium keeps its way, and noise is uncorrelated. A lead
// that is nearly too long rings with a period of two to five batches, and the echo
// is negative for each of those.
func (b *batch) listen(to, from, moved, before []float64) {
	var agreement, echo, pair, squares, size float64
	for k := range to {
		move := to[k] - from[k]
		agreement, echo = agreement+2*move*moved[k], echo+2*move*before[k]
		pair += move*move + moved[k]*moved[k]
		squares, size = squares+move*move+before[k]*before[k], size+to[k]*to[k]
		moved[k], before[k] = move, moved[k]
	}
	if min(pair, squares) <= still*size {
		return
	}
	b.echo += (echo/squares + nearer*agreement/pair - b.echo) / echoMemory
	b.lead /= 1 + damping*max(-b.echo-ringing, 0)
	b.extra = max(b.extra+patience*(smooth-agreement/pair)*(b.extra+brief), 0)
}

// ascend writes to dst the point of s nearest to x + step·g, and reports whether
// it could.
func ascend(s set.Set, dst, x []float64, step float64, g []float64) bool {
	for k := range dst {
		dst[k] = x[k] + step*g[k]
	}
	if !moderate(dst) {
		return false
	}
	s.Project(dst, dst)
	return true
}
