package formula

import (
	"cmp"
	"slices"

	"github.com/tatonne/tatonne/param"
)

// Shared stands for the family of a constraint that binds all players.
const Shared = -1

// A Constraint is one comparison of a formula. It says that each value of Excess is
// at most 0, or that it is 0.
type Constraint struct {
	Excess   Expr
	Equation bool

	Name   string
	Family int    // whose own it is, or Shared
	Side   string // in a <= f <= b, "lower" or "upper"
	// Shape has the extent of each of its ranges, and then of its value. An own
	// constraint has that many values for each row of its family in turn.
	Shape []int
	First []int // the first value of each range, or 0 where that varies

	key, text string
	offset    int  // of the comparison
	mirrors   bool // its slopes are minus those of the constraint before it
}

// Constraints reads a formula for each player i of a family, or for all if that is
// [Shared]. It returns a constraint for each comparison. The key goes with its errors,
// now and later.
func (s *Scope) Constraints(key, name, text string, family int) ([]Constraint, error) {
	constraints, err := s.comparisons(Constraint{Name: name, Family: family, key: key, text: text})
	return constraints, param.At(key, err)
}

func (s *Scope) comparisons(common Constraint) (constraints []Constraint, err error) {
	defer catch(&err, common.text)
	trees, comparisons, clauses := parse(common.text)
	if len(comparisons) == 0 {
		fail(len(common.text), "a constraint needs <=, >= or ==, as in sum(q) <= 60")
	}
	b, axes := s.newBinder("a shared constraint", nil, false), []*node{}
	if common.Family != Shared {
		axes = append(axes, s.axesOf(s.families[common.Family])[0])
		b = s.newBinder("a constraint", axes[0], false)
	}
	present := s.number(1) // 0 where a condition fails, and beyond the end of a range whose length varies
	for _, src := range clauses {
		if src.args == nil {
			zero := s.number(0)
			b, present = b.over(src, zero, zero, zero, zero)
			continue
		}
		first, last := b.ends(src.args)
		width := b.width(first, last)
		most := b.span(width).high
		if most < 0 {
			return nil, nil
		}
		axis := s.axis(b.depth, terms(src.args[1], most))
		inner, holds := b.over(src, s.add(axis, first), axis, s.number(0), width)
		b, present = inner, s.mask(present, s.mask(s.apply(opAtMost, axis, width), holds))
		axes, common.Shape, common.First = append(axes, axis), append(common.Shape, int(most)+1), append(common.First, int(first.number()))
	}
	sides := b.inside(trees)
	fixed := func(k int) bool { return !readsActions(s.entries(sides[k]).node) }
	for k, src := range comparisons {
		c := common
		c.offset, c.Equation = src.offset, src.word[0] == '='
		c.compare(b, src, sides[k], sides[k+1], axes, present)
		if len(comparisons) == 2 && comparisons[0].word == comparisons[1].word && !c.Equation {
			if c.Side = "upper"; (k == 0) == (src.word == "<=") {
				c.Side = "lower"
			}
			c.mirrors = len(constraints) == 1 && fixed(0) && fixed(2) && c.Excess.Size() == constraints[0].Excess.Size()
		}
		if !present.is(0) {
			constraints = append(constraints, c)
		}
	}
	return constraints, nil
}

// compare gives c its excess, which has the axes and then those of the two sides.
func (c *Constraint) compare(b *binder, src *syntax, small, large value, axes []*node, present *node) {
	switch src.word {
	case "<", ">":
		fail(src.offset, "write %s=, since play may end on the limit", src.word)
	case ">=":
		small, large = large, small
	}
	v := b.combine(src.offset, opSub, small, large)
	p, q := b.axis(b.depth, v.length(0)), b.axis(b.depth+1, v.length(1))
	excess, axes := b.mask(present, b.entry(v, p, q)), open(append(axes[:len(axes):len(axes)], p, q))
	switch {
	case excess.reads&readsRound != 0:
		fail(src.offset, "%s is the same in all rounds, so it has no t", b.subject)
	case entries(axes) > param.MaxCoordinates:
		fail(src.offset, "this makes %.3g constraints, and the limit is %d", entries(axes), param.MaxCoordinates)
	case !c.Equation: // an absent row is slack
		excess = b.add(excess, b.shift(present, -1))
	}
	for len(axes) < 2 {
		axes = append(axes, b.number(0))
	}
	c.Excess, c.Shape = Expr{b.Scope, excess, nil, axes}, append(c.Shape[:len(c.Shape):len(c.Shape)], v.shape...)
}

// refuse returns an error that points at the comparison.
func (c Constraint) refuse(reason string) error {
	return param.At(c.key, &Error{Text: c.text, Offset: c.offset, Reason: reason})
}

// weighted returns each expression with its values times their entries of a [Point]'s Weights.
func (s *Scope) weighted(exprs []Expr) []Expr {
	products, offset := make([]Expr, len(exprs)), 0
	for k, e := range exprs {
		weight := s.load(newInput(readsWeight, offset, e.Size(), 1), s.position(e.axes), s.number(0))
		products[k], offset = Expr{s, s.mul(weight, e.node), nil, e.axes}, offset+e.Size()
	}
	return products
}

// charges returns, for each family, the gradient of the sum of the values of the
// expressions that it pays for. With no constraints to say otherwise, all pay for all.
func (s *Scope) charges(exprs []Expr, constraints []Constraint) []Expr {
	shared, own := s.number(0), map[*array]*node{}
	for k, e := range exprs {
		n, owned := e.node, constraints != nil && constraints[k].Family != Shared
		for k, axis := range slices.Backward(e.axes) {
			switch {
			case axis.op != opAxis || owned && axis.depth == playerDepth:
			case axis.depth < entryDepth: // a gradient takes the player's and the coordinate's axes for its own
				entry := s.axis(entryDepth+k, axis.extent)
				n = s.total(s.substitute(n, axis, entry), entry)
			default:
				n = s.total(n, axis)
			}
		}
		if owned {
			a := s.families[constraints[k].Family]
			own[a] = s.add(cmp.Or(own[a], s.number(0)), n)
		} else {
			shared = s.add(shared, n)
		}
	}
	gradients, partners := make([]Expr, len(s.families)), s.partners()
	for f, a := range s.families {
		charge := s.number(0)
		if a.offset < s.size-s.unpriced {
			charge = s.add(s.gradient(shared, a), s.playerGradient(own, a, partners))
		}
		gradients[f] = s.overCoordinates(charge, a)
	}
	return gradients
}
