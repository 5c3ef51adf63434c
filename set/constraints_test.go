package set_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/set"
)

type differentiableSet interface {
	set.Set
	ProjectionDerivative(dst, d, y, z []float64)
}

var plainSets = []differentiableSet{
	set.Box{Lower: []float64{-1, 0, math.Inf(-1)}, Upper: []float64{1, 0.5, 2}},
	set.Budget{N: 3, Total: 2},
	set.Simplex{N: 3, Total: 2},
	set.Ball{Center: []float64{1, 0, -1}, Radius: 2},
}

func normalPoint(random *rand.Rand) []float64 {
	return []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
}

func TestRowsHoldJustWithinTheSet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range plainSets {
		system, err := constraint.Of(s)
		if err != nil {
			t.Fatal(err)
		}
		rows := system.Linearize()
		for try := range 400 {
			x := normalPoint(random)
			if try%2 == 0 {
				s.Project(x, x)
			}
			rows.MoveTo(x)
			holds := true
			for k := range system.Len() {
				holds = holds && rows.Excess(k, x) <= 1e-12
			}
			if holds != set.Contains(s, x) {
				t.Fatalf("%T at %v: the rows say %v", s, x, holds)
			}
		}
	}
}

func TestProjectionDerivativesMatchDifferences(t *testing.T) {
	const h = 1e-7
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range plainSets {
		for range 200 {
			y, d := normalPoint(random), normalPoint(random)
			z, moved, got := make([]float64, 3), slices.Clone(y), make([]float64, 3)
			for j := range moved {
				moved[j] += h * d[j]
			}
			s.Project(z, y)
			s.Project(moved, moved)
			s.ProjectionDerivative(got, d, y, z)
			for j := range got {
				if want := (moved[j] - z[j]) / h; math.Abs(got[j]-want) > 1e-5 {
					t.Fatalf("%T at %v: coordinate %d moves by %v, want %v", s, y, j, got[j], want)
				}
			}
		}
	}
}

// A wrappedBox may have replaced Project, so the box's rows need not describe it.
type wrappedBox struct{ set.Box }

type halfBox struct{ set.Box }

func (halfBox) Rows() ([][]float64, []float64) { return [][]float64{{1}, {-1}}, []float64{0.5, 0} }

func TestAUsersSetGivesOnlyItsOwnRows(t *testing.T) {
	box := set.Box{Lower: []float64{0}, Upper: []float64{1}}
	if _, err := constraint.Of(wrappedBox{box}); err == nil || !strings.Contains(err.Error(), "Rows()") {
		t.Errorf("got %v", err)
	}
	if _, upper, err := constraint.DenseOf(halfBox{box}); err != nil || !slices.Equal(upper, []float64{0.5, 0}) {
		t.Errorf("got %v, %v", upper, err)
	}
}
