package vi

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/model/problem"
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
// meet together, the most broken first, or nil if it finds none. They are among those
// that stay broken where the sum of squared violations is least, which it seeks from the
// profile x. It proves the conflict, provided that the rows are convex.
func (p *Program) Conflict(ctx context.Context, x []float64) []int {
	if p.system.Len() == 0 {
		return nil
	}
	shared := *p.system
	shared.Owners, shared.Players = nil, nil
	q, err := New(withoutPayoffs(p.game), &shared, p.round, func(v, _ []float64, _ int) { clear(v) }, x)
	if err != nil {
		return nil
	}
	q.elastic = true
	crew := q.newCrew()
	defer crew.Close()
	m, _ := q.run(ctx, crew, x, false)
	if !m.begun || ctx.Err() != nil {
		return nil
	}
	// The least set of the heaviest rows that makes a proof is the clearest.
	rows, weights := m.breaches()
	for count := 1; ; count = count*3/2 + 1 {
		if count = min(count, len(rows)); m.refutes(rows[:count], weights) {
			return rows[:count]
		} else if count == len(rows) {
			return nil
		}
	}
}

// breaches returns the broken rows of the game, the heaviest first, and a weight for every row.
func (m *path) breaches() (rows []int, weights []float64) {
	weights = make([]float64, m.system.Len())
	sizes := make([]float32, len(weights)) // coarse, so that like rows keep their order
	for k := m.setRows; k < len(m.sides); k++ {
		j, side := m.actions+k, m.sides[k].above
		if m.now.y[k] < 0 {
			side = m.sides[k].below
		}
		if side != none && (m.v[j] > m.upper[j] || m.v[j] < m.lower[j]) {
			weights[side] = math.Abs(m.now.y[k])
			rows, sizes[side] = append(rows, int(side)), float32(weights[side]*m.unit[j])
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	return rows, weights
}

// refutes reports whether a weighted sum of some rows' tangents is broken all over the
// players' sets, by more than rounding. That is Farkas's certificate of infeasibility.
func (m *path) refutes(rows []int, weights []float64) bool {
	n := m.actions
	x, pull, terms := slices.Clone(m.now.w[:n]), make([]float64, n), make([]float64, n)
	m.game.Sets().Project(x, x)
	if m.tangent.MoveTo(x); m.wholeAt != nil {
		m.whole = m.wholeAt(x)
	}
	excess, rounding, chosen := 0.0, 0.0, make([]float64, len(weights))
	for _, k := range rows {
		chosen[k] = -weights[k]
		excess, rounding = excess+weights[k]*m.tangent.Excess(k, x), rounding+weights[k]*math.Abs(m.tangent.Upper[k])
		index, slopes := m.tangent.Row(k)
		for e, j := range index {
			terms[j] += math.Abs(weights[k] * slopes[e])
		}
	}
	m.addRows(pull, chosen)
	for j := range pull {
		rounding += terms[j] * math.Abs(x[j])
		// A slope that has cancelled must not count over a vast or endless range.
		if math.Abs(pull[j]) <= 1e-6*terms[j] || !m.tangent.Exact() && math.Abs(pull[j])*m.unit[j] <= 1e-6*excess/float64(n) {
			excess -= math.Abs(pull[j]) * m.unit[j]
			pull[j] = 0
		}
	}
	return excess-m.game.Sets().Gap(pull, x) > 1e-11*rounding
}

// withoutPayoffs returns the game in which all players are indifferent.
func withoutPayoffs(g *problem.Problem) *problem.Problem {
	indifferent, n := *g, g.Sets().Size()
	zero := &sparse.Aggregated{Direct: sparse.Matrix{Columns: n, Start: make([]int, n+1)}}
	indifferent.Affine = true
	indifferent.Jacobian = func(int) (problem.Derivative, error) {
		return func([]float64, int) *sparse.Aggregated { return zero }, nil
	}
	return &indifferent
}
