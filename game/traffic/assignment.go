package traffic

import (
	"math"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// An Assignment is a flow on every link, with how far it is from equilibrium.
type Assignment struct {
	Flows, Costs []float64 // for each link, in the order given
	Objective    float64   // Beckmann's, which an equilibrium minimises
	TotalCost    float64   // of all trips
	// Gap is the total cost less what the trips would pay, at these costs, on the
	// shortest routes of the whole network. It bounds the objective's excess.
	Gap float64
	// RelativeGap is the gap over the total cost, or 0 if nothing costs anything.
	RelativeGap float64
}

// Assess measures link flows, which must carry the network's trips for the gap to
// mean anything. The team may be nil.
func (n *Network) Assess(flows []float64, team game.Team) (*Assignment, error) {
	if len(flows) != n.links() {
		return nil, param.Errorf("flows", "has %d entries, but the network has %d links", len(flows), n.links())
	}
	if err := param.NonNegative.Check("flows", flows...); err != nil {
		return nil, err
	}
	flow := make([]float64, len(flows))
	for l, i := range n.listed {
		flow[l] = flows[i]
	}
	return n.assess(flow, team), nil
}

// assess is Assess for flows in the graph's order.
func (n *Network) assess(flow []float64, team game.Team) *Assignment {
	cost, least := make([]float64, len(flow)), make([]float64, len(n.origins))
	n.curves.costs(cost, flow)
	newSearcherPool(&n.graph, cost, team).each(len(n.origins), func(s *searcher, o int) {
		least[o] = s.search(new(tree), &n.origins[o])
	})
	return n.assignment(flow, cost, least)
}

// assignment sums up flows, given each origin's least cost under them.
func (n *Network) assignment(flow, cost, least []float64) *Assignment {
	a := &Assignment{Flows: n.asListed(flow), Costs: n.asListed(cost), Objective: n.curves.beckmann(flow), TotalCost: kernel.Dot(flow, cost)}
	// Only rounding, or flows that leave trips unserved, can cost less than the least.
	best := kernel.Sum(least)
	if a.Gap = math.Abs(a.TotalCost - best); a.Gap != 0 {
		a.RelativeGap = a.Gap / max(a.TotalCost, best)
	}
	return a
}
