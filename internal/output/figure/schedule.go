package figure

import (
	"math"
	"slices"
)

// A schedule lists the rounds to watch, in order.
type schedule []int

// newSchedule returns the first and last rounds of a run, and about count between
// them that are evenly spaced on a log axis.
func newSchedule(rounds, count int) schedule {
	s := schedule{0}
	for k := range count {
		s = append(s, int(math.Pow(float64(rounds), float64(k)/float64(count))))
	}
	s = append(s, rounds-1)
	for k := range s {
		s[k] = min(s[k], rounds-1)
	}
	return slices.Compact(s)
}

// opening returns the schedule with every one of the run's first few rounds.
func (s schedule) opening(few int) schedule {
	few = min(few, s[len(s)-1])
	later, _ := slices.BinarySearch(s, few)
	return append(spread(few, few), s[later:]...)
}

// next returns the first round from t on.
func (s schedule) next(t int) int {
	if k, _ := slices.BinarySearch(s, t); k < len(s) {
		return s[k]
	}
	return math.MaxInt
}

func (s schedule) has(t int) bool { return s.next(t) == t }

// measurementRounds returns the rounds in which a run of size numbers can be measured at
// little cost, by a direct method or else by Newton's. The clock plays no part, so
// that equal runs give equal figures.
func measurementRounds(rounds, size int, direct bool) schedule {
	const (
		fewest, most = 10, 200
		share        = 10      // the run takes at least this many times as long
		free         = 4 << 20 // numbers updated in a few milliseconds
	)
	cost := 30 // of one measurement, in rounds
	if !direct {
		cost *= min(size, 100)
	}
	return newSchedule(rounds, min(max(rounds/(share*cost), free/cost/size, fewest), most))
}
