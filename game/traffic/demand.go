package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/param"
)

// demand holds the trips of all classes.
type demand struct {
	classes     []class
	commodities []commodity
	trips       float64 // the vehicles that have a route
	dropped     count   // those that have none
}

type count struct {
	pairs int
	trips float64
}

// A class makes a multiple of its commodity's trips.
type class struct {
	name       string // empty if the spec has no classes
	commodity  int
	scale, pce float64
}

// weight returns the car equivalents that the class makes of one of its commodity's trips.
func (c class) weight() float64 { return c.scale * c.pce }

// A commodity is a table of trips with one way of comparing routes. Classes that share
// both are solved as one, and divide its flow in proportion.
type commodity struct {
	tariff
	table
	class  int       // the first that it serves
	weight float64   // the sum of its classes'
	fixed  []float64 // each link's cost beside its time
}

// A tariff is what a class minds beside time.
type tariff struct {
	tollWeight, distanceWeight float64
	banned                     []int // sorted
}

// A table holds trips by origin.
type table struct {
	origins []origin
	pairs   int
	total   float64
	shared  bool  // it is the spec's, not a class's own
	strays  count // trips at a zone that no link touches, which are not in the origins
}

// An origin holds the trips from one zone, sorted by destination.
type origin struct {
	vertex int32
	first  int // the number of its first pair in the table
	sinks  []int32
	demand []float64 // 0 for a pair that no route serves
}

func newDemand(spec *Spec, g *graph) (d demand, err error) {
	classes := spec.Classes
	if len(classes) == 0 {
		classes = []Class{{Share: 1}}
	}
	var shared table
	if slices.ContainsFunc(classes, func(c Class) bool { return c.Trips == nil }) {
		if shared, err = newTable(spec, g, spec.Trips); err != nil {
			return d, err
		}
		shared.shared = true
	}
	for k, c := range classes {
		own := commodity{table: shared, class: k}
		own.tollWeight, own.distanceWeight = valueOr(c.TollWeight, spec.TollWeight), valueOr(c.DistanceWeight, spec.DistanceWeight)
		own.banned = slices.Compact(slices.Sorted(slices.Values(c.Banned)))
		next := class{name: c.Name, scale: c.Share * cmp.Or(spec.DemandScale, 1), pce: cmp.Or(c.PCE, 1)}
		if c.Trips != nil {
			if own.table, err = newTable(spec, g, c.Trips); err != nil {
				return d, param.At(entry("classes", k), err)
			}
			next.scale = cmp.Or(spec.DemandScale, 1)
		} else if c.Share == 0 {
			own.table = table{}
		}
		if next.commodity = slices.IndexFunc(d.commodities, own.like); next.commodity < 0 {
			next.commodity, d.commodities = len(d.commodities), append(d.commodities, own)
		}
		d.commodities[next.commodity].weight += next.weight()
		d.classes = append(d.classes, next)
		d.trips += next.scale * own.total
		d.dropped.pairs += own.strays.pairs
		d.dropped.trips += next.scale * own.strays.trips
	}
	return d, nil
}

func (c *commodity) like(other commodity) bool {
	return c.shared && other.shared && c.tollWeight == other.tollWeight && c.distanceWeight == other.distanceWeight && slices.Equal(c.banned, other.banned)
}

// cars returns all trips in car equivalents.
func (d *demand) cars() float64 {
	sum := 0.0
	for _, c := range d.commodities {
		sum += c.weight * c.total
	}
	return sum
}

// newTable sorts trips into origins.
func newTable(spec *Spec, g *graph, trips []Trip) (t table, err error) {
	order := sortedIndices(len(trips), func(a, b int32) int {
		return cmp.Or(cmp.Compare(trips[a].From, trips[b].From), cmp.Compare(trips[a].To, trips[b].To))
	})
	sinks, flows := make([]int32, len(trips)), make([]float64, len(trips))
	for k, i := range order {
		trip := trips[i]
		if k > 0 && trips[order[k-1]].From == trip.From && trips[order[k-1]].To == trip.To {
			return t, param.Errorf(entry("trips", int(i)), "the trips from %s to %s are listed twice; give their sum once", spec.zoneName(trip.From), spec.zoneName(trip.To))
		}
		if trip.Flow == 0 || trip.From == trip.To {
			continue
		}
		from, leaves := g.ends[trip.From]
		to, arrives := g.ends[trip.To]
		if !leaves || !arrives {
			if !spec.DropUnreachable {
				return t, param.At(entry("trips", int(i)), spec.strayError(trip, leaves))
			}
			t.strays = count{t.strays.pairs + 1, t.strays.trips + trip.Flow}
			continue
		}
		if t.pairs == 0 || t.origins[len(t.origins)-1].vertex != from.source {
			t.origins = append(t.origins, origin{from.source, t.pairs, sinks[t.pairs:t.pairs], flows[t.pairs:t.pairs]})
		}
		o := &t.origins[len(t.origins)-1]
		o.sinks, o.demand = append(o.sinks, to.sink), append(o.demand, trip.Flow)
		t.pairs, t.total = t.pairs+1, t.total+trip.Flow
	}
	if t.pairs+t.strays.pairs == 0 {
		return t, param.Errorf("trips", "there are no trips between different nodes")
	}
	return t, nil
}

const dropHint = "to leave such trips out, set unreachable: drop"

// strayError explains a trip of which one end is not in the network.
func (s *Spec) strayError(trip Trip, leaves bool) error {
	stray, cause := trip.From, "no link touches node %s, so it is an unknown zone"
	if leaves {
		stray = trip.To
	}
	if 0 <= stray && stray < len(s.Zones) && len(s.Zones[stray].Nodes) > 0 {
		cause = "no link touches zone %s"
	} else if s.Zones != nil {
		cause = "unknown zone %s, in which no node lies"
	}
	return fmt.Errorf("no route leads from %s to %s: %s; %s", s.zoneName(trip.From), s.zoneName(trip.To), fmt.Sprintf(cause, s.zoneName(stray)), dropHint)
}

// An unreachableError names the first pair that no route serves, and counts them all.
type unreachableError struct {
	error
	commodity int
	from, to  int
}

// dropUnreachable takes away the trips that no route serves, if the spec allows it.
func (n *Network) dropUnreachable() error {
	d := &n.demand
	var lost count
	var first *unreachableError
	for c := range d.commodities {
		own := n.cutOff(&d.commodities[c], func(from, to int32) {
			if first == nil {
				first = &unreachableError{commodity: c, from: n.owner[from], to: n.owner[to]}
			}
		})
		for _, class := range d.classes {
			if class.commodity == c {
				lost = count{lost.pairs + own.pairs, lost.trips + class.scale*own.trips}
			}
		}
	}
	if first == nil {
		return nil
	}
	if !n.spec.DropUnreachable {
		first.error = n.explain(first, lost)
		return first
	}
	d.dropped, d.trips = count{d.dropped.pairs + lost.pairs, d.dropped.trips + lost.trips}, 0
	for _, class := range d.classes {
		d.trips += class.scale * d.commodities[class.commodity].total
	}
	return nil
}

// cutOff gives a commodity a table without the trips that no route serves, and counts and reports those.
func (n *Network) cutOff(c *commodity, report func(from, to int32)) (lost count) {
	c.origins, c.total = slices.Clone(c.origins), 0
	from := make([]uint64, n.vertices())
	for origins := range slices.Chunk(c.origins, 64) {
		n.reach(from, origins, c.fixed)
		for k := range origins {
			o, before := &origins[k], lost.pairs
			for j, sink := range o.sinks {
				if from[sink]>>k&1 != 0 || o.demand[j] == 0 {
					c.total += o.demand[j]
					continue
				}
				if lost.pairs == before {
					o.demand = slices.Clone(o.demand) // other commodities and rounds share it
					report(o.vertex, sink)
				}
				lost, o.demand[j] = count{lost.pairs + 1, lost.trips + o.demand[j]}, 0
			}
		}
	}
	return lost
}

func (n *Network) explain(first *unreachableError, lost count) error {
	c, why := &n.demand.commodities[first.commodity], ""
	if name := n.demand.classes[c.class].name; len(c.banned) > 0 {
		why = fmt.Sprintf(" for class %q, which is banned from some links", name)
	} else if name != "" {
		why = fmt.Sprintf(" for class %q", name)
	}
	if n.spec.FirstThruNode > 1 {
		why += " without passing through a zone, which is a node below the first through node"
	} else if len(n.spec.Centroids) > 0 {
		why += " without passing through a centroid"
	}
	pairs := "1 pair"
	if lost.pairs > 1 {
		pairs = fmt.Sprint(lost.pairs, " pairs")
	}
	return fmt.Errorf("no route leads from %s to %s%s (unreachable in all: %s, with %.10g trips); %s",
		n.spec.zoneName(first.from), n.spec.zoneName(first.to), why, pairs, lost.trips, dropHint)
}

// blameTrips gives an unreachableError the key of its entry in the spec.
func (s *Spec) blameTrips(err error, d demand) error {
	cut, ok := errors.AsType[*unreachableError](err)
	if !ok {
		return err
	}
	key, trips := "trips", s.Trips
	if c := d.commodities[cut.commodity]; !c.shared {
		key, trips = entry("classes", c.class)+".trips", s.Classes[c.class].Trips
	}
	return param.At(entry(key, slices.IndexFunc(trips, func(t Trip) bool { return t.From == cut.from && t.To == cut.to })), cut.error)
}
