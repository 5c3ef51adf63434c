package vi

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// Unbounded says that some actions grew without limit.
type Unbounded struct {
	Coordinates []int
}

func (*Unbounded) Error() string { return "the actions grow without limit" }

// runaway returns the error for actions that have grown vastly since they were x.
func (m *path) runaway(x []float64) error {
	var u Unbounded
	far := m.size() / 1e6
	for j, w := range m.now.w[:m.actions] {
		bound := m.upper[j]
		if w < 0 {
			bound = m.lower[j]
		}
		if math.IsInf(bound, 0) && math.Abs(w-x[j]) > far {
			u.Coordinates = append(u.Coordinates, j)
		}
	}
	if len(u.Coordinates) == 0 {
		return ErrStalled
	}
	return &u
}

// Conflict returns rows of the game's constraints that no actions in the players' sets
// meet together, the most broken first, or nil if it finds none. They are those that
// stay broken where the sum of squared violations is least, which it seeks from the
// profile x. For convex rows that is a proof.
func (p *Program) Conflict(ctx context.Context, x []float64) []int {
	if p.system.Len() == 0 {
		return nil
	}
	q, err := New(withoutPayoffs(p.game, *p.system), p.round, func(v, _ []float64, _ int) { clear(v) }, x)
	if err != nil {
		return nil
	}
	q.elastic = true
	crew := q.newCrew()
	defer crew.Close()
	m, err := q.run(ctx, crew, x)
	if err != nil {
		return nil
	}
	// Where the rows can only just be met, violations are near the root of the error.
	type breach struct {
		row  int
		size float64
	}
	var breaches []breach
	for k := q.setRows; k < len(q.sides); k++ {
		j, side := q.actions+k, q.sides[k].above
		if m.now.y[k] < 0 {
			side = q.sides[k].below
		}
		over, after := max(m.v[j]-q.upper[j], q.lower[j]-m.v[j]), m.give(j)*math.Abs(m.now.y[k]+m.step.y[k])
		if over > 1e-9*m.unit[j] && math.Abs(after-over) < over/10 && side != none {
			breaches = append(breaches, breach{int(side), over / m.unit[j]})
		}
	}
	slices.SortStableFunc(breaches, func(a, b breach) int { return cmp.Compare(float32(b.size), float32(a.size)) })
	var rows []int
	for _, b := range breaches {
		rows = append(rows, b.row)
	}
	return rows
}

// withoutPayoffs returns the game in which all players only share the constraints.
func withoutPayoffs(g *problem.Problem, system constraint.System) *problem.Problem {
	indifferent, n := *g, system.Jacobian.Columns
	system.Owners, system.Players = nil, nil
	zero := &sparse.Aggregated{Direct: sparse.Matrix{Columns: n, Start: make([]int, n+1)}}
	indifferent.Affine = true
	indifferent.Constraints = func() (*constraint.System, error) { return &system, nil }
	indifferent.Jacobian = func(int) (problem.Derivative, error) {
		return func([]float64, int) *sparse.Aggregated { return zero }, nil
	}
	return &indifferent
}
