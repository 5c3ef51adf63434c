package traffic

import (
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A shard holds the routes of some origins in a form that makes a round cheap.
//
// Every route is two pieces end to end, and every piece is a link or two smaller
// pieces. Routes are cut at their busiest vertex, so most pieces serve many
// routes, and a route costs a few additions whatever its length. Piece l is link
// l, the one after the links is empty, and those of joins follow.
type shard struct {
	joins  []join // each of earlier pieces
	routes []join
	flows  []float64 // on the routes, at equilibrium
	sizes  []int     // how many routes each pair has
	lo     int       // where its routes begin in a profile
}

// A join is two pieces, end to end.
type join struct{ first, second int32 }

// pieces returns the number of pieces in a network of so many links.
func (sh *shard) pieces(links int) int { return links + 1 + len(sh.joins) }

// load writes the flow on each piece, from the flows x on the shard's routes.
func (sh *shard) load(flow, x []float64) {
	clear(flow)
	for r, j := range sh.routes[:len(x)] {
		flow[j.first] += x[r]
		flow[j.second] += x[r]
	}
	joined := flow[len(flow)-len(sh.joins):]
	for p, j := range slices.Backward(sh.joins) {
		amount := joined[p]
		flow[j.first] += amount
		flow[j.second] += amount
	}
}

// price writes the payoff of each piece, which is minus its cost.
func (sh *shard) price(payoff, cost []float64) {
	kernel.Affine(payoff[:len(cost)], -1, cost, 0)
	payoff[len(cost)] = 0
	addUp(payoff[len(cost)+1:], sh.joins, payoff)
}

// addUp writes the sum of the values of each join's two pieces.
func addUp(sums []float64, joins []join, values []float64) {
	for i, j := range joins[:len(sums)] {
		sums[i] = values[j.first] + values[j.second]
	}
}

// links appends the links of a join, in order.
func (sh *shard) links(list []int32, j join, empty int32) []int32 {
	for _, p := range [...]int32{j.first, j.second} {
		if p < empty {
			list = append(list, p)
		} else if p > empty {
			list = sh.links(list, sh.joins[p-empty-1], empty)
		}
	}
	return list
}

// A cutter cuts routes into the pieces of one shard.
type cutter struct {
	*graph
	shard
	rank  []float64 // routes are cut at the vertex where this is highest
	known map[join]int32
	steps []step // of the origin at hand
	legs  []leg  // for each of them
}

// A leg is the end of a route, from the last vertex that outranks its final one.
type leg struct {
	done         bool
	after, piece int32 // the step to that vertex, and the piece from there on
}

func newShard(g *graph, rank []float64, origins []origin, tries []trie) shard {
	c := cutter{graph: g, rank: rank, known: map[join]int32{}}
	var ends []int32
	for o, t := range tries {
		c.steps, c.legs = t.steps, append(c.legs[:0], make([]leg, len(t.steps))...)
		for _, sink := range origins[o].sinks {
			ends = t.routesTo(ends[:0], sink)
			for _, end := range ends {
				c.routes, c.flows = append(c.routes, c.cut(end)), append(c.flows, t.flows[end])
			}
			c.sizes = append(c.sizes, len(ends))
		}
	}
	return c.shard
}

// cut returns the two pieces of the route that ends with a step.
func (c *cutter) cut(end int32) join {
	last, rest := c.leg(end), int32(c.graph.links())
	for ; last.after != 0; last = c.leg(last.after) {
		rest = c.join(last.piece, rest)
	}
	return join{last.piece, rest}
}

func (c *cutter) leg(i int32) leg {
	if !c.legs[i].done {
		rank := func(i int32) float64 { return c.rank[c.head[c.steps[i].link]] }
		last := leg{true, c.steps[i].parent, c.steps[i].link}
		for last.after != 0 && rank(last.after) <= rank(i) {
			before := c.leg(last.after)
			last.after, last.piece = before.after, c.join(before.piece, last.piece)
		}
		c.legs[i] = last
	}
	return c.legs[i]
}

// join returns the piece that is first and then second.
func (c *cutter) join(first, second int32) int32 {
	if int(second) == c.graph.links() {
		return first
	}
	j := join{first, second}
	p, ok := c.known[j]
	if !ok {
		p = int32(c.pieces(c.graph.links()))
		c.joins, c.known[j] = append(c.joins, j), p
	}
	return p
}
