package sparse

import (
	"math"
	"slices"
)

// An Aggregated matrix is sparse apart from what passes through some aggregates,
// such as the sum of all players' actions. It maps x to y by
//
//	s = Aggregates·(x, s),   y = Direct·(x, s),
//
// where each aggregate depends only on x and on the aggregates before it. So a
// linear system in the matrix is a sparse system with s as further unknowns.
//
// Its products use workspace, so it serves one goroutine.
type Aggregated struct {
	Direct, Aggregates Matrix // both have a column for each of x, and then of s

	extended []float64 // (x, s)
}

// Split returns the matrix whose aggregates are the first rows of m, and whose
// Direct is the rest. It shares m's entries.
func Split(m Matrix, aggregates int) *Aggregated {
	cut, start := m.Start[aggregates], slices.Clone(m.Start[aggregates:])
	for i := range start {
		start[i] -= cut
	}
	return &Aggregated{
		Aggregates: Matrix{m.Columns, m.Start[: aggregates+1 : aggregates+1], m.Index[:cut:cut], m.Values[:cut:cut]},
		Direct:     Matrix{m.Columns, start, m.Index[cut:], m.Values[cut:]},
	}
}

// Rows returns the length of y.
func (a *Aggregated) Rows() int { return a.Direct.Rows() }

// Columns returns the length of x.
func (a *Aggregated) Columns() int { return a.Direct.Columns - a.Aggregates.Rows() }

func (a *Aggregated) workspace() []float64 {
	if a.extended == nil {
		a.extended = make([]float64, a.Direct.Columns)
	}
	return a.extended
}

// Mul writes a·x to dst.
func (a *Aggregated) Mul(dst, x []float64) {
	z, n := a.workspace(), a.Columns()
	copy(z, x[:n])
	a.Aggregates.Mul(z[n:], z) // row by row, so each finds the earlier ones in place
	a.Direct.Mul(dst, z)
}

// MulT writes aᵀ·y to dst.
func (a *Aggregated) MulT(dst, y []float64) {
	z, n := a.workspace(), a.Columns()
	clear(z)
	a.Direct.AddMulT(z, y)
	for k := a.Aggregates.Rows() - 1; k >= 0; k-- {
		a.Aggregates.AddRow(z, z[n+k], k)
	}
	copy(dst, z[:n])
}

// Flatten returns the same matrix without aggregates, which may be much larger:
// [Aggregated.FlatEntries] says how large. Its pattern depends only on a's. If a
// has no aggregates, they share their entries.
func (a *Aggregated) Flatten() Matrix { return a.Flattener(nil)() }

// A Window is the columns from Lo up to Hi.
type Window struct{ Lo, Hi int }

// Windows has, for each row, where its aggregates are written out. Nil is everywhere.
type Windows []Window

func (w Windows) of(row int) Window {
	if w == nil {
		return Window{0, math.MaxInt32}
	}
	return w[row]
}

// Flattener returns a function that flattens a as its values then stand, into the same
// matrix each time. It leaves out what aggregates add to a row beyond its window.
func (a *Aggregated) Flattener(windows Windows) func() Matrix {
	if a.Aggregates.Rows() == 0 {
		return func() Matrix { return a.Direct }
	}
	n := a.Columns()
	sums, flat, row := Matrix{Columns: n}, Matrix{Columns: n}, make([]float64, n)
	substitutePattern(&sums, &a.Aggregates, &sums, nil)
	substitutePattern(&flat, &a.Direct, &sums, windows)
	return func() Matrix {
		substitute(&sums, &a.Aggregates, &sums, nil, row)
		substitute(&flat, &a.Direct, &sums, windows, row)
		return flat
	}
}

// within returns the part of row i in a window, in place.
func (m *Matrix) within(i int, w Window) Vector {
	row := m.Vector(i)
	return row.Within(w.Lo, w.Hi)
}

// substitutePattern gives dst the pattern of src with the rows of sums in place of its aggregates.
func substitutePattern(dst, src, sums *Matrix, windows Windows) {
	used := make([]bool, dst.Columns)
	var index []int32
	for i := range src.Rows() {
		for e := src.Start[i]; e < src.Start[i+1]; e++ {
			columns := src.Index[e : e+1]
			if k := int(columns[0]) - dst.Columns; k >= 0 {
				columns = sums.within(k, windows.of(i)).Index
			}
			for _, j := range columns {
				if !used[j] {
					index, used[j] = append(index, j), true
				}
			}
		}
		slices.Sort(index)
		for _, j := range index {
			used[j] = false
		}
		dst.Values = append(dst.Values, make([]float64, len(index))...)
		dst.Append(index, nil)
		index = index[:0]
	}
}

// substitute fills in that pattern, using a row of zeros that it leaves so.
func substitute(dst, src, sums *Matrix, windows Windows, row []float64) {
	for i := range src.Rows() {
		for e := src.Start[i]; e < src.Start[i+1]; e++ {
			if j := int(src.Index[e]); j < len(row) {
				row[j] += src.Values[e]
			} else {
				sum := sums.within(j-len(row), windows.of(i))
				sum.AddTo(row, 0, src.Values[e])
			}
		}
		index, values := dst.Row(i)
		for e, j := range index {
			values[e], row[j] = row[j], 0
		}
	}
}

// FlatEntries bounds the number of entries that [Aggregated.Flattener] stores.
func (a *Aggregated) FlatEntries(windows Windows) float64 {
	n, total := a.Columns(), 0.0
	widths := make([]int, 0, a.Aggregates.Rows())
	width := func(row Vector, w Window) int {
		direct, summed := row.search(n), 0
		for _, j := range row.Index[direct:] {
			summed += widths[int(j)-n]
		}
		entries := min(direct+min(summed, w.Hi-w.Lo), n)
		total += float64(entries)
		return entries
	}
	for k := range a.Aggregates.Rows() {
		widths = append(widths, width(a.Aggregates.Vector(k), Window{0, n}))
	}
	for i := range a.Rows() {
		width(a.Direct.Vector(i), windows.of(i))
	}
	return total
}

// Beyond reports, for each row, whether its aggregates may read columns beyond its window.
func (a *Aggregated) Beyond(windows Windows) []bool {
	n, reach := a.Columns(), make(Windows, a.Aggregates.Rows())
	// widen returns the least window that holds w and all that a row's aggregates read.
	widen := func(w Window, row Vector) Window {
		for _, j := range row.Index[row.search(n):] {
			w = Window{min(w.Lo, reach[int(j)-n].Lo), max(w.Hi, reach[int(j)-n].Hi)}
		}
		return w
	}
	for k := range reach {
		row, direct := a.Aggregates.Vector(k), Window{n, 0}
		if count := row.search(n); count > 0 {
			direct = Window{int(row.Index[0]), int(row.Index[count-1]) + 1}
		}
		reach[k] = widen(direct, row)
	}
	beyond := make([]bool, a.Rows())
	for i := range beyond {
		beyond[i] = widen(windows.of(i), a.Direct.Vector(i)) != windows.of(i)
	}
	return beyond
}
