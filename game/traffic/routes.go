package traffic

import (
	"context"
	"slices"

	"github.com/tatonne/tatonne/game"
)

const (
	// The routes alone admit a relative gap of routesGap, or of fairGap where that
	// takes over fairPasses passes.
	routesGap, fairGap, fairPasses = 1e-10, 1e-6, 15
	// Below choicesGap, new shortest routes are only ties.
	choicesGap = 1e-4
)

// A trie holds an origin's routes. Those that begin alike share their steps.
type trie struct {
	steps  []step            // step 0 is the origin
	newest []int32           // the last step added that ends at each vertex, or 0
	flows  map[int32]float64 // at equilibrium, on the routes that end with these steps
}

// A step is a route: a shorter one and a link.
type step struct {
	parent, link int32
	older        int32 // the step before it that ends at the same vertex, or 0
}

// generateRoutes finds each origin's routes by column generation: those that are
// shortest on the empty network and in each pass of the solver, and those that
// carry the solver's last flows.
func (n *Network) generateRoutes(ctx context.Context, team game.Team) []trie {
	s := newSolver(n, team)
	tries := make([]trie, len(n.origins))
	s.price()
	s.crew.each(len(tries), func(w *searcher, o int) {
		tries[o] = trie{make([]step, 1, n.vertices()), make([]int32, n.vertices()), make(map[int32]float64, len(n.origins[o].sinks))}
		w.search(&s.bushes[o].tree, &n.origins[o])
		tries[o].addTree(w, &s.bushes[o].tree, n.origins[o].vertex)
	})
	passes := 0
	s.solve(ctx, func(gap float64) bool {
		if gap > choicesGap {
			s.crew.each(len(tries), func(w *searcher, o int) { tries[o].addTree(w, &s.bushes[o].tree, n.origins[o].vertex) })
		}
		passes++
		return gap <= routesGap || gap <= fairGap && passes > fairPasses
	})
	if ctx.Err() != nil {
		return nil
	}
	s.crew.each(len(tries), func(w *searcher, o int) { tries[o].addFlow(w, &s.bushes[o], &n.origins[o]) })
	return tries
}

// extend returns the step that follows parent by link l.
func (t *trie) extend(g *graph, parent, l int32) int32 {
	newest := &t.newest[g.head[l]]
	for i := *newest; i != 0; i = t.steps[i].older {
		if t.steps[i].parent == parent && t.steps[i].link == l {
			return i
		}
	}
	t.steps = append(t.steps, step{parent, l, *newest})
	*newest = int32(len(t.steps) - 1)
	return *newest
}

// addTree adds the routes of a tree.
func (t *trie) addTree(s *searcher, tree *tree, root int32) {
	at := s.scratch // the step to each vertex
	at[root] = 0
	for _, v := range tree.order {
		l := tree.via[v]
		at[v] = t.extend(s.graph, at[s.tail[l]], l)
	}
}

// addFlow adds routes that can carry an origin's flow, which it uses up. The flow
// has no cycles.
func (t *trie) addFlow(s *searcher, b *bush, o *origin) {
	for k, sink := range o.sinks {
		for left := o.demand[k]; left > 1e-12*o.demand[k]; {
			route, v := s.stack[:0], sink
			for l := s.heaviestInto(v, b.flow); l != none; l = s.heaviestInto(v, b.flow) {
				route, v = append(route, l), s.tail[l]
			}
			if s.stack = route; v != o.vertex {
				break // only rounding is left
			}
			amount := min(left, bottleneck(b.flow, route))
			withdraw(b.flow, route, amount)
			left -= amount
			at := int32(0)
			for _, l := range slices.Backward(route) {
				at = t.extend(s.graph, at, l)
			}
			t.flows[at] += amount
		}
	}
}

// routesTo appends the steps that end at v, oldest first.
func (t *trie) routesTo(routes []int32, v int32) []int32 {
	from := len(routes)
	for i := t.newest[v]; i != 0; i = t.steps[i].older {
		routes = append(routes, i)
	}
	slices.Reverse(routes[from:])
	return routes
}

// count adds to each vertex the number of routes to the sinks that visit it.
func (t *trie) count(visits []float64, g *graph, sinks []int32) {
	through := make([]float64, len(t.steps))
	for _, sink := range sinks {
		for i := t.newest[sink]; i != 0; i = t.steps[i].older {
			through[i]++
		}
	}
	for i := len(t.steps) - 1; i > 0; i-- {
		through[t.steps[i].parent] += through[i]
		visits[g.head[t.steps[i].link]] += through[i]
	}
}
