package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// A condition changes a random fleet.
type condition struct {
	name   string
	change func(*sim.Fleet)
}

var conditions = []condition{
	{"as declared", func(*sim.Fleet) {}},
	{"a margin for the baseline's readings", func(f *sim.Fleet) { f.Limits.Margin = 0.4 }},
	{"twice the declared noise", func(f *sim.Fleet) { f.TrueNoise = new(2 * f.Limits.Noise) }},
	{"ten times the declared noise", func(f *sim.Fleet) { f.TrueNoise = new(10 * f.Limits.Noise) }},
}

// A tally counts runs.
type tally struct{ unsafe, doubting, descending int }

func printSafety(seeds int) error {
	fmt.Println("| condition | method | runs | left the ball | raised a doubt | had a violation |\n|---|---|--:|--:|--:|--:|")
	for _, c := range conditions {
		for _, method := range methods {
			t, err := safety(c, method, seeds)
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %s | %d | %d | %d | %d |\n", c.name, method, seeds, t.descending, t.doubting, t.unsafe)
		}
	}
	return nil
}

// safety plays a different random fleet for each seed, with a tenth of the feedback
// lost and the rest late, over links that delay, lose and repeat.
func safety(c condition, method string, seeds int) (t tally, err error) {
	for seed := range uint64(seeds) {
		f, err := randomFleet(seed)
		if err != nil {
			return t, err
		}
		c.change(f)
		end, err := sim.RunFleet(context.Background(), f, safe.Learner{Method: method}, sim.Config{
			Rounds: 1000, Seed: seed, Threads: 1,
			Feedback: feedback.Model{
				Delay: feedback.Delay{Type: "uniform", Max: 4}, Noise: feedback.Noise{Type: "gaussian", Sigma: 0.3}, Loss: 0.1,
			},
		})
		if err != nil {
			return t, fmt.Errorf("seed %d: %w", seed, err)
		}
		status := end.Members[0].Status()
		if end.Violations > 0 {
			t.unsafe++
		}
		if status.Doubts != 0 {
			t.doubting++
		}
		if status.Phase == safe.Descending {
			t.descending++
		}
	}
	return t, nil
}

// randomFleet returns 1 to 5 agents with 1 to 4 coordinates, far from the origin,
// whose losses press them against limits that lie 0.5 to 1.5 from the baseline.
func randomFleet(seed uint64) (*sim.Fleet, error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	agents, size := 1+rng.IntN(5), 1+rng.IntN(4)
	normals := func(scale float64) []float64 {
		v := make([]float64, size)
		for i := range v {
			v[i] = scale * rng.NormFloat64()
		}
		return v
	}
	baseline := normals(100)
	f := &sim.Fleet{
		Set:    set.Ball{Center: baseline, Radius: 3},
		Links:  sim.Links{Delay: feedback.Delay{Type: "uniform", Max: 2}, Loss: 0.2, Duplicate: 0.1},
		Limits: safe.Limits{Baseline: param.List(baseline...), RowNorm: 1.5, Noise: 0.01 * math.Pow(10, rng.Float64()), Risk: 0.01},
	}
	for range 3 * size {
		row := normals(1)
		floats.Scale(1/floats.Norm(row, 2), row)
		f.Matrix, f.Limits.Upper = append(f.Matrix, row), append(f.Limits.Upper, floats.Dot(row, baseline)+0.5+rng.Float64())
	}
	spec, pull := loss.QuadraticSpec{Hessian: param.Matrix{{1}}}, normals(4)
	floats.Sub(pull, baseline)
	for range agents {
		spec.Linear = append(spec.Linear, floats.AddTo(make([]float64, size), pull, normals(0.5)))
	}
	var err error
	if f.Loss, err = loss.NewQuadratic(spec, agents, size); err != nil {
		return nil, err
	}
	f.Graph, err = network.Spec{Type: []string{"ring", "path", "star", "complete"}[rng.IntN(4)]}.Build(agents)
	return f, err
}
