package scenario

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/param"
)

type roads struct {
	Network networkSource    `json:"network" doc:"a TNTP network file, a GMNS folder, a table of links, or a list of links"`
	Trips   listOrFile[trip] `json:"trips,omitzero" doc:"a TNTP trips file, a table or a matrix, or a list of trips; by default a GMNS folder's demand.csv"`
	Nodes   listOrFile[node] `json:"nodes,omitzero" doc:"positions for a map: a TNTP node file, a table, or a list"`

	FirstThruNode   *int     `json:"first_thru_node,omitempty" doc:"no route passes through a node below it; by default the file's <FIRST THRU NODE>, else 1"`
	TollWeight      *float64 `json:"toll_weight,omitempty" doc:"time per unit of toll; by default the files' <TOLL FACTOR>; needed if any link has a toll"`
	DistanceWeight  *float64 `json:"distance_weight,omitempty" doc:"time per unit of length; by default the file's <DISTANCE FACTOR>, else 0"`
	DefaultCapacity *float64 `json:"default_capacity,omitempty" doc:"of a lane, where a table gives none"`
	DefaultSpeed    *float64 `json:"default_speed,omitempty" doc:"where a table gives neither a time nor a speed"`

	Classes     []vehicleClass `json:"classes,omitempty" doc:"kinds of vehicle or of driver"`
	Changes     []change       `json:"changes,omitempty" doc:"closures, and new capacities, times or tolls"`
	DemandScale *float64       `json:"demand_scale,omitempty" doc:"multiplies all trips"`
	Elasticity  float64        `json:"elasticity,omitempty" doc:"the percent by which a pair's trips fall for each percent that its cost rises above that of the unchanged network"`
	Objective   string         `json:"objective,omitempty" enum:"user,system" doc:"the drivers' own equilibrium, by default, or the least total cost"`
	Unreachable string         `json:"unreachable,omitempty" enum:"error,drop" doc:"what becomes of trips that no route serves; an error by default"`
	Start       traffic.Start  `json:"start,omitempty" enum:"free-flow,equilibrium" doc:"the drivers' first routes; equilibrium by default if a change has a round, else free-flow"`
}

func (r *roads) build(s *Scenario) error {
	if err := cmp.Or(
		param.Positive.Check("demand_scale", valueOr(r.DemandScale, 1)),
		param.Positive.Check("default_capacity", valueOr(r.DefaultCapacity, 1)),
		param.Positive.Check("default_speed", valueOr(r.DefaultSpeed, 1)),
	); err != nil {
		return err
	}
	data := newRoadData()
	for _, read := range []func(*roadData) error{r.readNetwork, r.readNodes, r.readClasses, r.readChanges, r.checkTolls} {
		if err := read(data); err != nil {
			return err
		}
	}
	if r.FirstThruNode != nil && data.NodeNames != nil {
		return param.Errorf("first_thru_node", "needs nodes that are whole numbers")
	}
	data.FirstThruNode = valueOr(r.FirstThruNode, data.FirstThruNode)
	data.TollWeight, data.DistanceWeight = valueOr(r.TollWeight, data.TollWeight), valueOr(r.DistanceWeight, data.DistanceWeight)
	data.DemandScale, data.Elasticity = valueOr(r.DemandScale, 1), math.Abs(r.Elasticity) // economists give it a minus sign
	data.System, data.DropUnreachable, data.Start = r.Objective == "system", r.Unreachable == "drop", r.Start

	network, err := data.Network()
	if bad, ok := errors.AsType[*param.Error](err); ok {
		return &param.Error{Key: strings.Replace(bad.Key, "links", "network", 1), Err: bad.Err}
	} else if err != nil {
		return err
	}
	g, err := traffic.NewGame(network)
	if err != nil {
		return err
	}
	s.Game, s.Tolerance = g.EndingIn(s.Config.Rounds-1), 1e-3
	for k, c := range r.Classes {
		if err := c.assign(s, k, c.Name); err != nil {
			return param.At(entryKey("classes", k), err)
		}
	}
	return nil
}

// checkTolls refuses tolls unless every class has been told what they weigh.
func (r *roads) checkTolls(d *roadData) error {
	if toll, _ := d.Weights(); r.TollWeight != nil || toll != nil {
		return nil
	}
	key := "toll_weight"
	if k := slices.IndexFunc(d.Classes, func(c traffic.Class) bool { return c.TollWeight == nil }); k < 0 && len(d.Classes) > 0 {
		return nil
	} else if slices.ContainsFunc(d.Classes, func(c traffic.Class) bool { return c.TollWeight != nil }) {
		key = entryKey("classes", k) + "." + key
	}
	missing := func(l traffic.Link, toll float64) error {
		return param.Errorf(key, "missing, though the link from %s to %s has a toll of %g; give the time that a unit of toll is worth, or 0 if drivers ignore tolls",
			d.NodeName(l.From), d.NodeName(l.To), toll)
	}
	if i := slices.IndexFunc(d.Links, func(l traffic.Link) bool { return l.Toll != 0 }); i >= 0 {
		return missing(d.Links[i], d.Links[i].Toll)
	}
	if i := slices.IndexFunc(d.Changes, func(c traffic.Change) bool { return valueOr(c.Toll, 0) != 0 }); i >= 0 {
		return missing(d.Links[d.Changes[i].Links[0]], *d.Changes[i].Toll)
	}
	return nil
}
