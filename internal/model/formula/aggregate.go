package formula

import "slices"

// maxInlined is the most variables that a shared term may read, and yet be
// differentiated anew wherever it is used.
const maxInlined = 16

// aggregates returns the nodes that a Jacobian treats as variables of their own,
// each after those that it reads. They are the sums, and the other terms of many
// variables, whose values serve more than once. Differentiating through such a node
// at each use would multiply the Jacobian's size.
func aggregates(exprs []Expr, in inputs) []*node {
	reused := map[*node]bool{}   // by several parents, or along an axis that it lacks
	repeated := map[*node]bool{} // reused, or within arithmetic that is
	use := func(n *node, loops int, inherited bool) {
		_, again := reused[n]
		reused[n] = again || len(n.axes) < loops
		repeated[n] = repeated[n] || reused[n] || inherited
	}
	for _, e := range exprs {
		use(e.node, len(open(e.axes)), false)
	}
	nodes := reachable(func(n *node) bool { return n.op == opSum && n.reads&in != 0 || n.transmits(in) }, nodesOf(exprs)...)
	for _, n := range nodes {
		if n.op == opSum {
			use(n.args[0], len(n.axes)+1, false)
		} else if n.transmits(in) {
			for _, arg := range n.operands() {
				use(arg, len(n.axes), repeated[n])
			}
		}
	}

	var chosen []*node
	variables := map[*node][]*node{} // that each node reads, while they are few
	many := map[*node]bool{}
	for _, n := range slices.Backward(nodes) {
		var aggregate bool
		switch {
		case n.op == opSum && n.reads&in != 0, n.op == opLoad && n.array.reads == in && !n.fixedIndex():
			many[n], aggregate = true, repeated[n] || running(n)
		case n.op == opLoad && n.array.reads == in:
			variables[n] = []*node{n}
		case n.transmits(in):
			for _, arg := range n.operands() {
				variables[n], many[n] = merge(variables[n], variables[arg]), many[n] || many[arg]
			}
			if len(variables[n]) > maxInlined {
				variables[n], many[n] = nil, true
			}
			aggregate = many[n] && reused[n]
		}
		if aggregate {
			chosen, variables[n], many[n] = append(chosen, n), []*node{n}, false
		}
	}
	return chosen
}

// operands returns the arguments of an arithmetic node.
func (n *node) operands() []*node {
	if n.args[1] == nil {
		return n.args[:1]
	}
	return n.args[:2]
}

// fixedIndex reports whether a load reads the same entries at every point.
func (n *node) fixedIndex() bool { return n.args[0].constant() && n.args[1].constant() }

// fixedRange reports whether a sum has the same terms at every point.
func (n *node) fixedRange() bool { return n.args[2].constant() && n.args[3].constant() }

// running reports whether n is a running total, each of whose entries can be
// written as the last one plus a few terms.
func running(n *node) bool { return cumulative(n) != 0 && n.fixedRange() }

// merge returns the nodes that are in a or in b.
func merge(a, b []*node) []*node {
	a = slices.Clip(a)
	for _, n := range b {
		if !slices.Contains(a, n) {
			a = append(a, n)
		}
	}
	return a
}
