package traffic

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"sync/atomic"
)

// detours lists pairs of alternative segments: for each, the lengths of its two sides
// and then their links, last link first.
type detours []int32

// findDetours appends a detour for each link off the tree that carries the origin's flow.
// It follows a search of that tree at these costs. Far from equilibrium there may be so
// many that their PASs would take more memory than the flows; it then takes the costliest.
func (s *searcher) findDetours(list detours, b *bush, cost []float64, bushes int) detours {
	links, via := s.stack[:0], s.via
	for first, flows := range b.flow.runs() {
		for k, v := range s.head[first:][:len(flows)] {
			// One test that seldom passes is cheaper than two that often do.
			if l := first + int32(k); math.Float64bits(flows[k])&differ(via[v], l) != 0 {
				links = append(links, l)
			}
		}
	}
	s.stack, b.merges = links, resized(&b.merges, len(links))
	for k, l := range links {
		b.merges[k] = s.head[l]
	}
	const bytesForEach, harmless = 1 << 10, 1 << 17 // so many in all take little memory on any machine
	if most := max(harmless/bushes, int(b.flow.bytes())/bytesForEach, 64); len(links) > most {
		waste := resized(&s.sums, len(cost))
		for _, l := range links {
			waste[l] = b.flow.at(l) * (s.dist[s.tail[l]] + cost[l] - s.dist[s.head[l]])
		}
		slices.SortFunc(links, func(l, m int32) int { return cmp.Or(cmp.Compare(waste[m], waste[l]), cmp.Compare(l, m)) })
		links = links[:most]
	}
	for _, l := range links {
		list = s.trace(list, b, l)
	}
	return list
}

// differ returns all ones if a ≠ b, and otherwise zero.
func differ(a, b int32) uint64 { return uint64(-int64(uint32(a^b)) >> 63) }

// trace follows the heaviest flow back from link l until it meets the shortest
// route to l's head. It appends the two segments from there on. Flow that runs in
// a circle is paired with no links at all.
func (s *searcher) trace(list detours, b *bush, l int32) detours {
	end, root := s.head[l], b.vertex
	onRoute, onDetour := s.newMark(), s.newMark()
	s.mark[end] = onDetour
	at := len(list)
	list = append(list, 0, 0, l)
	top, u := end, s.tail[l]
	for {
		// Mark the shortest route only as far back as u could lie on it.
		for top != root && s.dist[top] >= s.dist[u] {
			top = s.tail[s.via[top]]
			s.mark[top] = onRoute
		}
		if s.mark[u] == onRoute || s.mark[u] == onDetour {
			break
		}
		s.mark[u] = onDetour
		before := s.heaviestInto(u, &b.flow)
		if before == none {
			*b.flow.ref(l) = 0 // flow from nowhere is the dust of rounding
			return list[:at]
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
	for v := end; v != u; v = s.tail[s.via[v]] {
		list = append(list, s.via[v])
	}
	list[at], list[at+1] = int32(middle-at-2), int32(len(list)-middle)
	return list
}

// segments yields the two sides of each detour.
func (d detours) segments() iter.Seq[[2][]int32] {
	return func(yield func([2][]int32) bool) {
		for list := d; len(list) > 0; {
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
func (s *solver) cancelCycles(ctx context.Context) bool {
	var found atomic.Bool
	s.searcherPool.each(len(s.bushes), func(w *searcher, o int) {
		for ctx.Err() == nil && w.cancelCycle(&s.bushes[o]) {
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
			b.flow.withdraw(cycle, b.flow.bottleneck(cycle))
			return true
		}
		s.mark[v] = open
		for _, l := range s.into(v) {
			if b.flow.at(l) > 0 {
				if s.stack = append(s.stack, l); visit(s.tail[l]) {
					return true
				}
				s.stack = s.stack[:len(s.stack)-1]
			}
		}
		s.mark[v] = closed
		return false
	}
	for _, v := range b.merges {
		if s.stack = s.stack[:0]; visit(v) {
			return true
		}
	}
	return false
}
