package traffic

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// none stands for no link.
const none int32 = -1

// A tree holds the shortest routes from an origin: the last link of the route to each
// vertex, parents before children. It is kept between searches, since most of it stays
// right when costs change a little. It must be dropped when a link opens or closes.
type tree []int32

// A metric gives the costs by which one class compares routes. A link that it cannot
// use costs +Inf.
type metric struct {
	cost    []float64
	density float64 // for the queue
}

// set makes the costs the sums of times and fixed costs.
func (m *metric) set(times, fixed []float64) {
	if m.cost == nil {
		m.cost = make([]float64, len(times))
	}
	kernel.Add(m.cost, times, fixed)
	m.density = density(m.cost)
}

// A searcher is one thread's workspace for walks over a graph.
type searcher struct {
	*graph
	dist    []float64 // from the origin last searched
	via     []int32   // the last link of the shortest route to each vertex that it reaches
	queue   queue
	waiting []bool  // has links that must be looked at
	scratch []int32 // an entry for each vertex
	stack   []int32
	mark    []int // what the walk of this number noted at each vertex
	walks   int

	// For route sets.
	sums, gradient, flows []float64
	entry, other          []int32
	older                 []int32
	candidates            []candidate
	sizes                 []int
}

func newSearcher(g *graph) *searcher {
	n := g.vertices()
	return &searcher{graph: g, dist: make([]float64, n), via: make([]int32, n), scratch: make([]int32, n), waiting: make([]bool, n), mark: make([]int, n), entry: make([]int32, n)}
}

// newMark returns a number that is nowhere in s.mark.
func (s *searcher) newMark() int {
	s.walks++
	return s.walks
}

// search makes t, which may be empty, the tree of shortest routes from root. It leaves
// them in s.via, and their costs in s.dist. If those are enough, t may be nil.
func (s *searcher) search(t *tree, root int32, m *metric) {
	dist, via, cost := s.dist, s.via, m.cost
	tail, head := s.tail[:len(cost)], s.head[:len(cost)]
	kernel.Fill(dist, math.Inf(1))
	dist[root], via[root] = 0, none
	if s.queue.density = m.density; t == nil {
		s.correct(via, cost)
		return
	}
	for _, l := range *t {
		v := head[l]
		dist[v], via[v] = dist[tail[l]]+cost[l], l
	}
	if s.correct(via, cost) {
		s.reorder(t)
	}
}

// routeTo returns, in s.stack, the links of the shortest route to v that the last search found, last first.
func (s *searcher) routeTo(v int32) []int32 {
	for s.stack = s.stack[:0]; s.via[v] != none; v = s.tail[s.via[v]] {
		s.stack = append(s.stack, s.via[v])
	}
	return s.stack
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
	old := s.scratch[:0]
	for _, l := range *t {
		old = append(old, s.head[l])
	}
	if len(old) == 0 {
		for v, d := range s.dist {
			if !math.IsInf(d, 1) {
				old = append(old, int32(v))
			}
		}
	}
	order, via, mark, placed := slices.Grow((*t)[:0], len(old)), s.via, s.mark, s.newMark()
	for _, v := range old {
		from := len(order)
		for mark[v] != placed && via[v] != none {
			order, mark[v] = append(order, via[v]), placed
			v = s.tail[via[v]]
		}
		slices.Reverse(order[from:])
	}
	*t = order
}

// load returns the flow of o's trips, times a weight, along the tree. It overwrites s.dist.
func (s *searcher) load(t tree, o *origin, weight float64) pagedFlow {
	bound := s.dist // the trips to each vertex and beyond
	clear(bound)
	for k, sink := range o.sinks {
		bound[sink] = weight * o.demand[k]
	}
	used := s.scratch[:0]
	for _, l := range slices.Backward(t) {
		if x := bound[s.head[l]]; x > 0 {
			bound[s.tail[l]] += x
			used = append(used, l)
		}
	}
	flow := newPagedFlow(s.links(), used)
	for _, l := range used {
		*flow.ref(l) = bound[s.head[l]]
	}
	return flow
}

// A searcherPool lends searchers to the threads of a team.
type searcherPool struct {
	graph     *graph
	team      game.Team
	searchers [64]*searcher // made when first needed
}

func newSearcherPool(g *graph, team game.Team) *searcherPool {
	return &searcherPool{graph: g, team: orSolo(team)}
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
		for ; i < n; i = take() {
			task(*s, i)
		}
	})
}
