package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

type formulaGame struct {
	game.FormulaSpec
	Params  params          `json:"params,omitempty" doc:"numbers, vectors and matrices that the formulas can name"`
	Players []formulaPlayer `json:"players"`
}

type formulaPlayer struct {
	game.FormulaPlayer
	Count  *int           `json:"count,omitempty" doc:"makes this a family of players, name[0], name[1] and so on"`
	Size   *int           `json:"size,omitempty" doc:"the count of numbers in one action; default 1"`
	Set    familySet      `json:"set" doc:"where an action lies"`
	Start  flatVector     `json:"start,omitzero" doc:"the first action, or a row for each player"`
	Limits *limitsSection `json:"limits,omitempty" doc:"limits on each player's own action, which it must learn without crossing"`
	cohort
}

// A familySet is a [set.Spec] whose bounds and total may differ between players.
type familySet struct {
	set.Spec
	Lower flatVector `json:"lower,omitzero" types:"box" doc:"the least value of each coordinate, or a row for each player"`
	Upper flatVector `json:"upper,omitzero" types:"box,polytope" doc:"the greatest value of each coordinate, or of each row of the matrix"`
	Total []float64  `json:"total,omitempty" types:"simplex?,budget" doc:"the sum of the coordinates (default 1), or the most that it may be; one for all players, or one for each"`
}

func (f *formulaGame) size() (players, coordinates float64) {
	for _, p := range f.Players {
		count := float64(max(valueOr(p.Count, 1), 1))
		players, coordinates = players+count, coordinates+count*float64(max(valueOr(p.Size, 1), 1))
	}
	return players, coordinates
}

func (f *formulaGame) build(s *Scenario) error {
	spec := f.FormulaSpec
	spec.Params = f.Params.arrays()
	for k, p := range f.Players {
		player, err := p.spec()
		if err == nil {
			err = p.assign(s, k, p.Name)
		}
		if err != nil {
			return param.At(fmt.Sprint("players.", k), err)
		}
		spec.Players = append(spec.Players, player)
	}
	g, err := game.NewFormula(spec)
	if err != nil {
		return err
	}
	s.Game, err = f.limit(g)
	return err
}

// spec refuses a count or size written as 0, which Go would take as left out.
func (p formulaPlayer) spec() (game.FormulaPlayer, error) {
	spec := p.FormulaPlayer
	spec.Start, spec.Set = p.Start.Vector, p.Set.Spec
	spec.Set.Lower, spec.Set.Upper = p.Set.Lower.Vector, p.Set.Upper.Vector
	if spec.Totals = p.Set.Total; len(spec.Totals) == 1 {
		spec.Set.Total, spec.Totals = &p.Set.Total[0], nil
	}
	if p.Count != nil {
		if spec.Count = *p.Count; spec.Count == 0 {
			return spec, param.Errorf("count", "must be 1 or more, not 0")
		}
	}
	if p.Size != nil {
		if spec.Size = *p.Size; spec.Size == 0 {
			return spec, param.Errorf("size", "must be 1 or more, not 0")
		}
	}
	err := p.Start.fit("start", &spec.Start, spec.Count, spec.Size)
	if p.Set.Type == "box" {
		err = cmp.Or(p.Set.Lower.fit("set.lower", &spec.Set.Lower, spec.Count, spec.Size), p.Set.Upper.fit("set.upper", &spec.Set.Upper, spec.Count, spec.Size), err)
	}
	return spec, err
}

// params holds what the formulas of a game or a loss can name.
type params map[string]numbers

func (p params) arrays() map[string]param.Array {
	arrays := make(map[string]param.Array, len(p))
	for name, x := range p {
		a := param.Array{Values: slices.Concat(x.Rows...)}
		if x.Rank == 2 && len(x.Rows) > 0 {
			a.Columns = len(x.Rows[0])
		}
		arrays[name] = a
	}
	return arrays
}
