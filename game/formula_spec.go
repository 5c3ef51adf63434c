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
	Shared  []string               `json:"shared,omitempty" doc:"linear constraints that tie the players, such as sum(q) <= 60"`
	// Vary names the params that [Formula.WithParams] can change. The others are
	// folded into the compiled formulas.
	Vary []string `json:"-"`
}

// A FormulaPlayer describes one player, or a family of like players.
//
// Its start and the bounds of a box give a number for each coordinate of an
// action, or else for each player, or for each coordinate of each player.
type FormulaPlayer struct {
	Name     string       `json:"name" doc:"what the formulas call the action"`
	Count    int          `json:"count,omitempty" doc:"makes this a family of players, name[0], name[1] and so on"`
	Size     int          `json:"size,omitempty" doc:"the count of numbers in one action; default 1"`
	Set      set.Spec     `json:"set"`
	Totals   []float64    `json:"-"` // if not nil, each player's own total for a simplex or a budget
	Start    param.Vector `json:"start,omitzero" doc:"the first action"`
	Maximize string       `json:"maximize,omitempty" doc:"the payoff; i is the player's own index, and t the round"`
	Minimize string       `json:"minimize,omitempty" doc:"the cost, in place of a payoff"`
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
		case (p.Maximize == "") == (p.Minimize == ""):
			return param.Errorf(key, "give either maximize or minimize")
		case coordinates > param.MaxCoordinates:
			return param.Errorf(key, "%.0f action coordinates are past the limit of 10^8 (%d)", coordinates, param.MaxCoordinates)
		}
	}
	return param.At("players", memory.Check("the game", 6*8*coordinates))
}

// broadcast returns a setting's number for every coordinate of every player.
func (p FormulaPlayer) broadcast(key string, v param.Vector) ([]float64, error) {
	shape := p.shape()
	players, width, n := shape.Players(), shape.Width(), v.Len()
	switch {
	case n == shape.Size(), n == 0 && width == 1:
		return v.Expand(key, shape.Size(), param.Finite)
	case n == width, n == 0, players == 1:
		action, err := v.Expand(key, width, param.Finite)
		if err == nil && n == players && slices.Min(action) != slices.Max(action) {
			return nil, param.Errorf(key, "has %d entries, which may be one for each player or one for each coordinate; "+
				"write a row for each player, [[a], [b], …], or one row for them all, [[a, b, …]], or list all %d", n, shape.Size())
		}
		return slices.Repeat(action, players), err
	case n == players, n == 1:
		each, err := v.Expand(key, n, param.Finite)
		values := make([]float64, 0, shape.Size())
		for _, value := range each {
			values = append(values, slices.Repeat([]float64{value}, shape.Size()/n)...)
		}
		return values, err
	}
	return nil, param.Errorf(key, "has %d entries; give one number, %d for the coordinates of an action, or %d for the players", n, width, players)
}

func (p FormulaPlayer) sets() (set.Family, error) {
	shape, spec := p.shape(), p.Set
	if p.Totals != nil {
		return p.ownTotals()
	}
	if spec.Type != "box" {
		s, err := spec.Build(shape.Width())
		if err != nil {
			return nil, err
		}
		return set.Repeat(s, shape.Players()), nil
	}
	lower, err := p.broadcast("lower", spec.Lower)
	if err != nil {
		return nil, err
	}
	upper, err := p.broadcast("upper", spec.Upper)
	if err != nil {
		return nil, err
	}
	box, err := set.NewBox(param.List(lower...), param.List(upper...), shape.Size())
	return set.Boxes{Shape: shape, Lower: box.Lower, Upper: box.Upper}, err
}

func (p FormulaPlayer) ownTotals() (set.Family, error) {
	shape := p.shape()
	totals, err := param.List(p.Totals...).Expand("total", shape.Players(), param.Positive)
	switch p.Set.Type {
	case "simplex":
		return set.Simplices{Shape: shape, Total: totals}, err
	case "budget":
		return set.Budgets{Shape: shape, Total: totals}, err
	default:
		return nil, param.Errorf("total", "belongs to type simplex or budget, not %s", p.Set.Type)
	}
}

// start returns the players' first actions, or nil if none were given.
func (p FormulaPlayer) start(sets set.Family) ([]float64, error) {
	if p.Start.IsZero() {
		return nil, nil
	}
	x, err := p.broadcast("start", p.Start)
	if err != nil {
		return nil, err
	}
	shape, nearest := p.shape(), make([]float64, len(x))
	sets.Project(nearest, x)
	for i := range shape.Players() {
		given, near := shape.Of(x, i), shape.Of(nearest, i)
		if !slices.Equal(given, near) && !set.Contains(sets.Member(i), given) {
			return nil, param.Errorf("start", "%s would start at %.6g, outside its set; the nearest point inside is %.6g",
				p.appendName(nil, i), given[:min(len(given), 8)], near[:min(len(near), 8)])
		}
	}
	return nearest, nil
}
