package formula

import (
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// Concave reports whether each player's payoff is seen to be concave in its own action
// throughout a region.
func (m *Model) Concave(in Region) (seen bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var err error // a constant may be too large to look at
	defer catch(&err, "")
	r := m.scope.newRanger(&in)
	payoffs, _ := m.Payoffs.exprs()
	if len(payoffs) == 0 {
		return false
	}
	rest := slices.Clone(payoffs)
	for f, e := range payoffs {
		a := r.analyze(e, e.family)
		if a.of(e.node).curvature&concave != 0 {
			rest[f].node = r.number(0)
		} else if rest[f].node = a.quadraticPart(e.node, concave); rest[f].node == nil {
			return false
		}
	}
	if !slices.ContainsFunc(rest, func(e Expr) bool { return !e.node.is(0) }) {
		return true
	}
	frozen := newFrozen(rest, nil, Point{Profile: make([]float64, m.scope.size), Params: in.Params})
	for _, rows := range m.scope.playerRows() {
		if payoff := frozen.Payoff(rows); payoff == nil || !payoff.concaveQuadratic() {
			return false
		}
	}
	return true
}

// ConvexSets reports whether the constraints are seen to leave each player a convex set
// throughout a region.
func (m *Model) ConvexSets(in Region) (seen bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var err error
	defer catch(&err, "")
	r := m.scope.newRanger(&in)
	return !slices.ContainsFunc(m.constraints, func(c Constraint) bool { return !m.convex(r, c) })
}

func (m *Model) convex(r *ranger, c Constraint) bool {
	if c.Excess.Affine() {
		return true
	}
	var family *array
	if c.Family != Shared {
		family = m.scope.families[c.Family]
	}
	shown := r.analyze(c.Excess, family).of(c.Excess.node).curvature
	return shown&convex != 0 && (!c.Equation || shown&concave != 0)
}

// quadraticPart returns the terms of n that are quadratic with constant curvature, if
// each other term has the wanted curvature. Otherwise it returns nil.
func (a *analysis) quadraticPart(n *node, want curvature) *node {
	f := a.of(n)
	if f.degree <= 1 {
		return a.number(0)
	}
	through := a.passes(n)
	if _, greatest := a.maxima[n]; through == nil || greatest {
		through = nil
		if f.degree == 2 && n.op == opMul && a.steady(n.args[0]) && a.steady(n.args[1]) {
			return n
		}
	}
	args, kept := n.args, false
	for _, t := range through {
		part := a.quadraticPart(t.node, want.times(t.factor))
		if part == nil {
			return nil
		}
		for k, arg := range n.args {
			if arg == t.node {
				args[k] = part
			}
		}
		kept = kept || !part.is(0)
	}
	moves := func(arg *node) bool { return arg != nil && a.of(arg).degree == 0 && arg.reads&^readsParam != 0 }
	switch {
	case !kept && through != nil:
		return a.number(0)
	case kept && !slices.ContainsFunc(args[:], moves):
		return a.rebuilt(n, args)
	case want != 0 && f.curvature&want == want:
		return a.number(0)
	}
	return nil
}

// steady reports whether the slopes of an affine node are the same at every profile and round.
func (a *analysis) steady(n *node) bool {
	if n.degree <= 1 && n.reads&readsRound == 0 || a.of(n).degree == 0 {
		return true
	}
	switch n.op {
	case opAdd, opSub:
		return a.steady(n.args[0]) && a.steady(n.args[1])
	case opSum:
		return n.fixedRange() && a.steady(n.args[0])
	case opMul, opMask:
		return n.args[0].reads&^readsParam == 0 && a.steady(n.args[1])
	}
	return false
}

// rebuilt returns a node like n with other arguments.
func (g *graph) rebuilt(n *node, args [4]*node) *node {
	switch {
	case args == n.args:
		return n
	case n.op == opLoad:
		return g.load(n.array, args[0], args[1])
	case n.reduces():
		return g.reduce(n.op, args[0], args[1], args[2], args[3])
	}
	return g.apply(n.op, args[0], args[1])
}

// A coefficient is that of one coordinate in a linear form.
type coefficient struct {
	coordinate int
	value      float64
}

// concaveQuadratic reports whether a payoff that is a quadratic polynomial is concave.
// It factors the Hessian in blocks, such as one for each hour.
func (p *Payoff) concaveQuadratic() bool {
	type entry struct {
		row, column int
		value       float64
	}
	const maxEntries = 1 << 22
	var entries []entry
	groups := sparse.NewPartition(p.size) // one for each block
	root := func(k int) int32 { return groups.First(int32(k)) }
	origin := make([]float64, p.size)
	p.Enclose(make([]float64, p.size), make([]float64, p.size), origin, origin)
	for k, s := range p.steps {
		if s.op != opMul || p.steps[s.a].op == opNumber || p.steps[s.b].op == opNumber {
			continue
		}
		left, right := p.linearForm(nil, s.a, -p.adjoints[k].low), p.linearForm(nil, s.b, 1)
		if len(entries)+len(left)*len(right) > maxEntries {
			return false
		}
		for _, x := range left {
			for _, y := range right {
				entries = append(entries, entry{x.coordinate, y.coordinate, x.value * y.value})
				groups.Join(int32(x.coordinate), int32(y.coordinate))
			}
		}
	}
	places, sizes, blocks := make([]int, p.size), make([]int, p.size), make([][]float64, p.size)
	for k := range places {
		places[k] = sizes[root(k)]
		sizes[root(k)]++
	}
	for _, e := range entries {
		b := root(e.row)
		if n := sizes[b]; n*n > maxEntries {
			return false
		} else if blocks[b] == nil {
			blocks[b] = make([]float64, n*n)
		}
		blocks[b][places[e.row]*sizes[b]+places[e.column]] += e.value
		blocks[b][places[e.column]*sizes[b]+places[e.row]] += e.value
	}
	for b, block := range blocks {
		if block != nil && !dense.Semidefinite(block, sizes[b]) {
			return false
		}
	}
	return true
}

// linearForm appends the coefficients of an affine step, times a scale.
func (p *Payoff) linearForm(form []coefficient, k int, scale float64) []coefficient {
	switch s := p.steps[k]; {
	case k < p.size:
		return append(form, coefficient{k, scale})
	case s.op != opNumber:
		for side, arg := range [...]int{s.a, s.b} {
			if slope := s.op.slope(side, p.ranges[s.a], p.ranges[s.b], p.ranges[k]).low; slope != 0 && p.steps[arg].op != opNumber {
				form = p.linearForm(form, arg, scale*slope)
			}
		}
	}
	return form
}
