package learn

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

func entropicMirror(sets set.Family) (Mirror, error) {
	switch s := sets.(type) {
	case set.Boxes:
		return logistic{s}, nil
	case set.Simplices:
		return newSoftmax(s.Shape, s.Total, math.Inf(-1)), nil
	case set.Budgets:
		return newSoftmax(s.Shape, s.Total, 0), nil
	default:
		return nil, param.Errorf("regularizer", "entropic works on boxes, simplices and budgets; use euclidean on other sets")
	}
}

// softmax is the entropic mirror map onto simplices and budgets. What a player
// leaves unspent is one more coordinate with a fixed score: 0 on a budget, and
// −∞ on a simplex.
type softmax struct {
	shape   set.Layout
	total   []float64
	unspent float64
	weights []float64 // workspace: one for each coordinate, then each player's unspent
}

func newSoftmax(shape set.Layout, total []float64, unspent float64) *softmax {
	return &softmax{shape, total, unspent, make([]float64, shape.Size()+shape.Players())}
}

func (m *softmax) Map(x, y []float64) {
	rows, rest := kernel.RowsOf(m.shape), m.weights[len(y):]
	rows.Lower(m.weights, rest, y, m.unspent)
	kernel.Exp(m.weights, m.weights)
	rows.Share(x, m.weights, m.total, rest)
}

func (m *softmax) Scores(y, x []float64) bool {
	for i, total := range m.total {
		scores, actions, unit := m.shape.Of(y, i), m.shape.Of(x, i), total
		if total == 0 {
			clear(scores)
			continue
		}
		if m.unspent == 0 {
			unit -= kernel.Sum(actions)
		}
		kernel.Affine(scores, 1/unit, actions, 0)
		kernel.Log(scores, scores)
	}
	return kernel.Finite(y)
}

func (m *softmax) Coupling(f, p, y []float64) {
	for i := range f {
		f[i] = divergence(m.shape.Of(p, i), m.shape.Of(y, i), m.total[i], m.unspent)
	}
}

// logistic is the entropic mirror map onto boxes: each coordinate is a budget.
type logistic struct{ set.Boxes }

func (m logistic) Map(x, y []float64) { kernel.Logistic(x, y, m.Lower, m.Upper) }

func (m logistic) Scores(y, x []float64) bool {
	for k := range y {
		y[k] = 0
		if m.Lower[k] < m.Upper[k] {
			y[k] = math.Log((x[k] - m.Lower[k]) / (m.Upper[k] - x[k]))
		}
	}
	return kernel.Finite(y)
}

func (m logistic) Coupling(f, p, y []float64) {
	for i := range f {
		f[i] = 0
		for k := m.Shape.Offset(i); k < m.Shape.Offset(i+1); k++ {
			f[i] += divergence([]float64{p[k] - m.Lower[k]}, y[k:k+1], m.Upper[k]-m.Lower[k], 0)
		}
	}
}

// divergence returns Σ p ln(p/x) for x the softmax of y, the unspent part included.
// It works from y, which stays finite where x underflows.
func divergence(p, y []float64, total, unspent float64) float64 {
	top := max(slices.Max(y), unspent)
	mass := math.Exp(unspent - top)
	for _, score := range y {
		mass += math.Exp(score - top)
	}
	term := func(p, score float64) float64 {
		if p <= 0 || math.IsInf(score, -1) {
			return 0
		}
		return p * (math.Log(p/total*mass) + (top - score))
	}
	sum := term(total-kernel.Sum(p), unspent)
	for k := range p {
		sum += term(p[k], y[k])
	}
	return sum
}
