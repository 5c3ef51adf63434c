// Package kkt solves the linear systems of Newton's method on a constrained game:
//
//	(H + diag(primal))·u + Pᵀ·w = a
//	A·u − diag(dual)·w = b
//
// H need not be symmetric, and is a sum of matrices that are sparse but for a few
// aggregates, which become further unknowns. A has the constraints' slopes, and P
// those on which their prices are paid.
package kkt

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/lu"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// A Term is a part of H, with its sign.
type Term struct {
	*sparse.Aggregated
	Sign float64
}

// Blocks are the matrices of a system. Their values may change, but not their patterns.
type Blocks struct {
	Terms []Term
	Rows  *sparse.Matrix     // A
	Paid  []float64          // the values of P, in the pattern of A
	Fixed func(row int) bool // whether a row's values never change

	// Row k of A is rather row Source[k] of Whole, unless that is negative or Source is nil.
	Whole  *sparse.Aggregated
	Source []int32
}

func (b *Blocks) whole(row int) bool { return b.Source != nil && b.Source[row] >= 0 }

// ShortRow is the most entries of a row whose unknown is eliminated beforehand.
const ShortRow = 3

// A System holds the factors for one pair of diagonals after another. It serves one goroutine.
type System struct {
	Blocks
	factors     *lu.Solver
	short, long []int32 // rows of A
	links       []link  // the other rows
	size        int     // of the reduced system: u, the aggregates, the links' unknowns, and then the long rows' w

	// The places among values of the diagonal, of what the blocks give, and of the
	// short rows' outer products.
	diagonal, given, products []int32

	loaded, values []float64
	weights        []float64 // the short rows' reciprocals of dual
	x              []float64
}

// New analyses the blocks' patterns. No factorisation may take more multiplications
// than the limit; see [lu.Solver].
func New(ctx context.Context, crew *team.Team, b Blocks, limit float64) (*System, error) {
	s := &System{Blocks: b, size: b.Rows.Columns}
	given, products := 0, 0
	for _, t := range b.Terms {
		s.size += t.Aggregates.Rows()
	}
	if b.Whole != nil {
		s.size += b.Whole.Aggregates.Rows()
	}
	s.classify()
	for _, k := range s.short {
		length := b.Rows.Start[k+1] - b.Rows.Start[k]
		products += length * length
	}
	s.size += 2*len(s.links) + len(s.long)
	s.eachGiven(func(_, _ int32, _ float64) { given++ })
	count := s.size + given + products
	if count > math.MaxInt32 {
		return nil, lu.ErrFill
	}
	if err := memory.Check("forming the equations", 36*float64(count)); err != nil {
		return nil, err
	}
	rows, columns := s.entries(count)
	m, places := sparse.Assemble(s.size, s.size, rows, columns)
	s.diagonal, s.given, s.products = places[:s.size], places[s.size:s.size+given], places[s.size+given:]
	s.values, s.loaded = m.Values, make([]float64, len(m.Values))
	s.weights, s.x = make([]float64, len(s.short)), make([]float64, s.size)
	var err error
	if s.factors, err = lu.NewSolver(ctx, crew, &m, limit); err != nil {
		return nil, err
	}
	return s, nil
}

// entries lists the reduced system's entries, in the order of their places.
func (s *System) entries(count int) (rows, columns []int32) {
	rows, columns = make([]int32, 0, count), make([]int32, 0, count)
	add := func(i, j int32, _ float64) { rows, columns = append(rows, i), append(columns, j) }
	for i := range int32(s.size) {
		add(i, i, 0)
	}
	s.eachGiven(add)
	for _, k := range s.short {
		index, _ := s.Rows.Row(int(k))
		for _, i := range index {
			for _, j := range index {
				add(i, j, 0)
			}
		}
	}
	return rows, columns
}

// eachGiven visits the entries of the reduced system that depend on the blocks alone.
func (s *System) eachGiven(visit func(i, j int32, value float64)) {
	n := int32(s.Rows.Columns)
	first, next := n, n // the unknown of the present matrix's first aggregate, and the next free one
	row := func(i int32, v sparse.Vector, sign float64) {
		for e, j := range v.Index {
			if j >= n {
				j += first - n
			}
			visit(i, j, sign*v.Values[e])
		}
	}
	aggregates := func(a *sparse.Aggregated) {
		first = next
		for k := range a.Aggregates.Rows() {
			row(next, a.Aggregates.Vector(k), 1)
			visit(next, next, -1)
			next++
		}
	}
	for _, t := range s.Terms {
		aggregates(t.Aggregated)
		for i := range t.Direct.Rows() {
			row(int32(i), t.Direct.Vector(i), t.Sign)
		}
	}
	if s.Whole != nil {
		aggregates(s.Whole)
	}
	s.eachLinked(next, visit)
	next += 2 * int32(len(s.links))
	for _, k := range s.long {
		slopes := s.Rows.Vector(int(k))
		for e, j := range slopes.Index {
			visit(j, next, s.Paid[s.Rows.Start[k]+e])
		}
		if s.whole(int(k)) {
			slopes = s.Whole.Direct.Vector(int(s.Source[k]))
		}
		row(next, slopes, 1)
		next++
	}
}

// Load reads the blocks' values. Call it before the first [System.Factor], and
// whenever they have changed.
func (s *System) Load() {
	clear(s.loaded)
	next := 0
	s.eachGiven(func(_, _ int32, value float64) {
		s.loaded[s.given[next]] += value
		next++
	})
}

// Regularisation is what a diagonal needs, in its own units, to be factorised without pivoting.
const Regularisation = 1e-10

// linked returns the place of the first link's unknowns.
func (s *System) linked() int { return s.size - len(s.long) - 2*len(s.links) }

// Factor factorises the system with these diagonals, of which dual must be positive.
// An infinite entry removes its equation, and holds its unknown at 0. The response of a
// fixed row is about how far a unit of its w moves its value.
func (s *System) Factor(ctx context.Context, crew *team.Team, primal, dual []float64, response func(row int) float64) error {
	values, a := s.values, s.Rows
	copy(values, s.loaded)
	for j, d := range primal[:a.Columns] {
		values[s.diagonal[j]] += d
	}
	for i, place := range s.diagonal[s.size-len(s.long):] {
		values[place] = -dual[s.long[i]]
	}
	for i, places := 0, s.diagonal[s.linked():]; i < len(s.links); i++ {
		l := &s.links[i]
		l.weight = 1 / dual[l.row]
		values[places[2*i]], values[places[2*i+1]] = l.weight+Regularisation/response(l.row), -Regularisation*response(l.row)
	}
	next := 0
	for i, k := range s.short {
		lo, hi, weight := a.Start[k], a.Start[k+1], 1/dual[k]
		s.weights[i] = weight
		for _, paid := range s.Paid[lo:hi] {
			for _, slope := range a.Values[lo:hi] {
				values[s.products[next]] += weight * paid * slope
				next++
			}
		}
	}
	return s.factors.Factor(ctx, crew)
}

// Solve replaces the right sides a and b by u and w; if transposed, by the
// solution of the transposed system.
func (s *System) Solve(crew *team.Team, a, b []float64, transposed bool) {
	x, n, start, index := s.x, s.Rows.Columns, s.Rows.Start, s.Rows.Index
	slopes, paid, long := s.Rows.Values, s.Paid, s.x[s.size-len(s.long):]
	if transposed {
		slopes, paid = paid, slopes
	}
	copy(x, a[:n])
	clear(x[n:])
	for i, k := range s.long {
		long[i] = b[k]
	}
	for i, l := range s.links {
		x[s.linked()+2*i] = l.weight * b[l.row]
	}
	for i, k := range s.short {
		scale := s.weights[i] * b[k]
		for e := start[k]; e < start[k+1]; e++ {
			x[index[e]] += scale * paid[e]
		}
	}
	s.factors.Solve(crew, x, transposed)
	copy(a, x[:n])
	for i, k := range s.long {
		b[k] = long[i]
	}
	for i, l := range s.links {
		b[l.row] = l.weight * (x[s.linked()+2*i] - b[l.row])
	}
	crew.Runs(len(s.short), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			k := s.short[i]
			sum := -b[k]
			for e := start[k]; e < start[k+1]; e++ {
				sum += slopes[e] * x[index[e]]
			}
			b[k] = s.weights[i] * sum
		}
	})
}
