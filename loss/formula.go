package loss

import (
	"cmp"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// A FormulaSpec describes a loss that is written as text, in the language of
// docs/formulas.md.
type FormulaSpec struct {
	// Minimize is the loss of agent i at the action x in round t.
	Minimize string `json:"minimize"`
	// Params holds whatever else the formula names.
	Params map[string]param.Array `json:"params,omitempty"`
}

// A Formula is a loss that was written as text, with its exact gradient.
type Formula struct {
	agents, size   int
	own, mean      differentiable
	varies, convex bool
}

// NewFormula returns the loss that spec describes for a fleet of agents whose
// actions have size coordinates.
func NewFormula(spec FormulaSpec, agents, size int) (*Formula, error) {
	if err := checkShape(agents, size); err != nil {
		return nil, err
	}
	scope, err := formula.NewScope(spec.Params)
	if err != nil {
		return nil, param.At("params", err)
	}
	if scope.Family("x", 0, size) != nil {
		return nil, param.Errorf("params.x", "x is the action; give this another name")
	}
	own, mean, err := scope.Loss(spec.Minimize, agents)
	if err != nil {
		return nil, param.At("minimize", err)
	}
	f := &Formula{agents: agents, size: size, varies: own.Varies()}
	if err := cmp.Or(f.own.compile(scope, own), f.mean.compile(scope, mean)); err != nil {
		return nil, param.At("minimize", err)
	}
	f.convex = mean.Convex() || f.mean.convexQuadratic(size)
	return f, nil
}

// Agents implements [Loss].
func (f *Formula) Agents() int { return f.agents }

// Size implements [Loss].
func (f *Formula) Size() int { return f.size }

// Period returns 0 if the formula uses t, and otherwise 1.
func (f *Formula) Period() int {
	if f.varies {
		return 0
	}
	return 1
}

// Convex reports whether the formula shows the mean loss to be convex.
func (f *Formula) Convex() bool { return f.convex }

// Eval implements [Loss].
func (f *Formula) Eval(grad, x []float64, agent, t int) float64 {
	return f.own.eval(grad, formula.Point{Profile: x, Agent: agent, Round: t})
}

// Mean is like Eval, averaged over the agents.
func (f *Formula) Mean(grad, x []float64, t int) float64 {
	return f.mean.eval(grad, formula.Point{Profile: x, Round: t})
}

// A differentiable is a compiled function of the action.
type differentiable struct {
	value, gradient *formula.Program
	quadratic       bool // and the same in every round
}

func (d *differentiable) compile(scope *formula.Scope, e formula.Expr) error {
	gradient, err := e.Gradient()
	if err != nil {
		return err
	}
	d.quadratic = e.Smooth() && gradient.Affine() && !gradient.Varies()
	if d.value, err = scope.Compile(e); err != nil {
		return err
	}
	d.gradient, err = scope.Compile(gradient)
	return err
}

func (d *differentiable) eval(grad []float64, at formula.Point) float64 {
	if grad != nil {
		d.gradient.Run(grad, at)
	}
	return d.value.Value(at)
}

// convexQuadratic tests the Hessian of a quadratic, such as dot(x, dot(A, x)),
// whose form does not show whether it is convex.
func (d *differentiable) convexQuadratic(size int) bool {
	const (
		largest = 1000
		far     = 0x1p100 // where rounding drops the linear terms
	)
	if !d.quadratic || size > largest {
		return false
	}
	x, origin, hessian := make([]float64, size), make([]float64, size), make([]float64, size*size)
	d.gradient.Run(origin, formula.Point{Profile: x})
	for k := range x {
		row := hessian[k*size:][:size]
		x[k] = far
		d.gradient.Run(row, formula.Point{Profile: x})
		x[k] = 0
		kernel.Sub(row, row, origin)
		kernel.Affine(row, 1/far, row, 0)
	}
	return kernel.Finite(hessian) && dense.Semidefinite(hessian, size)
}
