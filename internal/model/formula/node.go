package formula

import (
	"cmp"
	"math"
	"slices"
)

// A node is one number for each value of its free axes: q[i] * sum(q) has the
// axis i. Vectors are gone by this point, so algebra and calculus need only the
// scalar rules. Equal nodes are the same pointer, and so are computed once.
type node struct {
	term
	id     int     // above those of its arguments
	axes   []*node // by depth
	reads  inputs
	degree int // as a polynomial in the actions, or nonlinear
	bounds interval
	kinked bool // it or a node under it has a kink or a step in the actions
	size   int  // of its arithmetic on the actions, written out, up to largeTerm
}

// largeTerm is the size from which a term that several formulas share is handled once.
const largeTerm = 64

// meetings counts the visits to each large term, until it is found to be common.
type meetings map[*node]int

const isCommon = -1

// common counts a visit to n, and reports whether n is to be handled once for all players: it
// has been visited before, and is not just a little arithmetic on such a term.
func (m meetings) common(n *node) bool {
	if n.size == largeTerm && m[n] != isCommon {
		if m[n]++; m[n] > 1 && !m.nearCommon(n) {
			m[n] = isCommon
		}
	}
	return m[n] == isCommon
}

func (m meetings) nearCommon(n *node) bool {
	queue := []*node{n}
	for k := 0; k < len(queue) && k < largeTerm; k++ {
		for _, arg := range queue[k].operands() {
			if m[arg] == isCommon {
				return true
			} else if arg.size == largeTerm {
				queue = append(queue, arg)
			}
		}
	}
	return false
}

// A term is what makes two nodes equal.
type term struct {
	op     op
	args   [4]*node
	bits   uint64 // of a number
	array  *array // of a load
	depth  int    // of an axis; a reduction's is deeper than its free axes, so none is ever captured
	extent int    // of an axis, which runs from 0 to extent − 1
}

// The depths of the outermost axes. Those of a formula's own sums start at 0.
const (
	playerDepth = iota - 7
	coordinateDepth
	agentDepth // of a fleet, over which the mean loss is summed
	ownerDepth
	memberDepth // a row among those of one owner
	entryDepth  // with the next, an entry of a formula that is a vector or a matrix
)

// nonlinear is the degree of whatever is not affine in the actions.
const nonlinear = 2

// inputs is the set of things that can change a node's value after compiling.
type inputs uint8

const (
	readsAction inputs = 1 << iota
	readsRound
	readsAgent
	readsParam // one that is varied
	readsWeight
)

// An array is a table of constants, a part of one of a [Point]'s vectors, or the
// values of a node.
type array struct {
	rows, columns int
	reads         inputs
	values        []float64 // if it is constant
	offset        int       // within the point's vector
	node          *node     // if it holds a node's values
	owners        *array    // the number of each row's owner, in a family that has them
	bounds        interval
}

func newTable(values []float64, columns int) *array {
	return &array{rows: len(values) / columns, columns: columns, values: values, bounds: hull(values)}
}

// newInput returns an array that lies in a point's vector, from the offset on.
func newInput(vector inputs, offset, rows, columns int) *array {
	return &array{rows: rows, columns: columns, reads: vector, offset: offset, bounds: unbounded()}
}

func (n *node) number() float64     { return math.Float64frombits(n.bits) }
func (n *node) is(x float64) bool   { return n.op == opNumber && n.number() == x }
func (n *node) has(axis *node) bool { return slices.Contains(n.axes, axis) }
func (n *node) constant() bool      { return n.reads == 0 }
func (n *node) reduces() bool       { return n.op == opSum || n.op == opArgmax }

// entries returns the number of values that the axes take together.
func entries(axes []*node) float64 {
	count := 1.0
	for _, axis := range axes {
		count *= float64(axis.extent)
	}
	return count
}

// open returns the axes that are not numbers.
func open(axes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(axes), func(axis *node) bool { return axis.op != opAxis })
}

// A graph makes nodes, and remembers the values of the constant ones.
type graph struct {
	nodes       map[term]*node
	values      map[*node][]float64
	leaves      map[*node]map[*array][]leaf // of the large terms that families share
	met         meetings
	substituted map[[3]*node]*node // large terms, by the axis and its value
}

func newGraph() *graph {
	return &graph{map[term]*node{}, map[*node][]float64{}, map[*node]map[*array][]leaf{}, meetings{}, map[[3]*node]*node{}}
}

// intern returns the one node for t, as it is, without simplifying.
func (g *graph) intern(t term) *node {
	if n, ok := g.nodes[t]; ok {
		return n
	}
	n := &node{term: t, id: len(g.nodes)}
	for _, arg := range t.args {
		if arg != nil {
			n.axes, n.reads = union(n.axes, arg.axes), n.reads|arg.reads
			n.kinked, n.size = n.kinked || arg.kinked, n.size+arg.size
		}
	}
	switch t.op {
	case opAxis:
		n.axes = []*node{n}
	case opRound:
		n.reads = readsRound
	case opAgent:
		n.reads = readsAgent
	case opLoad:
		n.reads |= t.array.reads
	case opSum, opArgmax:
		n.axes = n.axes[:len(n.axes)-1]
	}
	n.degree, n.bounds = degreeOf(n), boundsOf(n, func(arg *node) interval { return arg.bounds })
	n.kinked, n.size = n.kinked || nonsmooth(n), min(n.size+1, largeTerm)
	if !n.transmits(readsAction) {
		n.size = 0
	}
	g.nodes[t] = n
	return n
}

func union(a, b []*node) []*node {
	if len(a) == 0 || slices.Equal(a, b) {
		return b
	}
	both := slices.Concat(a, b)
	slices.SortFunc(both, func(a, b *node) int { return cmp.Compare(a.depth, b.depth) })
	return slices.Compact(both)
}

func degreeOf(n *node) int {
	a, b := n.args[0], n.args[1]
	switch {
	case n.reads&readsAction == 0:
		return 0
	case n.op == opAdd || n.op == opSub:
		return max(a.degree, b.degree)
	case n.op == opMul:
		return min(a.degree+b.degree, nonlinear)
	case n.op == opSum, n.op == opDiv && b.degree == 0:
		return a.degree
	case n.op == opMask && a.degree == 0:
		return b.degree
	case n.op == opLoad && a.degree+b.degree == 0:
		return 1
	}
	return nonlinear
}

// reachable returns the roots and the nodes under them, each before its arguments.
// It does not look under a node that enter refuses.
func reachable(enter func(*node) bool, roots ...*node) []*node {
	var nodes, queue []*node
	seen := map[*node]bool{nil: true}
	visit := func(n *node) {
		if !seen[n] {
			queue, seen[n] = append(queue, n), true
		}
	}
	for _, root := range roots {
		visit(root)
	}
	for len(queue) > 0 {
		n := queue[0]
		if nodes, queue = append(nodes, n), queue[1:]; enter(n) {
			for _, arg := range n.args {
				visit(arg)
			}
		}
	}
	slices.SortFunc(nodes, func(a, b *node) int { return cmp.Compare(b.id, a.id) })
	return nodes
}

// familiesOf returns the families whose actions n reads.
func familiesOf(n *node) (families []*array) {
	for _, part := range reachable(readsActions, n) {
		if part.op == opLoad && part.array.reads == readsAction {
			families = append(families, part.array)
		}
	}
	slices.SortFunc(families, func(a, b *array) int { return a.offset - b.offset })
	return slices.Compact(families)
}
