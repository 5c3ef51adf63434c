package tntp

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/param"
)

// Data is a spec whose parts may come from files, each read at most once.
type Data struct {
	traffic.Spec
	links, trips, nodes source
	factors             map[string]factor // by tag
}

// A factor is a tag that either the network or the trips may carry.
type factor struct {
	value float64
	place string
}

// The factors' tags.
const (
	tollFactor       = "TOLL FACTOR"
	distanceFactor   = "DISTANCE FACTOR"
	demandMultiplier = "DEMAND MULTIPLIER"
)

// applyFactors takes the factors of a file that has been read whole. The network
// must be read before the trips.
func (d *Data) applyFactors(s *scanner) {
	if d.factors == nil {
		d.factors = map[string]factor{}
	}
	for _, name := range [...]string{tollFactor, distanceFactor, demandMultiplier} {
		t, ok := s.tags[name]
		if !ok {
			continue
		}
		value := s.tagged(name)
		if other, seen := d.factors[name]; seen && other.value != value {
			s.failAt(t.line, "<%s> is %s here, but %g at %s; keep one", name, t.value, other.value, other.place)
		} else if value < 0 {
			s.failAt(t.line, "<%s> must be 0 or more, not %g", name, value)
		}
		d.factors[name] = factor{value, fmt.Sprintf("%s:%d", s.name, t.line)}
	}
	d.TollWeight, d.DistanceWeight = d.factors[tollFactor].value, d.factors[distanceFactor].value
	if m, ok := d.factors[demandMultiplier]; ok {
		for i := range d.Trips {
			d.Trips[i].Flow *= m.value
		}
	}
}

// CheckTolls refuses tolls unless a file has said what they weigh. It is for
// callers that have no weight of their own.
func (d *Data) CheckTolls() error {
	i := slices.IndexFunc(d.Links, func(l traffic.Link) bool { return l.Toll != 0 })
	if _, weighed := d.factors[tollFactor]; weighed || i < 0 {
		return nil
	}
	return param.Errorf("toll_weight", "missing, though the link from %d to %d has a toll of %g; give the time that a unit of toll is worth, or 0 if drivers ignore tolls",
		d.Links[i].From, d.Links[i].To, d.Links[i].Toll)
}

// A source says where the entries of a list were read.
type source struct {
	name  string
	lines []int32
}

// Network builds the network. If a file is at fault, the error is a [param.Error]
// that has the list as its key, and names the file and the line.
func (d *Data) Network() (*traffic.Network, error) {
	n, err := traffic.NewNetwork(d.Spec)
	fault, ok := errors.AsType[*param.Error](err)
	if !ok {
		return n, err
	}
	list, rest, _ := strings.Cut(fault.Key, ".")
	from := map[string]source{"links": d.links, "trips": d.trips, "nodes": d.nodes}[list]
	if from.name == "" {
		return nil, err
	}
	place := from.name + ":"
	index, field, _ := strings.Cut(rest, ".")
	if i, err := strconv.Atoi(index); err == nil {
		place = fmt.Sprintf("%s%d:", place, from.lines[i])
	}
	return nil, param.Errorf(list, "%s %w", strings.TrimSpace(place+" "+field), fault.Err)
}
