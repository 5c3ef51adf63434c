package lu

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/gmres"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/numeric/team"
)

// A Solver solves systems in one matrix, whose values may change. It factorises the matrix
// if that is cheap. Where the factors would fill in, as those of a random network do, it
// factorises a part, and has that steer GMRES: the border, a forest of the strongest other
// entries (Vaidya's preconditioner), and all that are strong if they are few enough. If that
// does not converge it pays for the whole after all.
//
// It serves one goroutine.
type Solver struct {
	matrix *sparse.Matrix
	limit  float64
	whole  *LU // or nil

	part        *LU                    // of the entries that were kept
	factorWhole func(*team.Team) error // under the context of the last Factor
	failure     error                  // of that
	scale       []float64              // gives each diagonal entry the size 1; 0 if it is infinite
	scaled      sparse.Matrix
	b           []float64
	krylov      gmres.Solver
}

// NewSolver analyses the pattern of a square matrix, which it keeps. No factorisation may take
// more multiplications than the limit.
func NewSolver(ctx context.Context, crew *team.Team, m *sparse.Matrix, limit float64) (*Solver, error) {
	s := &Solver{matrix: m, limit: limit}
	var err error
	if s.whole, err = Analyze(ctx, crew, m, min(s.cheap(), limit)); err != nil && !errors.Is(err, ErrFill) {
		return nil, err
	}
	return s, nil
}

// cheap returns about how many multiplications the iterations would take.
func (s *Solver) cheap() float64 { return 1e8 + 2000*float64(len(s.matrix.Index)) }

// Factor takes in the matrix's values, as [LU.Factor] does. It fails with [ErrFill] once
// a system has proved too hard for GMRES, and too dense for the limit.
func (s *Solver) Factor(ctx context.Context, crew *team.Team) error {
	switch {
	case errors.Is(s.failure, ErrFill):
		return s.failure
	case s.whole != nil:
		return s.whole.Factor(ctx, crew, s.matrix.Values)
	}
	s.failure, s.factorWhole = nil, func(crew *team.Team) (err error) {
		if s.whole, err = Analyze(ctx, crew, s.matrix, s.limit); err != nil {
			return err
		}
		return s.Factor(ctx, crew)
	}
	s.equilibrate()
	const strong, fewInARow = 0.01, 4
	forest := s.forest()
	kept, err := s.keep(forest, strong), ErrFill
	if len(kept.Index) <= fewInARow*kept.Rows() {
		s.part, err = Analyze(ctx, crew, kept, s.cheap()/20)
	}
	if errors.Is(err, ErrFill) {
		kept = s.keep(forest, math.Inf(1))
		s.part, err = Analyze(ctx, crew, kept, s.limit)
	}
	if err != nil {
		return err
	}
	return s.part.Factor(ctx, crew, kept.Values)
}

// equilibrate writes the scaled matrix, without its zeros. A held unknown gets a row of the identity.
func (s *Solver) equilibrate() {
	m, n := s.matrix, s.matrix.Rows()
	s.scale = slices.Grow(s.scale[:0], n)[:n]
	for i := range n {
		index, values := m.Row(i)
		if e, ok := slices.BinarySearch(index, int32(i)); ok && values[e] != 0 {
			s.scale[i] = 1 / math.Sqrt(math.Abs(values[e]))
		} else {
			s.scale[i] = 1
		}
	}
	a := &s.scaled
	a.Columns, a.Start, a.Index, a.Values = n, a.Start[:0], a.Index[:0], a.Values[:0]
	for i, scale := range s.scale {
		index, values := m.Row(i)
		for e, j := range index {
			value := scale * values[e] * s.scale[j]
			if scale == 0 && int(j) == i {
				value = 1
			}
			if value != 0 {
				a.Index, a.Values = append(a.Index, j), append(a.Values, value)
			}
		}
		a.Append(nil, nil)
	}
}

// forest reports, for each entry of the scaled matrix, whether it is on the diagonal, in the
// border, or in a heaviest spanning forest of the rest, by Kruskal's rule.
func (s *Solver) forest() []bool {
	type edge struct {
		i, j     int32
		strength float64
	}
	a, n := &s.scaled, s.scaled.Rows()
	inBorder, chosen, edges := make([]bool, n), make([]bool, len(a.Index)), make([]edge, 0, len(a.Index))
	for _, i := range borderOf(a) {
		inBorder[i] = true
	}
	for i := range int32(n) {
		for e := a.Start[i]; e < a.Start[i+1]; e++ {
			j := a.Index[e]
			if chosen[e] = i == j || inBorder[i] || inBorder[j]; !chosen[e] {
				edges = append(edges, edge{i, j, math.Abs(a.Values[e])})
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(b.strength, a.strength) })
	choose := func(i, j int32) {
		index, _ := a.Row(int(i))
		if e, ok := slices.BinarySearch(index, j); ok {
			chosen[a.Start[i]+e] = true
		}
	}
	trees := sparse.NewPartition(n)
	for _, e := range edges {
		if trees.Join(e.i, e.j) {
			choose(e.i, e.j)
			choose(e.j, e.i)
		}
	}
	return chosen
}

// keep returns the chosen entries of the scaled matrix, with all that are larger than the least.
func (s *Solver) keep(chosen []bool, least float64) *sparse.Matrix {
	a, kept := &s.scaled, &sparse.Matrix{Columns: s.scaled.Columns}
	for i := range a.Rows() {
		for e := a.Start[i]; e < a.Start[i+1]; e++ {
			if chosen[e] || math.Abs(a.Values[e]) > least {
				kept.Index, kept.Values = append(kept.Index, a.Index[e]), append(kept.Values, a.Values[e])
			}
		}
		kept.Append(nil, nil)
	}
	return kept
}

// Solve is as [LU.Solve].
func (s *Solver) Solve(crew *team.Team, x []float64, transposed bool) {
	if s.whole != nil {
		s.whole.Solve(crew, x, transposed)
		return
	}
	const goal, enough = 1e-8, 1e-3
	system := gmres.System{
		Multiply: func(dst, u []float64) bool {
			if transposed {
				clear(dst)
				s.scaled.AddMulT(dst, u)
			} else {
				s.scaled.Mul(dst, u)
			}
			return true
		},
		Inverse: func(dst, u []float64) {
			copy(dst, u)
			s.part.Solve(crew, dst, transposed)
		},
	}
	s.b = append(s.b[:0], x...)
	kernel.Mul(x, x, s.scale)
	left := s.krylov.Solve(x, x, system, goal, min(gmres.Directions(len(x)), 150))
	if kernel.Mul(x, x, s.scale); left <= enough || s.failure != nil {
		return
	}
	if s.failure = s.factorWhole(crew); s.failure == nil {
		copy(x, s.b)
		s.whole.Solve(crew, x, transposed)
	}
}
