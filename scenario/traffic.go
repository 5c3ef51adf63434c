package scenario

import (
	"errors"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/format/tntp"
	"github.com/tatonne/tatonne/param"
)

type roads struct {
	Network        listOrFile[link]         `json:"network" doc:"a TNTP network file, or a list of links"`
	Trips          listOrFile[traffic.Trip] `json:"trips" doc:"a TNTP trips file, or a list of trips"`
	Nodes          listOrFile[traffic.Node] `json:"nodes,omitzero" doc:"positions for a map: a TNTP node file, or a list"`
	FirstThruNode  *int                     `json:"first_thru_node,omitempty" doc:"no route passes through a node below it; by default the file's <FIRST THRU NODE>, else 1"`
	TollWeight     *float64                 `json:"toll_weight,omitempty" doc:"time per unit of toll; by default the files' <TOLL FACTOR>; needed if any link has a toll"`
	DistanceWeight *float64                 `json:"distance_weight,omitempty" doc:"time per unit of length; by default the file's <DISTANCE FACTOR>, else 0"`
}

// A link that has a capacity follows the usual curve, unless it says otherwise.
type link struct {
	traffic.Link
	B        *float64 `json:"b,omitempty" doc:"0.15 by default, or 0 without a capacity"`
	Power    *float64 `json:"power,omitempty" doc:"4 by default"`
	Capacity *float64 `json:"capacity,omitempty" doc:"without it the time is constant"`
}

func (l link) resolve() traffic.Link {
	b := 0.0
	if l.Capacity != nil {
		b = 0.15
	}
	l.Link.Capacity, l.Link.B, l.Link.Power = valueOr(l.Capacity, 0), valueOr(l.B, b), valueOr(l.Power, 4)
	return l.Link
}

func (r *roads) build(s *Scenario) error {
	data := tntp.Data{Spec: traffic.Spec{Trips: r.Trips.list, Nodes: r.Nodes.list}}
	for _, l := range r.Network.list {
		data.Links = append(data.Links, l.resolve())
	}
	for _, part := range []struct {
		key  string
		file file
		read func(tntp.File) error
	}{{"network", r.Network.file, data.ReadNetwork}, {"trips", r.Trips.file, data.ReadTrips}, {"nodes", r.Nodes.file, data.ReadNodes}} {
		if part.file.Name == "" {
			continue
		}
		if err := part.read(tntp.File{Name: part.file.Name, Data: part.file.Data}); err != nil {
			return param.At(part.key, err)
		}
	}
	if err := data.CheckTolls(); err != nil && r.TollWeight == nil {
		return err
	}
	data.FirstThruNode = valueOr(r.FirstThruNode, data.FirstThruNode)
	data.TollWeight, data.DistanceWeight = valueOr(r.TollWeight, data.TollWeight), valueOr(r.DistanceWeight, data.DistanceWeight)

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
	s.Game, s.Tolerance = g, 1e-3
	return nil
}

// A listOrFile is written out in the scenario, or is the path of a file.
type listOrFile[T any] struct {
	list []T
	file file
}

func (l *listOrFile[T]) decode(d *decoder, n *document.Node) error {
	if n.Kind == document.List {
		return d.into(n, &l.list)
	}
	return d.into(n, &l.file)
}

func (l *listOrFile[T]) schema() schema {
	return anyOf(l.file.schema(), schemaFor[[]T]())
}
