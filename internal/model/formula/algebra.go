package formula

import "math"

// The constructors in this file simplify as they go, which keeps derivatives small.

func (g *graph) number(x float64) *node {
	return g.intern(term{op: opNumber, bits: math.Float64bits(x + 0)}) // −0 + 0 is 0
}

// axis returns an index that runs from 0 to extent − 1.
func (g *graph) axis(depth, extent int) *node {
	if extent == 1 {
		return g.number(0)
	}
	return g.intern(term{op: opAxis, depth: depth, extent: extent})
}

func (g *graph) load(a *array, row, column *node) *node {
	if a.values != nil && row.op == opNumber && column.op == opNumber {
		return g.number(a.values[clamp(int(row.number())*a.columns+int(column.number()), len(a.values))])
	}
	return g.intern(term{op: opLoad, array: a, args: [4]*node{row, column}})
}

// position returns the place of an entry in a table over the axes.
func (g *graph) position(axes []*node) *node {
	index := g.number(0)
	for _, axis := range axes {
		index = g.add(g.scale(float64(max(axis.extent, 1)), index), axis)
	}
	return index
}

// clamp keeps an index in range. Only a value that is masked out ever needs it.
func clamp(index, length int) int { return min(max(index, 0), length-1) }

func (g *graph) add(a, b *node) *node     { return g.apply(opAdd, a, b) }
func (g *graph) sub(a, b *node) *node     { return g.apply(opSub, a, b) }
func (g *graph) mul(a, b *node) *node     { return g.apply(opMul, a, b) }
func (g *graph) div(a, b *node) *node     { return g.apply(opDiv, a, b) }
func (g *graph) mask(c, n *node) *node    { return g.apply(opMask, c, n) }
func (g *graph) call(o op, a *node) *node { return g.apply(o, a, nil) }

func (g *graph) scale(x float64, n *node) *node { return g.mul(g.number(x), n) }
func (g *graph) shift(n *node, x float64) *node { return g.add(n, g.number(x)) }

// within returns n where first ≤ index ≤ last, and 0 elsewhere.
func (g *graph) within(index, first, last, n *node) *node {
	return g.mask(g.apply(opAtMost, first, index), g.mask(g.apply(opAtMost, index, last), n))
}

// apply returns the node for an arithmetic op. For a function, b is nil.
func (g *graph) apply(o op, a, b *node) *node {
	var simpler *node
	switch {
	case a.op == opNumber && b == nil:
		return g.number(o.apply(a.number(), 0))
	case a.op == opNumber && b.op == opNumber:
		return g.number(o.apply(a.number(), b.number()))
	case o == opSqrt && a.op == opMul && a.args[0] == a.args[1]: // so that its kink is seen
		simpler = g.call(opAbs, a.args[0])
	case o == opAdd || o == opSub:
		simpler = g.simplerSum(o, a, b)
	case o == opMul || o == opDiv:
		simpler = g.simplerProduct(o, a, b)
	case o == opPow && b.op == opNumber:
		simpler = g.simplerPower(a, b.number())
	case o == opEqual || o == opAtMost:
		simpler = g.simplerComparison(o, a, b)
	case o == opMask:
		simpler = g.simplerMask(a, b)
	}
	if simpler != nil {
		return simpler
	}
	return g.intern(term{op: o, args: [4]*node{a, b}})
}

// factor splits a node into a leading number and the rest.
func factor(n *node) (float64, *node) {
	if n.op == opMul && n.args[0].op == opNumber {
		return n.args[0].number(), n.args[1]
	}
	return 1, n
}

// The simpler functions return nil if they know nothing simpler.

func (g *graph) simplerSum(o op, a, b *node) *node {
	p, x := factor(a)
	q, y := factor(b)
	sign := o.apply(0, 1)
	switch {
	case b.is(0):
		return a
	case a.is(0):
		return g.scale(sign, b)
	case x == y:
		return g.scale(p+sign*q, x)
	case q == -1:
		return g.apply(opAdd+opSub-o, a, y)
	case o == opAdd && p == -1:
		return g.sub(b, x)
	case o == opSub && b.op == opNumber:
		return g.shift(a, -b.number())
	case o == opAdd && a.op == opNumber:
		return g.add(b, a)
	case b.op == opNumber && b.bounds.whole && a.op == opAdd && a.args[1].op == opNumber && a.bounds.whole:
		return g.shift(a.args[0], a.args[1].number()+b.number()) // i - 1 + 1
	}
	return nil
}

func (g *graph) simplerProduct(o op, a, b *node) *node {
	p, x := factor(a)
	q, y := factor(b)
	switch {
	case a.is(0) || b.is(1):
		return a
	case o == opDiv:
		return nil
	case a.is(1):
		return b
	case b.op == opNumber:
		return g.mul(b, a)
	case a.op == opNumber && q != 1:
		return g.scale(a.number()*q, y)
	case p != 1 || q != 1:
		return g.scale(p*q, g.mul(x, y))
	}
	return nil
}

func (g *graph) simplerPower(base *node, power float64) *node {
	const maxFactors = 16
	switch {
	case power == 0:
		return g.number(1)
	case power == 1:
		return base
	case power == 0.5:
		return g.call(opSqrt, base)
	case power != math.Floor(power) || math.Abs(power) > maxFactors:
		return nil
	case power < 0:
		return g.div(g.number(1), g.simplerPower(base, -power))
	}
	half := math.Floor(power / 2)
	return g.mul(g.simplerPower(base, power-half), g.simplerPower(base, half))
}

func (g *graph) simplerComparison(o op, a, b *node) *node {
	switch {
	case a == b, o == opAtMost && a.bounds.high <= b.bounds.low:
		return g.number(1)
	case a.bounds.low > b.bounds.high, o == opEqual && a.bounds.high < b.bounds.low:
		return g.number(0)
	}
	return nil
}

func (g *graph) simplerMask(condition, n *node) *node {
	if n.is(0) {
		return n
	}
	// Whether q[(i + 1) % 5] is ever q[i] is simplest to see by trying.
	if condition.constant() && len(condition.axes) <= 1 {
		switch r := hull(g.table(condition)); {
		case r.low > 0:
			return n
		case r.low == 0 && r.high == 0:
			return g.number(0)
		}
	}
	return nil
}

// substitute returns n with value in place of the axis.
func (g *graph) substitute(n, axis, value *node) *node {
	done := map[*node]*node{axis: value}
	var visit func(*node) *node
	visit = func(n *node) *node {
		if n == nil || !n.has(axis) {
			return n
		}
		key := [3]*node{n, axis, value}
		if n.size == largeTerm && g.substituted[key] != nil {
			return g.substituted[key]
		}
		if _, ok := done[n]; !ok {
			switch a := visit(n.args[0]); {
			case n.op == opLoad:
				done[n] = g.load(n.array, a, visit(n.args[1]))
			case n.reduces():
				done[n] = g.reduce(n.op, a, n.args[1], visit(n.args[2]), visit(n.args[3]))
			default:
				done[n] = g.apply(n.op, a, visit(n.args[1]))
			}
		}
		if n.size == largeTerm {
			g.substituted[key] = done[n]
		}
		return done[n]
	}
	return visit(n)
}

// linear writes an index as slope·axis + rest. The axis stays in the rest
// wherever it occurs in any other way than with a whole slope.
func (g *graph) linear(n, axis *node) (slope float64, rest *node) {
	switch x, inner := factor(n); {
	case n == axis:
		return 1, g.number(0)
	case !n.has(axis):
	case n.op == opAdd || n.op == opSub:
		p, a := g.linear(n.args[0], axis)
		q, b := g.linear(n.args[1], axis)
		return n.op.apply(p, q), g.apply(n.op, a, b)
	case inner != n && x == math.Floor(x):
		p, a := g.linear(inner, axis)
		return x * p, g.scale(x, a)
	}
	return 0, n
}
