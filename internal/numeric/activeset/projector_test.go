package activeset_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// vehicle returns the rows of a day's charging. They are degenerate: five ramps lead
// from one bound exactly to the other, and the total is an equation.
func vehicle(hours int, need float64) (rows sparse.Matrix, upper []float64) {
	rows.Columns = hours
	both := func(row []float64, low, high float64) {
		rows.AppendDense(row)
		kernel.Affine(row, -1, row, 0)
		rows.AppendDense(row)
		upper = append(upper, high, -low)
	}
	both(slices.Repeat([]float64{1}, hours), need, need)
	for h := range hours {
		bound, ramp := make([]float64, hours), make([]float64, hours)
		bound[h] = 1
		if both(bound, 0, 1); h > 0 {
			ramp[h-1], ramp[h] = -1, 1
			both(ramp, -0.2, 0.2)
		}
	}
	return rows, upper
}

func projectorOf(rows sparse.Matrix, upper []float64) *activeset.Projector {
	p := new(activeset.Projector)
	p.Reset(rows.Columns)
	for k, bound := range upper {
		p.Add(rows.Vector(k), bound)
	}
	return p
}

// checkNearest tests the conditions of Karush, Kuhn and Tucker, which prove x to be
// the point nearest to y.
func checkNearest(t *testing.T, rows sparse.Matrix, upper, multipliers, x, y []float64) {
	t.Helper()
	for k, multiplier := range multipliers {
		if excess := rows.Dot(k, x) - upper[k]; !(excess <= 1e-9) || multiplier < 0 || multiplier > 0 && excess < -1e-9 {
			t.Fatalf("%d hours: row %d has excess %g and multiplier %g", len(x), k, excess, multiplier)
		}
		rows.AddRow(y, -multiplier, k)
	}
	if kernel.Sub(y, y, x); kernel.Norm(y) > 1e-8 {
		t.Fatalf("%d hours: the multipliers leave %g", len(x), kernel.Norm(y))
	}
}

func TestProjectorMeetsOptimalityConditions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for c := range 16 {
		hours, share := []int{1, 5, 24, 60}[c/4], []float64{0, 0.25, 0.5, 1}[c%4]
		rows, upper := vehicle(hours, share*float64(hours))
		p, x, y, multipliers := projectorOf(rows, upper), make([]float64, hours), make([]float64, hours), make([]float64, len(upper))
		for step := range 300 {
			scale := []float64{1e-3, 0.1, 1, 30, 1e15}[step/20%5]
			for h := range y {
				if y[h] = x[h] + scale*random.NormFloat64(); step%3 == 0 {
					y[h] = math.Round(5*y[h]) / 5
				}
			}
			if conflict := p.Project(x, y); conflict >= 0 {
				t.Fatalf("%d hours, step %d: row %d is said to conflict", hours, step, conflict)
			}
			if scale > 100 { // only feasibility is exact
				copy(y, x)
			}
			p.Multipliers(multipliers, slices.Clone(y))
			checkNearest(t, rows, upper, multipliers, x, y)
		}
	}
}

func TestProjectorFindsNoPointOfAnEmptySet(t *testing.T) {
	x := make([]float64, 24)
	if projectorOf(vehicle(24, 24.001)).Project(x, x) < 0 {
		t.Errorf("found %v", x)
	}
}

func BenchmarkProjector(b *testing.B) {
	random, p := rand.New(rand.NewPCG(1, 2)), projectorOf(vehicle(24, 6))
	x := make([]float64, 24)
	for b.Loop() {
		for h := range x {
			x[h] += 0.02*math.Sin(float64(h)/4) + 0.01*random.NormFloat64()
		}
		p.Project(x, x)
	}
}
