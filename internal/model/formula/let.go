package formula

import (
	"errors"
	"fmt"
)

// A definition is a named expression. One that uses i is bound anew for each family.
type definition struct {
	text   string
	src    *syntax
	depth  int
	values map[*node]value // by the meaning of i, or under nil if it has none
}

// A definition's sums must lie deeper than those of any formula that uses it. So the
// first has the deepest axes, and each leaves room for one more formula above it.
const (
	deepest         = 1 << 30
	depthPerFormula = 4 * maxNesting
)

// Let names an expression, which later formulas may use.
func (s *Scope) Let(name, text string) error {
	if err := s.checkName(name); err != nil {
		return err
	}
	d, err := s.newDefinition(text)
	if fault, ok := errors.AsType[*Error](err); ok && fault.personal {
		err = nil
	}
	if err == nil {
		s.definitions[name] = d
	}
	return err
}

// Output reads a formula that belongs to no player. Later formulas may use its name,
// unless that means something else already.
func (s *Scope) Output(name, text string) (Expr, error) {
	d, err := s.newDefinition(text)
	if err != nil {
		return Expr{}, err
	}
	if s.checkName(name) == nil {
		s.definitions[name] = d
	}
	return s.entries(d.values[nil]), nil
}

func (s *Scope) newDefinition(text string) (d *definition, err error) {
	defer catch(&err, text)
	d = &definition{text: text, depth: deepest - depthPerFormula*len(s.definitions), values: map[*node]value{}}
	if d.depth < 2*depthPerFormula {
		return nil, fmt.Errorf("there may be at most %d named expressions", len(s.definitions))
	}
	d.src = parseTerm(text)
	return d, s.bindFor(d, nil)
}

func (s *Scope) bindFor(d *definition, player *node) (err error) {
	defer catch(&err, d.text)
	b := s.newBinder("an output", player, true)
	b.depth = d.depth
	v, known := b.bind(d.src), map[[2]*node]*node{}
	// Without this memory, a chain of names that each use the last twice would double at every step.
	d.values[player] = value{v.shape, func(p, q *node) *node {
		if known[[2]*node{p, q}] == nil {
			known[[2]*node{p, q}] = v.at(p, q)
		}
		return known[[2]*node{p, q}]
	}}
	return nil
}

// use returns a definition's value where src names it.
func (b *binder) use(src *syntax, d *definition) value {
	if v, ok := d.values[nil]; ok {
		return v
	}
	if b.player == nil {
		b.needPlayer(src, ", which "+src.word+" uses")
	}
	if b.entry(b.locals["i"], nil, nil) != b.player {
		fail(src.offset, "%s uses the player's own i, which a range hides here; give that range another letter", src.word)
	}
	if _, ok := d.values[b.player]; !ok {
		if err := b.bindFor(d, b.player); err != nil {
			fail(src.offset, "%s does not work for this player; in its formula, %v\n  as used here:", src.word, err)
		}
	}
	return d.values[b.player]
}

// needPlayer fails at a use of i in a formula that belongs to no player.
func (b *binder) needPlayer(src *syntax, detail string) {
	panic(&Error{Offset: src.offset, Reason: b.subject + " is the same for all players, so it has no i" + detail, personal: true})
}
