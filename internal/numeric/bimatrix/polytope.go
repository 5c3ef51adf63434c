package bimatrix

import (
	"context"
	"math/big"
	"slices"
)

// A vertex is a mixed strategy, with a bit for each strategy of its player that it leaves
// out, and for each best reply of the other.
type vertex struct {
	mix        []float64
	labels     *big.Int
	degenerate bool // it has more labels than its player has strategies
}

// A tableau describes {x ≥ 0: Mx ≤ 1} about one vertex, in whole numbers over a common
// denominator. The variables are x, and then each row's slack.
type tableau struct {
	rows        [][]big.Int // a coefficient for each nonbasic variable, and then the value
	denominator big.Int
	basic, free []int // the variable of each row and each column
	a, b, spare big.Int
}

// vertices returns those of the polytope but 0, or nil if it gives up. The entry (i, r) is the
// payoff of reply r to strategy i, and the strategies' labels begin at first.
func vertices(ctx context.Context, strategies, replies, first, limit int, entry func(i, r int) *big.Int) (found []vertex) {
	t := &tableau{rows: make([][]big.Int, replies)}
	t.denominator.SetInt64(1)
	for i := range strategies {
		t.free = append(t.free, i)
	}
	for r := range t.rows {
		t.rows[r], t.basic = make([]big.Int, strategies+1), append(t.basic, strategies+r)
		for i := range strategies {
			t.rows[r][i].Set(entry(i, r))
		}
		t.rows[r][strategies].SetInt64(1)
	}
	basis := make([]byte, strategies+replies) // 1 for each variable that is not as it began
	seen, listed := map[string]bool{string(basis): true}, map[string]bool{}
	// A search in depth, which pivots back as it returns.
	type edge struct{ row, column int }
	var path []edge
	for column := 0; column < strategies || len(path) > 0; column++ {
		if column == strategies {
			back := path[len(path)-1]
			path, column = path[:len(path)-1], back.column
			t.exchange(basis, back.row, column)
			t.pivot(back.row, column)
			continue
		}
		row := t.leaving(column)
		if t.exchange(basis, row, column); seen[string(basis)] {
			t.exchange(basis, row, column)
			continue
		}
		if seen[string(basis)] = true; len(seen) > limit || ctx.Err() != nil {
			return nil
		}
		t.pivot(row, column)
		if v := t.vertex(first); !v.degenerate {
			found = append(found, v)
		} else if key := v.labels.Text(32); !listed[key] {
			found, listed[key] = append(found, v), true
		}
		path, column = append(path, edge{row, column}), -1
	}
	return found
}

// exchange notes in a basis that two variables swap, or swap back.
func (t *tableau) exchange(basis []byte, row, column int) {
	basis[t.basic[row]] ^= 1
	basis[t.free[column]] ^= 1
}

// leaving returns the row that first stops a column's variable. The polytope is bounded, so one does.
func (t *tableau) leaving(column int) int {
	best := -1
	for r := range t.rows {
		if t.rows[r][column].Sign() > 0 && (best < 0 || t.before(r, best, column)) {
			best = r
		}
	}
	return best
}

// before compares two rows' ratios. It breaks ties as if each right-hand side were raised
// by far less than the one before, which keeps a degenerate vertex to few bases.
func (t *tableau) before(r, s, column int) bool {
	compare := func(k int) int {
		return t.a.Mul(&t.rows[r][k], &t.rows[s][column]).Cmp(t.b.Mul(&t.rows[s][k], &t.rows[r][column]))
	}
	order := compare(len(t.free))
	for slack := len(t.free); order == 0; slack++ {
		switch k := slices.Index(t.free, slack); {
		case k >= 0:
			order = compare(k)
		case t.basic[r] == slack:
			order = 1
		case t.basic[s] == slack:
			order = -1
		}
	}
	return order < 0
}

// pivot swaps a row's variable with a column's. Its divisions are exact, and it is its own inverse.
func (t *tableau) pivot(row, column int) {
	lead := t.rows[row]
	for r, other := range t.rows {
		if r == row {
			continue
		}
		for k := range other {
			if k != column {
				t.a.Sub(t.a.Mul(&other[k], &lead[column]), t.b.Mul(&other[column], &lead[k]))
				other[k].QuoRem(&t.a, &t.denominator, &t.spare)
			}
		}
		other[column].Neg(&other[column])
	}
	t.a.Set(&lead[column])
	lead[column].Set(&t.denominator)
	t.denominator.Set(&t.a)
	t.basic[row], t.free[column] = t.free[column], t.basic[row]
}

func (t *tableau) vertex(first int) vertex {
	n, all := len(t.free), len(t.free)+len(t.basic)
	v, total := vertex{mix: make([]float64, n), labels: new(big.Int)}, new(big.Int)
	for _, variable := range t.free {
		v.labels.SetBit(v.labels, (variable+first)%all, 1)
	}
	for r, variable := range t.basic {
		if value := &t.rows[r][n]; value.Sign() == 0 {
			v.labels.SetBit(v.labels, (variable+first)%all, 1)
			v.degenerate = true
		} else if variable < n {
			total.Add(total, value)
		}
	}
	excess := uint(max(total.BitLen()-512, 0)) // which a float64 could not hold
	whole, _ := total.Rsh(total, excess).Float64()
	for r, variable := range t.basic {
		if variable < n {
			part, _ := t.a.Rsh(&t.rows[r][n], excess).Float64()
			v.mix[variable] = part / whole
		}
	}
	return v
}
