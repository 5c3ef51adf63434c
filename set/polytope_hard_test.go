package set_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var polytopes = flag.Int("polytopes", 40, "random polytopes of each awkward kind")

// slab adds the rows that keep row·x within width above its value at a point.
func (q inequalities) slab(row, at []float64, width float64) inequalities {
	value := floats.Dot(row, at)
	return q.and(value+width, row...).and(-value, floats.ScaleTo(make([]float64, len(row)), -1, row)...)
}

// excess returns the distance by which x breaks the row that it breaks most.
func (q inequalities) excess(x []float64) (most float64) {
	for k, row := range q.matrix {
		most = max(most, (floats.Dot(row, x)-q.upper[k])/floats.Norm(row, 2))
	}
	return most
}

// awkward returns a polytope of some kind, and a point of it.
func awkward(r *rand.Rand, kind string) (q inequalities, corner []float64) {
	n := 2 + r.IntN(8)
	q, corner = between(slices.Repeat([]float64{-9}, n), slices.Repeat([]float64{9}, n)), scattered(r, n, 1)
	tiny := func() float64 { return math.Pow(10, -4-12*r.Float64()) }
	for range 3 * n {
		row, room := scattered(r, n, 1), float64(r.IntN(3))
		switch kind {
		case "one corner":
			row[0], room = math.Abs(row[0]), 0
		case "nearly parallel":
			q = q.and(floats.Dot(row, corner)+room, slices.Clone(row)...)
			floats.Add(row, scattered(r, n, tiny()))
		case "uneven":
			scale := math.Pow(10, 20*r.NormFloat64())
			floats.Scale(scale, row)
			room *= scale
		}
		q = q.and(floats.Dot(row, corner)+room, row...)
	}
	for range 1 + r.IntN(n-1) {
		switch kind {
		case "thin":
			q = q.slab(scattered(r, n, 1), corner, tiny())
		case "flat":
			q = q.slab(scattered(r, n, 1), corner, 0)
		}
	}
	return q, corner
}

func TestAwkwardPolytopes(t *testing.T) {
	for _, kind := range []string{"thin", "flat", "one corner", "nearly parallel", "uneven"} {
		for seed := range uint64(*polytopes) {
			t.Run(fmt.Sprint(kind, "/", seed), func(t *testing.T) { checkAwkward(t, kind, seed) })
		}
	}
}

func checkAwkward(t *testing.T, kind string, seed uint64) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 2))
	q, corner := awkward(r, kind)
	p, x := q.polytope(t), make([]float64, len(corner))
	if p.Middle(x); !(q.excess(x) <= 1e-10) {
		t.Fatalf("the middle is %g outside", q.excess(x))
	}
	for _, scale := range []float64{1e-9, 1e-3, 1, 5, 5, 5, 1e3, 1e9, 1e30, 1e200, 1e307} {
		y := scattered(r, len(x), scale)
		floats.Add(y, corner)
		if p.Project(x, y); !(q.excess(x) <= 1e-10) {
			t.Fatalf("scale %g: the projection is %g outside", scale, q.excess(x))
		}
		floats.Sub(y, x)
		floats.Scale(1/(1+scale), y)
		if gap := max(p.Gap(y, x), floats.Dot(y, corner)-floats.Dot(y, x)); !(gap <= 1e-8) {
			t.Fatalf("scale %g: a gap of %g is left", scale, gap)
		}
	}
}

// The analytic centre of a box is its middle, however thin and however turned.
func TestMiddleOfAThinTurnedBox(t *testing.T) {
	axes := [][]float64{{1, 2, 2}, {2, 1, -2}, {2, -2, 1}}
	for _, width := range []float64{1e-4, 1e-7, 1e-8, 1e-9, 1e-10} {
		var q inequalities
		widths, x := []float64{5, width, 2}, make([]float64, 3)
		for k, axis := range axes {
			q = q.slab(axis, x, widths[k])
		}
		q.polytope(t).Middle(x)
		for k, axis := range axes {
			if share := floats.Dot(axis, x) / widths[k]; !(math.Abs(share-0.5) <= 1e-4) {
				t.Errorf("width %g: the middle is %v of the way along axis %d", width, share, k)
			}
		}
	}
}
