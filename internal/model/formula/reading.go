package formula

// A Reading is a quantity that limits bound, with a value for each player of a family.
type Reading struct {
	Expr
	Convex, Concave bool // as far as its form shows
}

// Readings reads a formula of the actions and the round, for each player i of a family
// or, if that is [Shared], for nobody. It returns a reading for each of its entries.
func (m *Model) Readings(text string, family int) (readings []Reading, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	defer catch(&err, text)
	s, src := m.scope, parseTerm(text)
	b, player := s.newBinder("a fleet's reading", nil, true), s.number(0)
	if family != Shared {
		player = s.axesOf(s.families[family])[0]
		b = s.newBinder("", player, true)
	}
	v := b.bind(src)
	if len(v.shape) > 1 {
		fail(src.offset, "a reading is a number, or a vector with one for each limit, but this is %v", v)
	}
	for k := range v.length(0) {
		e := Expr{s, s.entry(v, s.number(float64(k)), nil), nil, []*node{player, s.number(0)}}
		if !readsActions(e.node) {
			fail(src.offset, "this reading does not depend on any action")
		}
		readings = append(readings, Reading{e, e.Affine() || e.Convex(), e.Affine() || e.Negated().Convex()})
	}
	return readings, nil
}
