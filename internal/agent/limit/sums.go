package limit

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// Sums holds all that least squares needs of some samples, each a vector of
// features w and its readings y. In one slice, so that sets of samples add and
// travel as they are: the count, Σw·wᵀ, Σw·yᵀ and Σy².
type Sums []float64

// SumsLen returns the length of a [Sums].
func (p *Prior) SumsLen() int { return 1 + p.Features*(p.Features+p.Rows) + p.Rows }

// NewSums returns the sums of no samples.
func (p *Prior) NewSums() Sums { return make(Sums, p.SumsLen()) }

// Count returns the number of samples.
func (s Sums) Count() float64 { return s[0] }

// Parts returns views: cross has a row for each feature.
func (s Sums) Parts(p *Prior) (gram, cross, squares []float64) {
	i := 1 + p.Features*p.Features
	j := i + p.Features*p.Rows
	return s[1:i], s[i:j], s[j:]
}

// Add adds a sample.
func (s Sums) Add(p *Prior, w, y []float64) {
	gram, cross, squares := s.Parts(p)
	s[0]++
	for i, weight := range w {
		kernel.Axpy(dense.Row(gram, i, len(w)), weight, w)
		kernel.Axpy(dense.Row(cross, i, len(y)), weight, y)
	}
	kernel.AddProduct(squares, 1, y, y)
}

// Up to linear samples, each one is a grade. From there on a grade is 1/linear more.
const linear = 32

// Grade numbers counts of samples on a scale on which each step is 3% more. Members
// estimate, and pass sums on, once for each grade. The schedule thus never depends
// on the noise in the readings, which the argument for safety needs.
func Grade(count float64) int {
	if count <= linear {
		return int(count)
	}
	return linear + int(linear*math.Log(count/linear))
}

// NextGrade returns the least count whose grade is above that of count.
func NextGrade(count float64) float64 {
	if count < linear {
		return count + 1
	}
	return max(count+1, math.Ceil(linear*math.Exp(float64(Grade(count)+1-linear)/linear)))
}
