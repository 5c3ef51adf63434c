package consensus

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/network"
)

func TestEXTRAMatchesGolden(t *testing.T) {
	var golden struct {
		Mixing, Limit     [][]float64
		Ridge, Step       float64
		Actions, Readings [][][]float64
		Estimates         map[string][][][]float64
	}
	data, err := os.ReadFile("testdata/extra.json")
	if err == nil {
		err = json.Unmarshal(data, &golden)
	}
	graph, _ := network.Spec{Type: "path"}.Build(4)
	if err != nil {
		t.Fatal(err)
	}
	p := &limit.Prior{Dim: 2, Features: 2, Rows: 3}
	var agents [4]extra
	var iterates [4][]float64
	for i := range agents {
		s := p.NewSums()
		for k, action := range golden.Actions[i] {
			s.Add(p, action, golden.Readings[i][k])
		}
		agents[i], iterates[i] = newExtra(2, 3), make([]float64, 6)
		agents[i].load(p, s, golden.Ridge/4)
	}
	checked := 0
	for k := 1; k <= 2000; k++ {
		last := iterates
		for i := range agents {
			pull := make([]float64, 6)
			for n, j := range graph.Neighbours(i) {
				weight := graph.Weights(i)[n]
				if math.Abs(weight-golden.Mixing[i][j]) > 1e-15 {
					t.Fatalf("weight (%d, %d) is %v, want %v", i, j, weight, golden.Mixing[i][j])
				}
				floats.AddScaled(pull, weight, floats.SubTo(make([]float64, 6), last[j], last[i]))
			}
			iterates[i] = make([]float64, 6)
			agents[i].advance(iterates[i], last[i], pull, golden.Step)
		}
		for i, want := range golden.Estimates[strconv.Itoa(k)] {
			if checked++; !floats.EqualApprox(iterates[i], slices.Concat(want...), 1e-12) {
				t.Errorf("step %d, agent %d: got %v, want %v", k, i, iterates[i], want)
			}
		}
	}
	if checked != 4*len(golden.Estimates) {
		t.Errorf("checked %d estimates of %d", checked, 4*len(golden.Estimates))
	}
	for i, got := range iterates {
		if !floats.EqualApprox(got, slices.Concat(golden.Limit...), 1e-11) {
			t.Errorf("agent %d ends at %v, want %v", i, got, golden.Limit)
		}
	}
}
