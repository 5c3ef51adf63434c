package traffic

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tatonne/tatonne/param"
)

// A Network is a checked [Spec]. It never changes, and is safe for concurrent use.
type Network struct {
	graph
	curves  curves
	origins []origin
	spec    Spec    // without its trips
	trips   float64 // the demand that needs a route
}

var errNoNetwork = errors.New("a network must come from NewNetwork")

// An origin holds the trips from one node, sorted by destination.
type origin struct {
	vertex int32
	sinks  []int32
	demand []float64
}

// NewNetwork checks the spec, and that every trip has a route. Its errors are
// [param.Error] values with keys such as "links.3.capacity" and "trips.7". Trips
// of no flow, and those within one node, use no link and are left out.
func NewNetwork(spec Spec) (*Network, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	n := &Network{graph: newGraph(spec.Links, spec.FirstThruNode), spec: spec}
	n.spec.Links, n.spec.Nodes, n.spec.Trips = slices.Clone(spec.Links), slices.Clone(spec.Nodes), nil
	listed, err := n.group(spec.Trips)
	if err != nil {
		return nil, err
	}
	if k := n.firstUnreachable(); k >= 0 {
		t, hint := spec.Trips[listed[k]], ""
		if spec.FirstThruNode > 1 {
			hint = " without passing through a zone, which is a node below the first through node"
		}
		return nil, param.Errorf(entry("trips", int(listed[k])), "no route leads from %d to %d%s", t.From, t.To, hint)
	}
	if n.curves, err = newCurves(&spec, n.listed, n.trips); err != nil {
		return nil, err
	}
	return n, nil
}

// Links returns the links in the order given. The caller must not change them.
func (n *Network) Links() []Link { return n.spec.Links }

// Nodes returns the positions that were given. The caller must not change them.
func (n *Network) Nodes() []Node { return n.spec.Nodes }

// Trips returns the total flow of the trips that need a route.
func (n *Network) Trips() float64 { return n.trips }

// Pairs returns the number of origin-destination pairs that need a route.
func (n *Network) Pairs() int {
	pairs := 0
	for _, o := range n.origins {
		pairs += len(o.sinks)
	}
	return pairs
}

// group sorts the trips into origins, and returns each pair's place in trips.
func (n *Network) group(trips []Trip) (listed []int32, err error) {
	order := sortedIndices(len(trips), func(a, b int32) int {
		return cmp.Or(cmp.Compare(trips[a].From, trips[b].From), cmp.Compare(trips[a].To, trips[b].To))
	})
	listed = make([]int32, 0, len(trips))
	sinks, demand := make([]int32, len(trips)), make([]float64, len(trips))
	for k, i := range order {
		t := trips[i]
		if k > 0 && trips[order[k-1]].From == t.From && trips[order[k-1]].To == t.To {
			return nil, param.Errorf(entry("trips", int(i)), "the trips from %d to %d are listed twice; give their sum once", t.From, t.To)
		}
		if t.Flow == 0 || t.From == t.To {
			continue
		}
		from, leaves := n.nodes[t.From]
		to, arrives := n.nodes[t.To]
		if !leaves || !arrives {
			stray := t.To
			if !leaves {
				stray = t.From
			}
			return nil, param.Errorf(entry("trips", int(i)), "no route leads from %d to %d: no link touches node %d", t.From, t.To, stray)
		}
		if at := len(listed); at == 0 || trips[listed[at-1]].From != t.From {
			n.origins = append(n.origins, origin{from.source, sinks[at:at], demand[at:at]})
		}
		o := &n.origins[len(n.origins)-1]
		o.sinks, o.demand = append(o.sinks, to.sink), append(o.demand, t.Flow)
		listed, n.trips = append(listed, i), n.trips+t.Flow
	}
	if len(listed) == 0 {
		return nil, param.Errorf("trips", "there are no trips between different nodes")
	}
	return listed, nil
}

// firstUnreachable returns the index of the first pair that has no route, or −1.
func (n *Network) firstUnreachable() int {
	from, pair := make([]uint64, n.vertices()), 0
	for origins := range slices.Chunk(n.origins, 64) {
		n.reach(from, origins)
		for k, o := range origins {
			for _, sink := range o.sinks {
				if from[sink]>>k&1 == 0 {
					return pair
				}
				pair++
			}
		}
	}
	return -1
}

// asListed returns a value per link in the spec's order.
func (n *Network) asListed(values []float64) []float64 {
	listed := make([]float64, len(values))
	for l, i := range n.listed {
		listed[i] = values[l]
	}
	return listed
}
