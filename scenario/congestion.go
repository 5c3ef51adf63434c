package scenario

import (
	"maps"
	"slices"

	"github.com/tatonne/tatonne/game"
)

type congestion struct{ game.CongestionSpec }

func (c *congestion) build(s *Scenario) (err error) {
	s.Game, err = game.NewCongestion(c.CongestionSpec)
	return err
}

func (c *congestion) withNumbers(params []game.Quantity) (game.Game, error) {
	spec := game.CongestionSpec{Model: c.Model, Resources: maps.Clone(c.Resources), Players: slices.Clone(c.Players)}
	for _, p := range params {
		for i := 0; p.Name == "load" && i < len(spec.Players); i++ {
			spec.Players[i].Load = p.Values[i]
		}
		for name := range spec.Resources {
			if game.CostParam(name) == p.Name {
				spec.Resources[name] = p.Values
			}
		}
	}
	return game.NewCongestion(spec)
}
