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
	rule    Rule
	sets    set.Family
	players set.Layout
	shape   set.Layout // of the units
	units   []unit

	x      []float64 // the actions
	scores []float64 // whose projection they are
	// Running means of the actions, over the shortest horizon, the horizon, and twice that.
	fast, mean, slow []float64

	count, age []float64 // for each player, of a sample of its arrivals since the last review
	stiffness  []float64 // for each coordinate, or nil if unknown

	// What a round needs of the above, for each coordinate.
	step, pull, anchor, limit []float64

	unopened []int // the units that have no gain yet
	next     []float64

	boxes    set.Boxes // the sets, if they are boxes
	members  []set.Set // else, each of them
	interval set.Box
}

type unit struct {
	gain    float64 // the step times the horizon; 0 until a gradient has given the scale
	horizon float64 // in rounds
	lag     float64 // the mean delay of recent feedback
	gap     float64 // the mean rounds from one gradient other than 0 to the next
	noise   float64 // the recent variance of a round's move
	energy  float64 // the fading peak of the squared distances between the means

	width float64 // of the set or, if that has no bound, of play
	reach float64 // the most that it may move in the shortest horizon

	undefined float64 // 1 if a gradient since the last review was not finite
	offset    float64 // of the search's present try, or 0 outside a search
	wait      float64 // the rounds until the next try

	quick float64 // 1 over the shortest horizon

	unbounded      bool
	player, lo, hi int32 // its coordinates are lo to hi − 1
}

// New returns a learner for a family of players, who begin at start, or in the
// middle of their sets if that is nil.
func (r Rule) New(sets set.Family, start []float64) *Learner {
	l := &Learner{rule: r, sets: sets, players: sets.Layout(), shape: sets.Layout()}
	n, players := l.shape.Size(), l.shape.Players()
	dense.Allocate(
		dense.Of(&l.x, n), dense.Of(&l.scores, n), dense.Of(&l.fast, n), dense.Of(&l.mean, n), dense.Of(&l.slow, n),
		dense.Of(&l.step, n), dense.Of(&l.pull, n), dense.Of(&l.anchor, n), dense.Of(&l.limit, n), dense.Of(&l.next, n),
		dense.Of(&l.count, players), dense.Of(&l.age, players),
	)
	if copy(l.x, start) == 0 {
		set.Middle(l.x, sets)
	}
	for _, point := range [][]float64{l.scores, l.fast, l.mean, l.slow} {
		copy(point, l.x)
	}
	boxes, separate := sets.(set.Boxes)
	if separate {
		l.boxes, l.shape = boxes, set.Even(n, 1)
	}
	l.units = make([]unit, 0, l.shape.Players())
	add := func(player int, diameter float64) {
		u := unit{horizon: period, gap: 1, width: diameter, player: int32(player)}
		u.lo, u.hi = int32(l.shape.Offset(len(l.units))), int32(l.shape.Offset(len(l.units)+1))
		if u.unbounded = math.IsInf(diameter, 1); u.unbounded {
			u.width = 1
		}
		l.units = append(l.units, u)
	}
	for i := range players {
		if !separate {
			l.members = append(l.members, sets.Member(i))
			add(i, l.members[i].Diameter())
			continue
		}
		for k := l.players.Offset(i); k < l.players.Offset(i+1); k++ {
			add(i, boxes.Upper[k]-boxes.Lower[k])
		}
	}
	l.deriveAll()
	return l
}

// Width returns the diameter of the widest set that has bounds.
func (l *Learner) Width() (width float64) {
	for i := range l.units {
		width = max(width, l.units[i].width)
	}
	return width
}

// Act writes the players' actions to x.
func (l *Learner) Act(x []float64) { copy(x, l.x) }

// Restrain keeps the steps stable for gradients that change by at most stiffness[k]
// as coordinate k moves by 1. It keeps the slice.
func (l *Learner) Restrain(stiffness []float64) { l.stiffness = stiffness }

// Resume puts a player at x, with the step that suits a payoff of the given curvature
// along each coordinate after so many rounds of noisy feedback. A curvature of 0 is
// unknown.
func (l *Learner) Resume(player int, x, curvature []float64, rounds int) {
	first := l.players.Offset(player)
	for i := l.shape.Owner(first); i < len(l.units) && int(l.units[i].player) == player; i++ {
		u, lo, hi := &l.units[i], l.shape.Offset(i)-first, l.shape.Offset(i+1)-first
		copy(l.shape.Of(l.slow, i), x[lo:hi])
		l.place(i, x[lo:hi])
		l.widen(i)
		u.horizon = max(period, float64(rounds)/10) // about as if it had played them itself
		if gain := 2 * u.horizon / float64(rounds) / largest(curvature[lo:hi]); gain > 0 && finite(gain) {
			u.gain, u.reach = gain, 4*l.rule.Stride*u.width
		}
		l.derive(i)
	}
	l.unopened = slices.DeleteFunc(l.unopened, func(i int) bool { return l.units[i].gain > 0 })
}

// Learn ends round t with the sums of the gradients that arrived in it, and each
// player's count of them and their summed delays.
func (l *Learner) Learn(t int, sum, count, age []float64) {
	// One round in four is enough for the delays. The golden ratio picks them, so that
	// they fall in step with no timetable of feedback.
	if uint32(t)*0x9e3779b9>>30 == 0 {
		kernel.Add(l.count, l.count, count)
		kernel.Add(l.age, l.age, age)
	}
	if len(l.unopened) > 0 {
		l.open(sum, count, age)
	}
	if l.members != nil {
		l.move(sum, kernel.Pull(l.scores, l.step, sum, l.pull, l.anchor, l.x))
	} else if left := kernel.PullWithin(l.scores, l.step, sum, l.pull, l.anchor, l.x, l.boxes.Lower, l.boxes.Upper, l.limit); left != 0 {
		l.move(sum, left)
	}
	if (t+1+t/slip)%period == 0 {
		l.review(sum)
	}
}

// move takes the actions to the projection of the scores, or as near as it trusts. The
// check is not finite if some score is undefined or huge.
func (l *Learner) move(sum []float64, check float64) {
	if !finite(check) {
		l.repair(sum)
	}
	l.sets.Project(l.next, l.scores)
	if !kernel.Near(l.next, l.x, l.limit) {
		l.shorten()
	}
	l.x, l.next = l.next, l.x
}

// open gives a gain to the units whose first useful gradient has arrived.
func (l *Learner) open(sum, count, age []float64) {
	rest := l.unopened[:0]
	for _, i := range l.unopened {
		u := &l.units[i]
		if count[u.player] > 0 {
			u.lag = max(u.lag, age[u.player]/count[u.player])
			l.scale(i, largest(l.shape.Of(sum, i))/count[u.player])
		}
		if u.gain == 0 {
			rest = append(rest, i)
		}
	}
	l.unopened = rest
}

// scale sets unit i's gain from the size of one gradient, if that says anything.
func (l *Learner) scale(i int, gradient float64) {
	u := &l.units[i]
	l.widen(i)
	stride := l.rule.Stride * u.width
	if u.offset != 0 { // play may have begun at an equilibrium, and must stay there
		stride = min(stride, math.Abs(u.offset))
	}
	if gain := stride / gradient; gain > 0 && finite(gain) {
		u.gain, u.reach, u.offset, u.horizon = gain, 4*stride, 0, l.shortest(u)
		l.restrain(i)
		l.derive(i)
	}
}

// widen takes the width of a set without bounds from the size of play.
func (l *Learner) widen(i int) {
	if u := &l.units[i]; u.unbounded {
		u.width = min(max(1, 2*largest(l.shape.Of(l.fast, i))), Widest)
	}
}

// restrain lowers unit i's gain to what a known stiffness allows under its delay.
func (l *Learner) restrain(i int) {
	if u := &l.units[i]; l.stiffness != nil {
		u.gain = min(u.gain, u.horizon/(1+u.lag)/largest(l.shape.Of(l.stiffness, i)))
	}
}

// shortest is the least horizon: long enough for a unit to see its own effect,
// and to hold a few pushes.
func (l *Learner) shortest(u *unit) float64 {
	return period + l.rule.Delays*u.lag + sparse*positive(u.gap-sparse)
}

// derive works out what the rounds until the next review need of unit i.
func (l *Learner) derive(i int) {
	l.units[i].quick = 1 / l.shortest(&l.units[i])
	l.deriveUnits(l.units[i : i+1])
}

func (l *Learner) deriveUnits(units []unit) {
	fast := l.fast
	mean, steps, pulls, anchors, limits := l.mean[:len(fast)], l.step[:len(fast)], l.pull[:len(fast)], l.anchor[:len(fast)], l.limit[:len(fast)]
	for i := range units {
		// Two anchors pull as one, at their weighted mean.
		u := &units[i]
		steady, limit := 1/u.horizon, l.limitOf(u)
		step, pull, share := u.gain*steady, l.rule.Anchor*(u.quick+steady), 1/(1+u.quick*u.horizon)
		for k := u.lo; k < u.hi; k++ {
			steps[k], pulls[k], anchors[k], limits[k] = step, pull, fast[k]+share*(mean[k]-fast[k]), limit
		}
	}
}

func (l *Learner) deriveAll() {
	l.unopened = l.unopened[:0]
	for i := range l.units {
		u := &l.units[i]
		l.widen(i)
		u.reach, u.horizon = smaller(u.reach, l.rule.Trust*u.width), larger(u.horizon, period)
		if l.derive(i); u.gain == 0 && u.width > 0 {
			l.unopened = append(l.unopened, i)
		}
	}
}

// largest returns the largest size of an entry, which is not finite if any is not.
func largest(x []float64) (size float64) {
	for _, v := range x {
		size = max(size, math.Abs(v))
	}
	return size
}

func finite(x float64) bool { return x*0 == 0 }

// larger and smaller are max and min without the cost of their care for NaN.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func smaller(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}
