package pipeline_test

import (
	"slices"
	"testing"

	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/set"
)

// A player goes on as it would have, though another comes in before it and then grows.
func TestReshapeLeavesOtherPlayersAlone(t *testing.T) {
	simplices := func(sizes ...int) set.Family {
		return set.Simplices{Shape: set.Ragged(sizes), Total: slices.Repeat([]float64{1}, len(sizes))}
	}
	step := learn.Step{Scale: 0.1, Power: 0.5}
	for _, m := range []learn.Method{learn.Adaptive{}, learn.OMD{Step: step}, learn.DMD{Regularizer: learn.Entropic, Step: step}} {
		var ends [2][]float64
		for k, reshaped := range []bool{false, true} {
			x := []float64{0.2, 0.8}
			b, err := pipeline.New(&pipeline.Config{Sets: simplices(2), Start: slices.Clone(x), Method: m})
			for round := 0; round < 60 && err == nil; round++ {
				in := learn.Arrivals{Sum: make([]float64, len(x)), Count: slices.Repeat([]float64{1}, min(len(x)/2, 2)), Age: make([]float64, min(len(x)/2, 2))}
				for j := range x {
					in.Sum[j] = -x[j]
				}
				b.Learn(round, &in)
				if b.Act(x, round+1); reshaped && round == 17 {
					x = append([]float64{0.3, 0.7}, x...)
					err = b.Reshape(simplices(2, 2), slices.Clone(x), []int32{-1, -1, 0, 1})
				} else if reshaped && round == 30 {
					x = slices.Insert(x, 2, 1e-9)
					err = b.Reshape(simplices(3, 2), slices.Clone(x), []int32{0, 1, -1, 2, 3})
				}
			}
			if ends[k] = x[len(x)-2:]; err != nil {
				t.Fatal(err)
			}
		}
		if d := ends[0][0] - ends[1][0]; d*d > 1e-24 {
			t.Errorf("%T ends at %v, and alone at %v", m, ends[1], ends[0])
		}
	}
}
