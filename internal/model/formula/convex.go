package formula

import "slices"

// A curvature is the set of what is known about a node as a function of some actions.
type curvature uint8

const (
	convex    curvature = 1 << iota
	concave             // with convex: affine
	logConvex           // a sum of exponentials of convex functions
	squares             // a sum of squares of affine functions
)

const affine = convex | concave

// A form is what a node's formula shows of it as a function of some actions.
type form struct {
	curvature
	degree int // as a polynomial, up to 2, or else beyondQuadratic
}

const beyondQuadratic = 3

// An analysis finds forms by the rules for composing convex functions. A function may be
// convex and yet not be seen to be.
type analysis struct {
	*ranger
	family *array // whose player's own actions are the variables; nil for all actions
	forms  map[*node]form
	maxima map[*node]maximum
}

func (r *ranger) analyze(e Expr, family *array) *analysis {
	return &analysis{r, family, map[*node]form{}, r.maximaOf(e.node)}
}

// Convex reports whether e is seen to be convex in the profile.
func (e Expr) Convex() bool {
	return e.scope.newRanger(nil).analyze(e, nil).of(e.node).curvature&convex != 0
}

// own reports whether a load may read one of the variables.
func (a *analysis) own(n *node) bool {
	switch {
	case n.array.reads != readsAction:
		return false
	case a.family == nil || a.family.owners != nil && n.array.owners != nil:
		return true
	}
	return n.array == a.family && !a.mask(a.apply(opEqual, n.args[0], a.axesOf(a.family)[0]), a.number(1)).is(0)
}

func (a *analysis) of(n *node) form {
	switch {
	case n == nil:
		return form{}
	case !readsActions(n):
		return a.fixed(n)
	case n.degree == 1 && n.size == largeTerm: // perhaps a total that thousands of families share
		return form{affine, 1}
	}
	if a.family != nil && additive(n) && a.visits.common(n) && a.jointly(n) {
		return a.whole.of(n)
	}
	f, ok := a.forms[n]
	if !ok {
		switch f.degree = a.degreeOf(n); f.degree {
		case 0:
			f = a.fixed(n)
		case 1:
			f.curvature = affine
		default:
			f.curvature = a.curvatureOf(n)
		}
		a.forms[n] = f
	}
	return f
}

// jointly reports whether n is a total over very many families that is convex or concave in
// all actions together, and so in any one player's.
func (a *analysis) jointly(n *node) bool {
	if _, known := a.totals[n]; !known {
		if a.whole == nil {
			a.whole = &analysis{a.ranger, nil, map[*node]form{}, nil}
		}
		a.totals[n] = !n.kinked && len(familiesOf(n)) > 4*largeTerm && a.whole.of(n).curvature != 0
	}
	return a.totals[n]
}

func (a *analysis) fixed(n *node) form {
	return form{affine | only(n.bounds.low >= 0, logConvex|squares), 0}
}

func (a *analysis) degreeOf(n *node) int {
	x, y := a.of(n.args[0]).degree, a.of(n.args[1]).degree
	switch {
	case x+y == 0 && n.op == opLoad && a.own(n):
		return 1
	case x+y == 0, n.op == opAdd, n.op == opSub, n.op == opSum, n.op == opDiv && y == 0, n.op == opMask && x == 0:
		return max(x, y)
	case n.op == opMul:
		return min(x+y, beyondQuadratic)
	}
	return beyondQuadratic
}

// curvatureOf returns the curvature of a node that is not affine.
func (a *analysis) curvatureOf(n *node) curvature {
	if m, ok := a.maxima[n]; ok {
		return (a.of(m.body()).curvature & convex).times(exactly(m.factor))
	}
	if through := a.passes(n); through != nil {
		c := affine | logConvex | squares
		for _, t := range through {
			c &= a.of(t.node).times(t.factor)
		}
		return c
	}
	x, y := n.args[0], n.args[1]
	p, q := a.of(x), a.of(y)
	switch n.op {
	case opMul:
		return a.product(n) | a.tilted(x, y) | a.tilted(y, x)
	case opDiv:
		return only(p.degree == 0, a.power(y, exactly(-1)).times(a.rangeOf(x)))
	case opPow:
		return only(q.degree == 0, a.power(x, a.rangeOf(y))) | only(p.degree == 0 && q.degree == 1 && a.rangeOf(x).low > 0, convex|logConvex)
	case opMax:
		return p.curvature & q.curvature & convex
	case opMin:
		return p.curvature & q.curvature & concave
	case opAbs:
		return only(p.degree == 1, convex)
	case opExp:
		return only(p.curvature&convex != 0, convex|logConvex)
	case opLog:
		return p.curvature&concave | only(p.curvature&logConvex != 0, convex)
	case opSqrt:
		return p.curvature&concave | only(p.curvature&squares != 0, convex)
	}
	return 0
}

// A summand is an argument of a node that is linear in it, with the range of its factor.
type summand struct {
	*node
	factor interval
}

// passes returns the arguments of which n is a linear combination, or nil if it is none.
func (a *analysis) passes(n *node) []summand {
	x, y, one := n.args[0], n.args[1], exactly(1)
	switch {
	case n.op == opAdd || n.op == opSub:
		return []summand{{x, one}, {y, exactly(n.op.apply(0, 1))}}
	case n.op == opSum:
		return []summand{{x, one}}
	case n.op == opMask && a.of(x).degree == 0:
		return []summand{{y, one}}
	case n.op == opMul && a.of(x).degree == 0:
		return []summand{{y, a.rangeOf(x)}}
	case n.op == opMul && a.of(y).degree == 0:
		return []summand{{x, a.rangeOf(y)}}
	case n.op == opDiv && a.of(y).degree == 0:
		return []summand{{x, one.over(a.rangeOf(y))}}
	}
	return nil
}

// power returns the curvature of a power of x whose exponent is fixed.
func (a *analysis) power(x *node, exponent interval) curvature {
	c := only(a.rangeOf(x).low >= 0, a.of(x).curvature)
	return only(exponent.low >= 1, c&convex) | only(exponent.low >= 0 && exponent.high <= 1, c&concave) |
		only(exponent.high <= 0 && c&concave != 0, convex)
}

// product returns the curvature of a whole power, which is written as a product, or of x·log x.
func (a *analysis) product(n *node) curvature {
	x, y := n.args[0], n.args[1]
	if x.op == opLog {
		x, y = y, x
	}
	if y.op == opLog && y.args[0] == x {
		return only(a.of(x).degree == 1, convex)
	}
	base, exponent := asPower(n)
	if exponent == 1 {
		return 0
	}
	straight := a.of(base).degree == 1
	return a.power(base, exactly(float64(exponent))) | only(straight && exponent%2 == 0, convex) | only(straight && exponent == 2, squares)
}

func asPower(n *node) (base *node, exponent int) {
	if n.op != opMul {
		return n, 1
	}
	base, exponent = asPower(n.args[0])
	if n.args[0] == n.args[1] {
		return base, 2 * exponent
	}
	if other, more := asPower(n.args[1]); other == base {
		return base, exponent + more
	}
	return n, 1
}

// tilted returns the curvature of x·y, if x is affine and both read the same one of a
// player's coordinates, as a quantity and its price do. It is that of 2x′y′ + xy″.
func (a *analysis) tilted(x, y *node) curvature {
	bend := a.of(y).times(a.rangeOf(x))
	if a.family == nil || a.family.owners != nil || a.of(x).degree != 1 || bend&affine == 0 {
		return 0
	}
	d, tilt := differentiator{a.graph, a.family, a.axesOf(a.family), map[*node][]partial{}}, exactly(1)
	var columns []*node
	for _, n := range [...]*node{x, y} {
		slope := a.number(0)
		for _, p := range d.partials(n) {
			slope, columns = a.add(slope, d.match(p, 0).slope), append(columns, p.index[1])
		}
		tilt = tilt.times(a.rangeOf(slope))
	}
	single := a.family.columns == 1 || len(slices.Compact(columns)) == 1 && columns[0] != nil
	return only(single, bend&convex.times(tilt))
}

func only(condition bool, s curvature) curvature {
	if condition {
		return s
	}
	return 0
}

func (s curvature) negated() curvature {
	return only(s&convex != 0, concave) | only(s&concave != 0, convex)
}

// times returns the curvature after scaling by a factor in the range.
func (s curvature) times(factor interval) curvature {
	return only(s&affine == affine, affine) | only(factor.low >= 0, s) | only(factor.high <= 0, s.negated())
}
