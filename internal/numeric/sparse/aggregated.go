package sparse

import "slices"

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
// [Aggregated.FlatEntries] says how large. Its pattern depends only on a's.
func (a *Aggregated) Flatten() Matrix {
	n := a.Columns()
	sums, flat := Matrix{Columns: n}, Matrix{Columns: n}
	var (
		row, used = make([]float64, n), make([]bool, n)
		index     []int32
		values    []float64
	)
	add := func(j int32, value float64) {
		if row[j] += value; !used[j] {
			index, used[j] = append(index, j), true
		}
	}
	substitute := func(dst, src *Matrix) {
		for i := range src.Rows() {
			for e := src.Start[i]; e < src.Start[i+1]; e++ {
				j, value := src.Index[e], src.Values[e]
				if int(j) < n {
					add(j, value)
					continue
				}
				columns, terms := sums.Row(int(j) - n)
				for k, column := range columns {
					add(column, value*terms[k])
				}
			}
			slices.Sort(index)
			for _, j := range index {
				values, row[j], used[j] = append(values, row[j]), 0, false
			}
			dst.Append(index, values)
			index, values = index[:0], values[:0]
		}
	}
	substitute(&sums, &a.Aggregates)
	substitute(&flat, &a.Direct)
	return flat
}

// FlatEntries bounds the number of entries that [Aggregated.Flatten] stores.
func (a *Aggregated) FlatEntries() float64 {
	n, total := a.Columns(), 0.0
	widths := make([]int, 0, a.Aggregates.Rows()+a.Rows())
	for _, m := range [...]*Matrix{&a.Aggregates, &a.Direct} {
		for i := range m.Rows() {
			index, _ := m.Row(i)
			width := 0
			for _, j := range index {
				if int(j) < n {
					width++
				} else {
					width += widths[int(j)-n]
				}
			}
			widths, total = append(widths, min(width, n)), total+float64(min(width, n))
		}
	}
	return total
}
