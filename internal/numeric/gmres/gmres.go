// Package gmres solves linear systems that are known only by their products, by Saad's
// flexible form of the generalised minimal residual method.
package gmres

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A System is a square matrix.
type System struct {
	// Multiply writes the product with u to dst, or reports false to give up.
	Multiply func(dst, u []float64) bool
	// Inverse, unless it is nil, writes nearly the solution for u to dst.
	Inverse func(dst, u []float64)
}

// A Solver holds workspace for systems of one size. Its zero value is ready for use.
type Solver struct{ basis, steered [][]float64 }

// Directions returns how many directions a system of some size has memory for.
func Directions(size int) int { return min(max(2e7/size, 10), 400) }

// Solve writes to x the solution for b, once it leaves a share of b that is within the goal
// or has taken the most directions. It returns that share, which is 1 if x is of no use.
func (s *Solver) Solve(x, b []float64, a System, goal float64, most int) float64 {
	norm := dense.Norm(b)
	if norm == 0 {
		clear(x)
		return 0
	}
	vector := func(list *[][]float64, n int) []float64 {
		if n == len(*list) {
			*list = append(*list, make([]float64, len(x)))
		}
		return (*list)[n]
	}
	var (
		triangle  [][]float64 // the columns of the Hessenberg matrix, rotated
		rotations [][2]float64
		target    = []float64{norm}
		moves     [][]float64
	)
	kernel.Affine(vector(&s.basis, 0), 1/norm, b, 0)
	for n := 0; n < most && math.Abs(target[n]) > goal*norm; n++ {
		next, move := vector(&s.basis, n+1), s.basis[n]
		if a.Inverse != nil {
			move = vector(&s.steered, n)
			a.Inverse(move, s.basis[n])
		}
		if !a.Multiply(next, move) {
			return 1
		}
		column, below := dense.Orthonormalize(next, s.basis[:n+1])
		for i, r := range rotations {
			column[i], column[i+1] = r[0]*column[i]+r[1]*column[i+1], r[0]*column[i+1]-r[1]*column[i]
		}
		pivot := math.Hypot(column[n], below)
		cos, sin := column[n]/pivot, below/pivot
		column[n] = pivot
		triangle, rotations, moves = append(triangle, column), append(rotations, [2]float64{cos, sin}), append(moves, move)
		target = append(target[:n], cos*target[n], -sin*target[n])
	}
	clear(x)
	for n, column := range slices.Backward(triangle) {
		weight := target[n] / column[n]
		kernel.Axpy(target[:n], -weight, column)
		kernel.Axpy(x, weight, moves[n])
	}
	if !kernel.Finite(x) {
		return 1
	}
	return math.Abs(target[len(triangle)]) / norm
}
