package traffic

import (
	"slices"
)

// A pas is a pair of alternative segments (PAS), which begin together and end together.
// Any origin of its commodity can move flow from one to the other and still carry its trips.
type pas struct {
	sides   [2][]int32
	key     uint64
	offset  float64 // by which side 0's fixed cost exceeds side 1's
	rival   *pas    // the next, in a ring, that has the same sides for another commodity
	owner   int     // its commodity
	origins []int32 // that have taken a detour here
	next    int     // the index among them to ask first
	used    bool    // found or shifted in this pass
}

// toward returns the side that a move of this sign takes from, and the other.
func (f *pas) toward(sign float64) (from, to []int32) {
	if sign < 0 {
		return f.sides[1], f.sides[0]
	}
	return f.sides[0], f.sides[1]
}

// A pasList holds the PASs that are in use, in the order found.
type pasList struct {
	all, active []*pas
	byKey       map[uint64]*pas // one of each ring
	bytes       float64         // allocated since memory was last checked
}

// add notes that an origin of a commodity, whose fixed costs are given, has flow on one of the sides.
func (fs *pasList) add(sides [2][]int32, origin int32, owner int, fixed []float64) {
	if len(sides[1]) > 0 && sides[0][0] > sides[1][0] {
		sides[0], sides[1] = sides[1], sides[0]
	}
	key := uint64(len(sides[0]))
	for _, side := range sides {
		for _, l := range side {
			key = (key + uint64(l)) * 0x9e3779b97f4a7c15
			key ^= key >> 32
		}
	}
	// Should two PASs share a key, the origin only joins one that it has no use
	// for: a shift never moves more than the origin has there.
	first := fs.byKey[key]
	f := first
	for f != nil && f.owner != owner {
		if f = f.rival; f == first {
			f = nil
		}
	}
	if f == nil {
		links := slices.Concat(sides[0], sides[1])
		f = &pas{sides: [2][]int32{links[:len(sides[0])], links[len(sides[0]):]}, key: key, owner: owner}
		f.offset = sumOver(sides[0], fixed) - sumOver(sides[1], fixed)
		if f.rival = f; first != nil {
			f.rival, first.rival = first.rival, f
		}
		const perPAS = 256 // with its entries in the list and the map
		fs.all, fs.byKey[key], fs.bytes = append(fs.all, f), f, fs.bytes+perPAS+4*float64(len(links))
	}
	if at, found := slices.BinarySearch(f.origins, origin); !found {
		f.origins, fs.bytes = slices.Insert(f.origins, at, origin), fs.bytes+16
	}
	f.used = true
}

// prune forgets the PASs that were not used since it was last called.
func (fs *pasList) prune() {
	fs.all = slices.DeleteFunc(fs.all, func(f *pas) bool {
		idle := !f.used
		if f.used = false; idle {
			fs.remove(f)
		}
		return idle
	})
}

func (fs *pasList) remove(f *pas) {
	if f.rival == f {
		delete(fs.byKey, f.key)
		return
	}
	before := f.rival
	for before.rival != f {
		before = before.rival
	}
	before.rival, fs.byKey[f.key] = f.rival, before
}
