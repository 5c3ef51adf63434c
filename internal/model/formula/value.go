package formula

import (
	"fmt"
	"slices"
)

// A value is a number, a vector or a matrix. It is a rule for its entries, so
// element-wise arithmetic is arithmetic on one entry with an index left open.
type value struct {
	shape []int // without trailing ones: a vector of one entry is a number
	// at returns an entry. A vector ignores the second index, and a number both.
	at func(p, q *node) *node
}

func newValue(shape []int, at func(p, q *node) *node) value {
	for len(shape) > 0 && shape[len(shape)-1] == 1 {
		shape = shape[:len(shape)-1]
	}
	return value{shape, at}
}

func scalar(n *node) value { return value{at: func(_, _ *node) *node { return n }} }

// length returns the extent of the k-th index.
func (v value) length(k int) int {
	if k < len(v.shape) {
		return v.shape[k]
	}
	return 1
}

func (v value) String() string {
	switch len(v.shape) {
	case 0:
		return "a number"
	case 1:
		return fmt.Sprintf("a vector of %d", v.shape[0])
	}
	return fmt.Sprintf("a %d×%d matrix", v.shape[0], v.shape[1])
}

// entry returns v[p][q], whatever v's shape.
func (g *graph) entry(v value, p, q *node) *node {
	if v.length(0) == 1 {
		p = g.number(0)
	}
	if v.length(1) == 1 {
		q = g.number(0)
	}
	return v.at(p, q)
}

// row returns v[index].
func (g *graph) row(v value, index *node) value {
	return newValue([]int{v.length(1)}, func(p, _ *node) *node { return g.entry(v, index, p) })
}

// each applies a function to every entry.
func (g *graph) each(v value, f func(*node) *node) value {
	return value{v.shape, func(p, q *node) *node { return f(g.entry(v, p, q)) }}
}

// combine applies an op entry by entry. A number stands for all entries, and a
// vector for all rows of a matrix.
func (g *graph) combine(offset int, o op, a, b value) value {
	given := [...]value{a, b}
	sides := given
	for k, v := range given {
		if len(v.shape) == 1 && len(given[1-k].shape) == 2 {
			sides[k] = value{[]int{1, v.shape[0]}, func(_, q *node) *node { return g.entry(v, q, nil) }}
		}
	}
	shape := []int{max(sides[0].length(0), sides[1].length(0)), max(sides[0].length(1), sides[1].length(1))}
	for _, v := range sides {
		for k, length := range shape {
			if v.length(k) != 1 && v.length(k) != length {
				fail(offset, "%v does not fit %v", a, b)
			}
		}
	}
	at := func(p, q *node) *node { return g.apply(o, g.entry(sides[0], p, q), g.entry(sides[1], p, q)) }
	if slices.Max(shape) == 1 {
		return scalar(at(nil, nil))
	}
	return newValue(shape, at)
}

// fold reduces all of v's entries to one number, using two axes from depth on.
func (g *graph) fold(v value, depth int, reduce func(body, axis *node) *node) value {
	p, q := g.axis(depth, v.length(0)), g.axis(depth+1, v.length(1))
	return scalar(reduce(reduce(g.entry(v, p, q), q), p))
}

// dot returns the product of two vectors or matrices.
func (g *graph) dot(offset, depth int, a, b value) value {
	if len(a.shape) < 2 && len(b.shape) < 2 {
		return g.fold(g.combine(offset, opMul, a, b), depth, g.total)
	}
	// A matrix of one column is kept as a vector.
	left, matrices := a, len(b.shape) == 2 && (len(a.shape) == 2 || len(a.shape) == 1 && b.length(0) == 1)
	if len(a.shape) < 2 && !matrices {
		left = value{[]int{1, a.length(0)}, func(_, q *node) *node { return g.entry(a, q, nil) }}
	}
	if left.length(1) != b.length(0) {
		fail(offset, "dot cannot multiply %v by %v", a, b)
	}
	axis := g.axis(depth, b.length(0))
	at := func(p, q *node) *node { return g.total(g.mul(g.entry(left, p, axis), g.entry(b, axis, q)), axis) }
	if matrices {
		return newValue([]int{a.length(0), b.length(1)}, at)
	}
	return newValue([]int{left.length(0) * b.length(1)}, func(p, _ *node) *node { return at(p, p) })
}

// stack returns the vector of some numbers, or the matrix of some vectors.
func (g *graph) stack(rows []value) value {
	columns := rows[0].length(0)
	var numbers []float64
	for k := 0; k == len(numbers) && k < len(rows)*columns; k++ {
		if n := g.entry(rows[k/columns], g.number(float64(k%columns)), nil); n.op == opNumber {
			numbers = append(numbers, n.number())
		}
	}
	if len(numbers) == len(rows)*columns {
		return g.whole(newTable(numbers, columns))
	}
	return newValue([]int{len(rows), columns}, func(p, q *node) *node {
		n := g.number(0)
		for k, row := range rows {
			n = g.add(n, g.mask(g.apply(opEqual, p, g.number(float64(k))), g.entry(row, q, nil)))
		}
		return n
	})
}

// whole returns an array as a value.
func (g *graph) whole(a *array) value {
	return newValue([]int{a.rows, a.columns}, func(p, q *node) *node { return g.load(a, p, q) })
}
