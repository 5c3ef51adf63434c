package traffic

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/set"
)

const (
	lookEvery   = 7    // the rounds between an origin's looks for better routes
	reviewEvery = 28   // and between its reviews, which come halfway between two looks
	noticed     = 1e-7 // a smaller share of a route's cost is no saving: a solver may leave as much
	disused     = 1e-4 // a route with a smaller share of its pair's trips is out of use

	// Interior learners can never empty a route, and noise hides a small excess cost from any.
	// So once one has seemed worse for patience rounds, its drivers leave for the best: in each
	// round, its excess times leaving/(the reports heard), as shares. That fades as the belief's lag grows.
	patience, leaving = 100, 22
)

// An occasion says why an origin's routes are revised.
type occasion int

const (
	closure occasion = iota // the network has changed: drivers whose routes have closed take the best that they can think of
	look                    // they also take up a route that seems better than all they know, and drop those out of use
	review                  // they take up one that is better in the long run
)

// A candidate is a route that a pair may keep.
type candidate struct {
	end, was, behind int32 // was is its coordinate until now, or −1 if the learner must place it afresh
	flow, cost       float64
}

// sole is the coordinate of a pair's only route, which the learner does not have.
const sole = -2

func isNew(c candidate) bool { return c.was == -1 }

func (r *routeSet) revise(w *searcher, p *Play, v *view, why occasion) error {
	m := &v.now
	if why == review {
		m = &v.longRun
	}
	w.search(nil, r.vertex, m)
	costs := r.price(w, m.cost)
	r.trie.index(w)
	list, sizes, changed := w.candidates[:0], resized(&w.sizes, len(r.sinks)), r.learner == nil
	coordinate := int32(0)
	for k, sink := range r.sinks {
		from, known := len(list), r.shape.Offset(k+1)-r.shape.Offset(k)
		for j := r.shape.Offset(k); j < r.shape.Offset(k+1); j++ {
			route := candidate{r.ends[j], sole, r.behind[j], r.flows[j], costs[r.ends[j]]}
			if known > 1 {
				route.was, coordinate = coordinate, coordinate+1
			}
			list = append(list, route)
		}
		if sizes[k] = known; known == 1 && list[from].cost == w.dist[sink] && p.gauge.usual == nil && !math.IsInf(w.dist[sink], 1) && list[from].end != home {
			continue // most pairs have the one route that they need
		}
		c := choice{r, w, v, sink, r.trips[k], r.homeCost(p, k, w.dist[sink]), list[from:]}
		c.revise(why)
		list, sizes[k] = append(list[:from], c.routes...), len(c.routes)
		changed = changed || len(c.routes) != known || slices.ContainsFunc(c.routes, isNew)
	}
	w.candidates, r.behind = list, resized(&r.behind, len(list))
	for j, c := range list {
		r.behind[j] = c.behind
	}
	if !changed {
		return nil
	}
	if r.learner == nil {
		r.learner = v.NewLearner()
	}
	return r.adopt(w, v, list, sizes)
}

// adopt makes the candidates the set's routes, and tells the learner. It follows a search.
func (r *routeSet) adopt(w *searcher, v *view, list []candidate, sizes []int) error {
	r.shape, r.ends, r.flows = set.Ragged(sizes), resized(&r.ends, len(list)), resized(&r.flows, len(list))
	for j, c := range list {
		r.ends[j], r.flows[j] = c.end, c.flow
	}
	r.keep(w, r.ends)

	var totals []float64
	steepness := r.price(w, v.steepness)
	next, choices := Revision{Flows: w.flows[:0], Was: w.stack[:0], Stiffness: make([]float64, 0, r.choices)}, sizes[:0]
	r.players = r.players[:0]
	for k, size := range sizes {
		if size < 2 {
			continue
		}
		r.players, choices, totals = append(r.players, int32(k)), append(choices, size), append(totals, r.trips[k])
		for j, c := range list[r.shape.Offset(k):][:size] {
			next.Flows, next.Was = append(next.Flows, c.flow), append(next.Was, max(c.was, -1))
			next.Stiffness = append(next.Stiffness, max(w.dist[r.sinks[k]], steepness[r.ends[r.shape.Offset(k)+j]])/r.trips[k])
		}
	}
	if w.flows, w.stack, r.choices = next.Flows, next.Was, len(next.Was); r.choices == 0 {
		return nil
	}
	if v.Noise > 0 && v.heard == 0 {
		next.Practice = int(v.calm)
	}
	next.Sets = set.Simplices{Shape: set.Ragged(choices), Total: totals}
	return r.learner.Reshape(next)
}

// A choice is one pair's routes while they are revised, after a search from its origin.
type choice struct {
	set    *routeSet
	w      *searcher
	view   *view
	sink   int32
	trips  float64
	stay   float64 // the cost of staying at home
	routes []candidate
}

func (c *choice) revise(why occasion) {
	shortest := c.w.dist[c.sink]
	if math.IsInf(shortest, 1) {
		if len(c.routes) != 1 || c.routes[0].end != home {
			c.routes = append(c.routes[:0], candidate{end: home, was: -1, flow: c.trips})
		}
		return
	}
	known := len(c.routes)
	best, stranded := c.dropClosed()
	switch {
	case stranded > disused*c.trips || best.end == home:
		if shortest < best.cost {
			best = candidate{end: c.set.add(c.w, c.w.routeTo(c.sink))}
			c.routes = append(c.routes, best)
		}
		for j := range c.routes { // what the learner knew is of another network
			c.routes[j].was = -1
		}
	case why != closure:
		if why == look {
			c.dropDisused(best)
		}
		c.discover(best, shortest)
	}
	if len(c.routes) == known && !slices.ContainsFunc(c.routes, isNew) {
		return
	}
	// Those who have left a route take the best, and all make room for those who try a new one.
	sum := 0.0
	for _, route := range c.routes {
		sum += route.flow
	}
	for j := range c.routes {
		if route := &c.routes[j]; sum > c.trips {
			route.flow *= c.trips / sum
		} else if route.end == best.end {
			route.flow += c.trips - sum
		}
	}
}

// dropClosed returns the best route that is left, other than home, and the trips that have none.
func (c *choice) dropClosed() (best candidate, stranded float64) {
	best, stranded = candidate{cost: math.Inf(1)}, c.trips
	open := c.routes[:0]
	for _, route := range c.routes {
		if route.end == home {
			route.cost = c.stay
		} else if route.cost < best.cost {
			best = route
		}
		if !math.IsInf(route.cost, 1) {
			open, stranded = append(open, route), stranded-route.flow
		}
	}
	c.routes = open
	return best, stranded
}

func (c *choice) dropDisused(best candidate) {
	kept, mean := c.routes[:0], 0.0
	for _, route := range c.routes {
		mean += route.cost * route.flow / c.trips
	}
	for _, route := range c.routes {
		excess := 1 - best.cost/route.cost
		if route.behind++; !(excess > noticed) {
			route.behind = 0
		}
		if route.behind*lookEvery > patience && c.lingers(route, best) {
			route.flow, route.was = max(route.flow-c.trips*excess*lookEvery*leaving/max(c.view.heard, patience), 0), -1
		}
		if route.behind < 2 || route.flow >= disused*c.trips || route.cost < mean {
			kept = append(kept, route)
		}
	}
	c.routes = kept
}

// lingers reports whether a learner would be slow to empty a route that is worse than the
// best. Where the best is congested it would not, and all who left at once would overshoot.
func (c *choice) lingers(route, best candidate) bool {
	if c.view.Interior {
		return true
	}
	if c.view.Noise == 0 || route.flow < disused*c.trips {
		return false
	}
	c.w.other = c.set.route(c.w.other[:0], best.end)
	return sumOver(c.w.other, c.view.steepness) < best.cost
}

// discover adds the shortest route, or staying at home, if that seems better than the best.
func (c *choice) discover(best candidate, shortest float64) {
	// The learner decides how many take it. An interior one cannot start from none.
	tried := func(saving float64) float64 {
		if c.view.Interior {
			return saving * c.trips
		}
		return 0
	}
	if w := c.w; shortest < best.cost*(1-noticed) {
		w.other = c.set.route(w.other[:0], best.end)
		if saving := 1 - (shortest+c.view.margin(w, w.routeTo(c.sink), w.other))/best.cost; saving > noticed {
			c.routes = append(c.routes, candidate{end: c.set.add(w, w.stack), was: -1, flow: tried(saving)})
		}
	}
	if saving := 1 - c.stay/best.cost; saving > noticed && c.routes[0].end != home {
		c.routes = slices.Insert(c.routes, 0, candidate{end: home, was: -1, flow: tried(saving)})
	}
}
