package learn

import (
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// Adaptive is projected gradient ascent that finds its own step. It needs no
// setting, in any units and under any noise, delay or loss. In each round a
// player takes
//
//	x = project(x + step · (the sum of the gradients that arrived))
//
// and from time to time it looks back on its path. If it has travelled one way,
// the step grows. If it has turned back, the step shrinks. If it has only
// wandered, the step falls about as 1/t, which averages the noise out. A
// sudden drift shows that the game has changed, and the step grows again. Each
// coordinate of a box has a step of its own.
//
// Nothing is proved of this rule; docs/learners.md has the evidence.
type Adaptive struct{}

// Tolerant implements [Tolerant].
func (Adaptive) Tolerant() {}

// widest is the largest diameter for which sums of squared moves stay finite.
const widest = 1e140

// New implements [Method].
func (Adaptive) New(sets set.Family, start []float64) (Learner, error) {
	l := &adaptive{sets: sets, parts: sets.Layout()}
	size := l.parts.Size()
	if boxes, ok := sets.(set.Boxes); ok {
		l.boxes, l.parts = boxes, set.Even(size, 1)
	} else {
		l.members = membersOf(sets)
	}
	n := l.parts.Players()
	l.epochs = make([]epoch, n)
	dense.Allocate(
		dense.Of(&l.x, size), dense.Of(&l.steps, size), dense.Of(&l.squares, size), dense.Of(&l.from, size),
		dense.Of(&l.trend, size), dense.Of(&l.heading, size), dense.Of(&l.wake, size), dense.Of(&l.home, size),
		dense.Of(&l.count, n), dense.Of(&l.age, n), dense.Of(&l.due, n),
	)
	l.work = make([]float64, size)

	for i := range n {
		if d := l.diameter(i); d > widest {
			return nil, param.Errorf("method", "adaptive takes sets up to %g across, not %g; tighten the bounds", widest, d)
		}
	}
	place(l.x, sets, start)
	l.opening = true
	return l, nil
}

// adaptive is the learner of [Adaptive]. Whatever has a step of its own is a
// part: a coordinate of a box, or else a player.
type adaptive struct {
	sets      set.Family
	parts     set.Layout
	boxes     set.Boxes // the sets, if they are boxes
	members   []set.Set // else, each of them
	stiffness []float64 // for each coordinate, or nil if unknown

	// For each coordinate:
	x       []float64
	steps   []float64 // its part's step; 0 until a gradient has given the units
	squares []float64 // its squared moves in this epoch, summed; NaN after an undefined gradient
	from    []float64 // where this epoch began
	trend   []float64 // the way that recent epochs went
	heading []float64 // the way that it set off after its last turn
	wake    []float64 // a running mean of its points in this epoch, if that is long
	home    []float64 // the first point at which the gradient was defined

	// For each part:
	count, age []float64 // of this epoch's arrivals
	due        []float64 // the round in which this epoch ends
	epochs     []epoch

	// Shortcuts, which a restored learner finds again by itself:
	opening bool    // some part may have no step yet
	next    float64 // no epoch is due before this round

	work     []float64
	interval set.Box
}

func (l *adaptive) Act(x []float64) { copy(x, l.x) }

func (l *adaptive) State(field func(string, []float64)) {
	field("x", l.x)
	field("steps", l.steps)
	field("squares", l.squares)
	field("from", l.from)
	field("trend", l.trend)
	field("heading", l.heading)
	field("wake", l.wake)
	field("home", l.home)
	field("count", l.count)
	field("age", l.age)
	field("due", l.due)
	column(field, "epoch.began", l.epochs, l.work, func(r *epoch) *float64 { return &r.began })
	column(field, "epoch.length", l.epochs, l.work, func(r *epoch) *float64 { return &r.length })
	column(field, "epoch.lag", l.epochs, l.work, func(r *epoch) *float64 { return &r.lag })
	column(field, "epoch.straightness", l.epochs, l.work, func(r *epoch) *float64 { return &r.straightness })
	column(field, "epoch.tether", l.epochs, l.work, func(r *epoch) *float64 { return &r.tether })
	column(field, "epoch.squares", l.epochs, l.work, func(r *epoch) *float64 { return &r.squares })
	column(field, "epoch.span", l.epochs, l.work, func(r *epoch) *float64 { return &r.span })
	column(field, "epoch.turns", l.epochs, l.work, func(r *epoch) *float64 { return &r.turns })
	column(field, "epoch.turned", l.epochs, l.work, func(r *epoch) *float64 { return &r.turned })
	column(field, "epoch.failures", l.epochs, l.work, func(r *epoch) *float64 { return &r.failures })
}

func (l *adaptive) Restrain(stiffness []float64) { l.stiffness = stiffness }

func (l *adaptive) Learn(t int, in *Arrivals) {
	l.tally(l.count, in.Count)
	l.tally(l.age, in.Age)
	now := float64(t + 1)
	if l.opening {
		l.open(now, in)
	}

	y := l.work
	kernel.MulAdd(y, l.steps, in.Sum, l.x)
	if !moderate(y) {
		l.hold(y)
	}
	l.sets.Project(y, y)
	kernel.Move(l.x, y, l.squares)

	if detect := (t+1)%detectEvery == 0; detect || (t+1)%beat == 0 && now >= l.next {
		l.reviewAll(now, detect)
	}
}

// tally adds each player's value to the totals of its parts.
func (l *adaptive) tally(totals, values []float64) {
	if len(values) < len(totals) {
		kernel.RowsOf(l.boxes.Shape).Spread(l.work, values)
		values = l.work
	}
	kernel.Add(totals, totals, values)
}

// diameter is that of part i's set.
func (l *adaptive) diameter(i int) float64 {
	if l.members == nil {
		return l.boxes.Upper[i] - l.boxes.Lower[i]
	}
	return l.members[i].Diameter()
}

// part returns the set of part i, which lasts until the next call.
func (l *adaptive) part(i int) set.Set {
	if l.members != nil {
		return l.members[i]
	}
	l.interval = set.Box{Lower: l.boxes.Lower[i : i+1], Upper: l.boxes.Upper[i : i+1]}
	return &l.interval
}
