package formula

import (
	"math"
	"slices"
)

// chain returns seed times the derivative of an arithmetic node in its k-th
// argument. At a kink it takes the mean of the two slopes.
func (g *graph) chain(n *node, k int, seed *node) *node {
	if seed.op == opMask { // what is masked out stays 0, even times infinity
		return g.mask(seed.args[0], g.chain(n, k, seed.args[1]))
	}
	a, b := n.args[0], n.args[1]
	switch n.op {
	case opAdd, opDomain:
		return seed
	case opSub:
		return g.scale(float64(1-2*k), seed)
	case opMul:
		return g.mul(seed, n.args[1-k])
	case opDiv:
		return g.div(g.mul(seed, [...]*node{g.number(1), g.scale(-1, n)}[k]), b)
	case opPow:
		if k == 0 {
			defined := g.call(opAbs, b) // the slope of a⁰ is 0, even where a is
			if b.reads&(readsAction|readsParam) != 0 {
				defined = g.add(defined, g.call(opAbs, a)) // but elsewhere it changes with b
			}
			return g.mask(defined, g.mul(seed, g.mul(b, g.apply(opPow, a, g.shift(b, -1)))))
		}
		return g.mask(n, g.mul(seed, g.mul(n, g.call(opLog, a))))
	case opMod:
		return g.mul(seed, [...]*node{g.number(1), g.scale(-1, g.call(opFloor, g.div(a, b)))}[k])
	case opMin, opMax:
		side := 0.5
		if (n.op == opMax) != (k == 0) {
			side = -0.5
		}
		share := g.shift(g.scale(side, g.call(opSign, g.sub(a, b))), 0.5)
		return g.mask(share, g.mul(share, seed))
	case opMask:
		return g.mask(a, g.scale(float64(k), seed))
	case opExp:
		return g.mul(seed, n)
	case opLog:
		if a.bounds.low < 0 { // 1/a alone would lead play on where the payoff is undefined
			a = g.call(opDomain, a)
		}
		return g.div(seed, a)
	case opSqrt:
		return g.scale(0.5, g.div(seed, n))
	case opAbs:
		return g.mul(seed, g.call(opSign, a))
	case opSin:
		return g.mul(seed, g.call(opCos, a))
	case opCos:
		return g.scale(-1, g.mul(seed, g.call(opSin, a)))
	case opTanh:
		return g.mul(seed, g.sub(g.number(1), g.mul(n, n)))
	}
	return g.number(0) // the rest are steps
}

// transmits reports whether n is arithmetic that passes a derivative in the inputs
// on to its arguments.
func (n *node) transmits(in inputs) bool {
	return n.op >= opAdd && n.reads&in != 0 && !slices.Contains([]op{opEqual, opAtMost, opFloor, opSign}, n.op)
}

// backpropagate differentiates seed·root in reverse mode, through the arithmetic
// nodes that enter admits. It calls leaf with each other node that reads the
// inputs, and the derivative in that node.
func (g *graph) backpropagate(root, seed *node, in inputs, enter func(*node) bool, leaf func(n, adjoint *node)) {
	adjoints := map[*node]*node{root: seed}
	for _, n := range reachable(enter, root) {
		switch adjoint := adjoints[n]; {
		case adjoint == nil || adjoint.is(0) || n.reads&in == 0:
		case !enter(n):
			leaf(n, adjoint)
		default:
			for k, arg := range n.args {
				if arg == nil || arg.reads&in == 0 {
					continue
				}
				share := g.chain(n, k, adjoint)
				if earlier := adjoints[arg]; earlier != nil {
					share = g.add(earlier, share)
				}
				adjoints[arg] = share
			}
		}
	}
}

// A partial is what one mention of an array adds to a derivative: the slope, for
// the entry whose row and column are index. Once the slope itself accounts for
// one of these, by using the axis of the wanted entry, that index is nil.
type partial struct {
	index [2]*node
	slope *node
}

// A differentiator differentiates with respect to one entry of an array.
type differentiator struct {
	*graph
	array *array
	entry [2]*node // axes for its row and column
	sums  map[*node][]partial
}

// gradient returns the derivative of n in a[i][k], where i and k are the player
// and coordinate axes. If n itself has the axis i, that is each player's
// derivative of its own payoff in its own action.
func (g *graph) gradient(n *node, a *array) *node {
	d := differentiator{g, a, g.axesOf(a), map[*node][]partial{}}
	sum := g.number(0)
	for _, p := range d.partials(n) {
		sum = g.add(sum, d.match(d.match(p, 0), 1).slope)
	}
	return sum
}

func (g *graph) axesOf(a *array) [2]*node {
	return [2]*node{g.axis(playerDepth, a.rows), g.axis(coordinateDepth, a.columns)}
}

// partials differentiates root in reverse mode, down to its loads and sums.
func (d differentiator) partials(root *node) []partial {
	var partials []partial
	places := map[[2]*node]int{}
	note := func(index [2]*node, slope *node) {
		if k, ok := places[index]; ok {
			partials[k].slope = d.add(partials[k].slope, slope)
		} else {
			places[index], partials = len(partials), append(partials, partial{index, slope})
		}
	}
	common := map[*node]bool{}
	enter := func(n *node) bool {
		if _, met := common[n]; !met && n.size == largeTerm {
			common[n] = d.met.common(n)
		}
		return n.transmits(readsAction) && !common[n]
	}
	var visit func(n, adjoint *node)
	visit = func(n, adjoint *node) {
		switch {
		case n.size == largeTerm:
			for _, l := range d.leavesOf(n)[d.array] {
				visit(l.node, d.times(adjoint, l.slope))
			}
		case n.op == opLoad && n.array == d.array:
			note([2]*node{n.args[0], n.args[1]}, adjoint)
		case n.op == opSum:
			for _, p := range d.sum(n) {
				note(p.index, d.times(adjoint, p.slope))
			}
		}
	}
	d.backpropagate(root, d.number(1), readsAction, enter, visit)
	return partials
}

// A leaf is a load or a sum in some arithmetic, with the derivative in it.
type leaf struct{ node, slope *node }

// leavesOf differentiates a term once for all the families that it reads. Otherwise a
// total over players who are written one by one would cost their number squared.
func (g *graph) leavesOf(root *node) map[*array][]leaf {
	if g.leaves[root] == nil {
		leaves := map[*array][]leaf{}
		enter := func(n *node) bool { return n.transmits(readsAction) }
		g.backpropagate(root, g.number(1), readsAction, enter, func(n, slope *node) {
			for _, a := range familiesOf(n) {
				leaves[a] = append(leaves[a], leaf{n, slope})
			}
		})
		g.leaves[root] = leaves
	}
	return g.leaves[root]
}

// times multiplies, and keeps masks outermost.
func (d differentiator) times(a, b *node) *node {
	switch {
	case a.op == opMask:
		return d.mask(a.args[0], d.times(a.args[1], b))
	case b.op == opMask:
		return d.mask(b.args[0], d.times(a, b.args[1]))
	}
	return d.mul(a, b)
}

// match restricts a partial to where its k-th index is the wanted one.
func (d differentiator) match(p partial, k int) partial {
	if p.index[k] != nil {
		p.slope, p.index[k] = d.mask(d.apply(opEqual, p.index[k], d.entry[k]), p.slope), nil
	}
	return p
}

func (d differentiator) sum(n *node) []partial {
	partials, ok := d.sums[n]
	if !ok {
		partials = d.partials(n.args[0])
		for k, p := range partials {
			partials[k] = d.collect(p, n.args[1], n.args[2], n.args[3])
		}
		d.sums[n] = partials
	}
	return partials
}

// collect sums a partial as the axis goes from first to last. Where it can tell
// which terms mention the wanted entry it visits only those, and this is what
// keeps the cost of all players' derivatives linear in their number.
func (d differentiator) collect(p partial, axis, first, last *node) partial {
	for k, index := range p.index {
		if index == nil || !index.has(axis) {
			continue
		}
		slope, rest := d.linear(index, axis)
		invertible := math.Abs(slope) == 1 && !rest.has(axis)
		if !invertible && (!index.constant() || len(index.axes) > 1) {
			p = d.match(p, k)
			continue
		}
		p.index[k], p.slope = nil, d.within(axis, first, last, p.slope)
		if invertible {
			place := d.scale(slope, d.sub(d.entry[k], rest))
			return d.at(p, axis, place, d.within(place, d.number(0), d.last(axis), d.number(1)))
		}
		return d.gather(p, axis, index, d.entry[k])
	}
	p.slope = d.reduce(opSum, p.slope, axis, first, last)
	return p
}

// at returns the partial at one place on the axis, where there is one.
func (d differentiator) at(p partial, axis, place, exists *node) partial {
	for k, index := range p.index {
		p.index[k] = d.substitute(index, axis, place)
	}
	p.slope = d.mask(exists, d.substitute(p.slope, axis, place))
	return p
}

// gather sums a partial over the places on the axis at which a constant index,
// such as (j + 1) % n, is the wanted one. It sorts the places by their index.
func (d differentiator) gather(p partial, axis, index, wanted *node) partial {
	places, table := groupBy(d.table(index), int(wanted.bounds.high)+1)
	zero, widest := d.number(0), 0.0
	for k, end := range table.values[1:] {
		widest = max(widest, end-table.values[k])
	}
	start, end := d.load(table, wanted, zero), d.load(table, d.shift(wanted, 1), zero)
	if widest <= 1 {
		return d.at(p, axis, d.load(places, start, zero), d.sub(end, start))
	}
	body := d.substitute(d.match(d.match(p, 0), 1).slope, axis, d.load(places, axis, zero))
	return partial{slope: d.reduce(opSum, body, axis, start, d.shift(end, -1))}
}

// groupBy sorts the places of some keys by key, leaving out those not below length.
// Key k has places[starts[k]:starts[k+1]].
func groupBy(keys []float64, length int) (places, starts *array) {
	groups := make([][]float64, length)
	for place, key := range keys {
		if key >= 0 && key < float64(length) {
			groups[int(key)] = append(groups[int(key)], float64(place))
		}
	}
	ends := make([]float64, length+1)
	for k, group := range groups {
		ends[k+1] = ends[k] + float64(len(group))
	}
	return newTable(append(slices.Concat(groups...), 0), 1), newTable(ends, 1)
}
