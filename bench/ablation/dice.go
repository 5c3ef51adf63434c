package main

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/sim"
)

type dice struct{ *rand.Rand }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func (d dice) between(lo, hi float64) float64 { return lo + (hi-lo)*d.Float64() }

func (d dice) gaussian(rows, columns int) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(int, int, float64) float64 { return d.NormFloat64() }, m)
	return m
}

// conditions draws the feedback and the length of a run, for gradients of about the given size.
func (d dice) conditions(size float64) sim.Config {
	cfg := sim.Config{Rounds: pick(d, 2000, 5000, 10_000, 20_000), Threads: 1}
	if late := pick(d, 0.0, 0, 2, 10, 50, 200); late > 0 {
		cfg.Feedback.Delay = pick(d, feedback.Delay{Type: "fixed", Value: late}, feedback.Delay{Type: "uniform", Max: late})
	}
	if sigma := pick(d, 0, 0, 0.01, 0.1, 1); sigma > 0 {
		cfg.Feedback.Noise = feedback.Noise{Type: "gaussian", Sigma: sigma * size}
	}
	return cfg
}
