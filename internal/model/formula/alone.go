package formula

import (
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// alone returns the excess of an own constraint as a function of one action, that of
// the row named by a [Point]'s Agent, which is then the whole profile. It reports
// false unless the formula reads no other action.
func (s *Scope) alone(c Constraint) (Expr, bool) {
	family := s.families[c.Family]
	player, action, zero := s.axesOf(family)[0], newInput(readsAction, 0, 1, family.columns), s.number(0)
	private, done := true, map[*node]*node{}
	var visit func(*node) *node
	visit = func(n *node) *node {
		if n == nil || !readsActions(n) {
			return n
		}
		if _, ok := done[n]; !ok {
			switch a := visit(n.args[0]); {
			case n.op == opLoad && n.array.reads == readsAction:
				private, done[n] = private && n.array == family && a == player, s.load(action, zero, visit(n.args[1]))
			case n.op == opLoad:
				done[n] = s.load(n.array, a, visit(n.args[1]))
			case n.reduces():
				done[n] = s.reduce(n.op, a, n.args[1], n.args[2], n.args[3])
			default:
				done[n] = s.apply(n.op, a, visit(n.args[1]))
			}
		}
		return done[n]
	}
	n, axes := visit(c.Excess.node), slices.Clone(c.Excess.axes)
	if player.op == opAxis {
		n, axes[0] = s.substitute(n, player, s.intern(term{op: opAgent})), zero
	}
	return Expr{s, n, nil, axes}, private
}

// aloneFunction returns the code for [Scope.alone], or nil unless c is own, nonlinear and reads no other action.
func (m *Model) aloneFunction(c Constraint) *rowFunction {
	if c.Family == Shared || c.Excess.Affine() {
		return nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	e, private := m.scope.alone(c)
	if !private {
		return nil
	}
	// Both have succeeded for all rows together; were one to fail, c would be priced.
	program, err := m.scope.Compile(e)
	if err != nil {
		return nil
	}
	jacobian, err := m.scope.jacobian(readsAction, m.scope.families[c.Family].columns, NoLimit, []Expr{e})
	if err != nil {
		return nil
	}
	f := &rowFunction{program: program, jacobian: jacobian}
	for k := range int32(e.Size()) {
		if f.rows = append(f.rows, systemRow{k, k, 1, 1}); c.Equation {
			f.rows = append(f.rows, systemRow{k, k, -1, -1})
		}
	}
	return f
}

// aloneRows returns a [constraint.System]'s Alone.
func (m *Model) aloneRows(params []float64) func(int) *constraint.System {
	makers, ends := make([]func() *rowFunction, len(m.constraints)), make([]int, len(m.constraints)+1)
	for n, c := range m.constraints {
		makers[n], ends[n+1] = sync.OnceValue(func() *rowFunction { return m.aloneFunction(c) }), ends[n]+c.Rows()
	}
	return func(k int) *constraint.System {
		n, _ := slices.BinarySearch(ends[1:], k+1)
		f := makers[n]()
		if k -= ends[n]; f == nil || k%len(f.rows) != 0 {
			return nil
		}
		columns := m.scope.families[m.constraints[n].Family].columns
		at := Point{Profile: make([]float64, columns), Params: params, Agent: k / len(f.rows)}
		s := &constraint.System{Jacobian: sparse.Matrix{Columns: columns}, Upper: make([]float64, len(f.rows))}
		f.define(s, at)
		return s
	}
}
