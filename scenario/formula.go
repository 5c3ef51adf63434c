package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

type formulaGame struct {
	game.FormulaSpec
	Params  params          `json:"params,omitempty" doc:"numbers, vectors and matrices that the formulas can name"`
	Let     definitions     `json:"let,omitempty" doc:"named expressions; each may use those before it"`
	Players []formulaPlayer `json:"players"`
	Shared  constraints     `json:"shared,omitempty" doc:"constraints that tie the players at one price, such as sum(q) <= 60; a list, or by name"`
	Outputs definitions     `json:"outputs,omitempty" doc:"named formulas to report"`
	plantSection

	built game.FormulaSpec
}

type formulaPlayer struct {
	game.FormulaPlayer
	Count       *int           `json:"count,omitempty" doc:"makes this a family of players, name[0], name[1] and so on"`
	Size        *int           `json:"size,omitempty" doc:"the count of numbers in one action; default 1"`
	Set         familySet      `json:"set" doc:"where an action lies"`
	Start       flatVector     `json:"start,omitzero" doc:"the first action, or a row for each player"`
	Limits      *limitsSection `json:"limits,omitempty" doc:"limits that each player must learn without crossing; only a baseline for a member of a shared plant that has no sensor"`
	MaxStep     param.Vector   `json:"max_step,omitzero" doc:"with limits, the most that each coordinate may move in a round"`
	Constraints constraints    `json:"constraints,omitempty" doc:"each player's own, which may depend on rivals; a list, or by name"`
	cohort
}

// A familySet is a [set.Spec] whose bounds and total may differ between players.
type familySet struct {
	set.Spec
	Lower bound `json:"lower,omitzero" types:"box" doc:"the least value of each coordinate, a row for each player, or a formula; it may be -inf"`
	Upper bound `json:"upper,omitzero" types:"box,polytope" doc:"the greatest value of each coordinate, which may be a formula or inf; or of each row of the matrix"`
	Total total `json:"total,omitzero" types:"simplex?,budget" doc:"the sum of the coordinates (default 1), or the most that it may be; one for all players, one for each, or a formula"`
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
	spec.Params, spec.Let, spec.NamedShared, spec.Outputs = f.Params.arrays(), f.Let, f.Shared, f.Outputs
	owners := map[string]string{}
	for k, p := range f.Players {
		player, err := p.spec()
		if err == nil {
			err = cmp.Or(p.assign(s, k, p.Name), s.checkOwners(fmt.Sprint("game.players.", k, ".owner"), p.Owner, owners))
		}
		if err != nil {
			return param.At(fmt.Sprint("players.", k), err)
		}
		spec.Players = append(spec.Players, player)
	}
	f.built = spec
	g, err := game.NewFormula(spec)
	if err != nil {
		return err
	}
	s.Game, err = f.limit(g, s.Config.Rounds)
	return err
}

// Formulas implements parametric, after build.
func (f *formulaGame) Formulas() (game.FormulaSpec, error) {
	spec := f.built
	spec.Params = maps.Clone(spec.Params)
	return spec, nil
}

// spec refuses a count or size written as 0, which Go would take as left out.
func (p formulaPlayer) spec() (game.FormulaPlayer, error) {
	spec := p.FormulaPlayer
	spec.Start, spec.Set = p.Start.Vector, p.Set.Spec
	spec.Set.Lower, spec.Set.Upper = p.Set.Lower.Vector, p.Set.Upper.Vector
	if spec.Totals = p.Set.Total.values; len(spec.Totals) == 1 {
		spec.Set.Total, spec.Totals = &spec.Totals[0], nil
	}
	spec.Constraints = p.Constraints
	spec.SetFormulas = game.SetFormulas{Lower: p.Set.Lower.formula, Upper: p.Set.Upper.formula, Total: p.Set.Total.formula}
	if rows := max(len(p.Owner), len(p.Labels)); rows > 1 {
		spec.Count = rows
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
