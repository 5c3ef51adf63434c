// Package formula turns payoffs, losses and constraints, written as text, into
// vector code for their values and exact derivatives.
//
// Text is parsed into syntax trees, and these are bound to nodes: scalar expressions
// with open indices, called axes. Derivatives are nodes too. A [Program] computes
// each sum, and each term that several players share, once into a table, and
// then the rest for a block of players at a time. Whatever is constant is
// computed while compiling, and that includes every param that is not varied.
//
// A [Jacobian] differentiates any expressions, in the actions or in the varied
// params. That of the players' gradients holds the game's second derivatives, and
// that of a [Scope.WeightedGradient] is a weighted Hessian.
package formula

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/param"
)

// A Scope holds the names that some formulas share. It is not safe for
// concurrent use; the programs that it compiles are.
type Scope struct {
	*graph
	names       map[string]value
	definitions map[string]*definition
	uniform     map[string]bool // the parameters whose one entry or row stands for all
	families    []*array
	size        int       // of a profile
	unpriced    int       // the coordinates that end it and pay no prices: the weights of a [Lifted] model
	varied      []float64 // the given values of the varied params
}

// NewScope returns a scope that knows the parameters. Those named in vary are read
// from each [Point], in that order and row by row; the others are constants. Its
// errors are keyed by name.
func NewScope(params map[string]param.Array, vary ...string) (*Scope, error) {
	s := &Scope{graph: newGraph(), names: map[string]value{}, definitions: map[string]*definition{}, uniform: map[string]bool{}}
	offsets := map[string]int{}
	for _, name := range vary {
		if _, ok := params[name]; !ok {
			return nil, param.Errorf(name, "there is no such param to vary%s", spelling.Suggest(name, slices.Sorted(maps.Keys(params))))
		}
		if _, twice := offsets[name]; twice {
			return nil, param.Errorf(name, "is named twice among the params to vary")
		}
		offsets[name], s.varied = len(s.varied), append(s.varied, params[name].Values...)
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		values, columns := params[name].Values, max(params[name].Columns, 1)
		if len(values) == 0 || len(values)%columns != 0 {
			return nil, param.Errorf(name, "%d numbers do not fill rows of %d", len(values), columns)
		}
		if err := param.Finite.Check(name, values...); err != nil {
			return nil, err
		}
		offset, varied := offsets[name]
		a := newInput(readsParam, offset, len(values)/columns, columns)
		if !varied {
			a = newTable(slices.Clone(values), columns)
		}
		if err := s.define(name, s.whole(a)); err != nil {
			return nil, param.At(name, err)
		}
		s.uniform[name] = len(values) == columns
	}
	return s, nil
}

// Params returns the values that the varied params were given, as a [Point] holds them.
func (s *Scope) Params() []float64 { return slices.Clone(s.varied) }

func (s *Scope) define(name string, v value) error {
	err := s.checkName(name)
	if err == nil {
		s.names[name] = v
	}
	return err
}

func (s *Scope) taken(name string) bool {
	_, named := s.names[name]
	return named || s.definitions[name] != nil
}

func (s *Scope) checkName(name string) error {
	switch {
	case !isName(name) || name == "in":
		return fmt.Errorf("%q cannot be a name in a formula; use letters, digits and _, starting with a letter", name)
	case name == "i" || name == "t":
		return fmt.Errorf("%q is taken: in formulas i is one's own index and t is the round", name)
	case s.taken(name):
		return fmt.Errorf("%q is taken; players, params and the entries of let each need a name of their own", name)
	}
	return nil
}

// Family names the next part of the profile: count actions of size numbers each.
// With a count of 0 it is one action, which takes no player's index.
func (s *Scope) Family(name string, count, size int) error {
	a := newInput(readsAction, s.size, max(count, 1), size)
	s.families, s.size = append(s.families, a), s.size+a.rows*size
	if count == 0 {
		return s.define(name, s.row(s.whole(a), s.number(0)))
	}
	return s.define(name, s.whole(a))
}

// An Expr has a value for each player of a family, for each of their coordinates,
// or for each entry of a formula that belongs to no player.
type Expr struct {
	scope  *Scope
	node   *node
	family *array  // or nil
	axes   []*node // two or more; a number stands for an axis of extent 1
}

// Shape returns the rows and columns of e's values, which are stored row by row.
func (e Expr) Shape() (rows, columns int) {
	return max(e.axes[0].extent, 1), int(entries(open(e.axes[1:])))
}

// Size returns the number of e's values.
func (e Expr) Size() int {
	rows, columns := e.Shape()
	return rows * columns
}

// Expression reads a formula that belongs to no player. It may be a vector or a matrix.
func (s *Scope) Expression(text string) (e Expr, err error) {
	defer catch(&err, text)
	return s.entries(s.newBinder("this formula", nil, true).bind(parseTerm(text))), nil
}

// entries returns the expression for all of v's entries.
func (s *Scope) entries(v value) Expr {
	p, q := s.axis(entryDepth, v.length(0)), s.axis(entryDepth+1, v.length(1))
	return Expr{s, s.entry(v, p, q), nil, []*node{p, q}}
}

// Payoff reads the payoff of each player i of a family, given by its position.
func (s *Scope) Payoff(text string, family int) (e Expr, err error) {
	defer catch(&err, text)
	a := s.families[family]
	player := s.axesOf(a)[0]
	return Expr{s, s.objective(text, player), a, []*node{player, s.number(0)}}, nil
}

// Loss reads a function of the first family, which is one action, for each agent
// i of a fleet. It returns the loss of the agent named in a [Point], and the mean
// of all agents' losses.
func (s *Scope) Loss(text string, agents int) (own, mean Expr, err error) {
	defer catch(&err, text)
	agent, zero := s.axis(agentDepth, agents), s.number(0)
	n := s.objective(text, agent)
	own = Expr{s, s.substitute(n, agent, s.intern(term{op: opAgent})), s.families[0], []*node{zero, zero}}
	mean = own
	mean.node = s.div(s.total(n, agent), s.number(float64(agents)))
	return own, mean, nil
}

// parseTerm reads a formula that makes no comparison.
func parseTerm(text string) *syntax {
	sides, comparisons, clauses := parse(text)
	if len(comparisons) > 0 {
		fail(comparisons[0].offset, "only a constraint may compare; for a kink, use min or max")
	}
	if len(clauses) > 0 {
		fail(clauses[0].offset, "only a constraint may end in a range; for a vector, write [f for j in a..b]")
	}
	return sides[0]
}

func (s *Scope) objective(text string, i *node) *node {
	src := parseTerm(text)
	v := s.newBinder("", i, true).bind(src)
	if len(v.shape) > 0 {
		fail(src.offset, "the formula must give one number, but this is %v; pick an entry, as in q[i], or add them with sum", v)
	}
	return s.entry(v, nil, nil)
}

// overCoordinates returns n as an expression for each coordinate of a family.
func (s *Scope) overCoordinates(n *node, a *array) Expr {
	axes := s.axesOf(a)
	return Expr{s, n, a, axes[:]}
}

// Negated returns −e.
func (e Expr) Negated() Expr {
	e.node = e.scope.scale(-1, e.node)
	return e
}

// Gradient returns each row's derivative of e in its own action, whoever owns it.
func (e Expr) Gradient() (_ Expr, err error) {
	defer catch(&err, "")
	return e.scope.overCoordinates(e.scope.gradient(e.node, e.family), e.family), nil
}

// WeightedGradient returns, for each family, the gradient of the sum of the
// expressions' values, each times its entry of a [Point]'s Weights. With
// constraints and their multipliers, that is their part in a Lagrangian's gradient.
func (s *Scope) WeightedGradient(exprs ...Expr) (gradients []Expr, err error) {
	defer catch(&err, "")
	return s.charges(s.weighted(exprs), nil), nil
}

// Affine reports whether e is seen, from its form, to be affine in the profile.
func (e Expr) Affine() bool { return e.node.degree < nonlinear }

// Varies reports whether e depends on the round.
func (e Expr) Varies() bool { return e.node.reads&readsRound != 0 }

// Smooth reports whether e is free of kinks and steps in the profile.
func (e Expr) Smooth() bool { return !e.node.kinked }

// Separable reports whether each kink and step of e is seen, from its form, to
// depend on at most one of a player's own coordinates.
func (e Expr) Separable() bool {
	own := func(n *node) bool { return n.op == opLoad && n.array == e.family }
	return e.family.columns == 1 || e.Smooth() || !slices.ContainsFunc(reachable(readsActions, e.node), func(kink *node) bool {
		if !nonsmooth(kink) {
			return false
		}
		parts := reachable(readsActions, kink)
		first := slices.IndexFunc(parts, own)
		return first >= 0 && (slices.ContainsFunc(parts[first+1:], own) || slices.ContainsFunc(parts, (*node).reduces))
	})
}

func readsActions(n *node) bool { return n.reads&readsAction != 0 }

func nonsmooth(n *node) bool { return readsActions(n) && piecewise(n) }

func piecewise(n *node) bool {
	return slices.Contains([]op{opAbs, opMin, opMax, opArgmax, opFloor, opMod, opSign}, n.op)
}
