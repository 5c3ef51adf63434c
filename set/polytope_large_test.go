package set_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// largeShapes have 4 rows for each of n coordinates.
var largeShapes = map[string]func(r *rand.Rand, n, k int) (row []float64, upper float64){
	"random": func(r *rand.Rand, n, _ int) ([]float64, float64) { return fill(n, r.NormFloat64), 1 + r.Float64() },
	"boxed": func(r *rand.Rand, n, k int) ([]float64, float64) {
		if k < 2*n {
			return axis(n, k/2, float64(1-k%2*2)), 1
		}
		return fill(n, r.NormFloat64), 5
	},
	"packing": func(r *rand.Rand, n, k int) ([]float64, float64) {
		if k < n {
			return axis(n, k, -1), 0
		}
		return fill(n, r.Float64), 10
	},
	"flat": func(r *rand.Rand, n, k int) ([]float64, float64) {
		if k < 2 {
			return slices.Repeat([]float64{float64(1 - 2*k)}, n), 0
		}
		return fill(n, r.NormFloat64), 1
	},
	"skewed": func(r *rand.Rand, n, _ int) ([]float64, float64) {
		unit := 1e-4
		return fill(n, func() float64 { unit *= math.Pow(1e8, 1/float64(n)); return unit * r.NormFloat64() }), 1
	},
}

func fill(n int, draw func() float64) (row []float64) {
	for range n {
		row = append(row, draw())
	}
	return row
}

func axis(n, k int, a float64) []float64 {
	row := make([]float64, n)
	row[k] = a
	return row
}

func largeRows(shape string, n int) (matrix [][]float64, upper []float64) {
	r := rand.New(rand.NewPCG(1, 2))
	for k := range 4 * n {
		row, bound := largeShapes[shape](r, n, k)
		matrix, upper = append(matrix, row), append(upper, bound)
	}
	return matrix, upper
}

func TestTheDiameterOfALargePolytopeIsABound(t *testing.T) {
	const n = 72
	for shape := range largeShapes {
		p, err := set.NewPolytope(largeRows(shape, n))
		if err != nil {
			t.Fatal(shape, err)
		}
		exact, x := 0.0, make([]float64, n)
		p.Middle(x)
		for k := range n {
			exact = math.Hypot(exact, p.Gap(axis(n, k, 1), x)+p.Gap(axis(n, k, -1), x))
		}
		if ratio := p.Diameter() / exact; !(ratio > 1-1e-9 && ratio < 5) {
			t.Errorf("%s: the diameter is %v times that of the least box", shape, ratio)
		}
	}
}

func TestALargePolytopeMustBeBounded(t *testing.T) {
	for _, slope := range []func(float64) float64{math.Abs, func(float64) float64 { return 0 }} {
		matrix, upper := largeRows("random", 72)
		for _, row := range matrix {
			row[5] = slope(row[5])
		}
		if _, err := set.NewPolytope(matrix, upper); !strings.Contains(fmt.Sprint(err), "nothing limits coordinate") {
			t.Error(err)
		}
	}
}

func TestBuildingAPolytopeEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	matrix, upper := largeRows("flat", 72)
	if _, err := (set.Spec{Type: "polytope", Matrix: matrix, Upper: param.List(upper...)}).BuildContext(ctx, 72); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func BenchmarkNewPolytope(b *testing.B) {
	for _, n := range []int{140, 300, 500} {
		for shape := range largeShapes {
			b.Run(fmt.Sprint(n, "/", shape), func(b *testing.B) {
				matrix, upper := largeRows(shape, n)
				for b.Loop() {
					if _, err := set.NewPolytope(matrix, upper); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
