// Package formula turns payoffs, losses and linear constraints, written as text,
// into vector code for their values and exact derivatives.
//
// Text is parsed into phrases, and these are bound to nodes: scalar expressions
// with open indices, called axes. Derivatives are nodes too. A [Program] computes
// each sum, and each term that several players share, once into a table, and
// then the rest for a block of players at a time. Whatever is constant is
// computed while compiling.
package formula

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tatonne/tatonne/param"
)

// A Scope holds the names that some formulas share. It is not safe for
// concurrent use; the programs that it compiles are.
type Scope struct {
	*graph
	names    map[string]value
	uniform  map[string]bool // the parameters whose one entry or row stands for all
	families []*array
	size     int // of a profile
}

// NewScope returns a scope that knows the parameters. Its errors are keyed by name.
func NewScope(params map[string]param.Array) (*Scope, error) {
	s := &Scope{graph: newGraph(), names: map[string]value{}, uniform: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		values, columns := params[name].Values, max(params[name].Columns, 1)
		if len(values) == 0 || len(values)%columns != 0 {
			return nil, param.Errorf(name, "%d numbers do not fill rows of %d", len(values), columns)
		}
		if err := param.Finite.Check(name, values...); err != nil {
			return nil, err
		}
		if err := s.define(name, s.whole(newTable(slices.Clone(values), columns))); err != nil {
			return nil, param.At(name, err)
		}
		s.uniform[name] = len(values) == columns
	}
	return s, nil
}

func (s *Scope) define(name string, v value) error {
	_, taken := s.names[name]
	switch {
	case !isName(name) || name == "in":
		return fmt.Errorf("%q cannot be a name in a formula; use letters, digits and _, starting with a letter", name)
	case name == "i" || name == "t":
		return fmt.Errorf("%q is taken: in formulas i is one's own index and t is the round", name)
	case taken:
		return fmt.Errorf("%q is taken; players and params each need a name of their own", name)
	}
	s.names[name] = v
	return nil
}

// Family names the next part of the profile: count actions of size numbers each.
// With a count of 0 it is one action, which takes no player's index.
func (s *Scope) Family(name string, count, size int) error {
	a := &array{rows: max(count, 1), columns: size, offset: s.size, bounds: anything()}
	s.families, s.size = append(s.families, a), s.size+a.rows*size
	if count == 0 {
		return s.define(name, s.row(s.whole(a), s.number(0)))
	}
	return s.define(name, s.whole(a))
}

// An Expr has a value for each player of a family, or for each of their coordinates.
type Expr struct {
	scope  *Scope
	node   *node
	family *array
	axes   [2]*node
}

// Payoff reads the payoff of each player i of a family, given by its position.
func (s *Scope) Payoff(text string, family int) (e Expr, err error) {
	defer catch(&err, text)
	a := s.families[family]
	player := s.axesOf(a)[0]
	return Expr{s, s.objective(text, player), a, [2]*node{player, s.number(0)}}, nil
}

// Loss reads a function of the first family, which is one action, for each agent
// i of a fleet. It returns the loss of the agent named in a [Point], and the mean
// of all agents' losses.
func (s *Scope) Loss(text string, agents int) (own, mean Expr, err error) {
	defer catch(&err, text)
	agent, zero := s.axis(agentDepth, agents), s.number(0)
	n := s.objective(text, agent)
	own = Expr{s, s.substitute(n, agent, s.intern(term{op: opAgent})), s.families[0], [2]*node{zero, zero}}
	mean = own
	mean.node = s.div(s.total(n, agent), s.number(float64(agents)))
	return own, mean, nil
}

func (s *Scope) objective(text string, i *node) *node {
	sides, comparisons := parse(text)
	if len(comparisons) > 0 {
		fail(comparisons[0].offset, "only a shared constraint may compare; for a kink, use min or max")
	}
	b := binder{Scope: s, locals: map[string]value{"i": scalar(i), "t": scalar(s.intern(term{op: opRound}))}}
	v := b.bind(sides[0])
	if len(v.shape) > 0 {
		fail(sides[0].offset, "the formula must give one number, but this is %v; pick an entry, as in q[i], or add them with sum", v)
	}
	return s.entry(v, nil, nil)
}

// Negated returns −e.
func (e Expr) Negated() Expr {
	e.node = e.scope.scale(-1, e.node)
	return e
}

// Gradient returns each player's derivative of e in its own action.
func (e Expr) Gradient() (_ Expr, err error) {
	defer catch(&err, "")
	e.node, e.axes = e.scope.gradient(e.node, e.family), e.scope.axesOf(e.family)
	return e, nil
}

// Affine reports whether e is seen, from its form, to be affine in the profile.
func (e Expr) Affine() bool { return e.node.degree < curved }

// Varies reports whether e depends on the round.
func (e Expr) Varies() bool { return e.node.reads&readsRound != 0 }

// Smooth reports whether e is free of kinks and steps in the profile.
func (e Expr) Smooth() bool { return !slices.ContainsFunc(below(e.node, moves), kinks) }

// Separable reports whether each kink and step of e is seen, from its form, to
// depend on at most one of a player's own coordinates.
func (e Expr) Separable() bool {
	own := func(n *node) bool { return n.op == opLoad && n.array == e.family }
	return e.family.columns == 1 || !slices.ContainsFunc(below(e.node, moves), func(kink *node) bool {
		if !kinks(kink) {
			return false
		}
		parts := below(kink, moves)
		first := slices.IndexFunc(parts, own)
		return first >= 0 && (slices.ContainsFunc(parts[first+1:], own) || slices.ContainsFunc(parts, (*node).reduces))
	})
}

func moves(n *node) bool { return n.reads&readsAction != 0 }

func kinks(n *node) bool {
	return moves(n) && slices.Contains([]op{opAbs, opMin, opMax, opArgmax, opFloor, opMod, opSign}, n.op)
}
