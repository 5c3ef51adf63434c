package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// A trial is a game and how it is played.
type trial struct {
	game        game.Game
	config      sim.Config
	equilibrium []float64 // or nil, if the relative gap stands for the distance
}

// The constants were fitted on other games, like those of all families but pricing.
var families = []struct {
	name string
	draw func(dice) trial
}{
	{"quadratic", drawQuadratic}, {"zero-sum", drawZeroSum}, {"auction", drawAuction}, {"pricing", drawPricing}, {"kink", drawKink}, {"jump", drawJump},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // the families are fixed, so this is a bug
	}
	return value
}

func drawZeroSum(d dice) trial {
	counts := []int{2 + d.IntN(9), 2 + d.IntN(9)}
	wins := d.gaussian(counts[0], counts[1]).RawMatrix().Data
	losses := make([]float64, len(wins))
	for k, win := range wins {
		losses[k] = -win
	}
	cfg := sim.Config{Rounds: 10_000, Feedback: feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: pick(d, 0.0, 4)}}}
	return trial{game: must(game.NewFinite(counts, [][]float64{wins, losses}, nil)), config: cfg}
}

func drawAuction(d dice) trial {
	return trial{config: d.conditions(0.1), game: must(game.NewKelly(game.KellySpec{
		Players: 2 + d.IntN(8), Resources: 1 + d.IntN(4), Gain: param.Range(1, d.between(2, 5)),
		Budget: param.All(d.between(0.5, 4)), Supply: param.All(d.between(1, 4)), Barrier: param.All(d.between(0.1, 1)),
	}))}
}

// firms returns a family of like firms that choose a number from 0 to upper.
func firms(count int, upper float64, payoff string, args ...any) game.Game {
	return must(game.NewFormula(game.FormulaSpec{Players: []game.FormulaPlayer{{
		Name: "x", Count: count, Maximize: fmt.Sprintf(payoff, args...),
		Set: set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(upper)},
	}}}))
}

// drawPricing draws logit or linear demand, with prices that start where nothing sells.
func drawPricing(d dice) trial {
	count, cost, upper := 2+d.IntN(3), d.between(1, 3), pick(d, 100.0, 1000)
	cfg := sim.Config{Rounds: 10_000, Feedback: feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: pick(d, 0.0, 2, 10)}}}
	if d.IntN(2) == 0 {
		g := firms(count, upper, "(x[i] - %v) * max(0, 20 - 2 * x[i] + x[(i + 1) %% %d])", cost, count)
		return trial{g, cfg, slices.Repeat([]float64{(20 + 2*cost) / 3}, count)}
	}
	price := cost
	for range 200 { // the markup is 1/(1 − share)
		weight := math.Exp(5 - price)
		price += (cost + 1/(1-weight/(1+float64(count)*weight)) - price) / 2
	}
	return trial{firms(count, upper, "(x[i] - %v) * exp(5 - x[i]) / (1 + sum(exp(5 - x)))", cost), cfg, slices.Repeat([]float64{price}, count)}
}

// drawKink draws a market in which each firm pays so much for straying from its contract
// that it keeps to it.
func drawKink(d dice) trial {
	count, contract := 2+d.IntN(3), d.between(18, 22)
	g := firms(count, pick(d, 50, 1e6), "x[i] * (90 - sum(x)) - 45 * abs(x[i] - %v)", contract)
	cfg := sim.Config{Rounds: 10_000, Feedback: feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: pick(d, 0.0, 4)}}}
	return trial{g, cfg, slices.Repeat([]float64{contract}, count)}
}

// drawJump draws a noisy market whose costs jump after 30,000 rounds.
func drawJump(d dice) trial {
	count, jump := 2+d.IntN(3), d.between(5, 20)
	g := firms(count, 50, "x[i] * (90 - sum(x) - %v * min(1, max(0, t - 30000)))", jump)
	model := feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: 19}, Noise: feedback.Noise{Type: "gaussian", Sigma: pick(d, 1.0, 5)}}
	return trial{g, sim.Config{Rounds: 32_000, Feedback: model}, slices.Repeat([]float64{(90 - jump) / float64(count+1)}, count)}
}
