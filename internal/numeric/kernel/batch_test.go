package kernel

import "testing"

func TestBatchesAgree(t *testing.T) {
	entries := func(c *trial, n int) []float64 { return c.normal(n * Problems) }
	for name, run := range map[string]func(c *trial, m, n int){
		"MatVec": func(c *trial, m, n int) { BatchMatVec(entries(c, m), entries(c, m*(n+2)), n+2, c.normal(n)) },
		"SymVec": func(c *trial, _, n int) { BatchSymVec(entries(c, n), entries(c, Triangle(n)), c.normal(n)) },
		"AddOuter": func(c *trial, m, n int) {
			BatchAddOuter(entries(c, m*n), At(entries(c, 1), 0), entries(c, m), entries(c, n))
		},
		"AddSquare": func(c *trial, _, n int) { BatchAddSquare(entries(c, Triangle(n)), At(entries(c, 1), 0), entries(c, n)) },
		"Student":   func(c *trial, m, _ int) { BatchStudent(entries(c, m), entries(c, m), At(c.positive(Problems), 0), 8) },
		"Compare":   func(c *trial, m, _ int) { BatchCompare(entries(c, m), 0.9, entries(c, m), &Entry{-1, -9, -20, 23: -5}) },
		"Extent": func(c *trial, m, n int) {
			reach := entries(c, m)
			clear(reach[len(reach)/3:][:len(reach)/3])
			BatchExtent(c.normal(2*m), entries(c, m*(n+2)), n+2, c.normal(n), reach, At(c.positive(Problems), 0))
		},
	} {
		agree(t, name, func(c *trial) { run(c, c.n/9, c.n%9) })
	}
	agree(t, "Deviations", func(c *trial) { Deviations(c.any(), c.any(), c.any(), 2) })
}

// Each problem of a batch must get what the plain kernels give it alone.
func TestBatchesMatchSingleProblems(t *testing.T) {
	const n = 4
	x, y := []float64{1, -2, 0.5, 3}, make([]float64, n*Problems)
	packed, got := make([]float64, Triangle(n)*Problems), make([]float64, n*Problems)
	var c Entry
	for k := range y {
		y[k], c[k%Problems] = float64(k%7-3), float64(k%Problems)
	}
	BatchAddSquare(packed, &c, y)
	BatchSymVec(got, packed, x)
	for p := range Problems {
		alone, square, want := make([]float64, n), make([]float64, n*n), make([]float64, n)
		for i := range alone {
			alone[i] = At(y, i)[p]
		}
		AddOuter(square, c[p], alone, alone)
		MatVec(want, square, x)
		for i := range want {
			if At(got, i)[p] != want[i] {
				t.Errorf("problem %d, row %d: got %v, want %v", p, i, At(got, i)[p], want[i])
			}
		}
	}
}
