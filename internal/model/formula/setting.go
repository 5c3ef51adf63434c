package formula

import "slices"

// Bound reads a formula of the params and i that gives a number, perhaps infinite,
// for each coordinate of each player of a family.
func (s *Scope) Bound(text string, family int) (e Expr, err error) {
	defer catch(&err, text)
	a := s.families[family]
	return s.setting(text, a, s.axesOf(a)[1]), nil
}

// Total is like [Scope.Bound], with one number for each player.
func (s *Scope) Total(text string, family int) (e Expr, err error) {
	defer catch(&err, text)
	return s.setting(text, s.families[family], s.number(0)), nil
}

func (s *Scope) setting(text string, a *array, coordinate *node) Expr {
	player := s.axesOf(a)[0]
	b, src := s.newBinder("a set", player, false), parseTerm(text)
	b.bound = true
	n := b.spread(src, player, coordinate)
	switch {
	case n.reads&readsAction != 0:
		fail(src.offset, "this cannot depend on the players' actions; write such a limit under constraints")
	case n.reads&readsRound != 0:
		fail(src.offset, "a set is the same in all rounds, so it has no t")
	}
	return Expr{s, n, nil, []*node{player, coordinate}}
}

// Direction reads the gradient of each player i of a family, given in place of a payoff.
func (s *Scope) Direction(text string, family int) (e Expr, err error) {
	defer catch(&err, text)
	a := s.families[family]
	axes := s.axesOf(a)
	return s.overCoordinates(s.newBinder("", axes[0], true).spread(parseTerm(text), axes[0], axes[1]), a), nil
}

// spread binds a formula for one player's coordinates, or for those of all players.
func (b *binder) spread(src *syntax, player, coordinate *node) *node {
	v, count, size := b.bind(src), max(player.extent, 1), max(coordinate.extent, 1)
	vector, personal := slices.Equal(v.shape, []int{size}), b.entries(v).node.has(player)
	switch {
	case vector && count == size && !personal && b.bound:
		fail(src.offset, "these %d entries may be one for each player or one for each coordinate; write v[i] for the first, or [v] for the second", size)
	case vector || len(v.shape) == 0:
		return b.entry(v, coordinate, nil)
	case v.length(1) == size && (v.length(0) == 1 || v.length(0) == count && !personal):
		return b.entry(v, player, coordinate)
	}
	want := newValue([]int{size}, nil).String()
	if size > 1 {
		want = "a number or " + want
	}
	fail(src.offset, "this must give %s for each player, but it is %v; pick the player's own entry, as in c[i]", want, v)
	return nil
}
