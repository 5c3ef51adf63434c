package traffic

import (
	"cmp"
	"math"
	"slices"
)

// A graph numbers vertices and links densely, whatever the nodes are called and
// however the links were listed. A centroid is two vertices, one that links only
// leave and one that they only enter, so that no search can pass through it. A zone
// of several nodes is such a pair too, tied to them by connectors that cost nothing.
type graph struct {
	tail, head []int32 // each link's vertices; links are sorted by tail
	listed     []int32 // each link's place in the spec; connectors come after its last
	firstOut   []int32 // links firstOut[v] to firstOut[v+1] − 1 leave v
	firstIn    []int32 // in[firstIn[v]:firstIn[v+1]] enter v
	in         []int32
	ends       map[int]ports // of the nodes or zones at which trips can begin and end
	owner      []int         // the node or zone of each vertex that is in ends
}

// ports are the vertices at which routes leave and reach a node or a zone.
type ports struct{ source, sink int32 }

func newGraph(spec *Spec) graph {
	ids := make([]int, 0, 2*len(spec.Links))
	for _, l := range spec.Links {
		ids = append(ids, l.From, l.To)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	centroids := slices.Sorted(slices.Values(spec.Centroids))
	nodes, vertices := make(map[int]ports, len(ids)), int32(0)
	for _, id := range ids {
		p := ports{vertices, vertices}
		if _, listed := slices.BinarySearch(centroids, id); listed || spec.FirstThruNode > 1 && id < spec.FirstThruNode {
			p.sink++
		}
		nodes[id], vertices = p, p.sink+1
	}
	arcs := make([]ports, len(spec.Links))
	for i, l := range spec.Links {
		arcs[i] = ports{nodes[l.From].source, nodes[l.To].sink}
	}

	g := graph{ends: nodes}
	if spec.Zones != nil {
		g.ends = make(map[int]ports, len(spec.Zones))
	}
	taken := map[int]bool{} // the nodes that stand for a zone
	for z, zone := range spec.Zones {
		served := slices.DeleteFunc(slices.Clone(zone.Nodes), func(id int) bool { _, ok := nodes[id]; return !ok })
		if len(served) == 1 && !taken[served[0]] {
			g.ends[z], taken[served[0]] = nodes[served[0]], true
		} else if len(served) > 0 {
			for _, id := range served {
				arcs = append(arcs, ports{vertices, nodes[id].source}, ports{nodes[id].sink, vertices + 1})
			}
			g.ends[z], vertices = ports{vertices, vertices + 1}, vertices+2
		}
	}
	g.owner = make([]int, vertices)
	for id, p := range g.ends {
		g.owner[p.source], g.owner[p.sink] = id, id
	}

	g.listed = sortedIndices(len(arcs), func(a, b int32) int {
		return cmp.Or(cmp.Compare(arcs[a].source, arcs[b].source), cmp.Compare(arcs[a].sink, arcs[b].sink))
	})
	g.tail, g.head = make([]int32, len(arcs)), make([]int32, len(arcs))
	for l, i := range g.listed {
		g.tail[l], g.head[l] = arcs[i].source, arcs[i].sink
	}
	g.in = sortedIndices(len(arcs), func(a, b int32) int { return cmp.Compare(g.head[a], g.head[b]) })
	g.firstOut, g.firstIn = offsets(g.tail, vertices), offsets(g.head, vertices)
	return g
}

func (g *graph) links() int    { return len(g.tail) }
func (g *graph) vertices() int { return len(g.firstOut) - 1 }

// into returns the links that enter v.
func (g *graph) into(v int32) []int32 { return g.in[g.firstIn[v]:g.firstIn[v+1]] }

// heaviestInto returns the link that brings the most flow to v, or none.
func (g *graph) heaviestInto(v int32, flow *pagedFlow) int32 {
	best, most := none, 0.0
	for _, l := range g.into(v) {
		if x := flow.at(l); x > most {
			best, most = l, x
		}
	}
	return best
}

// reach sets bit k of from[v] if a route leads from the kth origin to v, over links
// whose cost is finite. It takes up to 64 origins at once.
func (g *graph) reach(from []uint64, origins []origin, cost []float64) {
	clear(from)
	waiting := make([]bool, len(from))
	var queue []int32
	for k, o := range origins {
		from[o.vertex], queue = 1<<k, append(queue, o.vertex)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		waiting[u] = false
		for l := g.firstOut[u]; l < g.firstOut[u+1]; l++ {
			if math.IsInf(cost[l], 1) {
				continue
			}
			v := g.head[l]
			if from[u]&^from[v] != 0 && !waiting[v] {
				waiting[v], queue = true, append(queue, v)
			}
			from[v] |= from[u]
		}
	}
}

// sortedIndices returns 0 to n − 1 in the given order, and ties in their own.
func sortedIndices(n int, compare func(a, b int32) int) []int32 {
	indices := make([]int32, n)
	for i := range indices {
		indices[i] = int32(i)
	}
	slices.SortFunc(indices, func(a, b int32) int { return cmp.Or(compare(a, b), cmp.Compare(a, b)) })
	return indices
}

// offsets returns, for each v from 0 to n, how many of the keys are below v.
func offsets(keys []int32, n int32) []int32 {
	first := make([]int32, n+1)
	for _, v := range keys {
		first[v+1]++
	}
	for v := range n {
		first[v+1] += first[v]
	}
	return first
}
