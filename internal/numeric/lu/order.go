package lu

import (
	"cmp"
	"context"
	"slices"
)

// A graph is a symmetric pattern without its diagonal.
type graph struct {
	start []int
	edges []int32
}

func (g *graph) nodes() int { return len(g.start) - 1 }

func (g *graph) neighbours(i int32) []int32 { return g.edges[g.start[i]:g.start[i+1]] }

func (g *graph) equal(h *graph) bool {
	return slices.Equal(g.start, h.start) && slices.Equal(g.edges, h.edges)
}

// A quotient is a graph in mid elimination. Each eliminated node stands, as an
// element, for the clique that it made, so the graph never grows.
type quotient struct {
	nodes    []node
	buckets  []int32 // the first variable of each degree
	least    int32   // no bucket below it is filled
	stamp    int32
	twins    map[uint32]int32 // a variable of the new element, by a hash of its neighbours
	elements []int32          // scratch
}

// A node is a variable or, once it is eliminated, an element.
type node struct {
	variables, elements []int32 // its neighbours; an element has only variables
	weight              int32   // the unknowns that a variable stands for; 0 once it is gone
	degree              int32   // a bound on a variable's neighbours' weight; an element's exact one
	outside             int32   // an element's weight outside the newest element
	seen                int32   // a stamp
	previous, next      int32   // within a bucket
	follower, last      int32   // the chain of unknowns that a variable stands for
}

const none = -1

// minimumDegree returns an order of elimination that makes little fill, by the
// approximate minimum degree rule of Amestoy, Davis and Duff. It gives up once the
// factorisation would take more multiplications than the limit.
func minimumDegree(ctx context.Context, g *graph, limit float64) ([]int32, error) {
	n := int32(g.nodes())
	q := &quotient{nodes: make([]node, n), buckets: slices.Repeat([]int32{none}, int(n)+1), twins: map[uint32]int32{}}
	edges, room := slices.Clone(g.edges), make([]int32, 2*n)
	for i := n - 1; i >= 0; i-- {
		variables := edges[g.start[i]:g.start[i+1]]
		q.nodes[i] = node{
			variables: variables, elements: room[2*i : 2*i : 2*i+2],
			weight: 1, degree: int32(len(variables)), follower: none, last: i,
		}
		q.insert(i)
	}
	order, work := make([]int32, 0, n), 0.0
	for left := n; left > 0; left = n - int32(len(order)) {
		for q.buckets[q.least] == none {
			q.least++
		}
		pivot := q.buckets[q.least]
		q.remove(pivot)
		size := q.nodes[pivot].weight
		q.eliminate(pivot, left-size)
		for i := pivot; i != none; i = q.nodes[i].follower {
			size--
			width := float64(q.nodes[pivot].degree + size)
			order, work = append(order, i), work+width*width
		}
		if work > limit {
			return nil, ErrFill
		}
		if len(q.nodes[pivot].variables) > 32 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return order, ctx.Err()
}

func (q *quotient) insert(i int32) {
	v := &q.nodes[i]
	v.previous, v.next = none, q.buckets[v.degree]
	if v.next != none {
		q.nodes[v.next].previous = i
	}
	q.buckets[v.degree], q.least = i, min(q.least, v.degree)
}

func (q *quotient) remove(i int32) {
	v := &q.nodes[i]
	if v.next != none {
		q.nodes[v.next].previous = v.previous
	}
	if v.previous != none {
		q.nodes[v.previous].next = v.next
	} else {
		q.buckets[v.degree] = v.next
	}
}

// eliminate turns the pivot into an element, after which so many unknowns are left.
func (q *quotient) eliminate(pivot, left int32) {
	clique := q.gather(pivot)
	for _, i := range clique {
		for _, e := range q.nodes[i].elements {
			element := &q.nodes[e]
			if element.seen != q.stamp {
				element.seen, element.outside = q.stamp, element.degree
			}
			element.outside -= q.nodes[i].weight
		}
	}
	clear(q.twins)
	for _, i := range clique {
		hash := q.prune(i, pivot)
		if twin, ok := q.twins[hash]; !ok || !q.merge(twin, i) {
			q.twins[hash] = i
		}
	}
	clique = slices.DeleteFunc(clique, func(i int32) bool { return q.nodes[i].weight == 0 })
	for _, i := range clique {
		v := &q.nodes[i]
		v.degree = min(v.degree+q.nodes[pivot].degree, left) - v.weight
		q.insert(i)
	}
	q.nodes[pivot].variables = clique
}

// gather absorbs the pivot's elements, and returns the variables that it reaches,
// stamped and out of their buckets.
func (q *quotient) gather(pivot int32) []int32 {
	q.stamp++
	p := &q.nodes[pivot]
	p.weight, p.degree = 0, 0
	clique := q.elements[:0]
	add := func(variables []int32) {
		for _, i := range variables {
			if v := &q.nodes[i]; v.weight > 0 && v.seen != q.stamp {
				v.seen, p.degree, clique = q.stamp, p.degree+v.weight, append(clique, i)
				q.remove(i)
			}
		}
	}
	add(p.variables)
	for _, e := range p.elements {
		add(q.nodes[e].variables)
		q.nodes[e].variables = nil
	}
	q.elements = clique
	return append(p.variables[:0:len(p.variables)], clique...)
}

// prune drops the neighbours of a variable that the new element covers, leaves in
// its degree the weight of the others, and returns a hash of them.
func (q *quotient) prune(i, pivot int32) (hash uint32) {
	v := &q.nodes[i]
	degree, elements, variables := 0, v.elements[:0], v.variables[:0]
	for _, e := range v.elements {
		if element := &q.nodes[e]; element.variables != nil && element.outside > 0 {
			degree, elements, hash = degree+int(element.outside), append(elements, e), hash+mix(e)
		}
	}
	for _, j := range v.variables {
		if other := &q.nodes[j]; other.weight > 0 && other.seen != q.stamp {
			degree, variables, hash = degree+int(other.weight), append(variables, j), hash+mix(j)
		}
	}
	elements = append(elements, pivot)
	v.elements, v.variables, v.degree = elements, variables, int32(min(degree, len(q.nodes)))
	return hash
}

func mix(i int32) uint32 {
	h := uint32(i+1) * 0x9e3779b1
	return h ^ h>>15
}

// merge lets variable i stand for j too, if they have the same neighbours. Both
// lists of neighbours keep one order in all variables, so they compare directly.
func (q *quotient) merge(i, j int32) bool {
	v, w := &q.nodes[i], &q.nodes[j]
	if !slices.Equal(v.elements, w.elements) || !slices.Equal(v.variables, w.variables) {
		return false
	}
	q.nodes[v.last].follower, v.last = j, w.last
	v.weight, w.weight = v.weight+w.weight, 0
	return true
}

// postorder rearranges an order, without changing its fill, so that each subtree of
// its elimination tree is a run. It returns the tree too, by places in the new order.
func postorder(g *graph, order []int32) (better, parent []int32) {
	n := len(order)
	place, above, root := inverse(order), slices.Repeat([]int32{none}, n), slices.Repeat([]int32{none}, n)
	for k, i := range order {
		for _, j := range g.neighbours(i) {
			for r := place[j]; r != none && r < int32(k); {
				next := root[r]
				if root[r] = int32(k); next == none {
					above[r] = int32(k)
				}
				r = next
			}
		}
	}
	size := slices.Repeat([]int32{1}, n)
	for k, up := range above {
		if up != none {
			size[up] += size[k]
		}
	}
	// From the roots down, each subtree takes the last free places of its parent's run.
	better, parent = make([]int32, n), make([]int32, n)
	moved, free, top := place, root, int32(n)
	for k, up := range slices.Backward(above) {
		end, father := &top, int32(none)
		if up != none {
			end, father = &free[up], moved[up]
		}
		moved[k], free[k] = *end-1, *end-1
		*end -= size[k]
		better[moved[k]], parent[moved[k]] = order[k], father
	}
	return better, parent
}

// interleave rearranges an order, without changing its fill, by height in its elimination tree.
// Neighbouring rows then do not wait for each other, which is what short ones spend their time on.
func interleave(order, parent []int32) (better, above []int32) {
	height, places := make([]int32, len(order)), make([]int32, len(order))
	for k, up := range parent {
		if places[k] = int32(k); up != none {
			height[up] = max(height[up], height[k]+1)
		}
	}
	slices.SortStableFunc(places, func(a, b int32) int { return cmp.Compare(height[a], height[b]) })
	moved := inverse(places)
	for _, k := range places {
		up := parent[k]
		if up != none {
			up = moved[up]
		}
		better, above = append(better, order[k]), append(above, up)
	}
	return better, above
}

// inverse returns the place of each item in an order.
func inverse(order []int32) []int32 {
	place := make([]int32, len(order))
	for k, i := range order {
		place[i] = int32(k)
	}
	return place
}
