package traffic

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// home is the end of the route with no links: the trip is not made. It is open to a pair
// under elastic demand, and while no other route is.
const home int32 = 0

// A routeSet holds the routes that one class knows from one origin, and the flows on them.
type routeSet struct {
	*origin
	trie
	class, index int
	scale        float64   // the class's vehicles for each of the origin's trips
	trips        []float64 // of each pair, in vehicles
	shape        set.Layout
	ends         []int32   // each route's last step
	flows        []float64 // in vehicles
	behind       []int32   // the looks in a row at which it has seemed worse than another
	learner      Learner
	players      []int32 // the pairs that have a choice of routes, which are the learner's
	choices      int     // their routes
	heard        float64 // the reports that its class had heard at the last look
}

func newRouteSet(class, index int, o *origin, scale float64) routeSet {
	r := routeSet{origin: o, trie: trie{make([]step, 1)}, class: class, index: index, scale: scale, shape: set.Even(len(o.sinks), 0)}
	r.trips = make([]float64, len(o.sinks))
	kernel.Affine(r.trips, scale, o.demand, 0)
	return r
}

// decompose gives an empty set routes that carry its part of a bush's flow, which has no
// cycles. The bush has weight cars for each trip, and made is nil unless those are elastic.
func (r *routeSet) decompose(w *searcher, b *bush, weight float64, made []float64) {
	flow := b.flow
	flow.values = append(w.sums[:0], flow.values...) // other classes need it too
	w.sums = flow.values
	r.trie.index(w)
	sizes := make([]int, len(r.sinks))
	for k, sink := range r.sinks {
		from, left := len(r.ends), b.demand[k]
		if made != nil && left > 0 {
			left = made[b.first+k]
		}
		if stay := r.demand[k] - left; stay > 0 {
			r.ends, r.flows = append(r.ends, home), append(r.flows, stay)
		}
		for left > 1e-9*r.demand[k] {
			var whole bool
			if w.stack, whole = w.heaviestRoute(w.stack[:0], &flow, r.vertex, sink); !whole {
				break
			}
			cars := min(left*weight, flow.bottleneck(w.stack))
			flow.withdraw(w.stack, cars)
			r.ends, r.flows, left = append(r.ends, r.add(w, w.stack)), append(r.flows, cars/weight), left-cars/weight
		}
		own := r.flows[from:]
		kernel.Affine(own, r.trips[k]/kernel.Sum(own), own, 0)
		sizes[k] = len(own)
	}
	r.shape, r.behind = set.Ragged(sizes), make([]int32, len(r.ends))
}

// load adds the vehicles to the links' flows, and notes the trips made unless that is nil.
func (r *routeSet) load(w *searcher, flow, made []float64) {
	r.trie.load(w, flow, r.ends, r.flows)
	if made == nil {
		return
	}
	for k := range r.sinks {
		made[r.first+k] = r.made(k) / r.scale
	}
}

// made returns the trips that pair k makes.
func (r *routeSet) made(k int) (trips float64) {
	for j := r.shape.Offset(k); j < r.shape.Offset(k+1); j++ {
		if r.ends[j] != home {
			trips += r.flows[j]
		}
	}
	return trips
}

// homeCost returns the cost at which pair k would want just the trips that it makes, or
// +Inf if it makes them at any cost. To keep gradients moderate, that is at most twice
// the cost of a route.
func (r *routeSet) homeCost(p *Play, k int, route float64) float64 {
	g := p.gauge
	if g.usual == nil {
		return math.Inf(1)
	}
	usual := g.usual[g.demand.classes[r.class].commodity][r.first+k]
	if usual == 0 || math.IsInf(usual, 1) {
		return math.Inf(1)
	}
	return min(usual*math.Pow(r.trips[k]/r.made(k), 1/g.spec.Elasticity), 2*max(route, usual))
}

// learn passes the news on to the learner, as each route's saving on its pair's mean cost.
func (r *routeSet) learn(w *searcher, p *Play, v *view, round int) {
	if r.choices == 0 {
		return
	}
	gradient, flows := resized(&w.gradient, r.choices), resized(&w.flows, r.choices)
	clear(gradient)
	if v.news.Count > 0 {
		sums, rest := r.price(w, v.news.Sum), gradient
		for _, k := range r.players {
			lo, hi := r.shape.Offset(int(k)), r.shape.Offset(int(k)+1)
			ends, paid := r.ends[lo:hi], 0.0
			if ends[0] == home {
				sums[home] = v.news.Count * r.homeCost(p, int(k), sums[ends[1]]/v.news.Count)
			}
			for j, end := range ends {
				paid += r.flows[lo+j] * sums[end]
			}
			for j, end := range ends {
				rest[j] = paid/r.trips[k] - sums[end]
			}
			rest = rest[len(ends):]
		}
	}
	r.learner.Learn(round, flows, gradient, v.news)
	for _, k := range r.players {
		flows = flows[copy(r.shape.Of(r.flows, int(k)), flows):]
	}
}
