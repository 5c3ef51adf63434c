package traffic

import (
	"slices"
)

// A trie holds routes from one origin. Those that begin alike share their steps.
type trie struct {
	steps []step // step 0 is the origin, and parents come before children
}

// A step is a route: a shorter one and a link.
type step struct{ parent, link int32 }

// price returns the cost of each step's route, in the searcher's workspace.
func (t *trie) price(w *searcher, cost []float64) []float64 {
	sums := resized(&w.sums, len(t.steps))
	sums[0] = 0
	for i := 1; i < len(sums); i++ {
		s := t.steps[i]
		sums[i] = sums[s.parent] + cost[s.link]
	}
	return sums
}

// load adds to the links the flows on the routes that end with the given steps.
func (t *trie) load(w *searcher, flow []float64, ends []int32, flows []float64) {
	sums := resized(&w.sums, len(t.steps))
	clear(sums)
	for j, end := range ends {
		sums[end] += flows[j]
	}
	for i := len(sums) - 1; i > 0; i-- {
		s, x := t.steps[i], sums[i]
		sums[s.parent] += x
		flow[s.link] += x
	}
}

// resized gives a workspace a length, whatever it then holds.
func resized[T any](work *[]T, size int) []T {
	*work = slices.Grow((*work)[:0], size)[:size]
	return *work
}

// index must precede add. It chains the steps that end at each vertex, from
// w.scratch through w.older.
func (t *trie) index(w *searcher) {
	newest, older := w.scratch, resized(&w.older, len(t.steps))
	clear(newest)
	for i := 1; i < len(older); i++ {
		v := w.head[t.steps[i].link]
		older[i], newest[v] = newest[v], int32(i)
	}
}

// add returns the last step of a route, whose links are given last first.
func (t *trie) add(w *searcher, route []int32) (end int32) {
	for _, l := range slices.Backward(route) {
		newest := &w.scratch[w.head[l]]
		i := *newest
		for i != 0 && t.steps[i] != (step{end, l}) {
			i = w.older[i]
		}
		if i == 0 {
			i = int32(len(t.steps))
			t.steps, w.older, *newest = append(t.steps, step{end, l}), append(w.older, *newest), i
		}
		end = i
	}
	return end
}

// keep drops the steps that lead to none of the ends, and renumbers those.
func (t *trie) keep(w *searcher, ends []int32) {
	number := resized(&w.older, len(t.steps))
	clear(number)
	for _, end := range ends {
		number[end] = 1
	}
	for i := len(number) - 1; i > 0; i-- {
		number[t.steps[i].parent] |= number[i]
	}
	number[0] = 0
	kept := t.steps[:1]
	for i := 1; i < len(number); i++ {
		if s := t.steps[i]; number[i] != 0 {
			number[i], kept = int32(len(kept)), append(kept, step{number[s.parent], s.link})
		}
	}
	t.steps = kept
	for j, end := range ends {
		ends[j] = number[end]
	}
}

// route appends the links of the route that ends with a step, last first.
func (t *trie) route(list []int32, end int32) []int32 {
	for ; end != 0; end = t.steps[end].parent {
		list = append(list, t.steps[end].link)
	}
	return list
}

// links appends the links of a route, as indices into the spec's and without connectors.
func (t *trie) links(list []int, n *Network, end int32) []int {
	from := len(list)
	for ; end != 0; end = t.steps[end].parent {
		if i := int(n.listed[t.steps[end].link]); i < len(n.spec.Links) {
			list = append(list, i)
		}
	}
	slices.Reverse(list[from:])
	return list
}
