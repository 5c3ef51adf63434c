package learn

import (
	"cmp"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A Regularizer is the geometry h of mirror descent.
type Regularizer string

// The regularizers. The default is Euclidean.
const (
	Euclidean Regularizer = "euclidean" // h = |x|²/2, on any set
	Entropic  Regularizer = "entropic"  // h = Σ x ln x, on boxes, simplices and budgets
)

// A Mirror turns the scores y of a family's players into their actions
// C(y) = argmax ⟨y, x⟩ − h(x). It is not safe for concurrent use.
type Mirror interface {
	// Map writes C(y) to x.
	Map(x, y []float64)
	// Scores writes to y scores that map to x, and reports whether there are any.
	Scores(y, x []float64) bool
	// Coupling writes each player's Fenchel coupling h(p) − ⟨p, y⟩ + h*(y) to f:
	// the energy that the proofs of convergence drive to 0.
	Coupling(f, p, y []float64)
}

func (r Regularizer) check() error {
	return param.OneOf("regularizer", cmp.Or(r, Euclidean), Euclidean, Entropic)
}

// Mirror returns the regularizer's mirror map onto the sets.
func (r Regularizer) Mirror(sets set.Family) (Mirror, error) {
	if r == Entropic {
		return entropicMirror(sets)
	}
	return projection{sets}, r.check()
}

// projection is the Euclidean mirror map.
type projection struct{ sets set.Family }

func (m projection) Map(x, y []float64) { m.sets.Project(x, y) }

func (m projection) Scores(y, x []float64) bool {
	copy(y, x)
	return true
}

func (m projection) Coupling(f, p, y []float64) {
	shape, x := m.sets.Layout(), make([]float64, len(y))
	m.Map(x, y)
	for i := range f {
		f[i] = 0
		for k := shape.Offset(i); k < shape.Offset(i+1); k++ {
			f[i] += (x[k] - p[k]) * ((x[k]-p[k])/2 + (y[k] - x[k]))
		}
	}
}
