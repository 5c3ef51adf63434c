package safe

import "github.com/tatonne/tatonne/internal/kernel"

// extra is one agent's side of EXTRA (Shi, Ling, Wu and Yin, 2015) on the loss
// Σ|A·w − y|² + ridge·|A|². With P the mixing matrix, it takes the published
// two-step recursion in its summed form:
//
//	A ← P·A − step·∇l(A) + C,   C ← C + ½(P − I)·A
//
// The corrections C add up to zero over the fleet, so the moves add up to
// −step·Σ∇l, which is what lets a stop be certified.
type extra struct {
	features   int
	hessian    []float64 // Σw·wᵀ plus the ridge
	moment     []float64 // Σy·wᵀ, a row for each limit
	correction []float64
}

func newExtra(features, rows int) extra {
	return extra{features, make([]float64, features*features), make([]float64, rows*features), make([]float64, rows*features)}
}

// load takes the loss from samples. The ridge spares the intercept.
func (e *extra) load(p *Plan, s sums, ridge float64) {
	gram, cross, _ := s.parts(p)
	copy(e.hessian, gram)
	for i := range e.features {
		if i < p.dim {
			e.hessian[i*e.features+i] += ridge
		}
		for k, v := range row(cross, i, p.rows) {
			e.moment[k*e.features+i] = v
		}
	}
}

// advance writes the iterate after a, given pull = (P − I)·A.
func (e *extra) advance(next, a, pull []float64, step float64) {
	for k := range len(a) / e.features {
		kernel.MatVec(row(next, k, e.features), e.hessian, row(a, k, e.features))
	}
	kernel.Sub(next, e.moment, next)
	kernel.Affine(next, 2*step, next, 0)
	kernel.Add(next, next, e.correction)
	kernel.Add(next, next, pull)
	kernel.Add(next, next, a)
	kernel.Axpy(e.correction, 0.5, pull)
}
