package game

import (
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A FormulaSpec describes a game whose payoffs are written as text, in the
// language of docs/formulas.md.
type FormulaSpec struct {
	Params  map[string]param.Array `json:"params,omitempty"`
	Players []FormulaPlayer        `json:"players"`
	// Let names expressions. Each may use those before it.
	Let []Definition `json:"-"`
	// Shared and then NamedShared are the constraints that tie the players, at one price for all.
	Shared      []string     `json:"shared,omitempty"`
	NamedShared []Definition `json:"-"`
	// Outputs are quantities to report. Each may use those before it.
	Outputs []Definition `json:"-"`
	// Vary names the params that [Formula.WithParams] can change. The others are
	// folded into the compiled formulas.
	Vary []string `json:"-"`
}

// A Definition is a formula with a name.
type Definition struct{ Name, Formula string }

// SetFormulas replace the numbers of a player's set, where they are not empty. They
// may use the params and i, and the bounds may come to inf or -inf.
type SetFormulas struct{ Lower, Upper, Total string }

// A FormulaPlayer describes one player, or a family of like players.
//
// Its start and the bounds of a box give a number for each coordinate of an
// action, or else for each player, or for each coordinate of each player.
type FormulaPlayer struct {
	Name        string       `json:"name" doc:"what the formulas call the action"`
	Count       int          `json:"count,omitempty" doc:"makes this a family of players, name[0], name[1] and so on"`
	Size        int          `json:"size,omitempty" doc:"the count of numbers in one action; default 1"`
	Set         set.Spec     `json:"set"`
	Totals      []float64    `json:"-"` // if not nil, each player's own total for a simplex or a budget
	Start       param.Vector `json:"start,omitzero" doc:"the first action"`
	Maximize    string       `json:"maximize,omitempty" doc:"the payoff; i is the player's own index, and t the round"`
	Minimize    string       `json:"minimize,omitempty" doc:"the cost, in place of a payoff"`
	Gradient    string       `json:"gradient,omitempty" doc:"the direction in which the player wants to move, in place of a payoff"`
	Owner       []string     `json:"owner,omitempty" doc:"the owner of each row, or of all; the rows of one owner are one player"`
	Labels      []string     `json:"labels,omitempty" doc:"a name for each row"`
	SetFormulas SetFormulas  `json:"-"`
	// Constraints are each row's own, with prices of its own. Their names may be empty.
	Constraints []Definition `json:"-"`
}

func (p FormulaPlayer) shape() set.Layout { return set.Even(max(p.Count, 1), max(p.Size, 1)) }

// checkPlayers refuses a description that is malformed or too large, before anything is allocated.
func checkPlayers(players []FormulaPlayer) error {
	if len(players) == 0 {
		return param.Errorf("players", "is empty; give at least one player")
	}
	coordinates := 0.0
	for f, p := range players {
		key := fmt.Sprint("players.", f)
		coordinates += float64(max(p.Count, 1)) * float64(max(p.Size, 1))
		switch {
		case p.Count < 0:
			return param.Errorf(key+".count", "must be 1 or more, not %d", p.Count)
		case p.Size < 0:
			return param.Errorf(key+".size", "must be 1 or more, not %d", p.Size)
		case len(slices.DeleteFunc([]string{p.Maximize, p.Minimize, p.Gradient}, func(s string) bool { return s == "" })) != 1:
			return param.Errorf(key, "give either maximize or minimize, or else gradient")
		case p.Gradient != "" && p.Owner != nil:
			return param.Errorf(key+".owner", "adds up payoffs, and gradient gives none; remove it, and write the owner's gradient")
		case p.Owner != nil && len(p.Owner) != 1 && len(p.Owner) != max(p.Count, 1):
			return param.Errorf(key+".owner", "has %d names, but count is %d; give one for each row, or one for all", len(p.Owner), max(p.Count, 1))
		case p.Labels != nil && len(p.Labels) != max(p.Count, 1):
			return param.Errorf(key+".labels", "has %d names, but count is %d; give one for each row", len(p.Labels), max(p.Count, 1))
		case coordinates > param.MaxCoordinates:
			return param.Errorf(key, "%.0f action coordinates are past the limit of 10^8 (%d)", coordinates, param.MaxCoordinates)
		}
	}
	return param.At("players", memory.Check("the game", 6*8*coordinates))
}
