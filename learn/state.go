package learn

import (
	"unsafe"

	"github.com/tatonne/tatonne/internal/kernel"
	"github.com/tatonne/tatonne/set"
)

// An arena deals out the parts of a learner's state from one slice, so that the
// whole can be saved and restored without being copied piece by piece.
type arena []float64

func (a *arena) vector(n int) []float64 {
	v := (*a)[:n:n]
	*a = (*a)[n:]
	return v
}

// words returns the length of a record: a struct whose fields are all float64.
func words[Record any]() int {
	var r Record
	return int(unsafe.Sizeof(r) / unsafe.Sizeof(float64(0)))
}

// records deals out n records, n ≥ 1.
func records[Record any](a *arena, n int) []Record {
	return unsafe.Slice((*Record)(unsafe.Pointer(&a.vector(n * words[Record]())[0])), n)
}

func membersOf(sets set.Family) []set.Set {
	members := make([]set.Set, sets.Layout().Players())
	for i := range members {
		members[i] = sets.Member(i)
	}
	return members
}

// place writes the players' first actions to x.
func place(x []float64, sets set.Family, start []float64) {
	if start == nil {
		set.Middle(x, sets)
		return
	}
	copy(x, start)
}

// crossing returns the step at which the gradient g would carry a player about
// once across its set, in whatever units, or 0 if g favours no point of the set.
// x is in the set, and work is workspace.
func crossing(s set.Set, g, x, work []float64) float64 {
	for k := range g {
		work[k] = -g[k]
	}
	diameter := s.Diameter()
	if step := diameter / (s.Gap(g, x) + s.Gap(work, x)) * diameter; finite(step) {
		return step
	}
	return 0
}

// moderate reports whether x is defined, and small enough to be projected.
func moderate(x []float64) bool { return finite(kernel.Dot(x, x)) }

func finite(x float64) bool { return x*0 == 0 }
