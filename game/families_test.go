package game_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
)

func TestGradientsAreThoseOfThePayoffs(t *testing.T) {
	market, err := game.NewCournot(game.CournotSpec{
		Intercept: 10, Slope: 0.7, Cost: param.Range(1, 3), Capacity: param.All(5), QuadraticCost: param.Range(0, 1),
		Owner: []string{"a", "b", "a", "c", "a"},
	})
	if err != nil {
		t.Fatal(err)
	}
	auction, err := game.NewKelly(game.KellySpec{
		Gain: param.List(1, 2, 3), Budget: param.All(9), Supply: param.List(2, 5), Barrier: param.List(0, 1),
	})
	if err != nil {
		t.Fatal(err)
	}
	links, err := game.NewCongestion(game.CongestionSpec{
		Resources: map[string][]float64{"a": {1, 2}, "b": {0, 1, 0, 3}, "c": {4}},
		Players: []game.CongestionPlayer{
			{Load: 1, Routes: [][]string{{"a", "b"}, {"b", "c"}, {"c"}}},
			{Load: 2, Routes: [][]string{{"b"}, {"a"}}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range []interface {
		game.Game
		game.Payer
	}{market, auction, links} {
		sets, rng := g.Sets(), rand.New(rand.NewPCG(1, 1))
		x, v := make([]float64, sets.Size()), make([]float64, sets.Size())
		for k := range x {
			x[k] = 0.2 + rng.Float64()
		}
		g.Gradient(v, x, 0)
		for k := range x {
			payoff := func(shift float64) float64 {
				moved, u := slices.Clone(x), make([]float64, sets.Players())
				moved[k] += shift
				g.Payoffs(u, moved, 0)
				return u[sets[0].Layout().Owner(k)]
			}
			if want := (payoff(1e-5) - payoff(-1e-5)) / 2e-5; math.Abs(v[k]-want) > 1e-6 {
				t.Errorf("%T: coordinate %d has gradient %v, want %v", g, k, v[k], want)
			}
		}
	}
}

func TestOwnersGatherTheirPlants(t *testing.T) {
	g, err := game.NewCournot(game.CournotSpec{
		Intercept: 10, Slope: 1, Cost: param.List(1, 2, 3), Capacity: param.All(5),
		Name: []string{"hydro", "gas", "coal"}, Owner: []string{"north", "south", "north"},
	})
	if err != nil {
		t.Fatal(err)
	}
	v := make([]float64, 3)
	g.Gradient(v, make([]float64, 3), 0)
	if !slices.Equal(g.Names(), []string{"north", "south"}) || !slices.Equal(g.Plants(), []string{"hydro", "coal", "gas"}) ||
		!slices.Equal(v, []float64{9, 7, 8}) {
		t.Errorf("firms %v, plants %v, margins %v", g.Names(), g.Plants(), v)
	}
}

func TestPayoffsReuseTheirWorkspace(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector empties pools at random")
	}
	pennies, err := game.NewBimatrix([][]float64{{1, -1}, {-1, 1}}, [][]float64{{-1, 1}, {1, -1}})
	if err != nil {
		t.Fatal(err)
	}
	driver := game.CongestionPlayer{Load: 1, Routes: [][]string{{"a"}, {"b"}}}
	links, err := game.NewCongestion(game.CongestionSpec{
		Resources: map[string][]float64{"a": {0, 1}, "b": {1}}, Players: []game.CongestionPlayer{driver, driver},
	})
	if err != nil {
		t.Fatal(err)
	}
	u, x := make([]float64, 2), []float64{0.5, 0.5, 1, 0}
	for _, g := range []game.Payer{pennies, links} {
		if n := testing.AllocsPerRun(100, func() { g.Payoffs(u, x, 0) }); n > 0 {
			t.Errorf("%T: %v allocations", g, n)
		}
	}
}
