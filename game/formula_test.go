package game_test

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

func boxSpec(lower, upper param.Vector) set.Spec {
	return set.Spec{Type: "box", Lower: lower, Upper: upper}
}

func ExampleNewFormula() {
	g, err := game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"c": {Values: []float64{10, 8, 6}}},
		Players: []game.FormulaPlayer{{
			Name: "q", Count: 3,
			Set:      set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(100)},
			Maximize: "q[i] * (100 - sum(q) - c[i])",
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	gradient := make([]float64, 3)
	g.Gradient(gradient, []float64{10, 20, 30}, 0)
	fmt.Println(g.Names(), gradient)
	// Output: [q[0] q[1] q[2]] [20 12 4]
}

func TestFormulaAgreesWithKellyInBlocks(t *testing.T) {
	const players, resources = 700, 3
	kelly, err := game.NewKelly(game.KellySpec{Players: players, Gain: param.Range(1, 2), Budget: param.All(1), Supply: param.List(2, 3, 4), Barrier: param.All(1)})
	if err != nil {
		t.Fatal(err)
	}
	gain, _ := param.Range(1, 2).Expand("gain", players, param.Finite)
	written, err := game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"gain": {Values: gain}},
		Players: []game.FormulaPlayer{
			{Name: "idle", Size: 2, Set: set.Spec{Type: "simplex"}, Minimize: "idle[1] * t"},
			{
				Name: "x", Count: players, Size: resources, Set: boxSpec(param.All(0), param.All(1)),
				Maximize: "gain[i] * dot([2, 3, 4], x[i] / (1 + sum(j in 0..len(x) - 1, x[j]))) - sum(x[i])",
			},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	x, _ := param.Range(0, 0.01).Expand("x", 2+players*resources, param.Finite)
	got, want := make([]float64, len(x)), make([]float64, len(x))
	want[1] = -7
	kelly.Gradient(want[2:], x[2:], 0)
	blocks := written.Sets().Blocks(500)
	field := written.Split(blocks, game.Solo{})
	field.Combine(x, 7)
	for b, block := range blocks {
		field.Gradient(b, got[block.Lo:block.Hi], x[block.Lo:block.Hi])
	}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-13 }
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("gradients begin %v, want %v", got[:6], want[:6])
	}
	got, want = got[:1+players], want[:1+players]
	want[0] = -7 * x[1]
	written.Payoffs(got, x, 7)
	if kelly.Payoffs(want[1:], x[2:], 0); !slices.EqualFunc(got, want, near) {
		t.Errorf("payoffs begin %v, want %v", got[:3], want[:3])
	}
}

func TestFormulaBroadcastsBoundsAndStarts(t *testing.T) {
	for _, c := range []struct {
		count, size int
		given       param.Vector
		want        []float64
	}{
		{3, 0, param.List(1, 2, 3), []float64{1, 2, 3}},
		{3, 0, param.Range(1, 3), []float64{1, 2, 3}},
		{3, 0, param.List(4), []float64{4, 4, 4}},
		{3, 2, param.List(1, 2), []float64{1, 2, 1, 2, 1, 2}},
		{3, 2, param.List(1, 2, 3), []float64{1, 1, 2, 2, 3, 3}},
		{2, 2, param.List(2, 2), []float64{2, 2, 2, 2}},
		{2, 2, param.List(1, 2, 3, 4), []float64{1, 2, 3, 4}},
	} {
		g, err := game.NewFormula(game.FormulaSpec{Players: []game.FormulaPlayer{
			{Name: "x", Count: c.count, Size: c.size, Set: boxSpec(param.All(0), c.given), Start: c.given, Maximize: "sum(x)"},
		}})
		if err != nil {
			t.Fatal(err)
		}
		if upper := g.Sets()[0].(set.Boxes).Upper; !slices.Equal(upper, c.want) || !slices.Equal(g.Start(0), c.want) {
			t.Errorf("got bounds %v and start %v, want %v", upper, g.Start(0), c.want)
		}
	}
}

func TestFormulaErrors(t *testing.T) {
	type spec = game.FormulaSpec
	for want, change := range map[string]func(*spec){
		"players: is empty":                         func(s *spec) { s.Players = nil },
		"players.0: give either":                    func(s *spec) { s.Players[0].Minimize = "q[i]" },
		"players.0.count: must be 1 or more":        func(s *spec) { s.Players[0].Count = -1 },
		"past the limit of 10^8":                    func(s *spec) { s.Players[0].Size = 1 << 30 },
		`players.1.name: "q" is taken`:              func(s *spec) { s.Players = append(s.Players, s.Players[0]) },
		`players.0.name: "my q" cannot be a name`:   func(s *spec) { s.Players[0].Name = "my q" },
		"players.0.set.upper: has 2 entries":        func(s *spec) { s.Players[0].Set.Upper = param.List(1, 2) },
		"players.0.set.lower: missing":              func(s *spec) { s.Players[0].Set.Lower = param.Vector{} },
		"players.0.start: q[2] would start at [11]": func(s *spec) { s.Players[0].Start = param.List(1, 1, 11) },
		"players.0.maximize: at character 3":        func(s *spec) { s.Players[0].Maximize = "q[3]" },
		`params.t: "t" is taken`:                    func(s *spec) { s.Params = map[string]param.Array{"t": {Values: []float64{1}}} },
		"params.c: 0 numbers":                       func(s *spec) { s.Params = map[string]param.Array{"c": {}} },
		"shared.1: at character 8":                  func(s *spec) { s.Shared = []string{"q[0] <= 1", "q[0] * r <= 1"} },
	} {
		s := spec{Players: []game.FormulaPlayer{{Name: "q", Count: 3, Set: boxSpec(param.All(0), param.All(10)), Maximize: "q[i]"}}}
		change(&s)
		if _, err := game.NewFormula(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
