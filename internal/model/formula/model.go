package formula

import (
	"math"
	"slices"
	"sync"
)

// A Model is a game's formulas as functions that can be differentiated. It is safe
// for concurrent use, and does no work until it is asked.
type Model struct {
	Payoffs *Function // one for each row of each family, or none if a gradient was given
	Field   *Function // each player's gradient of its payoff, before prices
	Excess  *Function // by how much each constraint, as it was written, is broken
	// Charges is the gradient of the excesses weighted by a [Point]'s Weights: what
	// those prices take from the field. Its Jacobian in the actions is the
	// constraints' weighted Hessian. A player pays for the shared constraints and its own.
	Charges *Function
	Sets    []SetFunctions // for each family
	Outputs []Output

	mutex       *sync.Mutex // guards the scope and every function's results
	scope       *Scope
	constraints []Constraint
	distinct    *Function // the excesses whose slopes do not mirror another's
}

// SetFunctions give the numbers of a family's sets from the params. Each is nil
// unless it was written as a formula.
type SetFunctions struct{ Lower, Upper, Total *Function }

// An Output is a quantity to report.
type Output struct {
	Name          string
	Rows, Columns int
	*Function
}

// NewModel takes over the scope, which must not be used directly once the model is shared.
func NewModel(s *Scope, payoffs, field []Expr, constraints []Constraint) *Model {
	m, excess := &Model{mutex: new(sync.Mutex), scope: s, constraints: constraints}, make([]Expr, len(constraints))
	for k, c := range constraints {
		excess[k] = c.Excess
	}
	m.Payoffs, m.Field, m.Excess = m.Function(payoffs...), m.Function(field...), m.Function(excess...)
	m.Charges = &Function{model: m, exprs: sync.OnceValues(func() (_ []Expr, err error) {
		defer catch(&err, "")
		return s.charges(s.weighted(excess), constraints), nil
	})}
	var distinct []Expr
	for _, c := range constraints {
		if !c.mirrors {
			distinct = append(distinct, c.Excess)
		}
	}
	m.distinct = m.Function(distinct...)
	return m
}

// Output reads one more formula of the actions and the params, which belongs to no
// player, and returns it with the rows and columns of its values.
func (m *Model) Output(text string) (f *Function, rows, columns int, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	e, err := m.scope.Expression(text)
	if err != nil {
		return nil, 0, 0, err
	}
	rows, columns = e.Shape()
	return m.Function(e), rows, columns, nil
}

// A Function is a vector that depends on a [Point]. Its code and its derivatives
// are each made when they are first asked for.
type Function struct {
	model     *Model
	exprs     func() ([]Expr, error)
	program   *Program
	jacobians map[jacobianKey]*Jacobian
}

type jacobianKey struct {
	in    Variables
	limit int
}

// Function returns some expressions of the model's scope as a function.
func (m *Model) Function(exprs ...Expr) *Function {
	return &Function{model: m, exprs: func() ([]Expr, error) { return exprs, nil }}
}

// Program returns the code for f's values.
func (f *Function) Program() (*Program, error) {
	f.model.mutex.Lock()
	defer f.model.mutex.Unlock()
	exprs, err := f.exprs()
	if err == nil && f.program == nil {
		f.program, err = f.model.scope.Compile(exprs...)
	}
	return f.program, err
}

// Values returns f's values at the point.
func (f *Function) Values(at Point) ([]float64, error) {
	program, err := f.Program()
	if err != nil {
		return nil, err
	}
	values := make([]float64, program.Size())
	program.Run(values, at)
	return values, nil
}

// Bounds returns numbers between which f's values lie at every point, as their form shows.
func (f *Function) Bounds() (low, high float64) {
	f.model.mutex.Lock()
	defer f.model.mutex.Unlock()
	exprs, err := f.exprs()
	if err != nil {
		return math.Inf(-1), math.Inf(1)
	}
	low, high = math.Inf(1), math.Inf(-1)
	for _, e := range exprs {
		low, high = min(low, e.node.bounds.low), max(high, e.node.bounds.high)
	}
	return low, high
}

// Piecewise reports whether f may have a kink or a step, in the actions or the params.
func (f *Function) Piecewise() bool {
	f.model.mutex.Lock()
	defer f.model.mutex.Unlock()
	exprs, _ := f.exprs() // Program reports the error
	return slices.ContainsFunc(exprs, func(e Expr) bool {
		return slices.ContainsFunc(reachable(func(*node) bool { return true }, e.node), piecewise)
	})
}

// Jacobian is [Scope.Jacobian] for f.
func (f *Function) Jacobian(in Variables, limit int) (*Jacobian, error) {
	f.model.mutex.Lock()
	defer f.model.mutex.Unlock()
	key := jacobianKey{in, limit}
	if j, ok := f.jacobians[key]; ok {
		return j, nil
	}
	exprs, err := f.exprs()
	if err != nil {
		return nil, err
	}
	j, err := f.model.scope.Jacobian(in, limit, exprs...)
	if err != nil {
		return nil, err
	}
	if f.jacobians == nil {
		f.jacobians = map[jacobianKey]*Jacobian{}
	}
	f.jacobians[key] = j
	return j, nil
}
