package sim_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// aiming returns three rows of two coordinates, row i of which wants to be at (3, 4) + i.
func aiming(owner []string, constraints ...string) *game.Formula {
	player := game.FormulaPlayer{
		Name: "x", Count: 3, Size: 2, Owner: owner, Minimize: "sum((x[i] - [3, 4] - i)^2) / 2",
		Set: set.Spec{Type: "box", Lower: param.All(-9), Upper: param.All(9)},
	}
	for _, text := range constraints {
		player.Constraints = append(player.Constraints, game.Definition{Formula: text})
	}
	return must(game.NewFormula(game.FormulaSpec{Players: []game.FormulaPlayer{player}}))
}

// A sparing observer reads the prices of one round.
type sparing struct {
	sim.Observer
	round int
}

func (s sparing) ReadsPrices(t int) bool { return t == s.round }

func TestObserversGetOnlyThePricesThatTheyRead(t *testing.T) {
	var all, some [][]float64
	record := func(list *[][]float64) sim.Observer {
		return everyRound(func(f *sim.Frame) { *list = append(*list, slices.Clone(f.Prices)) })
	}
	cfg := sim.Config{Rounds: 3, Observers: []sim.Observer{record(&all), sparing{record(&some), 1}}}
	must(sim.Run(t.Context(), aiming(nil, "sum(x[i]) <= 1"), learn.Adaptive{}, cfg))
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
	if len(all[0]) != 3 || some[0] != nil || some[2] != nil || !slices.EqualFunc(some[1], all[1], near) {
		t.Errorf("the sparing observer got %v, and the other %v", some, all)
	}
}

func TestPlayersKeepTheirOwnConstraints(t *testing.T) {
	for _, c := range []struct {
		owner       []string
		constraint  string
		excess      func(x []float64) float64 // of the first row
		want, price []float64
	}{
		{nil, "sum(x[i]) == 1 + i", func(x []float64) float64 { return math.Abs(x[0] + x[1] - 1) }, []float64{0, 1}, []float64{3}},
		{nil, "-0.5 <= x[i][1] - x[i][0] <= 0.5", func(x []float64) float64 { return math.Abs(x[1]-x[0]) - 0.5 }, []float64{3.25, 3.75}, []float64{0, 0, 0, 0.25}},
		{nil, "sum(x[i]^2) <= 1 + i", func(x []float64) float64 { return math.Hypot(x[0], x[1]) - 1 }, []float64{0.6, 0.8}, []float64{2}},
		{nil, "sum(x[i]^2) == 36 + 20 * i", func(x []float64) float64 { return math.Abs(math.Hypot(x[0], x[1]) - 6) }, []float64{3.6, 4.8}, []float64{-1.0 / 12}},
		{nil, "sum(abs(x[i])) <= 0.5", func(x []float64) float64 { return math.Abs(x[0]) + math.Abs(x[1]) - 0.5 }, []float64{0, 0.5}, nil},
		{nil, "log(9 - x[i][1]) >= 2", func(x []float64) float64 { return x[1] - 9 + math.Exp(2) }, []float64{3, 9 - math.Exp(2)}, nil},
		{[]string{"a", "b", "a"}, "x[i][0] + x[2 - i][0] <= 2", func(x []float64) float64 { return x[0] + x[4] - 2 }, []float64{0, 4}, nil},
	} {
		g := aiming(c.owner, c.constraint)
		late := feedback.Model{Delay: feedback.Delay{Type: "uniform", Max: 5}, Noise: feedback.Noise{Type: "gaussian", Sigma: 1}}
		for _, model := range []feedback.Model{{}, late, {Kind: feedback.Payoff}} {
			worst, cfg := 0.0, sim.Config{Rounds: 600, Seed: 1, Feedback: model}
			unwatched := must(sim.Run(t.Context(), g, learn.Adaptive{}, cfg))
			cfg.Observers = []sim.Observer{everyRound(func(f *sim.Frame) { worst = max(worst, c.excess(f.Actions)) })}
			end := must(sim.Run(t.Context(), g, learn.Adaptive{}, cfg))
			if !(worst <= 1e-9) || !slices.Equal(end.Actions, unwatched.Actions) {
				t.Errorf("%s: broken by %g; ended at %v, and unwatched at %v", c.constraint, worst, end.Actions, unwatched.Actions)
			}
			near := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
			prices := g.NetPrices(end.Prices)[:len(c.price)]
			if model.Noise.Sigma == 0 && model.Kind != feedback.Payoff && (!slices.EqualFunc(end.Actions[:2], c.want, near) || !slices.EqualFunc(prices, c.price, near)) {
				t.Errorf("%s: ended at %v with prices %v, want %v and %v", c.constraint, end.Actions[:2], prices, c.want, c.price)
			}
		}
	}
}

func TestRunNamesAnOwnConstraintThatCannotHold(t *testing.T) {
	for text, want := range map[string]string{"sum(x[i]) >= 17 + i": "x[2].constraints.0", "sum(x[i]^2) >= 100 + 100 * i": "x[1].constraints.0"} {
		if _, err := sim.Run(t.Context(), aiming(nil, text), learn.Adaptive{}, sim.Config{Rounds: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
