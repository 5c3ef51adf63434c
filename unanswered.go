package tatonne

import (
	"cmp"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/state"
)

// unanswered holds the rounds that await feedback, in memory that follows their
// number. An answer moves one record at most, so that successive snapshots differ little.
type unanswered struct {
	patience int
	width    int       // how much of each action to keep
	records  []float64 // for each round, in no order: its number, how many came before it, and its action
	index    []entry   // in order of rounds, with some that are closed
	first    int       // the entries before this one are closed
}

type entry struct{ round, record int }

const closed = -1

func (u *unanswered) count() int { return len(u.records) / (2 + u.width) }

func (u *unanswered) record(i int) []float64 { return u.records[i*(2+u.width):][:2+u.width] }

// add opens the next round, and gives up on the one that this makes too old.
func (u *unanswered) add(round, played int, action []float64) {
	for ; u.first < len(u.index); u.first++ {
		if e := u.index[u.first]; e.record != closed {
			if int(u.record(e.record)[1]) > played-u.patience {
				break
			}
			u.remove(u.first)
		}
	}
	if len(u.index) > 2*u.count() {
		u.index, u.first = slices.DeleteFunc(u.index, func(e entry) bool { return e.record == closed }), 0
	}
	u.index = append(u.index, entry{round, u.count()})
	u.records = append(append(u.records, float64(round), float64(played)), action[:u.width]...)
}

// find returns an open round's place in the index, how many came before it, and what was
// kept of its action.
func (u *unanswered) find(round int) (place, played int, action []float64, ok bool) {
	place, ok = slices.BinarySearchFunc(u.index, round, func(e entry, round int) int { return cmp.Compare(e.round, round) })
	if !ok || u.index[place].record == closed {
		return 0, 0, nil, false
	}
	record := u.record(u.index[place].record)
	return place, int(record[1]), record[2:], true
}

// remove closes a round, and fills the hole with the last record.
func (u *unanswered) remove(place int) {
	hole, last := u.index[place].record, u.record(u.count()-1)
	moved, _, _, _ := u.find(int(last[0]))
	copy(u.record(hole), last)
	u.index[moved].record = hole
	u.index[place].record = closed
	u.records = u.records[:len(u.records)-len(last)]
}

// state passes the records through c, given the next round's number and how many came before it.
func (u *unanswered) state(c *state.Codec, next, played int) {
	if c.List("unanswered", &u.records, 2+u.width); !c.Loaded() {
		return
	}
	u.index = make([]entry, u.count())
	for i := range u.index {
		u.index[i] = entry{int(u.record(i)[0]), i}
		c.Check("unanswered", u.record(i)[1] >= 0 && u.record(i)[1] < float64(played))
	}
	slices.SortFunc(u.index, func(a, b entry) int { return cmp.Compare(a.round, b.round) })
	c.Check("unanswered", u.precede(next))
}

// precede reports whether the rounds are distinct, and lie from 0 to before next.
func (u *unanswered) precede(next int) bool {
	for _, e := range slices.Backward(u.index) {
		if e.round < 0 || e.round >= next {
			return false
		}
		next = e.round
	}
	return true
}
