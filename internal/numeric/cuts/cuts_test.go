package cuts_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/cuts"
	"github.com/tatonne/tatonne/set"
)

// A polyhedron projects by the primal method, and knows by a linear program whether it is empty.
func TestAgreesWithThePrimalMethod(t *testing.T) {
	random, empty := rand.New(rand.NewPCG(1, 1)), 0
	normals := func(n int, scale, mean float64) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = mean + scale*random.NormFloat64()
		}
		return v
	}
	for trial := range 400 {
		size := 1 + random.IntN(6)
		target, upper := normals(size, 3, 0), normals(1+random.IntN(3*size), 1, 0.7)
		p := cuts.New(size)
		p.Start(target, 1)
		var matrix [][]float64
		feasible := true
		for _, bound := range upper {
			matrix = append(matrix, normals(size, 1, 0))
			if p.Add(matrix[len(matrix)-1], bound); trial%2 == 0 {
				feasible = feasible && p.Solve()
			}
		}
		feasible = feasible && p.Solve()
		polyhedron, err := set.NewPolyhedron(matrix, upper)
		if feasible != (err == nil) {
			t.Fatalf("trial %d: feasible is %v, but %v", trial, feasible, err)
		} else if !feasible {
			empty++
		} else if polyhedron.Project(target, target); floats.Distance(p.X, target, 2) > 1e-8*(1+floats.Norm(target, 2)) {
			t.Errorf("trial %d: got %v, want %v", trial, p.X, target)
		}
	}
	if empty < 20 {
		t.Errorf("only %d cases were empty", empty)
	}
}
