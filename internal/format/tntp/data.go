package tntp

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/param"
)

// Data is a spec whose parts may come from files, each read at most once.
type Data struct {
	traffic.Spec
	// Places says, by the key of a list such as "links", where its entries were read.
	Places  map[string]func(i int) string
	factors map[string]factor // by tag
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

// Weights returns those that a file has stated, or nil.
func (d *Data) Weights() (toll, distance *float64) {
	if f, ok := d.factors[tollFactor]; ok {
		toll = &f.value
	}
	if f, ok := d.factors[distanceFactor]; ok {
		distance = &f.value
	}
	return toll, distance
}

// ForClass returns where to read the trips of one class, whose weights may differ from the network's.
func (d *Data) ForClass() *Data {
	factors := maps.Clone(d.factors)
	delete(factors, tollFactor)
	delete(factors, distanceFactor)
	return &Data{factors: factors}
}

// Locate notes where the entries of a list were read, unless place is nil.
func (d *Data) Locate(list string, place func(i int) string) {
	if d.Places == nil {
		d.Places = map[string]func(int) string{}
	}
	if place != nil {
		d.Places[list] = place
	}
}

// A source holds the lines of a file's entries.
type source struct {
	name  string
	lines []int32
}

func (s *source) place(i int) string { return fmt.Sprintf("%s:%d", s.name, s.lines[i]) }

// Network builds the network. If a file is at fault, the error is a [param.Error]
// that has the list as its key, and names the file and the line.
func (d *Data) Network() (*traffic.Network, error) {
	n, err := traffic.NewNetwork(d.Spec)
	fault, ok := errors.AsType[*param.Error](err)
	if !ok {
		return n, err
	}
	for list, place := range d.Places {
		rest, within := strings.CutPrefix(fault.Key, list+".")
		index, field, _ := strings.Cut(rest, ".")
		if i, err := strconv.Atoi(index); within && err == nil {
			return nil, param.Errorf(list, "%s %w", strings.TrimSpace(place(i)+": "+field), fault.Err)
		}
	}
	return nil, err
}
