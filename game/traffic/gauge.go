package traffic

import (
	"context"

	"github.com/tatonne/tatonne/game"
)

// A gauge prices the classes' loads, and compares them with the shortest routes.
type gauge struct {
	*Network
	usual       [][]float64 // nil unless demand is elastic
	pool        *searcherPool
	flow, times []float64 // of each link; the times are those that drivers count
	metrics     []metric  // of each commodity
	trees       [][]tree  // of each commodity's origins; nil if the gauge is used once
	bills       [][]bill  // of each class's origins
}

func newGauge(n *Network, usual [][]float64, team game.Team, keepTrees bool) *gauge {
	g := &gauge{
		Network: n, usual: usual, pool: newSearcherPool(n.graph, team),
		flow: make([]float64, n.links()), times: make([]float64, n.links()), metrics: make([]metric, len(n.demand.commodities)),
	}
	for _, class := range n.demand.classes {
		g.bills = append(g.bills, make([]bill, len(n.demand.commodities[class.commodity].origins)))
	}
	for _, c := range n.demand.commodities {
		if keepTrees {
			g.trees = append(g.trees, make([]tree, len(c.origins)))
		}
	}
	return g
}

// price sets the costs that the loads cause.
func (g *gauge) price(loads []load) {
	totalFlow(g.flow, loads)
	g.curves.costs(g.times, g.flow)
	for c := range g.metrics {
		g.metrics[c].set(g.times, g.demand.commodities[c].fixed)
	}
}

// survey sets the loads' bills, at the costs last priced.
func (g *gauge) survey(ctx context.Context, loads []load) error {
	for c := range g.demand.commodities {
		origins := g.demand.commodities[c].origins
		var usual []float64
		if g.usual != nil {
			usual = g.usual[c]
		}
		g.pool.each(len(origins), func(s *searcher, o int) {
			if ctx.Err() != nil {
				return
			}
			if g.trees == nil {
				s.search(nil, origins[o].vertex, &g.metrics[c])
			} else {
				s.search(&g.trees[c][o], origins[o].vertex, &g.metrics[c])
			}
			for k, class := range g.demand.classes {
				if class.commodity == c {
					g.bills[k][o] = g.bill(&origins[o], s.dist, loads[k].made, usual)
				}
			}
		})
	}
	for k := range loads {
		loads[k].bill = bill{}
		for _, b := range g.bills[k] {
			loads[k].add(b)
		}
	}
	return ctx.Err()
}

// relativeGap returns that of the loads last surveyed.
func (g *gauge) relativeGap(loads []load) float64 {
	allGaps, allCosts := 0.0, 0.0
	for k := range loads {
		gap, whole := g.gaps(k, &loads[k], g.times)
		allGaps, allCosts = allGaps+gap, allCosts+whole
	}
	return relative(allGaps, allCosts)
}
