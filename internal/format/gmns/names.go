// Package gmns reads road networks and their trips from tables: those of the General
// Modeling Network Specification, and plainer ones.
package gmns

import (
	"math"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
)

// Names turns what files call nodes and zones into the numbers of a spec, which it keeps up to date.
type Names struct {
	spec  *traffic.Spec
	nodes map[string]int // nil while nodes are called by their own numbers
	zones map[string]int // nil while trips run between nodes
}

// NewNames returns the names of a spec whose links join the given nodes. If all are
// whole numbers, each is its own number.
func NewNames(spec *traffic.Spec, nodes []string) *Names {
	n := &Names{spec: spec}
	for _, name := range nodes {
		if number, err := strconv.Atoi(ID(name)); err != nil || strconv.Itoa(number) != ID(name) {
			n.nodes = map[string]int{}
			break
		}
	}
	return n
}

// ID returns the text by which an id is compared. A whole number that a number format has
// made 70.00 or 7E+01 is 70, but 070, 7.10 and 7E1 are names.
func ID(text string) string {
	if !strings.ContainsAny(text, ".+") {
		return text
	}
	if whole, decimals, _ := strings.Cut(text, "."); whole != "" && decimals != "" && strings.Trim(whole, "0123456789")+strings.Trim(decimals, "0") == "" {
		return whole
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(strings.ToLower(text), "e+") && x == math.Trunc(x) && x < 1<<53 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return text
}

// Numbered reports whether nodes are called by their own numbers, and trips run between them.
func (n *Names) Numbered() bool { return n.nodes == nil && n.zones == nil }

// Node returns a node's number. It fails only for text where nodes have numbers.
func (n *Names) Node(name string) (node int, ok bool) {
	name = ID(name)
	if n.nodes == nil {
		node, err := strconv.Atoi(name)
		return node, err == nil
	}
	if node, ok = n.nodes[name]; !ok {
		node, name = len(n.nodes), strings.Clone(name) // so as not to keep the whole file
		n.nodes[name], n.spec.NodeNames = node, append(n.spec.NodeNames, name)
	}
	return node, true
}

// Zone is Node for an end of a trip. An unknown zone gets a number and no nodes, which
// the network then refuses or leaves out.
func (n *Names) Zone(name string) (zone int, ok bool) {
	if n.zones == nil {
		return n.Node(name)
	}
	name = ID(name)
	if zone, ok = n.zones[name]; !ok {
		zone, name = len(n.zones), strings.Clone(name)
		n.zones[name], n.spec.Zones = zone, append(n.spec.Zones, traffic.Zone{Name: name})
	}
	return zone, true
}
