package consensus

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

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
func (e *extra) load(p *limit.Prior, s limit.Sums, ridge float64) {
	gram, cross, _ := s.Parts(p)
	copy(e.hessian, gram)
	for i := range e.features {
		if i < p.Dim {
			e.hessian[i*e.features+i] += ridge
		}
		for k, v := range dense.Row(cross, i, p.Rows) {
			e.moment[k*e.features+i] = v
		}
	}
}

// precondition multiplies all gradients by the inverse of a positive definite matrix
// that the whole fleet shares, which is EXTRA in other coordinates. It returns the
// least and greatest eigenvalue of the Hessian's half there.
func (e *extra) precondition(by *mat.SymDense) (least, greatest float64) {
	f := e.features
	var eigen mat.EigenSym
	if !eigen.Factorize(by, true) {
		return 0, 0
	}
	var root, scaled mat.Dense // root·rootᵀ is the inverse
	eigen.VectorsTo(&root)
	root.Apply(func(_, j int, v float64) float64 { return v / math.Sqrt(eigen.RawValues()[j]) }, &root)

	hessian, moment := mat.NewDense(f, f, e.hessian), mat.NewDense(len(e.moment)/f, f, e.moment)
	scaled.Product(root.T(), hessian, &root)
	hessian.Product(&root, root.T(), hessian)
	moment.Product(moment, &root, root.T())
	return extremes(mat.NewSymDense(f, scaled.RawMatrix().Data))
}

// extremes returns the least and the greatest eigenvalue, or zeros if it fails.
func extremes(m *mat.SymDense) (least, greatest float64) {
	var eigen mat.EigenSym
	if !eigen.Factorize(m, false) {
		return 0, 0
	}
	values := eigen.RawValues()
	return values[0], values[len(values)-1]
}

// advance writes the iterate after a, given pull = (P − I)·A.
func (e *extra) advance(next, a, pull []float64, step float64) {
	for k := range len(a) / e.features {
		kernel.MatVec(dense.Row(next, k, e.features), e.hessian, dense.Row(a, k, e.features))
	}
	kernel.Sub(next, e.moment, next)
	kernel.Affine(next, 2*step, next, 0)
	kernel.Add(next, next, e.correction)
	kernel.Add(next, next, pull)
	kernel.Add(next, next, a)
	kernel.Axpy(e.correction, 0.5, pull)
}
