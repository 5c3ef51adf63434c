package spsa_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/spsa"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/set"
)

var sets = map[string]set.Set{
	"box":     set.Box{Lower: []float64{-1, 0, -2}, Upper: []float64{3, 1, 2}},
	"ball":    set.Ball{Center: []float64{1, 0, 0}, Radius: 2},
	"simplex": set.Simplex{N: 3, Total: 1},
	"budget":  set.Budget{N: 3, Total: 1},
}

func TestProbesStayInTheSet(t *testing.T) {
	for shape, s := range sets {
		p, corner, play := spsa.New(set.Repeat(s, 1), []uint64{1}), make([]float64, 3), make([]float64, 3)
		s.Project(corner, []float64{100, -100, 0})
		moved := false
		for round := range 200 {
			if p.Perturb(play, corner, round); !set.Contains(s, play) {
				t.Fatalf("%s: played %v", shape, play)
			}
			moved = moved || floats.Distance(play, corner, 2) > 1e-3
		}
		if !moved {
			t.Errorf("%s: never left the corner", shape)
		}
	}
}

func TestEstimatesAreUnbiasedInAnyOrder(t *testing.T) {
	const batches, batch = 2000, 10
	slope, center := []float64{3, -1, 0.5}, []float64{1, 0.2, -0.3}
	p := spsa.New(set.Repeat(sets["ball"], 1), []uint64{7})
	play, estimate, mean := make([]float64, 3), make([]float64, 3), make([]float64, 3)
	for b := range batches {
		var payoffs [batch]float64
		for k := range payoffs {
			p.Perturb(play, center, b*batch+k)
			payoffs[k] = 1e6 + floats.Dot(slope, play)
		}
		for k, payoff := range slices.Backward(payoffs[:]) {
			if p.Estimate(estimate, 0, b*batch+k, payoff) {
				floats.AddScaled(mean, 1.0/(batches*batch), estimate)
			}
		}
	}
	if floats.Distance(mean, slope, 2) > 0.1 {
		t.Errorf("the mean estimate is %v, want %v", mean, slope)
	}
}

func TestAnUndefinedPayoffLeavesNoTrace(t *testing.T) {
	p, x := spsa.New(set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{1}}, 1), []uint64{1}), []float64{0.5}
	p.Perturb(x, []float64{0.5}, 0)
	saved := func() []byte {
		var c state.Codec
		p.State(&c)
		return c.End()
	}
	before := saved()
	if p.Estimate(x, 0, 0, math.NaN()); !math.IsNaN(x[0]) || !slices.Equal(saved(), before) {
		t.Errorf("estimated %v, and the state went from %v to %v", x, before, saved())
	}
}

func TestAnOutlierInAnyRoundIsCutShort(t *testing.T) {
	for failed := range 8 {
		p, x := spsa.New(set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{1}}, 1), []uint64{1}), []float64{0}
		for round := range 30 {
			p.Perturb(x, []float64{0.5}, round)
			payoff := x[0] + 0.01*math.Sin(float64(round))
			if round == failed {
				payoff = 1e19
			}
			if p.Estimate(x, 0, round, payoff) && math.Abs(x[0]) > 30 {
				t.Errorf("after an outlier in round %d, round %d gives a slope of %g for 1", failed, round, x[0])
			}
		}
	}
}
