package traffic

import (
	"cmp"
	"slices"
)

// A graph numbers vertices and links densely, whatever the nodes are called and
// however the links were listed. A zone is two vertices, one that links only
// leave and one that they only enter, so that no search can pass through it.
type graph struct {
	tail, head []int32 // each link's vertices; links are sorted by tail
	listed     []int32 // each link's place in the spec
	firstOut   []int32 // links firstOut[v] to firstOut[v+1] − 1 leave v
	firstIn    []int32 // in[firstIn[v]:firstIn[v+1]] enter v
	in         []int32
	nodes      map[int]ports
}

// ports are the vertices at which routes leave and reach a node.
type ports struct{ source, sink int32 }

func newGraph(links []Link, firstThru int) graph {
	ids := make([]int, 0, 2*len(links))
	for _, l := range links {
		ids = append(ids, l.From, l.To)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	g := graph{nodes: make(map[int]ports, len(ids))}
	vertices := int32(0)
	for _, id := range ids {
		p := ports{vertices, vertices}
		if firstThru > 1 && id < firstThru {
			p.sink++
		}
		g.nodes[id], vertices = p, p.sink+1
	}

	g.listed = sortedIndices(len(links), func(a, b int32) int {
		return cmp.Or(cmp.Compare(links[a].From, links[b].From), cmp.Compare(links[a].To, links[b].To))
	})
	g.tail, g.head = make([]int32, len(links)), make([]int32, len(links))
	for l, i := range g.listed {
		g.tail[l], g.head[l] = g.nodes[links[i].From].source, g.nodes[links[i].To].sink
	}
	g.in = sortedIndices(len(links), func(a, b int32) int { return cmp.Compare(g.head[a], g.head[b]) })
	g.firstOut, g.firstIn = offsets(g.tail, vertices), offsets(g.head, vertices)
	return g
}

func (g *graph) links() int    { return len(g.tail) }
func (g *graph) vertices() int { return len(g.firstOut) - 1 }

// into returns the links that enter v.
func (g *graph) into(v int32) []int32 { return g.in[g.firstIn[v]:g.firstIn[v+1]] }

// heaviestInto returns the link that brings the most flow to v, or none.
func (g *graph) heaviestInto(v int32, flow []float64) int32 {
	best, most := none, 0.0
	for _, l := range g.into(v) {
		if flow[l] > most {
			best, most = l, flow[l]
		}
	}
	return best
}

// reach sets bit k of from[v] if a route leads from the kth origin to v. It
// takes up to 64 origins at once.
func (g *graph) reach(from []uint64, origins []origin) {
	clear(from)
	waiting := make([]bool, len(from))
	var queue []int32
	for k, o := range origins {
		from[o.vertex], queue = 1<<k, append(queue, o.vertex)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		waiting[u] = false
		for _, v := range g.head[g.firstOut[u]:g.firstOut[u+1]] {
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
