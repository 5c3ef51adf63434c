package set_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/set"
)

// inequalities collects the rows of a polytope.
type inequalities struct {
	matrix [][]float64
	upper  []float64
}

func (q inequalities) and(upper float64, row ...float64) inequalities {
	return inequalities{append(slices.Clone(q.matrix), row), append(slices.Clone(q.upper), upper)}
}

func between(lower, upper []float64) (q inequalities) {
	for k := range lower {
		up, down := make([]float64, len(lower)), make([]float64, len(lower))
		up[k], down[k] = 1, -1
		q = q.and(upper[k], up...).and(-lower[k], down...)
	}
	return q
}

func (q inequalities) polytope(t *testing.T) *set.Polytope {
	t.Helper()
	p, err := set.NewPolytope(q.matrix, q.upper)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func scattered(r *rand.Rand, n int, scale float64) []float64 {
	v := make([]float64, n)
	for k := range v {
		v[k] = scale * r.NormFloat64()
	}
	return v
}

func TestPolytopeMatchesSimplerSets(t *testing.T) {
	lower, upper := []float64{0, 0, 0}, []float64{2, 2, 2}
	budget := between(lower, upper).and(2, 1, 1, 1)
	boxed := func(lower, upper []float64) (inequalities, set.Set) {
		return between(lower, upper), set.Box{Lower: lower, Upper: upper}
	}
	for name, pair := range map[string]func() (inequalities, set.Set){
		"box":     func() (inequalities, set.Set) { return boxed([]float64{-1, 0, 5}, []float64{1, 100, 6}) },
		"loose":   func() (inequalities, set.Set) { return boxed(lower, []float64{1e9, 1, 1e9}) },
		"thin":    func() (inequalities, set.Set) { return boxed([]float64{0, 1, 2}, []float64{1e-9, 1, 3}) },
		"point":   func() (inequalities, set.Set) { return boxed(upper, upper) },
		"budget":  func() (inequalities, set.Set) { return budget.and(4, 2, 2, 2), set.Budget{N: 3, Total: 2} },
		"simplex": func() (inequalities, set.Set) { return budget.and(-0.2, -0.1, -0.1, -0.1), set.Simplex{N: 3, Total: 2} },
	} {
		q, simple := pair()
		p, r := q.polytope(t), rand.New(rand.NewPCG(1, 1))
		got, want := make([]float64, 3), make([]float64, 3)
		if _, box := simple.(set.Box); box || name == "simplex" {
			p.Middle(got)
			if simple.Middle(want); !floats.EqualApprox(got, want, 1e-8) {
				t.Errorf("%s: the middle is %v, want %v", name, got, want)
			}
		}
		if p.Diameter() < simple.Diameter()*(1-1e-12) {
			t.Errorf("%s: the diameter is %v, below %v", name, p.Diameter(), simple.Diameter())
		}
		for i := range 300 {
			y := scattered(r, 3, math.Pow(10, float64(i%7-1)))
			p.Project(got, y)
			simple.Project(want, y)
			if floats.Distance(got, want, 2) > 1e-14*(2+floats.Norm(y, 2)) {
				t.Fatalf("%s: %v projects to %v, want %v", name, y, got, want)
			}
			if gap, want := p.Gap(y, got), simple.Gap(y, got); math.Abs(gap-want) > 1e-13*(want+10*floats.Norm(y, 2)) {
				t.Fatalf("%s: the gap of %v is %v, want %v", name, y, gap, want)
			}
		}
	}
}

// The projection x of y is the point of the set at which y − x has no gap.
func TestPolytopeProjectionsAreOptimal(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		n := 1 + r.IntN(9)
		q, corner := between(slices.Repeat([]float64{-9}, n), slices.Repeat([]float64{9}, n)), scattered(r, n, 1)
		for range 3 * n {
			row := scattered(r, n, 1)
			q = q.and(floats.Dot(row, corner)+float64(r.IntN(3)), row...)
		}
		if slab := scattered(r, n, 1); seed%2 == 0 {
			q = q.and(floats.Dot(slab, corner)+float64(seed%4)*1e-8, slices.Clone(slab)...)
			floats.Scale(-1, slab)
			q = q.and(floats.Dot(slab, corner), slab...)
		}
		p, x := q.polytope(t), make([]float64, n)
		for range 20 {
			y := scattered(r, n, 5)
			p.Project(x, y)
			for k, row := range q.matrix {
				if excess := floats.Dot(row, x) - q.upper[k]; excess > 1e-11 {
					t.Fatalf("seed %d: row %d is broken by %g", seed, k, excess)
				}
			}
			if floats.Sub(y, x); p.Gap(y, x) > 1e-10 {
				t.Fatalf("seed %d: a gap of %g is left", seed, p.Gap(y, x))
			}
		}
	}
}

func TestPolytopeGivesTheSameBitsInAnyOrder(t *testing.T) {
	p := between([]float64{0, 0, 0}, []float64{1, 1, 1}).and(1, 0.3, 0.7, 0.9).polytope(t)
	y, want := []float64{2, 1.1, 1.7}, make([]float64, 3)
	p.Project(want, y)
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			r, x := rand.New(rand.NewPCG(seed, 1)), make([]float64, 3)
			for range 100 {
				p.Project(x, scattered(r, 3, 3))
				if p.Project(x, y); !slices.Equal(x, want) {
					t.Errorf("got %v, then %v", want, x)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestPolytopeErrors(t *testing.T) {
	square := between([]float64{0, 0}, []float64{1, 1})
	for want, q := range map[string]inequalities{
		"empty: no point satisfies rows [0 2 4]": square.and(-2.001, -1, -1),
		"empty: a row of zeros":                  square.and(-1, 0, 0),
		"empty":                                  square.and(0, 1, 0).and(-1e-3, 0, 1),
		"unbounded: nothing limits coordinate 0 from a": {square.matrix[1:], square.upper[1:]},
		"matrix.4: has 1 entries":                       square.and(1, 1),
		"upper.4: must be a finite":                     square.and(math.NaN(), 1, 1),
		"upper: has 3 entries":                          {square.matrix, square.upper[1:]},
		"matrix: has no entries":                        {},
	} {
		if _, err := set.NewPolytope(q.matrix, q.upper); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPolyhedronMayBeUnbounded(t *testing.T) {
	p, err := set.NewPolyhedron([][]float64{{-1, 0}, {0, -1}}, []float64{0, 0})
	if err != nil {
		t.Fatal(err)
	}
	x := []float64{-3, 1e6}
	if p.Project(x, x); !floats.EqualApprox(x, []float64{0, 1e6}, 1e-15) {
		t.Errorf("projected to %v", x)
	}
	if !math.IsInf(p.Diameter(), 1) || !math.IsInf(p.Gap([]float64{1, 0}, x), 1) || p.Gap([]float64{-1, 0}, x) > 1e-15 {
		t.Error("the diameter or a gap is wrong")
	}
}
