package scenario

import (
	"fmt"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
)

// plantSection holds the keys of a game whose players share a plant.
type plantSection struct {
	Graph *graphSection `json:"graph,omitempty" doc:"in a shared plant, who talks to whom among the players with limits; a ring by default"`
	Links linksSection  `json:"links,omitzero" doc:"in a shared plant, what happens to messages between neighbours"`
}

// limit returns g with its players' limits, or as it is if they have none.
func (f *formulaGame) limit(g *game.Formula, rounds int) (_ game.Game, err error) {
	plant, members := sim.Plant{Limits: map[int]sim.OwnLimits{}, Rounds: rounds}, 0
	for k, p := range f.Players {
		if p.Limits != nil {
			plant.Limits[k], err = p.limits(g, k)
			members += g.Sets()[k].Layout().Players()
		} else if !p.MaxStep.IsZero() {
			err = param.Errorf("max_step", "needs limits; in a scenario, only a player who has those bounds its steps")
		}
		if err != nil {
			return nil, param.At(fmt.Sprint("players.", k), err)
		}
	}
	if plant.Links, err = f.Links.build(); err != nil {
		return nil, param.At("links", err)
	}
	if members == 0 {
		if f.Graph != nil {
			return nil, param.Errorf("graph", "joins the players who share a plant, but none has limits")
		} else if !plant.Links.IsZero() {
			return nil, param.Errorf("links", "carry the messages of players who share a plant, but none has limits; for late gradients, use feedback")
		}
		return g, nil
	}
	if f.Graph != nil {
		if plant.Graph, err = f.Graph.build(members); err != nil {
			return nil, param.At("graph", err)
		}
	}
	return sim.NewPlant(g, plant)
}

// limits returns those of the player, who is family k of g.
func (p formulaPlayer) limits(g *game.Formula, k int) (own sim.OwnLimits, err error) {
	readings := 0
	if p.Limits.Readings != nil {
		readings, err = sim.CountReadings(g, k, p.Limits.Readings)
	}
	if err == nil {
		own, err = p.Limits.build(g.Sets()[k].Layout().Width(), readings)
	}
	own.MaxStep = p.MaxStep
	return own, param.At("limits", err)
}
