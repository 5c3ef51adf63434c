package formula

import "slices"

// maxWeights is the most weights that lifting may add to a game.
const maxWeights = 1 << 21

// A Lifted model has the same equilibria as one with kinks, without the kinks. Each
// max(a, b) becomes w·a + (1 − w)·b, where w in [0, 1] is the action of one more player,
// whose gradient is a − b. So w is 0 or 1 away from the kink, and on it picks whichever
// subgradient holds the others there. The greatest entry of a vector has a weight for each.
type Lifted struct {
	*Model
	// Weights has the families that follow the players' in a profile. Each row of one
	// column lies in [0, 1], and each longer row in the simplex.
	Weights []Grid
	Smooth  bool // no kink or step is left in a player's own action
	Affine  bool // the gradients are affine in the actions and weights
}

// A Grid is the shape of a family.
type Grid struct{ Rows, Columns int }

// KinkedConstraints reports whether the slopes of some constraint may jump.
func (m *Model) KinkedConstraints() bool {
	return slices.ContainsFunc(m.constraints, func(c Constraint) bool { return c.Excess.node.kinked })
}

// Lift returns the model with the kinks lifted on which a player may come to rest: all but
// those that are seen, throughout the region, to bend a payoff up or an excess down. It
// returns nil if there are no payoffs, or too many kinks.
func (m *Model) Lift(in Region) (lifted *Lifted) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var err error
	defer catch(&err, "")
	payoffs, _ := m.Payoffs.exprs()
	if len(payoffs) == 0 {
		return nil
	}
	scope := *m.scope
	scope.families, payoffs = slices.Clone(scope.families), slices.Clone(payoffs)
	l, ranges := lifter{scope: &scope, smooth: true}, scope.newRanger(&in)
	for f, e := range payoffs {
		payoffs[f].node = l.liftAll(ranges.analyze(e, e.family), e.node, exactly(1))
	}
	constraints, before := slices.Clone(m.constraints), scope.size
	for k, c := range constraints {
		pull := exactly(-1)
		if c.Equation {
			pull.high = 1
		}
		if c.Excess.node.kinked {
			constraints[k].Excess.node, constraints[k].mirrors = l.liftAll(ranges.analyze(c.Excess, nil), c.Excess.node, pull), false
		}
	}
	if scope.size > before {
		scope.unpriced = scope.size - m.scope.size
	}
	if scope.size-m.scope.size > maxWeights {
		return nil
	}
	field, err := scope.Field(payoffs...)
	if err != nil {
		return nil
	}
	field = append(field, l.field...)
	lifted = &Lifted{Model: NewModel(&scope, payoffs, field, constraints), Smooth: l.smooth}
	lifted.Affine = l.smooth && !slices.ContainsFunc(field, func(e Expr) bool { return !e.Affine() })
	lifted.mutex = m.mutex // they share a graph
	for _, a := range scope.families[len(payoffs):] {
		lifted.Weights = append(lifted.Weights, Grid{a.rows, a.columns})
	}
	return lifted
}

// A lifter lifts the kinks of one payoff or constraint after another.
type lifter struct {
	scope  *Scope
	field  []Expr // of the weights
	smooth bool

	*analysis
	pulls map[*node]interval
	done  map[*node]*node
}

// liftAll lifts a whole formula, in which the players' gain has a slope within pull.
func (l *lifter) liftAll(a *analysis, root *node, pull interval) *node {
	l.analysis, l.pulls, l.done = a, a.pullsUnder(root, pull), map[*node]*node{}
	return l.lift(root)
}

// pullsUnder carries the root's pull down to each kinked node under it.
func (a *analysis) pullsUnder(root *node, pull interval) map[*node]interval {
	pulls := map[*node]interval{root: pull}
	for _, n := range reachable(func(n *node) bool { return n.kinked }, root) {
		pass := func(arg *node, slope interval) { pulls[arg] = pulls[arg].plus(slope.times(pulls[n])) }
		switch m, greatest := a.maxima[n]; {
		case !n.kinked:
		case greatest:
			pass(m.body(), between(0, m.factor))
		case n.op == opSum:
			pass(n.args[0], exactly(1))
		case n.op == opMask:
			pass(n.args[1], exactly(1))
		case n.op >= opAdd:
			args := n.operands()
			for k, arg := range args {
				pass(arg, n.op.slope(k, a.rangeOf(args[0]), a.rangeOf(args[len(args)-1]), a.rangeOf(n)))
			}
		}
	}
	return pulls
}

func (l *lifter) lift(n *node) *node {
	if n == nil || !n.kinked {
		return n
	}
	if _, ok := l.done[n]; !ok {
		l.done[n] = l.rewrite(n)
	}
	return l.done[n]
}

func (l *lifter) rewrite(n *node) *node {
	m, greatest := l.maxima[n]
	pull, own := l.pulls[n], l.of(n).degree > 0
	switch {
	case greatest && own && pull.times(exactly(m.factor)).low < 0:
		body := l.lift(m.body())
		return l.scale(m.factor, l.total(l.mul(l.weight(n, m.axis(), body), body), m.axis()))
	case greatest:
		l.smooth = l.smooth && !own
		return n
	case own && (n.op == opMin && pull.high > 0 || (n.op == opMax || n.op == opAbs) && pull.low < 0):
		a, b := l.lift(n.args[0]), l.lift(n.args[1])
		if n.op == opAbs {
			b = l.scale(-1, a)
		}
		if n.op == opMin {
			return l.sub(b, l.mul(l.weight(n, l.number(0), l.sub(b, a)), l.sub(b, a)))
		}
		return l.add(b, l.mul(l.weight(n, l.number(0), l.sub(a, b)), l.sub(a, b)))
	}
	if nonsmooth(n) && (own || n.op == opFloor || n.op == opMod) {
		l.smooth = false
	}
	args := n.args
	for k, arg := range args {
		args[k] = l.lift(arg)
	}
	return l.rebuilt(n, args)
}

// weight adds a family with a row for each value of a kink, and a column for each place
// on an axis. It returns the load of a weight, whose gradient is given.
func (l *lifter) weight(kink, column, gradient *node) *node {
	axes := union(kink.axes, slices.DeleteFunc(slices.Clone(gradient.axes), func(axis *node) bool { return axis == column }))
	if l.family != nil && l.family.rows > 1 && l.contested(kink) { // each player has its own subgradient
		axes = union(axes, l.axesOf(l.family)[0].axes)
	}
	a := newInput(readsAction, l.scope.size, int(min(entries(axes), maxWeights+1)), max(column.extent, 1))
	l.scope.families, l.scope.size = append(l.scope.families, a), l.scope.size+a.rows*a.columns
	all := slices.Concat(axes, []*node{column})
	if len(all) < 2 {
		all = append(all, l.number(0))
	}
	l.field = append(l.field, Expr{l.scope, gradient, nil, all})
	return l.load(a, l.position(axes), column)
}

// contested reports whether several players may move one value of a kink.
func (l *lifter) contested(kink *node) bool {
	var row *node
	for _, n := range reachable(readsActions, kink) {
		if n.op == opLoad && l.own(n) {
			if row != nil && row != n.args[0] || len(union(kink.axes, n.args[0].axes)) > len(kink.axes) || readsActions(n.args[0]) {
				return true
			}
			row = n.args[0]
		}
	}
	return l.family.owners != nil
}
