package traffic

import (
	"context"
	"fmt"
	"math"

	"github.com/tatonne/tatonne/game"
)

// elastic reports whether trips depend on their costs. On the unchanged network at its
// own equilibrium they would not fall, so that needs no such treatment.
func (n *Network) elastic() bool {
	return n.spec.Elasticity > 0 && (len(n.spec.Changes) > 0 || n.spec.System)
}

// wanted returns how many of a pair's trips are made at a cost, and how fast they fall as it rises.
func (n *Network) wanted(trips, cost, usual float64) (made, slope float64) {
	if cost <= usual || usual == 0 {
		return trips, 0
	}
	made = trips * math.Pow(usual/cost, n.spec.Elasticity)
	return made, n.spec.Elasticity * made / cost
}

// usualCosts returns each commodity's cost for each pair at the equilibrium of the
// unchanged network, or nil if demand does not depend on them.
func (n *Network) usualCosts(ctx context.Context, team game.Team) ([][]float64, error) {
	if !n.elastic() {
		return nil, nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.usual != nil {
		return n.usual, nil
	}
	base := n.unchanged.Selfish()
	base.spec.Elasticity = 0
	s, _, err := base.solve(ctx, 1e-12, team)
	if err != nil {
		return nil, err
	}
	usual := make([][]float64, len(base.demand.commodities))
	for c, commodity := range base.demand.commodities {
		usual[c] = make([]float64, commodity.pairs)
	}
	s.searcherPool.each(len(s.bushes), func(w *searcher, o int) {
		if b := &s.bushes[o]; ctx.Err() == nil {
			w.search(&b.tree, b.vertex, &s.metrics[b.commodity])
			for k, sink := range b.sinks {
				usual[b.commodity][b.first+k] = w.dist[sink]
			}
		}
	})
	if ctx.Err() != nil {
		return nil, fmt.Errorf("finding the usual costs, which elastic demand needs: %w", ctx.Err())
	}
	n.usual = usual
	return usual, nil
}

// adjustTrips takes a Newton step for each pair toward the trips that its cost calls for,
// along the route that carries most of them.
func (s *solver) adjustTrips(ctx context.Context) {
	var route []int32
	for o := range s.bushes {
		b := &s.bushes[o]
		c, made, usual := &s.demand.commodities[b.commodity], s.made[b.commodity][b.first:], s.usual[b.commodity][b.first:]
		if ctx.Err() != nil {
			return
		}
		for k, sink := range b.sinks {
			var whole bool
			if route, whole = s.heaviestRoute(route[:0], &b.flow, b.vertex, sink); !whole || b.demand[k] == 0 {
				continue
			}
			cost := sumOver(route, s.cost) + sumOver(route, c.fixed)
			wanted, fall := s.wanted(b.demand[k], cost, usual[k])
			if wanted == made[k] {
				continue
			}
			fall = max(fall, s.spec.Elasticity*made[k]/cost) // the curve is flat below the usual cost, but not for long
			step := c.weight * (wanted - made[k]) / (1 + c.weight*fall*sumOver(route, s.slope))
			switch {
			case step < 0:
				step = -min(-step, b.flow.bottleneck(route))
				b.flow.withdraw(route, -step)
			case step > 0:
				b.flow.deposit(route, step)
			default:
				continue
			}
			made[k] += step / c.weight
			s.add(route, step)
		}
	}
}

// heaviestRoute appends the links of a route from root to sink, last first, by following
// the heaviest flow back. It is not whole if that ends elsewhere, or runs in a circle.
func (g *graph) heaviestRoute(route []int32, flow *pagedFlow, root, sink int32) (links []int32, whole bool) {
	for v := sink; v != root; {
		l := g.heaviestInto(v, flow)
		if l == none || len(route) == g.vertices() {
			return route, false
		}
		route, v = append(route, l), g.tail[l]
	}
	return route, true
}
