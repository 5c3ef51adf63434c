package traffic

import (
	"iter"
	"math"
	"sync/atomic"
)

// findDetours lists a detour for each link off the tree that carries the
// origin's flow. It follows a search of that tree.
func (s *searcher) findDetours(b *bush, root int32) {
	b.detours = b.detours[:0]
	via, head := b.via, s.head[:len(b.flow)]
	for l, flow := range b.flow {
		// One test that seldom passes is cheaper than two that often do.
		if math.Float64bits(flow)&differ(via[head[l]], int32(l)) != 0 {
			s.trace(b, int32(l), root)
		}
	}
}

// differ returns all ones if a ≠ b, and otherwise zero.
func differ(a, b int32) uint64 { return uint64(-int64(uint32(a^b)) >> 63) }

// trace follows the heaviest flow back from link l until it meets the shortest
// route to l's head. It notes the two segments from there on, last link first,
// after their lengths. Flow that runs in a circle is paired with no links at all.
func (s *searcher) trace(b *bush, l, root int32) {
	end := s.head[l]
	onRoute, onDetour := s.newMark(), s.newMark()
	s.mark[end] = onDetour
	list, at := b.detours, len(b.detours)
	list = append(list, 0, 0, l)
	top, u := end, s.tail[l]
	for {
		// Mark the shortest route only as far back as u could lie on it.
		for top != root && s.dist[top] >= s.dist[u] {
			top = s.tail[b.via[top]]
			s.mark[top] = onRoute
		}
		if s.mark[u] == onRoute || s.mark[u] == onDetour {
			break
		}
		s.mark[u] = onDetour
		before := s.heaviestInto(u, b.flow)
		if before == none {
			b.flow[l] = 0 // flow from nowhere is the dust of rounding
			return
		}
		l, u = before, s.tail[before]
		list = append(list, l)
	}
	if s.mark[u] == onDetour {
		first := at + 2
		for s.head[list[first]] != u {
			first++
		}
		list, end = append(list[:at+2], list[first:]...), u
	}
	middle := len(list)
	for v := end; v != u; v = s.tail[b.via[v]] {
		list = append(list, b.via[v])
	}
	list[at], list[at+1] = int32(middle-at-2), int32(len(list)-middle)
	b.detours = list
}

// segments yields the two sides of each detour.
func (b *bush) segments() iter.Seq[[2][]int32] {
	return func(yield func([2][]int32) bool) {
		for list := b.detours; len(list) > 0; {
			middle := 2 + list[0]
			end := middle + list[1]
			if !yield([2][]int32{list[2:middle], list[middle:end]}) {
				return
			}
			list = list[end:]
		}
	}
}

// cancelCycles removes all flow that runs in a circle, which no gap shows if the
// circle costs nothing, and reports whether there was any.
func (s *solver) cancelCycles() bool {
	var found atomic.Bool
	s.searcherPool.each(len(s.bushes), func(w *searcher, o int) {
		for w.cancelCycle(&s.bushes[o]) {
			found.Store(true)
		}
	})
	return found.Load()
}

// cancelCycle cancels one cycle of an origin's flow, and reports whether it found
// one. Every cycle leaves the tree, so it searches back from the detours only.
func (s *searcher) cancelCycle(b *bush) bool {
	open, closed := s.newMark(), s.newMark()
	var visit func(v int32) bool
	visit = func(v int32) bool {
		switch s.mark[v] {
		case closed:
			return false
		case open:
			cycle := s.stack
			for s.head[cycle[0]] != v {
				cycle = cycle[1:]
			}
			withdraw(b.flow, cycle, bottleneck(b.flow, cycle))
			return true
		}
		s.mark[v] = open
		for _, l := range s.into(v) {
			if b.flow[l] > 0 {
				if s.stack = append(s.stack, l); visit(s.tail[l]) {
					return true
				}
				s.stack = s.stack[:len(s.stack)-1]
			}
		}
		s.mark[v] = closed
		return false
	}
	for sides := range b.segments() {
		if s.stack = s.stack[:0]; visit(s.head[sides[0][0]]) {
			return true
		}
	}
	return false
}

// bottleneck returns the least flow on the links.
func bottleneck(flow []float64, links []int32) float64 {
	least := math.Inf(1)
	for _, l := range links {
		if flow[l] < least {
			if least = flow[l]; least == 0 {
				break
			}
		}
	}
	return least
}

// withdraw takes amount off the links, and with it what only rounding would leave.
func withdraw(flow []float64, links []int32, amount float64) {
	for _, l := range links {
		if flow[l] -= amount; flow[l] < 1e-14*amount {
			flow[l] = 0
		}
	}
}
