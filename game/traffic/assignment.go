package traffic

import (
	"context"
	"errors"
	"math"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// An Assignment is a flow on every link, with how far it is from equilibrium. Its lists
// have an entry for each link, in the order given. A closed link takes +Inf.
type Assignment struct {
	Flows []float64 // in car equivalents
	Times []float64
	Costs []float64 // with the spec's own weights on tolls and lengths
	// Tolls is nil, except toward a system optimum. It is the time that one more car on a
	// link costs all others; charged that, drivers would choose these flows by themselves.
	Tolls []float64

	// Objective is what an equilibrium minimises: Beckmann's, or toward a system optimum
	// the total cost. It counts car equivalents.
	Objective float64
	Totals
	Classes []ClassAssignment // as in [Network.Classes]

	carsCost float64     // the total cost, in car equivalents
	made     [][]float64 // each commodity's trips for each pair, if a solver found them to be elastic
}

// A ClassAssignment is one class's part of an [Assignment].
type ClassAssignment struct {
	Name  string    // empty if the spec has no classes
	Flows []float64 // in vehicles
	Totals
}

// Totals are sums over vehicles.
type Totals struct {
	Trips                             float64 // that are made
	TotalTime, TotalDistance, Revenue float64
	TotalCost                         float64 // the three, as each class weighs them
	// Gap is the total cost less what the trips would pay, at these costs, on the shortest
	// routes of the whole network. Elastic demand adds the cost of the trips by which each
	// pair misses its demand. Toward a system optimum, the costs are marginal ones.
	Gap float64
	// RelativeGap is the gap over the total of those costs, or 0 if nothing costs anything.
	RelativeGap float64
}

// Outputs returns the totals by the names that results give them.
func (t Totals) Outputs() []game.Quantity {
	number := func(name string, x float64) game.Quantity { return game.Quantity{Name: name, Values: []float64{x}} }
	return []game.Quantity{
		number("total_cost", t.TotalCost), number("total_time", t.TotalTime), number("total_distance", t.TotalDistance),
		number("revenue", t.Revenue), number("trips", t.Trips),
	}
}

// PriceOfAnarchy returns how many times this system optimum's cost the drivers' own
// equilibrium has. Both are counted in car equivalents, as the optimum's objective is.
// Under elastic demand the two may carry different trips.
func (a *Assignment) PriceOfAnarchy(selfish *Assignment) float64 {
	if a.carsCost == 0 {
		return 1
	}
	return selfish.carsCost / a.carsCost
}

// A load is what one class has put on the network.
type load struct {
	flow []float64 // in car equivalents, in the graph's order
	made []float64 // each pair's trips, in its commodity's units; nil unless they are elastic
	bill           // in those units too
}

// A bill sums up some trips at given costs.
type bill struct {
	trips     float64
	least     float64 // what they would pay on the shortest routes
	misplaced float64 // the cost of the trips by which pairs miss their elastic demand
}

func (b *bill) add(other bill) {
	b.trips, b.least, b.misplaced = b.trips+other.trips, b.least+other.least, b.misplaced+other.misplaced
}

// bill sums up an origin's trips, given the least cost to each vertex. Made and usual
// are nil unless demand is elastic.
func (n *Network) bill(o *origin, dist, made, usual []float64) (b bill) {
	for k, sink := range o.sinks {
		trips, cost := o.demand[k], dist[sink]
		if trips == 0 {
			continue
		}
		if made != nil {
			wanted, _ := n.wanted(trips, cost, usual[o.first+k])
			trips = made[o.first+k]
			b.misplaced += math.Abs(trips-wanted) * cost
		}
		b.trips, b.least = b.trips+trips, b.least+trips*cost
	}
	return b
}

// Assess measures link flows, which must carry the network's trips for the gap to mean
// anything. They are in vehicles, and list all links for one class after another. The
// team may be nil.
func (n *Network) Assess(flows []float64, team game.Team) (*Assignment, error) {
	if n.graph == nil {
		return nil, errNoNetwork
	}
	if n.elastic() {
		return nil, errors.New("under elastic demand, link flows do not show which trips were made")
	}
	if links, classes := len(n.spec.Links), len(n.demand.classes); len(flows) != links*classes {
		return nil, param.Errorf("flows", "has %d entries, but the network has %d links for each of its classes, of which there are %d", len(flows), links, classes)
	}
	if err := param.NonNegative.Check("flows", flows...); err != nil {
		return nil, err
	}
	return n.assess(context.Background(), flows, team)
}

// assess measures a profile of the network's [Game].
func (n *Network) assess(ctx context.Context, x []float64, team game.Team) (*Assignment, error) {
	usual, err := n.usualCosts(ctx, team)
	if err != nil {
		return nil, err
	}
	g := newGauge(n, usual, team, false)
	loads := n.loadsOf(x)
	g.price(loads)
	if err := g.survey(ctx, loads); err != nil {
		return nil, err
	}
	return n.assignment(loads), nil
}

// totalFlow writes the sum of the loads.
func totalFlow(flow []float64, loads []load) {
	copy(flow, loads[0].flow)
	for _, l := range loads[1:] {
		kernel.Add(flow, flow, l.flow)
	}
}

// gaps returns class k's gap at the times that drivers count, and the cost that it is relative to.
func (n *Network) gaps(k int, own *load, times []float64) (gap, whole float64) {
	class := n.demand.classes[k]
	fixed, paid := n.demand.commodities[class.commodity].fixed, 0.0
	for l, x := range own.flow {
		if x > 0 {
			paid += x * (times[l] + fixed[l])
		}
	}
	// Only rounding, or flows that leave trips unserved, can cost less than the least.
	paid, least := paid/class.pce, class.scale*own.least
	return math.Abs(paid-least) + class.scale*own.misplaced, max(paid, least)
}

func relative(gap, whole float64) float64 {
	switch {
	case gap == 0:
		return 0
	case math.IsInf(gap, 1): // a closed link has flow
		return 1
	}
	return gap / whole
}

// trueTime returns how long link l takes, given the time that drivers count.
func (n *Network) trueTime(l int, counted float64) float64 {
	if !n.spec.System {
		return counted
	}
	return n.curves.base[l] + (counted-n.curves.base[l])/(n.curves.power[l]+1)
}

// assignment sums up the classes' loads, whose bills are at the costs that they cause.
func (n *Network) assignment(loads []load) *Assignment {
	flow, counted, times := make([]float64, n.links()), make([]float64, n.links()), make([]float64, n.links())
	totalFlow(flow, loads)
	n.curves.costs(counted, flow)
	for l := range times {
		times[l] = n.trueTime(l, counted[l])
	}
	a := &Assignment{Flows: n.asListed(flow), Times: n.asListed(times), Costs: make([]float64, len(n.spec.Links)), Objective: n.curves.beckmann(flow)}
	if n.spec.System {
		kernel.Sub(times, counted, times)
		a.Tolls = n.asListed(times)
	}
	allCosts := 0.0
	for k, class := range n.demand.classes {
		own := ClassAssignment{Name: class.name, Flows: n.asListed(loads[k].flow)}
		for i, link := range n.spec.Links {
			own.Flows[i] /= class.pce
			x := own.Flows[i]
			own.TotalTime, own.TotalDistance, own.Revenue = own.TotalTime+x*a.Times[i], own.TotalDistance+x*link.Length, own.Revenue+x*link.Toll
		}
		t := &n.demand.commodities[class.commodity].tariff
		fixed := t.tollWeight*own.Revenue + t.distanceWeight*own.TotalDistance
		gap, whole := n.gaps(k, &loads[k], counted)
		own.Trips, own.TotalCost, own.Gap, own.RelativeGap = class.scale*loads[k].trips, own.TotalTime+fixed, gap, relative(gap, whole)
		a.Classes, a.Objective, allCosts = append(a.Classes, own), a.Objective+class.pce*fixed, allCosts+whole
		a.add(own.Totals)
		a.carsCost += class.pce * own.TotalCost
	}
	a.RelativeGap = relative(a.Gap, allCosts)
	for i, link := range n.spec.Links {
		if link.Closed {
			a.Times[i] = math.Inf(1)
		}
		a.Costs[i] = a.Times[i] + n.spec.TollWeight*link.Toll + n.spec.DistanceWeight*link.Length
	}
	return a
}

func (t *Totals) add(other Totals) {
	t.Trips, t.TotalTime, t.TotalDistance = t.Trips+other.Trips, t.TotalTime+other.TotalTime, t.TotalDistance+other.TotalDistance
	t.Revenue, t.TotalCost, t.Gap = t.Revenue+other.Revenue, t.TotalCost+other.TotalCost, t.Gap+other.Gap
}

// worstGap returns the largest relative gap of any class.
func (a *Assignment) worstGap() float64 {
	worst := 0.0
	for _, c := range a.Classes {
		worst = max(worst, c.RelativeGap)
	}
	return worst
}
