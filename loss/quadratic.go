package loss

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// A QuadraticSpec describes the loss ½xᵀHx + linear·x + constant. A part that is
// left out is zero.
type QuadraticSpec struct {
	// Hessian is H: one number or one row for its diagonal, or the whole matrix.
	Hessian param.Matrix `json:"hessian,omitempty"`
	// Linear has a row for each agent, or one row or one number for all.
	Linear param.Matrix `json:"linear,omitempty"`
	// Constant has an entry for each agent.
	Constant param.Vector `json:"constant,omitzero"`
}

// A Quadratic is a quadratic loss whose Hessian all agents share, so that their
// mean costs no more than one agent's loss.
type Quadratic struct {
	size     int
	diagonal []float64 // H, if full is nil
	full     []float64 // H, made symmetric
	linear   [][]float64
	constant []float64

	meanLinear   []float64
	meanConstant float64
	convex       bool
}

// NewQuadratic returns the loss that spec describes for a fleet of agents whose
// actions have size coordinates.
func NewQuadratic(spec QuadraticSpec, agents, size int) (*Quadratic, error) {
	if err := checkShape(agents, size); err != nil {
		return nil, err
	}
	if spec.Hessian == nil && spec.Linear == nil {
		return nil, errors.New("a quadratic loss needs `hessian`, `linear` or both")
	}
	q := &Quadratic{size: size, meanLinear: make([]float64, size)}
	err := q.setHessian(spec.Hessian)
	if err != nil {
		return nil, err
	}
	if q.linear, err = linearTerms(spec.Linear, agents, size); err != nil {
		return nil, err
	}
	if q.constant, err = spec.Constant.Or(0).Expand("constant", agents, param.Finite); err != nil {
		return nil, err
	}
	for _, row := range q.linear {
		kernel.Axpy(q.meanLinear, 1/float64(len(q.linear)), row)
	}
	q.meanConstant = kernel.Sum(q.constant) / float64(agents)
	return q, nil
}

func checkShape(agents, size int) error {
	if agents < 1 || size < 1 || agents > param.MaxCoordinates/size {
		return fmt.Errorf("a loss needs from 1 to %d coordinates in all, not %d agents with %d each", param.MaxCoordinates, agents, size)
	}
	return nil
}

func (q *Quadratic) setHessian(h param.Matrix) (err error) {
	n := q.size
	if h == nil {
		h = param.Matrix{{0}}
	}
	if len(h) == 1 || isColumn(h) {
		q.diagonal, err = vectorOf(slices.Concat(h...)).Expand("hessian", n, param.Finite)
		q.convex = err == nil && slices.Min(q.diagonal) >= 0
		return err
	}
	if len(h) != n {
		return param.Errorf("hessian", "has %d rows; give %d, one row for the diagonal, or one number", len(h), n)
	}
	if err := checkRows("hessian", h, n); err != nil {
		return err
	}
	q.full = make([]float64, n*n)
	for i, row := range h {
		for j := range row {
			q.full[i*n+j] = h[i][j]/2 + h[j][i]/2
		}
	}
	q.convex = dense.Semidefinite(q.full, n)
	return nil
}

// linearTerms returns a row for each agent, or a single row for all.
func linearTerms(m param.Matrix, agents, size int) ([][]float64, error) {
	switch {
	case m == nil:
		return [][]float64{make([]float64, size)}, nil
	case size == 1 && len(m) == 1 && len(m[0]) == agents:
		return slices.Collect(slices.Chunk(slices.Clone(m[0]), 1)), param.Finite.Check("linear", m[0]...)
	case len(m) == 1:
		row, err := vectorOf(m[0]).Expand("linear", size, param.Finite)
		return [][]float64{row}, err
	case len(m) != agents:
		return nil, param.Errorf("linear", "has %d rows for %d agents; give a row for each agent, or one row for all", len(m), agents)
	}
	if err := checkRows("linear", m, size); err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(slices.Concat(m...), size)), nil
}

func checkRows(key string, m param.Matrix, size int) error {
	for i, row := range m {
		if len(row) != size {
			return param.Errorf(key+"."+strconv.Itoa(i), "has %d entries; give %d, one for each coordinate", len(row), size)
		}
		if err := param.Finite.Check(strconv.Itoa(i), row...); err != nil {
			return param.At(key, err)
		}
	}
	return nil
}

func isColumn(m param.Matrix) bool {
	return !slices.ContainsFunc(m, func(row []float64) bool { return len(row) != 1 })
}

// vectorOf lets a lone number stand for every entry.
func vectorOf(values []float64) param.Vector {
	if len(values) == 1 {
		return param.All(values[0])
	}
	return param.List(values...)
}

// Agents implements [Loss].
func (q *Quadratic) Agents() int { return len(q.constant) }

// Size implements [Loss].
func (q *Quadratic) Size() int { return q.size }

// Period returns 1: the loss does not change.
func (q *Quadratic) Period() int { return 1 }

// Convex reports whether the Hessian is positive semidefinite.
func (q *Quadratic) Convex() bool { return q.convex }

// Eval implements [Loss].
func (q *Quadratic) Eval(grad, x []float64, agent, _ int) float64 {
	return q.eval(grad, x, q.linear[min(agent, len(q.linear)-1)]) + q.constant[agent]
}

// Mean is like Eval, averaged over the agents.
func (q *Quadratic) Mean(grad, x []float64, _ int) float64 {
	return q.eval(grad, x, q.meanLinear) + q.meanConstant
}

func (q *Quadratic) eval(grad, x, linear []float64) float64 {
	x, linear = x[:q.size], linear[:q.size]
	value := 0.0
	for k, at := range x {
		var curved float64
		if q.full == nil {
			curved = q.diagonal[k] * at
		} else {
			curved = kernel.Dot(x, q.full[k*q.size:])
		}
		value += at * (curved/2 + linear[k])
		if grad != nil {
			grad[k] = curved + linear[k]
		}
	}
	return value
}
