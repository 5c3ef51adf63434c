package constraint

import (
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// IsLinear reports whether row k is known to be ⟨Jacobian's row, x⟩ ≤ Upper everywhere.
func (s *System) IsLinear(k int) bool { return s.Nonlinear == nil || s.Linear != nil && s.Linear[k] }

// Subset returns the system of some rows, with their owners.
func (s *System) Subset(rows []int) *System {
	sub := &System{Jacobian: sparse.Matrix{Columns: s.Jacobian.Columns}, Players: s.Players}
	sub.Name = func(k int) string { return s.RowName(rows[k]) }
	for _, k := range rows {
		sub.Append(s.Jacobian.Vector(k), s.Upper[k])
		if s.Owners != nil {
			sub.Owners = append(sub.Owners, s.Owners[k])
		}
	}
	if !slices.ContainsFunc(sub.Owners, func(o Owner) bool { return o.Hi-o.Lo < s.Jacobian.Columns }) {
		sub.Owners, sub.Players = nil, nil
	}
	if !slices.ContainsFunc(rows, func(k int) bool { return !s.IsLinear(k) }) {
		return sub
	}
	type workspace struct{ value, slopes []float64 }
	pool := sync.Pool{New: func() any { return &workspace{make([]float64, s.Len()), make([]float64, len(s.Jacobian.Index))} }}
	sub.Nonlinear = func(value, slopes, x []float64) {
		all := pool.Get().(*workspace)
		defer pool.Put(all)
		s.Nonlinear(all.value, all.slopes, x)
		for n, k := range rows {
			value[n] = all.value[k]
			copy(slopes[sub.Jacobian.Start[n]:], all.slopes[s.Jacobian.Start[k]:s.Jacobian.Start[k+1]])
		}
	}
	return sub
}

// Shifted returns the rows for points that have so many more coordinates in front.
func (s *System) Shifted(offset int) *System {
	shifted := &System{Jacobian: s.Jacobian, Upper: s.Upper}
	shifted.Jacobian.Columns, shifted.Jacobian.Index = s.Jacobian.Columns+offset, slices.Clone(s.Jacobian.Index)
	for e := range shifted.Jacobian.Index {
		shifted.Jacobian.Index[e] += int32(offset)
	}
	if s.Nonlinear != nil {
		shifted.Nonlinear = func(value, slopes, x []float64) { s.Nonlinear(value, slopes, x[offset:]) }
	}
	return shifted
}
