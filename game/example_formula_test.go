package game_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// One firm runs two plants for two hours, and neither can rise by more than 10.
func ExampleFormula_Outputs() {
	g, err := game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"intercept": {Values: []float64{60, 120}}, "capacity": {Values: []float64{40, 50}}},
		Let:    []game.Definition{{Name: "price", Formula: "intercept - g[0] - g[1]"}},
		Players: []game.FormulaPlayer{{
			Name: "g", Count: 2, Size: 2, Labels: []string{"coal", "gas"}, Owner: []string{"Acme"},
			Set:         set.Spec{Type: "box", Lower: param.All(0)},
			SetFormulas: game.SetFormulas{Upper: "capacity[i]"},
			Maximize:    "sum(price * g[i] - g[i]^2 / 2)",
			Constraints: []game.Definition{{Name: "ramp", Formula: "g[i][1] - g[i][0] <= 10"}},
		}},
		Outputs: []game.Definition{{Name: "price", Formula: "price"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	found, err := solve.Equilibrium(context.Background(), g, solve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	price, ramp := g.Outputs(found.Actions, 0)[0], g.NamedPrices(found.Prices)[0]
	fmt.Printf("%s %.1f, %s %.1f\n", price.Name, price.Values, ramp.Name, ramp.Values)
	// Output: price [34.0 74.0], ramp [5.0 5.0]
}
