package sparse

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// random returns a matrix of small whole numbers, so that arithmetic is exact, and
// its dense form. Row i has entries only in the first width(i) columns.
func random(r *rand.Rand, rows, columns int, width func(i int) int) (Matrix, [][]float64) {
	full := make([][]float64, rows)
	for i := range full {
		full[i] = make([]float64, columns)
	}
	var i, j []int32
	for range r.IntN(3*rows + 1) {
		row := r.IntN(rows)
		i, j = append(i, int32(row)), append(j, int32(r.IntN(width(row))))
	}
	m, places := Assemble(rows, columns, i, j)
	for k, place := range places {
		value := float64(r.IntN(7) - 3)
		m.Values[place] += value
		full[i[k]][j[k]] += value
	}
	return m, full
}

func TestAggregatedAgreesWithDenseElimination(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		rows, n, sums := r.IntN(6), 1+r.IntN(6), r.IntN(4)
		direct, want := random(r, rows, n+sums, func(int) int { return n + sums })
		aggregates, terms := random(r, sums, n+sums, func(i int) int { return n + i })
		for _, row := range want {
			for k, sum := range slices.Backward(terms) {
				for j, term := range sum {
					row[j] += row[n+k] * term
				}
			}
		}
		a := Aggregated{Direct: direct, Aggregates: aggregates}
		flat := a.Flatten()
		if float64(len(flat.Values)) > a.FlatEntries(nil) {
			t.Fatalf("%d entries, past the bound of %v", len(flat.Values), a.FlatEntries(nil))
		}
		for i := range rows {
			if index, _ := flat.Row(i); !slices.IsSorted(index) || len(slices.Compact(slices.Clone(index))) != len(index) {
				t.Fatalf("columns %v do not ascend", index)
			}
			for j := range n {
				x, y, column, row := make([]float64, n), make([]float64, rows), make([]float64, rows), make([]float64, n)
				x[j], y[i] = 1, 1
				a.Mul(column, x)
				a.MulT(row, y)
				if got := [...]float64{column[i], row[j], flat.Dot(i, x)}; got != [...]float64{want[i][j], want[i][j], want[i][j]} {
					t.Fatalf("entry %d, %d: Mul, MulT and Flatten give %v, want %v", i, j, got, want[i][j])
				}
			}
		}
	}
}
