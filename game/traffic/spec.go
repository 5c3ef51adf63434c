// Package traffic assigns trips to a road network. A [Network] finds its Wardrop
// equilibrium or its system optimum directly, and certifies any link flows. In its
// [Game], drivers find their routes and learn their split from day to day.
package traffic

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/param"
)

// A Spec describes a road network and the trips on it. Nodes are any integers.
type Spec struct {
	Links []Link
	Trips []Trip
	// Nodes gives positions for a map, and may be empty.
	Nodes []Node
	// CRS names their coordinate system, if that is known.
	CRS string
	// NodeNames, if not nil, holds what messages and tables call nodes 0, 1, 2 and so on.
	NodeNames []string

	// A route may begin or end at a centroid, but never pass through one. If
	// FirstThruNode is above 1, the nodes below it are centroids too.
	Centroids     []int
	FirstThruNode int
	// Zones, if not nil, are the ends of trips in place of nodes: a trip's From and To
	// are indices into it.
	Zones []Zone

	// TollWeight and DistanceWeight turn a link's toll and length into time.
	TollWeight, DistanceWeight float64

	// Classes may be empty, if all vehicles are alike.
	Classes []Class
	// Changes apply in order, so the later of two wins.
	Changes []Change

	// DemandScale multiplies all trips. 0 means 1.
	DemandScale float64
	// Elasticity makes a pair's trips fall by the factor (cost/usual)^−Elasticity where
	// its cost is above the usual: that at the equilibrium of the unchanged network.
	Elasticity float64
	// System asks for the least total cost, not the drivers' own equilibrium. Drivers
	// then count the delay that they cause others as their own.
	System bool
	// DropUnreachable leaves out the trips that no route serves, which are otherwise an error.
	DropUnreachable bool
	// Start is where a [Game] begins.
	Start Start
}

// A Start says on which routes drivers set out in round 0.
type Start string

// The default is Equilibrium if a change has a round, and otherwise FreeFlow.
const (
	FreeFlow    Start = "free-flow"   // the shortest on the empty network
	Equilibrium Start = "equilibrium" // those of the equilibrium of round 0's network
)

// A Link is a one-way road. It takes Time·(1 + B·(flow/Capacity)^Power) to travel.
type Link struct {
	ID       string  `json:"id,omitempty" doc:"by default its place in the list, from 1"`
	From     int     `json:"from"`
	To       int     `json:"to"`
	Time     float64 `json:"time" doc:"the travel time when the link is empty"`
	Capacity float64 `json:"capacity,omitempty"`
	B        float64 `json:"b,omitempty"`
	Power    float64 `json:"power,omitempty"`
	Length   float64 `json:"length,omitempty"`
	Toll     float64 `json:"toll,omitempty"`
	Closed   bool    `json:"closed,omitempty" doc:"until a change opens it"`
	Shape    string  `json:"-"` // for a map, as well-known text
}

// The curve of the Bureau of Public Roads, which most networks use.
const (
	UsualB     = 0.15
	UsualPower = 4
)

// A Zone is a district, whose trips begin and end at whichever of its nodes suits them.
type Zone struct {
	Name  string
	Nodes []int
}

// A Class is a kind of vehicle or of driver. It makes either a share of the spec's
// trips, or trips of its own.
type Class struct {
	Name  string
	Share float64
	Trips []Trip
	// PCE is the number of cars that would take up as much road. 0 means 1.
	PCE float64
	// TollWeight and DistanceWeight are the spec's, if nil.
	TollWeight, DistanceWeight *float64
	// Banned holds the indices of the links that the class may not use.
	Banned []int
}

// A Change alters some links from round From up to, but not in, round Until. An Until
// of 0 means for good. What is nil stays as it was.
type Change struct {
	Links                []int // indices
	Closed               *bool
	Capacity, Time, Toll *float64
	From, Until          int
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
	for i, c := range s.Changes {
		if err := c.check(len(s.Links)); err != nil {
			return param.At(entry("changes", i), err)
		}
	}
	placed := make(map[int]bool, len(s.Nodes))
	for i, n := range s.Nodes {
		if err := cmp.Or(param.Finite.Check("x", n.X), param.Finite.Check("y", n.Y)); err != nil {
			return param.At(entry("nodes", i), err)
		}
		if placed[n.ID] {
			return param.Errorf(entry("nodes", i), "node %s is listed twice", s.NodeName(n.ID))
		}
		placed[n.ID] = true
	}
	return cmp.Or(
		checkTrips(s.Trips),
		s.checkClasses(),
		param.NonNegative.Check("toll_weight", s.TollWeight),
		param.NonNegative.Check("distance_weight", s.DistanceWeight),
		param.NonNegative.Check("demand_scale", s.DemandScale),
		param.NonNegative.Check("elasticity", s.Elasticity),
		param.OneOf("start", cmp.Or(s.Start, FreeFlow), FreeFlow, Equilibrium),
	)
}

func checkTrips(trips []Trip) error {
	for i, t := range trips {
		if !(0 <= t.Flow && t.Flow <= math.MaxFloat64) {
			return param.At(entry("trips", i), param.NonNegative.Check("flow", t.Flow))
		}
	}
	return nil
}

func (s *Spec) checkClasses() error {
	shares, shared := 0.0, false
	for i, c := range s.Classes {
		err := cmp.Or(
			param.NonNegative.Check("share", c.Share),
			param.NonNegative.Check("pce", c.PCE),
			param.NonNegative.Check("toll_weight", valueOr(c.TollWeight, 0)),
			param.NonNegative.Check("distance_weight", valueOr(c.DistanceWeight, 0)),
			checkTrips(c.Trips),
			checkIndices("banned", c.Banned, len(s.Links)),
		)
		switch {
		case c.Name == "":
			err = param.Errorf("name", "a class needs a name")
		case slices.ContainsFunc(s.Classes[:i], func(other Class) bool { return other.Name == c.Name }):
			err = param.Errorf("name", "two classes are called %q", c.Name)
		case c.Trips != nil && c.Share != 0:
			err = param.Errorf("share", "give a class either a share or trips, not both")
		}
		if err != nil {
			return param.At(entry("classes", i), err)
		}
		shares, shared = shares+c.Share, shared || c.Trips == nil
	}
	const rounding = 1e-6
	if shared && math.Abs(shares-1) > rounding {
		return param.Errorf("classes", "the shares sum to %.8g, but must sum to 1", shares)
	}
	if len(s.Classes) > 0 && !shared && len(s.Trips) > 0 {
		return param.Errorf("trips", "no class has a share of these trips; give one a share, or remove them")
	}
	return nil
}

func (c Change) check(links int) error {
	switch {
	case c.Closed == nil && c.Capacity == nil && c.Time == nil && c.Toll == nil:
		return param.Errorf("link", "nothing is changed; add closed, capacity, time or toll")
	case c.Capacity != nil && *c.Capacity == 0:
		return param.Errorf("capacity", "must be above 0; to close the link, give closed: true")
	case c.From < 0:
		return param.Errorf("from_round", "must be 0 or more, not %d", c.From)
	case c.Until != 0 && c.Until <= c.From:
		return param.Errorf("until_round", "must be after from_round, which is %d", c.From)
	}
	return cmp.Or(
		checkIndices("link", c.Links, links),
		param.Positive.Check("capacity", valueOr(c.Capacity, 1)),
		param.NonNegative.Check("time", valueOr(c.Time, 0)),
		param.Finite.Check("toll", valueOr(c.Toll, 0)),
	)
}

func checkIndices(key string, indices []int, links int) error {
	for _, i := range indices {
		if i < 0 || i >= links {
			return param.Errorf(key, "there is no link of index %d; the network has %d", i, links)
		}
	}
	return nil
}

// NodeName returns what a node is called.
func (s *Spec) NodeName(node int) string {
	if 0 <= node && node < len(s.NodeNames) {
		return s.NodeNames[node]
	}
	return strconv.Itoa(node)
}

// LinkID returns what link i is called.
func (s *Spec) LinkID(i int) string {
	if id := s.Links[i].ID; id != "" {
		return id
	}
	return strconv.Itoa(i + 1)
}

// zoneName returns what an end of a trip is called.
func (s *Spec) zoneName(zone int) string {
	if 0 <= zone && zone < len(s.Zones) {
		return s.Zones[zone].Name
	}
	return s.NodeName(zone)
}

func valueOr[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}

func (l Link) check() error {
	if l.B > 0 && l.Power > 0 && l.Capacity == 0 && !l.Closed {
		return param.Errorf("capacity", "must be above 0 where the time depends on the flow; to close a link, leave it out or list it under changes")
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
