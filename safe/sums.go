package safe

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// sums holds all that least squares needs of some samples, each a vector of
// features w and its readings y. In one slice, so that sets of samples add and
// travel as they are: the count, Σw·wᵀ, Σw·yᵀ and Σy².
type sums []float64

func (p *Plan) sumsLen() int { return 1 + p.features*(p.features+p.rows) + p.rows }

func (p *Plan) newSums() sums { return make(sums, p.sumsLen()) }

func (s sums) count() float64 { return s[0] }

// parts returns views: cross has a row for each feature.
func (s sums) parts(p *Plan) (gram, cross, squares []float64) {
	i := 1 + p.features*p.features
	j := i + p.features*p.rows
	return s[1:i], s[i:j], s[j:]
}

func (s sums) add(p *Plan, w, y []float64) {
	gram, cross, squares := s.parts(p)
	s[0]++
	for i, weight := range w {
		kernel.Axpy(row(gram, i, len(w)), weight, w)
		kernel.Axpy(row(cross, i, len(y)), weight, y)
	}
	kernel.AddProduct(squares, 1, y, y)
}

// Up to linear samples, each one is a grade. From there on a grade is 1/linear more.
const linear = 32

// grade numbers counts of samples on a scale on which each step is 3% more. Members
// estimate, and pass sums on, once for each grade. The schedule thus never depends
// on the noise in the readings, which the argument for safety needs.
func grade(count float64) int {
	if count <= linear {
		return int(count)
	}
	return linear + int(linear*math.Log(count/linear))
}

// nextGrade returns the least count whose grade is above that of count.
func nextGrade(count float64) float64 {
	if count < linear {
		return count + 1
	}
	return max(count+1, math.Ceil(linear*math.Exp(float64(grade(count)+1-linear)/linear)))
}
