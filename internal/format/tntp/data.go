package tntp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/param"
)

// Data is a spec whose parts may come from files, each read at most once.
type Data struct {
	traffic.Spec
	links, trips, nodes source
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
