package traffic

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/tatonne/tatonne/game"
)

// none stands for no link.
const none int32 = -1

// A tree holds the shortest routes from an origin. It is kept between searches,
// since most of it stays right when costs change a little.
type tree struct {
	via   []int32 // the last link of the route to each vertex, or none
	order []int32 // the vertices that have such a link, parents before children
}

// A searcher is one thread's workspace for walks over a graph.
type searcher struct {
	*graph
	cost    []float64 // of each link
	dist    []float64 // from the origin last searched
	queue   queue
	waiting []bool  // has links that must be looked at
	scratch []int32 // an entry for each vertex
	stack   []int32
	mark    []int // what the walk of this number noted at each vertex
	walks   int
}

func newSearcher(g *graph) *searcher {
	n := g.vertices()
	return &searcher{graph: g, dist: make([]float64, n), scratch: make([]int32, n), waiting: make([]bool, n), mark: make([]int, n)}
}

// newMark returns a number that is nowhere in s.mark.
func (s *searcher) newMark() int {
	s.walks++
	return s.walks
}

// search makes t, which may be empty, the tree of shortest routes from o. It
// leaves their costs in s.dist, and returns what o's trips would pay on them.
func (s *searcher) search(t *tree, o *origin) float64 {
	dist, tail, cost := s.dist, s.tail, s.cost
	for v := range dist {
		dist[v] = math.Inf(1)
	}
	dist[o.vertex] = 0
	if t.via == nil {
		t.via = slices.Repeat([]int32{none}, len(dist))
	}
	for _, v := range t.order {
		l := t.via[v]
		dist[v] = dist[tail[l]] + cost[l]
	}
	if s.correct(t.via, cost) {
		s.reorder(t)
	}
	sum := 0.0
	for k, sink := range o.sinks {
		sum += o.demand[k] * dist[sink]
	}
	return sum
}

// correct lowers s.dist until no link is a short cut, and reports whether any was.
func (s *searcher) correct(via []int32, cost []float64) bool {
	dist, waiting, q := s.dist, s.waiting, &s.queue
	tail, head := s.tail[:len(cost)], s.head[:len(cost)]
	q.entries = append(q.entries[:0], queued{})
	for l, c := range cost {
		if u := tail[l]; dist[u]+c < dist[head[l]] && !waiting[u] {
			waiting[u] = true
			q.push(u, dist[u])
		}
	}
	taken := 1
	for b := uint(0); taken < len(q.entries); {
		e := q.first[b]
		if e == 0 {
			b = (b + 1) % uint(len(q.first))
			continue
		}
		for q.first[b] = 0; e != 0; e, taken = q.entries[e].next, taken+1 {
			u := q.entries[e].vertex
			if !waiting[u] {
				continue
			}
			waiting[u] = false
			for l, end, base := s.firstOut[u], s.firstOut[u+1], dist[u]; l < end; l++ {
				if v, d := head[l], base+cost[l]; d < dist[v] {
					dist[v], via[v], waiting[v] = d, l, true
					q.push(v, d)
				}
			}
		}
	}
	return taken > 1
}

// reorder puts parents before children again.
func (s *searcher) reorder(t *tree) {
	old := s.scratch[:copy(s.scratch, t.order)]
	if len(old) == 0 {
		for v, l := range t.via {
			if l != none {
				old = append(old, int32(v))
			}
		}
		t.order = make([]int32, len(old))
	}
	order, mark, placed := t.order[:0], s.mark, s.newMark()
	for _, v := range old {
		from := len(order)
		for mark[v] != placed && t.via[v] != none {
			order, mark[v] = append(order, v), placed
			v = s.tail[t.via[v]]
		}
		slices.Reverse(order[from:])
	}
}

// load adds o's trips to flow along the tree. It overwrites s.dist.
func (s *searcher) load(flow []float64, t *tree, o *origin) {
	bound := s.dist // the trips to each vertex and beyond
	clear(bound)
	for k, sink := range o.sinks {
		bound[sink] = o.demand[k]
	}
	for _, v := range slices.Backward(t.order) {
		l := t.via[v]
		flow[l] += bound[v]
		bound[s.tail[l]] += bound[v]
	}
}

// A searcherPool lends searchers to the threads of a team.
type searcherPool struct {
	graph     *graph
	cost      []float64 // of each link, which may change between calls of each
	team      game.Team
	searchers [64]*searcher // made when first needed
}

func newSearcherPool(g *graph, cost []float64, team game.Team) *searcherPool {
	return &searcherPool{graph: g, cost: cost, team: orSolo(team)}
}

func orSolo(team game.Team) game.Team {
	if team == nil {
		return game.Solo{}
	}
	return team
}

// each calls task for 0 to n − 1. No result may depend on which searcher it gets.
func (c *searcherPool) each(n int, task func(s *searcher, i int)) {
	const worthSharing = 1 << 14 // links looked at
	team := c.team
	if n*c.graph.links() < worthSharing {
		team = game.Solo{}
	}
	density := density(c.cost)
	var next, hired atomic.Int64
	take := func() int { return int(next.Add(1)) - 1 }
	team.Do(min(n, len(c.searchers)), func(int) {
		i := take()
		if i >= n {
			return
		}
		s := &c.searchers[hired.Add(1)-1]
		if *s == nil {
			*s = newSearcher(c.graph)
		}
		(*s).cost, (*s).queue.density = c.cost, density
		for ; i < n; i = take() {
			task(*s, i)
		}
	})
}
