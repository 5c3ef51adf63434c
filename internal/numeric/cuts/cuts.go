// Package cuts projects a point onto half-spaces that are found one by one, by the
// dual active-set method of Goldfarb and Idnani (1983). It needs no feasible start,
// and says when there is no feasible point.
package cuts

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Projection is the point nearest to a target within the cuts added so far. Once
// it has grown to its work it allocates nothing.
type Projection struct {
	X []float64

	rows, upper []float64 // every cut, scaled to length 1
	scale       float64   // of the points, for telling rounding from a breach

	// The active cuts' rows are triangle·basis, with orthonormal rows in basis.
	basis, triangle, multipliers []float64
	active                       int

	rest, shares, values []float64 // workspace
}

// New returns a projection of points with so many coordinates.
func New(size int) *Projection {
	p := new(Projection)
	dense.Allocate(dense.Of(&p.X, size), dense.Of(&p.basis, size*size), dense.Of(&p.triangle, size*size),
		dense.Of(&p.multipliers, size), dense.Of(&p.rest, size), dense.Of(&p.shares, size))
	return p
}

// Start forgets all cuts, and moves to the target. Points are about scale in size.
func (p *Projection) Start(target []float64, scale float64) {
	copy(p.X, target)
	p.rows, p.upper, p.active, p.scale = p.rows[:0], p.upper[:0], 0, scale
}

// Add adds the cut row·x ≤ upper, which [Projection.Solve] then keeps.
func (p *Projection) Add(row []float64, upper float64) {
	length := kernel.Norm(row)
	if length == 0 {
		length = 1
	}
	p.rows, p.upper = append(p.rows, row...), append(p.upper, upper/length)
	dense.Scale(p.rows[len(p.rows)-len(row):], 1/length)
}

// Cut adds the tangent of a constraint that X breaks by excess, and which has that
// gradient there.
func (p *Projection) Cut(gradient []float64, excess float64) {
	p.Add(gradient, kernel.Dot(gradient, p.X)-excess)
}

// Solve moves X to the projection, and reports whether there is one.
func (p *Projection) Solve() bool {
	n := len(p.X)
	p.values = append(p.values[:0], p.upper...)
	for range 8 * (n + len(p.upper) + 1) {
		kernel.MatVec(p.values, p.rows, p.X)
		worst, excess := -1, 1e-12*p.scale
		for k, value := range p.values {
			if value-p.upper[k] > excess {
				worst, excess = k, value-p.upper[k]
			}
		}
		if worst < 0 {
			return kernel.Finite(p.X)
		}
		if !p.activate(dense.Row(p.rows, worst, n), excess) {
			return false
		}
	}
	return false
}

// activate moves onto a broken cut, and lets go of those that then hold X back.
func (p *Projection) activate(row []float64, excess float64) bool {
	n, multiplier := len(p.X), 0.0
	for {
		m := p.active
		shares := p.shares[:m]
		kernel.MatVec(shares, p.basis[:m*n], row)
		kernel.VecMat(p.rest, shares, p.basis)
		kernel.Sub(p.rest, row, p.rest)
		free, step := kernel.Dot(p.rest, p.rest), math.Inf(1)
		if free > 1e-14 && m < n {
			step = excess / free
			copy(dense.Row(p.triangle, m, n), shares)
		}
		dense.Backward(shares, p.triangle, n)
		leaving := -1
		for i, share := range shares {
			if share > 0 && p.multipliers[i] < step*share {
				step, leaving = p.multipliers[i]/share, i
			}
		}
		if math.IsInf(step, 1) {
			return false
		}
		kernel.Axpy(p.X, -step, p.rest)
		kernel.Axpy(p.multipliers[:m], -step, shares)
		multiplier, excess = multiplier+step, excess-step*free
		if leaving < 0 {
			length := math.Sqrt(free)
			kernel.Affine(dense.Row(p.basis, m, n), 1/length, p.rest, 0)
			p.triangle[m*n+m], p.multipliers[m] = length, multiplier
			p.active++
			return true
		}
		p.release(leaving)
	}
}

// release drops active cut i, and rotates the basis to keep the triangle one.
func (p *Projection) release(i int) {
	n := len(p.X)
	copy(p.triangle[i*n:], p.triangle[(i+1)*n:p.active*n])
	copy(p.multipliers[i:], p.multipliers[i+1:p.active])
	p.active--
	for j := i; j < p.active; j++ {
		length := math.Sqrt(dense.Square(p.triangle[j*n+j]) + dense.Square(p.triangle[j*n+j+1]))
		c, s := p.triangle[j*n+j]/length, p.triangle[j*n+j+1]/length
		for k := j; k < p.active; k++ {
			pair := p.triangle[k*n+j:]
			pair[0], pair[1] = c*pair[0]+s*pair[1], c*pair[1]-s*pair[0]
		}
		kernel.Rotate(dense.Row(p.basis, j, n), dense.Row(p.basis, j+1, n), c, s)
	}
}
