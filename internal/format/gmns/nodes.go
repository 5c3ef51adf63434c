package gmns

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/format/table"
)

// ReadNodes sets the positions of a spec's nodes. It returns where each was read.
func (n *Names) ReadNodes(t *table.Table) (place func(int) string, err error) {
	r := records{table: t}
	ids := r.required("node_id", "id", "node", "n")
	x, y := r.optional("x_coord", "x", "lon", "longitude"), r.optional("y_coord", "y", "lat", "latitude")
	if t.Heading("node_id") == "" && (x == nil || y == nil) {
		r.required("x")
		r.required("y")
	}
	var rows []int
	n.spec.Nodes = nil
	for i := 0; r.err == nil && i < ids.Len(); i++ {
		node, known := n.Node(r.id(ids, i))
		across, hasX := r.number(x, i)
		up, hasY := r.number(y, i)
		if known && hasX && hasY {
			n.spec.Nodes, rows = append(n.spec.Nodes, traffic.Node{ID: node, X: across, Y: up}), append(rows, i)
		}
	}
	return func(i int) string { return ids.Row(rows[i]) }, r.err
}

// ReadZones sets a spec's zones and centroids from the node table of GMNS, which must
// have every node of its links. If no node has a zone, trips run between nodes.
func (n *Network) ReadZones(t *table.Table) error {
	r := records{table: t}
	ids, zoneIDs, kinds := r.required("node_id"), r.optional("zone_id"), r.optional("node_type")
	members, centroids, listed := map[string][]int{}, map[string][]int{}, map[int]bool{}
	for i := 0; r.err == nil && i < ids.Len(); i++ {
		name, zone := ID(r.id(ids, i)), ID(r.text(zoneIDs, i))
		node, known := n.Node(name)
		if !known {
			continue
		}
		if listed[node] = true; zone != "" {
			members[zone] = append(members[zone], node)
		}
		if strings.EqualFold(r.text(kinds, i), "centroid") {
			n.spec.Centroids = append(n.spec.Centroids, node)
			centroids[cmp.Or(zone, name)] = append(centroids[cmp.Or(zone, name)], node)
		}
	}
	for i, l := range n.spec.Links {
		for _, node := range [...]int{l.From, l.To} {
			if !listed[node] && r.err == nil {
				return fmt.Errorf("%s: unknown node %s; the table of nodes does not have it", n.Place(i), n.spec.NodeName(node))
			}
		}
	}
	if r.err != nil || len(members) == 0 {
		return r.err
	}
	maps.Copy(members, centroids)
	n.zones = map[string]int{}
	for _, name := range slices.SortedFunc(maps.Keys(members), compareIDs) {
		zone, _ := n.Zone(name)
		n.spec.Zones[zone].Nodes = members[name]
	}
	return nil
}

// compareIDs puts numbers in their order, and text after them.
func compareIDs(a, b string) int {
	x, textA := strconv.Atoi(a)
	y, textB := strconv.Atoi(b)
	switch {
	case textA == nil && textB == nil:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case textA == nil:
		return -1
	case textB == nil:
		return 1
	default:
		return cmp.Compare(a, b)
	}
}
