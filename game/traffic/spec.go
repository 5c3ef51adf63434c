// Package traffic assigns trips to a road network. A [Network] finds its Wardrop
// equilibrium directly and certifies any link flows. In its [Game], each
// origin-destination pair is a player who learns how to split its trips among
// routes.
package traffic

import (
	"cmp"
	"strconv"

	"github.com/tatonne/tatonne/param"
)

// A Spec describes a road network and the trips on it. Nodes are named by any
// integers.
type Spec struct {
	Links []Link
	Trips []Trip
	// Nodes gives positions for a map, and may be empty.
	Nodes []Node
	// FirstThruNode, if above 1, makes zones of the nodes below it: a route may
	// begin or end at one, but never pass through it.
	FirstThruNode int
	// TollWeight and DistanceWeight turn a link's toll and length into time.
	TollWeight, DistanceWeight float64
}

// A Link is a one-way road. It takes Time·(1 + B·(flow/Capacity)^Power) to travel.
type Link struct {
	From     int     `json:"from"`
	To       int     `json:"to"`
	Time     float64 `json:"time" doc:"the travel time when the link is empty"`
	Capacity float64 `json:"capacity,omitempty"`
	B        float64 `json:"b,omitempty"`
	Power    float64 `json:"power,omitempty"`
	Length   float64 `json:"length,omitempty"`
	Toll     float64 `json:"toll,omitempty"`
}

// A Trip is the demand for travel from one node to another.
type Trip struct {
	From int     `json:"from"`
	To   int     `json:"to"`
	Flow float64 `json:"flow"`
}

// A Node is a place on the map.
type Node struct {
	ID int     `json:"id"`
	X  float64 `json:"x"`
	Y  float64 `json:"y"`
}

// check refuses numbers that are wrong by themselves.
func (s *Spec) check() error {
	if len(s.Links) == 0 {
		return param.Errorf("links", "there are no links")
	}
	for i, l := range s.Links {
		if err := l.check(); err != nil {
			return param.At(entry("links", i), err)
		}
	}
	for i, t := range s.Trips {
		if err := param.NonNegative.Check("flow", t.Flow); err != nil {
			return param.At(entry("trips", i), err)
		}
	}
	placed := make(map[int]bool, len(s.Nodes))
	for i, n := range s.Nodes {
		if err := cmp.Or(param.Finite.Check("x", n.X), param.Finite.Check("y", n.Y)); err != nil {
			return param.At(entry("nodes", i), err)
		}
		if placed[n.ID] {
			return param.Errorf(entry("nodes", i), "node %d is listed twice", n.ID)
		}
		placed[n.ID] = true
	}
	return cmp.Or(param.NonNegative.Check("toll_weight", s.TollWeight), param.NonNegative.Check("distance_weight", s.DistanceWeight))
}

func (l Link) check() error {
	if l.B > 0 && l.Power > 0 && l.Capacity == 0 {
		return param.Errorf("capacity", "must be above 0 where the time depends on the flow; leave a closed link out")
	}
	return cmp.Or(
		param.NonNegative.Check("capacity", l.Capacity),
		param.NonNegative.Check("length", l.Length),
		param.NonNegative.Check("time", l.Time),
		param.NonNegative.Check("b", l.B),
		param.NonNegative.Check("power", l.Power),
		param.Finite.Check("toll", l.Toll),
	)
}

// entry returns the key of a list's entry i.
func entry(list string, i int) string { return list + "." + strconv.Itoa(i) }
