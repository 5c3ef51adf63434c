package lu_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/internal/numeric/lu"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/numeric/team"
)

// matrix returns a random matrix with the given entries, whose diagonal dominates.
func matrix(random *rand.Rand, n int, entries func(add func(i, j int))) *sparse.Matrix {
	var rows, columns []int32
	add := func(i, j int) { rows, columns = append(rows, int32(i)), append(columns, int32(j)) }
	for i := range n {
		add(i, i)
	}
	entries(add)
	m, places := sparse.Assemble(n, n, rows, columns)
	for k := n; k < len(places); k++ {
		if value := random.NormFloat64(); rows[k] != columns[k] {
			m.Values[places[k]] += value
			m.Values[places[rows[k]]] += math.Abs(value)
		}
	}
	for i := range n {
		m.Values[places[i]] = (m.Values[places[i]] + 0.1) * float64(1-2*random.IntN(2))
	}
	return &m
}

func scattered(random *rand.Rand, n, count int) *sparse.Matrix {
	return matrix(random, n, func(add func(i, j int)) {
		for range count {
			add(random.IntN(n), random.IntN(n))
		}
	})
}

func grid(random *rand.Rand, side int) *sparse.Matrix {
	n := side * side
	return matrix(random, n, func(add func(i, j int)) {
		for i := range n {
			for _, hop := range []int{1, side, n - 1, n - side} {
				add(i, (i+hop)%n)
			}
		}
	})
}

// market has chains of unknowns, each of which meets the others through its own sums.
func market(random *rand.Rand, players, width, sums int) *sparse.Matrix {
	n := players * width
	return matrix(random, n+sums, func(add func(i, j int)) {
		for i := range n {
			if i%width > 0 {
				add(i, i-1)
				add(i-1, i)
			}
			add(i, n+i%sums)
			add(n+random.IntN(sums), i)
		}
		add(n, n+sums-1)
	})
}

func solution(t *testing.T, m *sparse.Matrix, threads int, b []float64, transposed bool) []float64 {
	t.Helper()
	crew := team.New(threads, threads)
	defer crew.Close()
	f, err := lu.Analyze(t.Context(), crew, m, math.Inf(1))
	for k := 0; k < 2 && err == nil; k++ {
		err = f.Factor(t.Context(), crew, m.Values)
	}
	if err != nil {
		t.Fatal(err)
	}
	x := slices.Clone(b)
	f.Solve(crew, x, transposed)
	return x
}

func TestSolutionsSatisfyTheirEquations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	matrices := []*sparse.Matrix{grid(random, 40), market(random, 300, 24, 24), market(random, 9000, 1, 2), market(random, 400, 30, 100)}
	for range 100 {
		n := 1 + random.IntN(300)
		matrices = append(matrices, scattered(random, n, random.IntN(6*n)))
	}
	for k, m := range matrices {
		n := m.Rows()
		want, held := make([]float64, n), random.Perm(n)[:n/10*(k%2)]
		for i := range want {
			want[i] = random.NormFloat64()
		}
		for _, i := range held {
			want[i] = 0
		}
		b, bT := make([]float64, n), make([]float64, n)
		m.Mul(b, want)
		m.AddMulT(bT, want)
		for _, i := range held {
			index, values := m.Row(i)
			values[slices.Index(index, int32(i))] = math.Inf(1)
		}
		for transposed, b := range map[bool][]float64{false: b, true: bT} {
			got := solution(t, m, 1, b, transposed)
			if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
				t.Fatalf("matrix %d, transposed %v: got %.4g, want %.4g", k, transposed, got[:min(n, 5)], want[:min(n, 5)])
			}
			if !slices.Equal(got, solution(t, m, 4, b, transposed)) {
				t.Fatalf("matrix %d: threads changed the solution", k)
			}
		}
	}
}

func TestASmallMatrixIsPivoted(t *testing.T) {
	swap := &sparse.Matrix{Columns: 2, Start: []int{0, 1, 2}, Index: []int32{1, 0}, Values: []float64{2, 4}}
	if got := solution(t, swap, 1, []float64{2, 8}, false); !slices.Equal(got, []float64{2, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestTheOrderingKeepsAGridSparseAndRefusesARandomGraph(t *testing.T) {
	random, crew := rand.New(rand.NewPCG(2, 2)), team.New(1, 1)
	defer crew.Close()
	// As a band, this grid would take 4e8 multiplications.
	if _, err := lu.Analyze(t.Context(), crew, grid(random, 100), 5e7); err != nil {
		t.Errorf("a grid: %v", err)
	}
	if _, err := lu.Analyze(t.Context(), crew, scattered(random, 10_000, 40_000), 5e7); !errors.Is(err, lu.ErrFill) {
		t.Errorf("a random graph: %v", err)
	}
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := lu.Analyze(stopped, crew, grid(random, 100), math.Inf(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled analysis: %v", err)
	}
}

func TestASolverIteratesOrElseFactorisesWhereFactorsFillIn(t *testing.T) {
	random, crew := rand.New(rand.NewPCG(4, 4)), team.New(1, 1)
	defer crew.Close()
	const n = 1500
	easy := scattered(random, n, 8*n)
	hard := *easy // whose eigenvalues lie all around 0
	hard.Values = slices.Clone(easy.Values)
	for i := range n {
		index, values := hard.Row(i)
		values[slices.Index(index, int32(i))] /= 8
	}
	for _, c := range []struct {
		m     *sparse.Matrix
		limit float64
		want  error
	}{{easy, 1e6, nil}, {&hard, math.Inf(1), nil}, {&hard, 1e6, lu.ErrFill}} {
		s, err := lu.NewSolver(t.Context(), crew, c.m, c.limit)
		for _, transposed := range []bool{false, true} {
			if err = cmp.Or(err, s.Factor(t.Context(), crew)); err != nil {
				break
			}
			x, ones := make([]float64, n), slices.Repeat([]float64{1}, n)
			if c.m.AddMulT(x, ones); !transposed {
				c.m.Mul(x, ones)
			}
			if s.Solve(crew, x, transposed); c.want == nil && !(slices.Min(x) > 1-1e-5 && slices.Max(x) < 1+1e-5) {
				t.Errorf("within %g, the solution is from %v to %v", c.limit, slices.Min(x), slices.Max(x))
			}
		}
		if !errors.Is(err, c.want) {
			t.Errorf("within %g: got %v, want %v", c.limit, err, c.want)
		}
	}
}

func BenchmarkFactor(b *testing.B) {
	random, crew := rand.New(rand.NewPCG(3, 3)), team.New(1, 1)
	defer crew.Close()
	for name, m := range map[string]*sparse.Matrix{"grid": grid(random, 300), "market": market(random, 10_000, 24, 48)} {
		var f *lu.LU
		b.Run(name+"/analyze", func(b *testing.B) {
			for b.Loop() {
				f, _ = lu.Analyze(b.Context(), crew, m, math.Inf(1))
			}
		})
		b.Run(name+"/factor", func(b *testing.B) {
			for b.Loop() {
				_ = f.Factor(b.Context(), crew, m.Values)
			}
		})
		b.Run(name+"/solve", func(b *testing.B) {
			x := make([]float64, m.Rows())
			for b.Loop() {
				f.Solve(crew, x, false)
			}
		})
	}
}
