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
// [Aggregated.FlatEntries] says how large. Its pattern depends only on a's. If a
// has no aggregates, they share their entries.
func (a *Aggregated) Flatten() Matrix { return a.Flattener()() }

// Flattener returns a function that flattens a as its values then stand, into the same
// matrix each time.
func (a *Aggregated) Flattener() func() Matrix {
	if a.Aggregates.Rows() == 0 {
		return func() Matrix { return a.Direct }
	}
	n := a.Columns()
	sums, flat, row := Matrix{Columns: n}, Matrix{Columns: n}, make([]float64, n)
	substitutePattern(&sums, &a.Aggregates, &sums)
	substitutePattern(&flat, &a.Direct, &sums)
	return func() Matrix {
		substitute(&sums, &a.Aggregates, &sums, row)
		substitute(&flat, &a.Direct, &sums, row)
		return flat
	}
}

// substitutePattern gives dst the pattern of src with the rows of sums in place of its aggregates.
func substitutePattern(dst, src, sums *Matrix) {
	used := make([]bool, dst.Columns)
	var index []int32
	for i := range src.Rows() {
		for e := src.Start[i]; e < src.Start[i+1]; e++ {
			columns := src.Index[e : e+1]
			if k := int(columns[0]) - dst.Columns; k >= 0 {
				columns = sums.Index[sums.Start[k]:sums.Start[k+1]]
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
		dst.Append(index, nil)
		index = index[:0]
	}
	dst.Values = make([]float64, len(dst.Index))
}

// substitute fills in that pattern, using a row of zeros that it leaves so.
func substitute(dst, src, sums *Matrix, row []float64) {
	for i := range src.Rows() {
		for e := src.Start[i]; e < src.Start[i+1]; e++ {
			if j := int(src.Index[e]); j < len(row) {
				row[j] += src.Values[e]
			} else {
				sums.AddRow(row, src.Values[e], j-len(row))
			}
		}
		index, values := dst.Row(i)
		for e, j := range index {
			values[e], row[j] = row[j], 0
		}
	}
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
