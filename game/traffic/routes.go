package traffic

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/game"
)

const (
	// The routes alone admit a relative gap of routesGap, or of fairGap where that
	// takes over fairPasses passes.
	routesGap, fairGap, fairPasses = 1e-10, 1e-6, 15
	// Pairs with majorShare of all trips get the shortest routes under several
	// random views of the costs, each of which is up to viewSpread times too high.
	majorShare, views, viewSpread = 1e-3, 4, 3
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

// generateRoutes finds each origin's routes: the shortest on the empty network,
// those that carry the flow once the solver has converged, and some alternatives
// that a driver might try. It returns nil if ctx ends.
func (n *Network) generateRoutes(ctx context.Context, team game.Team) []trie {
	s := newSolver(n, team)
	tries := make([]trie, len(n.origins))
	for o := range tries {
		tries[o] = trie{make([]step, 1), make([]int32, n.vertices()), map[int32]float64{}}
	}
	addShortest := func(leastDemand float64) {
		s.searcherPool.each(len(tries), func(w *searcher, o int) {
			if origin := &n.origins[o]; slices.Max(origin.demand) >= leastDemand && ctx.Err() == nil {
				tries[o].addShortest(w, &s.bushes[o].tree, origin, leastDemand)
			}
		})
	}
	s.price()
	addShortest(0)

	passes := 0
	s.solve(ctx, func(gap float64) bool {
		passes++
		return gap <= routesGap || gap <= fairGap && passes > fairPasses
	})
	if ctx.Err() != nil {
		return nil
	}
	s.searcherPool.each(len(tries), func(w *searcher, o int) { tries[o].addFlow(w, s.bushes[o].flow, &n.origins[o]) })

	random := rand.New(rand.NewPCG(1, 2)) // routes belong to the game, not to a run's seed
	for range views {
		s.price()
		for l := range s.cost {
			s.cost[l] *= 1 + (viewSpread-1)*random.Float64()
		}
		addShortest(majorShare * n.trips)
	}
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

// add returns the last step of a route, whose links are given last first.
func (t *trie) add(g *graph, route []int32) (end int32) {
	for _, l := range slices.Backward(route) {
		end = t.extend(g, end, l)
	}
	return end
}

// addShortest adds the shortest route of each pair that has enough demand.
func (t *trie) addShortest(s *searcher, tree *tree, o *origin, leastDemand float64) {
	s.search(tree, o)
	for k, v := range o.sinks {
		if o.demand[k] >= leastDemand {
			for s.stack = s.stack[:0]; v != o.vertex; v = s.tail[tree.via[v]] {
				s.stack = append(s.stack, tree.via[v])
			}
			t.add(s.graph, s.stack)
		}
	}
}

// addFlow adds routes that can carry an origin's flow, which it uses up. The flow
// has no cycles.
func (t *trie) addFlow(s *searcher, flow []float64, o *origin) {
	for k, sink := range o.sinks {
		end, left := t.newest[sink], o.demand[k]
		for left > 1e-12*o.demand[k] {
			route, v := s.stack[:0], sink
			for l := s.heaviestInto(v, flow); l != none; l = s.heaviestInto(v, flow) {
				route, v = append(route, l), s.tail[l]
			}
			if s.stack = route; v != o.vertex {
				break
			}
			amount := min(left, bottleneck(flow, route))
			withdraw(flow, route, amount)
			end, left = t.add(s.graph, route), left-amount
			t.flows[end] += amount
		}
		t.flows[end] += left // only rounding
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
