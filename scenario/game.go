package scenario

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/sim"
)

// gameTypes lists the values of game.type. Each has a file of its own, whose
// description sets the scenario's Game, and may change its Tolerance.
var gameTypes = []variant{
	{"cournot", func() description { return new(cournot) }},
	{"kelly", func() description { return new(kelly) }},
	{"congestion", func() description { return new(congestion) }},
	{"traffic", func() description { return new(roads) }},
	{"finite", func() description { return new(finite) }},
	{"formula", func() description { return new(formulaGame) }},
}

// gameScenario is a whole scenario that has a game.
type gameScenario struct {
	Game    gameSection    `json:"game" doc:"what the players play"`
	Learner learn.Spec     `json:"learner,omitzero" doc:"how the players learn"`
	Design  *designSection `json:"design,omitempty" doc:"params to choose for the equilibrium that they cause"`
	play
}

func (g *gameScenario) build(s *Scenario) error {
	if err := g.play.build(s); err != nil {
		return err
	}
	if stated, ok := g.Game.description.(sized); ok && s.toRun {
		if players, size := stated.size(); players > 0 && size <= param.MaxCoordinates {
			if err := s.Config.Fits(int(players), int(size)); err != nil {
				return param.At("game", err)
			}
		}
	}
	s.Type = g.Game.kind
	if err := g.Game.build(s); err != nil {
		return param.At("game", err)
	}
	s.parametric, _ = g.Game.description.(parametric)
	if g.Design != nil {
		s.Design, s.designParams = &g.Design.DesignSpec, g.Design.Params
	}
	s.MethodName = cmp.Or(g.Learner.Method, "adaptive")
	var err error
	if s.Method, err = g.Learner.Build(); err != nil {
		return param.At("learner", err)
	}
	if limited, ok := s.Game.(*sim.Limited); ok {
		return limited.Check(s.Method, s.Config)
	}
	return nil
}

// A sized description can make a large game from a few lines.
type sized interface {
	// size returns the least counts of players and coordinates that it states.
	size() (players, coordinates float64)
}

// A gameSection is the description that game.type chooses.
type gameSection struct {
	kind string
	description
}

func (g *gameSection) decode(d *decoder, n *document.Node) error {
	if n.Kind != document.Map {
		return fmt.Errorf("must be keys with values, such as {type: cournot, …}, not %s", n.Describe())
	}
	if kind := n.Get("type"); kind != nil {
		g.kind = kind.Text
	}
	known := names(gameTypes)
	if err := param.OneOf("type", g.kind, known...); err != nil {
		return err
	}
	g.description = gameTypes[slices.Index(known, g.kind)].new()
	return d.object(n, reflect.ValueOf(g.description).Elem(), "type")
}

func (*gameSection) schema() schema { return unionSchema(gameTypes) }
