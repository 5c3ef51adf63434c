package set

import "sort"

// A Layout says where each player's coordinates lie in a flat slice.
type Layout struct {
	players, width int
	// offsets is nil if every player has width coordinates. As a pointer it keeps
	// the struct small enough for the compiler to hold in registers.
	offsets *[]int
}

// Even returns the layout of players who have width coordinates each.
func Even(players, width int) Layout { return Layout{players: players, width: width} }

// Ragged returns the layout of players with the given numbers of coordinates.
func Ragged(sizes []int) Layout {
	offsets, even := make([]int, len(sizes)+1), len(sizes) > 0
	for i, size := range sizes {
		offsets[i+1] = offsets[i] + size
		even = even && size == sizes[0]
	}
	if even {
		return Even(len(sizes), sizes[0])
	}
	return Layout{players: len(sizes), offsets: &offsets}
}

// Players returns the number of players.
func (l Layout) Players() int { return l.players }

// Size returns the number of coordinates of all players together.
func (l Layout) Size() int { return l.Offset(l.players) }

// Width returns the number of coordinates that every player has, or 0 if they differ.
func (l Layout) Width() int { return l.width }

// Offsets returns where each player starts and the last ends, or nil if all have
// one width. The caller must not change it.
func (l Layout) Offsets() []int {
	if l.offsets == nil {
		return nil
	}
	return *l.offsets
}

// Offset returns the index of player i's first coordinate.
func (l Layout) Offset(i int) int {
	if l.offsets == nil {
		return i * l.width
	}
	return (*l.offsets)[i]
}

// Of returns player i's part of x.
func (l Layout) Of(x []float64, i int) []float64 { return x[l.Offset(i):l.Offset(i+1)] }

// Owner returns the player who has coordinate k.
func (l Layout) Owner(k int) int {
	if l.offsets == nil && l.width > 0 {
		return min(k/l.width, l.players)
	}
	return sort.Search(l.players, func(i int) bool { return l.Offset(i+1) > k })
}

// Sub returns the layout of players lo to hi − 1 by themselves.
func (l Layout) Sub(lo, hi int) Layout {
	if l.offsets == nil {
		return Even(hi-lo, l.width)
	}
	sizes := make([]int, hi-lo)
	for i := range sizes {
		sizes[i] = l.Offset(lo+i+1) - l.Offset(lo+i)
	}
	return Ragged(sizes)
}
