package formula

import "slices"

// Own gives each row of a family the number of its owner, from 0. The rows of one
// owner, in whatever families, are one player, whose payoff is the sum of theirs.
func (s *Scope) Own(family int, owners []int) {
	numbers := make([]float64, len(owners))
	for row, owner := range owners {
		numbers[row] = float64(owner)
	}
	s.families[family].owners = newTable(numbers, 1)
}

// Field returns, for each of the payoffs' families, its players' gradients.
func (s *Scope) Field(payoffs ...Expr) (field []Expr, err error) {
	defer catch(&err, "")
	of := make(map[*array]*node, len(payoffs))
	for _, e := range payoffs {
		of[e.family] = e.node
	}
	partners := s.partners()
	for _, e := range payoffs {
		field = append(field, s.overCoordinates(s.playerGradient(of, e.family, partners), e.family))
	}
	return field, nil
}

// partners returns, for each owner, the positions of the families in which it has rows.
func (s *Scope) partners() map[float64][]int {
	families := map[float64][]int{}
	for f, a := range s.families {
		if a.owners == nil {
			continue
		}
		for _, owner := range a.owners.values {
			if known := families[owner]; len(known) == 0 || known[len(known)-1] != f {
				families[owner] = append(known, f)
			}
		}
	}
	return families
}

// playerGradient returns the gradient, in each row of a, of the sum of the payoffs of
// all rows of the same player. A family that is not among the payoffs has none.
func (s *Scope) playerGradient(payoffs map[*array]*node, a *array, partners map[float64][]int) *node {
	sum := s.number(0)
	if a.owners == nil {
		if payoffs[a] != nil {
			sum = s.gradient(payoffs[a], a)
		}
		return sum
	}
	var families []int
	for _, owner := range slices.Compact(slices.Sorted(slices.Values(a.owners.values))) {
		families = append(families, partners[owner]...)
	}
	slices.Sort(families)
	for _, f := range slices.Compact(families) {
		if b := s.families[f]; payoffs[b] != nil {
			sum = s.add(sum, s.ownerGradient(payoffs[b], b, a))
		}
	}
	return sum
}

// ownerGradient differentiates, in each row of a, the payoffs of the rows of b that
// have the same owner.
func (g *graph) ownerGradient(payoff *node, b, a *array) *node {
	d, zero := differentiator{g, a, g.axesOf(a), map[*node][]partial{}}, g.number(0)
	member, owner := g.axis(memberDepth, b.rows), g.load(a.owners, d.entry[0], zero)
	same := g.apply(opEqual, g.load(b.owners, member, zero), owner)
	held, sum := g.newHoldings(b.owners, a.owners), zero
	for _, p := range d.partials(g.substitute(payoff, g.axesOf(b)[0], member)) {
		switch {
		case b.rows == 1:
			sum = g.add(sum, g.mask(same, d.match(d.match(p, 0), 1).slope))
		case p.index[0] != nil && p.index[0].has(member):
			p.slope = g.mask(same, p.slope)
			sum = g.add(sum, d.match(d.match(d.collect(p, member, zero, g.last(member)), 0), 1).slope)
		default:
			sum = g.add(sum, held.total(d.match(d.match(p, 0), 1).slope, member, owner, d.entry[0]))
		}
	}
	return sum
}

// holdings lists a family's rows by owner.
type holdings struct {
	*graph
	rows, starts *array // owner o has rows[starts[o]:starts[o+1]]
}

// newHoldings has room for the owners of a second family too.
func (g *graph) newHoldings(owners, others *array) holdings {
	rows, starts := groupBy(owners.values, int(max(owners.bounds.high, others.bounds.high))+1)
	return holdings{g, rows, starts}
}

// total sums n over the members that the owner of a row holds. What does not depend
// on the row is summed once for each owner.
func (h holdings) total(n, member, owner, row *node) *node {
	if n.op == opMask && !n.args[0].has(member) {
		return h.mask(n.args[0], h.total(n.args[1], member, owner, row))
	}
	zero := h.number(0)
	over := func(n, owner *node) *node {
		first, end := h.load(h.starts, owner, zero), h.load(h.starts, h.shift(owner, 1), zero)
		return h.reduce(opSum, h.substitute(n, member, h.load(h.rows, member, zero)), member, first, h.shift(end, -1))
	}
	sum, each := zero, h.axis(ownerDepth, h.starts.rows-1)
	for _, p := range h.expand(n, member, func(n *node) bool { return !n.has(row) }, map[*node][]product{}) {
		if p.inner.has(row) || !p.inner.has(member) || owner.op == opNumber {
			sum = h.add(sum, h.mul(p.outer, over(p.inner, owner)))
		} else {
			sum = h.add(sum, h.mul(p.outer, h.reduce(opSum, over(p.inner, each), each, owner, owner)))
		}
	}
	return sum
}

// picks reports whether n is a sum of one term, which can be read from a table of its
// body that is no larger than its own.
func picks(n *node) bool {
	return n.op == opSum && n.args[2] == n.args[3] && n.args[2].bounds.indexes(n.args[1].extent) &&
		entries(n.args[0].axes) <= entries(n.axes)
}
