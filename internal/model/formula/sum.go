package formula

// total returns the sum of body over the whole axis.
func (g *graph) total(body, axis *node) *node {
	return g.reduce(opSum, body, axis, g.number(0), g.last(axis))
}

func (g *graph) last(axis *node) *node { return g.number(axis.bounds.high) }

// greatest returns the largest value of body over the whole axis. It is the body
// at one place, so it needs no rules of calculus of its own.
func (g *graph) greatest(body, axis *node) *node {
	return g.substitute(body, axis, g.reduce(opArgmax, body, axis, g.number(0), g.last(axis)))
}

// reduce returns a sum or an argmax of body, as the axis goes from first to last.
func (g *graph) reduce(o op, body, axis, first, last *node) *node {
	if !body.has(axis) {
		if o == opArgmax {
			return first
		}
		count := g.apply(opMax, g.shift(g.sub(last, first), 1), g.number(0))
		return g.mask(count, g.mul(count, body))
	}
	if o == opSum {
		if x, rest := factor(body); x != 1 {
			return g.scale(x, g.reduce(o, rest, axis, first, last))
		}
		if sum := g.separated(body, axis, first, last); sum != nil {
			return sum
		}
	}
	n := g.intern(term{op: o, args: [4]*node{body, axis, first, last}})
	if n.constant() && len(n.axes) == 0 {
		return g.number(g.table(n)[0])
	}
	return n
}

// shortSum is the most terms of a sum that is not worth rearranging.
const shortSum = 32

// A product is one term of a sum's body, parted so that outer lacks the axis.
type product struct{ outer, inner *node }

// separated rewrites a sum over pairs, such as Σⱼ (q[j] − q[i])², in terms of sums
// that all players share, or returns nil if it cannot. Multiplying out costs
// some accuracy, so short sums stay as they are.
func (g *graph) separated(body, axis, first, last *node) *node {
	if axis.extent <= shortSum || len(body.axes) == 1 {
		return nil
	}
	products := g.expand(body, axis, func(n *node) bool { return len(n.axes) == 1 }, map[*node][]product{})
	for _, p := range products {
		if len(p.inner.axes) == len(body.axes) {
			return nil
		}
	}
	sum := g.number(0)
	for _, p := range products {
		sum = g.add(sum, g.mul(p.outer, g.reduce(opSum, p.inner, axis, first, last)))
	}
	return sum
}

// expand writes n as a sum of a few products. It does not part what is simple enough.
func (g *graph) expand(n, axis *node, simple func(*node) bool, done map[*node][]product) []product {
	const maxProducts = 32
	one := g.number(1)
	if !n.has(axis) {
		return []product{{n, one}}
	}
	if products, ok := done[n]; ok {
		return products
	}
	var products []product
	switch a, b := n.args[0], n.args[1]; {
	case simple(n):
	case n.op == opAdd || n.op == opSub:
		products = append(products, g.expand(a, axis, simple, done)...)
		for _, q := range g.expand(b, axis, simple, done) {
			products = append(products, product{g.scale(n.op.apply(0, 1), q.outer), q.inner})
		}
	case n.op == opMul:
		for _, p := range g.expand(a, axis, simple, done) {
			for _, q := range g.expand(b, axis, simple, done) {
				products = append(products, product{g.mul(p.outer, q.outer), g.mul(p.inner, q.inner)})
			}
		}
	case n.op == opDiv:
		for _, p := range g.expand(a, axis, simple, done) {
			if b.has(axis) {
				products = append(products, product{p.outer, g.div(p.inner, b)})
			} else {
				products = append(products, product{g.div(p.outer, b), p.inner})
			}
		}
	}
	if len(products) == 0 || len(products) > maxProducts {
		products = []product{{one, n}}
	}
	done[n] = products
	return products
}
