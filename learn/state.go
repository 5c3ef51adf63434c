package learn

import "unsafe"

// newState returns a learner's whole memory as one slice, which can be saved and
// restored in one copy. It cuts from it vectors of the given size, then vectors of
// n numbers, then n ≥ 1 records. Every field of a Record must be a float64.
//
// Snapshots store this layout, so a change to it needs a new version of theirs.
func newState[Record any](size int, vectors []*[]float64, n int, tallies ...*[]float64) ([]float64, []Record) {
	var r Record
	words := int(unsafe.Sizeof(r) / unsafe.Sizeof(float64(0)))
	state := make([]float64, len(vectors)*size+(len(tallies)+words)*n)
	rest := state
	for _, v := range vectors {
		*v, rest = rest[:size:size], rest[size:]
	}
	for _, v := range tallies {
		*v, rest = rest[:n:n], rest[n:]
	}
	return state, unsafe.Slice((*Record)(unsafe.Pointer(&rest[0])), n)
}
