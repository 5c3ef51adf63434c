package traffic

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// A Network is a checked [Spec], as it stands in one round. It never changes, and is
// safe for concurrent use.
type Network struct {
	*graph
	*history
	spec   Spec // with the links of its round, and without trips
	curves curves
	demand demand
}

// A history is what the networks of all rounds share.
type history struct {
	unchanged    *Network
	listedDemand demand // before any trips were found unreachable
	turns        []int  // the rounds after round 0 in which a change begins or ends, in order

	mu    sync.Mutex
	usual [][]float64 // each commodity's cost for each pair at the unchanged equilibrium, once known
}

var errNoNetwork = errors.New("a network must come from NewNetwork")

// NewNetwork checks the spec, and that every trip has a route in every round. It returns
// the network of round 0. Its errors are [param.Error] values with keys such as
// "links.3.capacity" and "trips.7". Trips of no flow, and those within one zone, use no
// link and are left out.
func NewNetwork(spec Spec) (*Network, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	const perLink, perTrip = 200, 16 // bytes
	trips := len(spec.Trips)
	for _, c := range spec.Classes {
		trips += len(c.Trips)
	}
	if err := memory.Check("this network", perLink*float64(len(spec.Links))+perTrip*float64(trips)); err != nil {
		return nil, err
	}
	g := newGraph(&spec)
	n := &Network{graph: &g, history: new(history), spec: spec}
	n.unchanged = n
	var err error
	if n.demand, err = newDemand(&spec, &g); err != nil {
		return nil, err
	}
	n.listedDemand = n.demand
	if err = n.open(); err != nil {
		return nil, spec.blameTrips(err, n.listedDemand)
	}
	if n.demand.trips == 0 {
		return nil, param.Errorf("trips", "no route serves any of the trips")
	}
	n.spec.detach()
	for _, c := range spec.Changes {
		n.turns = append(n.turns, c.From, c.Until)
	}
	slices.Sort(n.turns)
	n.turns = slices.DeleteFunc(slices.Compact(n.turns), func(round int) bool { return round == 0 })
	first, err := n.changed(0)
	for _, round := range n.turns {
		if err == nil {
			_, err = n.changed(round)
		}
	}
	if err != nil {
		return nil, err
	}
	return first, nil
}

// detach copies what a network keeps of its caller's spec.
func (s *Spec) detach() {
	s.Links, s.Nodes, s.NodeNames, s.Zones = slices.Clone(s.Links), slices.Clone(s.Nodes), slices.Clone(s.NodeNames), slices.Clone(s.Zones)
	s.Trips, s.Classes, s.Changes = nil, nil, slices.Clone(s.Changes)
	for i := range s.Changes {
		c := &s.Changes[i]
		c.Links, c.Closed, c.Capacity, c.Time, c.Toll = slices.Clone(c.Links), clone(c.Closed), clone(c.Capacity), clone(c.Time), clone(c.Toll)
	}
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// open works out the costs of the links as they stand, and which trips they serve.
func (n *Network) open() (err error) {
	if n.curves, err = newCurves(&n.spec, n.listed, n.demand.cars()); err != nil {
		return err
	}
	n.demand.commodities = slices.Clone(n.demand.commodities)
	for c := range n.demand.commodities {
		commodity := &n.demand.commodities[c]
		if commodity.fixed, err = n.fixedCosts(commodity.tariff); err != nil {
			return err
		}
	}
	return n.dropUnreachable()
}

// fixedCosts returns what each link costs beside its time, or +Inf if it cannot be used.
func (n *Network) fixedCosts(t tariff) ([]float64, error) {
	fixed := make([]float64, n.links())
	for l, i := range n.listed {
		if int(i) >= len(n.spec.Links) {
			continue
		}
		link := &n.spec.Links[i]
		fixed[l] = t.tollWeight*link.Toll + t.distanceWeight*link.Length
		if _, banned := slices.BinarySearch(t.banned, int(i)); banned || link.Closed {
			fixed[l] = math.Inf(1)
		} else if cost := n.curves.base[l] + fixed[l]; !(0 <= cost && cost*max(n.demand.trips, 1) < maxCost) {
			return nil, param.Errorf(entry("links", int(i))+".toll", "makes the link cost %g; a cost must be 0 or more, and far from overflow", cost)
		}
	}
	return fixed, nil
}

// Links returns the links in the order given, as they stand. The caller must not change them.
func (n *Network) Links() []Link { return n.spec.Links }

// LinkID returns the ID of link i of [Network.Links], or else its place, from 1.
func (n *Network) LinkID(i int) string { return n.spec.LinkID(i) }

// NodeName returns what a node is called.
func (n *Network) NodeName(node int) string { return n.spec.NodeName(node) }

// Nodes returns the positions that were given. The caller must not change them.
func (n *Network) Nodes() []Node { return n.spec.Nodes }

// CRS returns the name of the positions' coordinate system, or "".
func (n *Network) CRS() string { return n.spec.CRS }

// System reports whether the network aims at the system optimum.
func (n *Network) System() bool { return n.spec.System }

// Trips returns the number of vehicles that want a route and have one.
func (n *Network) Trips() float64 { return n.demand.trips }

// Unreachable returns the pairs that no route serves, each counted once for each class
// that has trips there, and those trips.
func (n *Network) Unreachable() (pairs int, trips float64) {
	return n.demand.dropped.pairs, n.demand.dropped.trips
}

// Classes returns the names of the classes. Without any, there is one called "all".
func (n *Network) Classes() []string {
	names := make([]string, len(n.demand.classes))
	for k, c := range n.demand.classes {
		names[k] = cmp.Or(c.name, "all")
	}
	return names
}

// Pairs returns the number of origin-destination pairs that want a route, counted once for each class.
func (n *Network) Pairs() int {
	pairs := 0
	for _, c := range n.demand.classes {
		pairs += n.demand.commodities[c.commodity].pairs
	}
	return pairs
}

// asListed returns a value per link in the spec's order.
func (n *Network) asListed(values []float64) []float64 {
	listed := make([]float64, n.links())
	for l, i := range n.listed {
		listed[i] = values[l]
	}
	return listed[:len(n.spec.Links)]
}
