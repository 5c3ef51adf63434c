package formula

import "slices"

// A domain lists values of some axes, each with the row of a Jacobian to which the
// terms there belong. Unlike a nest of loops it can leave out the terms that are
// zero, and those outside a sum's range.
type domain struct {
	rows []int32
	axes []*node
	at   [][]int32 // for each axis, its value at each point
}

// newDomain returns all values of the axes, with rows that count up from first.
// A number among the axes stands for one of extent 1.
func newDomain(first int, axes []*node) domain {
	d := domain{rows: []int32{0}}
	for _, axis := range axes {
		if axis.op == opAxis {
			d = d.extend(axis, allOf(axis))
		}
	}
	for k := range d.rows {
		d.rows[k] = int32(first + k)
	}
	return d
}

// A ranges gives an axis's values at the k-th point of a domain: lo to hi − 1.
type ranges func(k int) (lo, hi int)

func allOf(axis *node) ranges { return func(int) (int, int) { return 0, axis.extent } }

// count returns the number of points that d has once it is extended by r.
func (d domain) count(r ranges) int {
	count := 0
	for k := range d.rows {
		lo, hi := r(k)
		count += max(hi-lo, 0)
	}
	return count
}

// extend returns the domain with one more axis.
func (d domain) extend(axis *node, r ranges) domain {
	count := d.count(r)
	repeat := func(values []int32) []int32 {
		repeated, n := make([]int32, count), 0
		for k, value := range values {
			for lo, hi := r(k); lo < hi; lo++ {
				repeated[n], n = value, n+1
			}
		}
		return repeated
	}
	extended, values := domain{rows: repeat(d.rows), axes: append(slices.Clip(d.axes), axis)}, make([]int32, 0, count)
	for _, at := range d.at {
		extended.at = append(extended.at, repeat(at))
	}
	for k := range d.rows {
		for value, hi := r(k); value < hi; value++ {
			values = append(values, int32(value))
		}
	}
	extended.at = append(extended.at, values)
	return extended
}

// pick returns the domain of the points with the given numbers.
func (d domain) pick(points []int32) domain {
	picked := domain{rows: gather(d.rows, points), axes: d.axes}
	for _, values := range d.at {
		picked.at = append(picked.at, gather(values, points))
	}
	return picked
}

func gather[T any](values []T, places []int32) []T {
	picked := make([]T, len(places))
	for k, place := range places {
		picked[k] = values[place]
	}
	return picked
}

func (d domain) values(axis *node) []int32 { return d.at[slices.Index(d.axes, axis)] }

// places returns where each point lies in a table over some of the domain's axes.
func (d domain) places(axes []*node) []int32 {
	places := make([]int32, len(d.rows))
	for _, axis := range axes {
		for k, value := range d.values(axis) {
			places[k] = places[k]*int32(axis.extent) + value
		}
	}
	return places
}

// tabulate returns a node whose table has n's values on the domain, and the place of
// each point in that table.
func (g *graph) tabulate(n *node, d domain) (*node, []int32) {
	if len(n.axes) <= 1 || entries(n.axes) <= float64(min(4*len(d.rows), NoLimit)) {
		return n, d.places(n.axes)
	}
	// The domain is a small part of the axes' values, so count its points on one axis.
	point, zero := g.axis(0, len(d.rows)), g.number(0)
	listed := func(values []int32) *node {
		numbers := make([]float64, len(values))
		for k, value := range values {
			numbers[k] = float64(value)
		}
		return g.load(newTable(numbers, 1), point, zero)
	}
	done := map[*node]*node{}
	var visit func(*node) *node
	visit = func(n *node) *node {
		if n == nil || len(n.axes) == 0 {
			return n
		}
		if _, ok := done[n]; !ok {
			switch {
			case n.op == opAxis:
				done[n] = listed(d.values(n))
			case n.reduces():
				sums := &array{rows: int(entries(n.axes)), columns: 1, reads: n.reads, node: n, bounds: n.bounds}
				done[n] = g.load(sums, listed(d.places(n.axes)), zero)
			case n.op == opLoad:
				done[n] = g.load(n.array, visit(n.args[0]), visit(n.args[1]))
			default:
				done[n] = g.apply(n.op, visit(n.args[0]), visit(n.args[1]))
			}
		}
		return done[n]
	}
	n = visit(n)
	return n, newDomain(0, []*node{point}).places(n.axes)
}

// sample returns the values of a constant node at each point of the domain.
func (g *graph) sample(n *node, d domain) []float64 {
	n, places := g.tabulate(n, d)
	return gather(g.table(n), places)
}

// indices is sample for a node whose values are whole, and most often linear in the axes.
func (g *graph) indices(n *node, d domain) []int32 {
	indices := make([]int32, len(d.rows))
	for _, axis := range n.axes {
		var slope float64
		if slope, n = g.linear(n, axis); slope != 0 {
			for k, value := range d.values(axis) {
				indices[k] += int32(slope) * value
			}
		}
	}
	if n.op == opNumber {
		for k := range indices {
			indices[k] += int32(n.number())
		}
		return indices
	}
	for k, value := range g.sample(n, d) {
		indices[k] += int32(value)
	}
	return indices
}

// where returns the points of the domain at which a constant node is not zero.
func (g *graph) where(n *node, d domain) domain {
	if n.op == opNumber && !n.is(0) || len(d.rows) == 0 {
		return d
	}
	if precomputable(n) && entries(n.axes) <= float64(len(d.rows)) && !slices.Contains(g.table(n), 0) {
		return d
	}
	n, points := g.tabulate(n, d)
	places, table := points, g.table(n)
	points = points[:0]
	for k, place := range places {
		if table[place] != 0 {
			points = append(points, int32(k))
		}
	}
	if len(points) == len(d.rows) {
		return d
	}
	return d.pick(points)
}
