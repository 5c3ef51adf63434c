package scenario

import (
	"fmt"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
)

// limit returns g with its players' own limits, or as it is if they have none.
func (f *formulaGame) limit(g *game.Formula) (game.Game, error) {
	limits := map[int]sim.OwnLimits{}
	for k, p := range f.Players {
		if p.Limits == nil {
			continue
		}
		var lone sim.Fleet
		if err := p.Limits.build(&lone, g.Sets()[k].Layout().Width()); err != nil {
			return nil, param.At(fmt.Sprint("players.", k, ".limits"), err)
		}
		limits[k] = sim.OwnLimits{Limits: lone.Limits, Matrix: lone.Matrix, Offset: lone.Offset, TrueNoise: lone.TrueNoise}
	}
	if len(limits) == 0 {
		return g, nil
	}
	return sim.NewLimited(g, limits)
}
