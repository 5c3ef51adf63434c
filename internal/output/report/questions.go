package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/solve"
)

// Sensitivities follows Game, and adds the derivatives of its actions and outputs.
func (r *Result) Sensitivities(g game.Game, all []solve.Sensitivity) {
	names := NamesOf(g)
	var byParam object
	for _, s := range all {
		size, oneSided := len(s.Param.Values), []object{}
		for _, o := range s.OneSided {
			oneSided = append(oneSided, object{{"param", s.Param.Entry(o.Entry)}, {"holds_for", o.Side}})
		}
		actions := func() any { return byPlayer(names, s) }
		byParam = append(byParam, field{s.Param.Name, object{{"actions", actions}, {"outputs", byName(s.Outputs)}, {"one_sided", oneSided}}})

		r.tabulate("action_sensitivities", block{values: s.Actions, cells: func(b []byte, k int) []byte {
			return names.appendCoordinate(appendCells(b, s.Param.Entry(k%size)), k/size)
		}}, "param", "player", "coordinate")
		r.table("output_sensitivities", "param", "output").indexed = true
		for o, q := range s.Outputs {
			entry := arrayRows(r.Outputs[o], nil)
			r.tabulate("output_sensitivities", block{values: q.Values, rank: entry.rank, cells: func(b []byte, k int) []byte {
				return entry.cells(appendCells(b, s.Param.Entry(k%size), q.Name), k/size)
			}})
			if o < shownRows {
				r.Fact("d "+Name(q.Name)+" / d "+Name(s.Param.Name), "%s", summary(q))
			}
		}
		r.sensitivityColumn(g, s)
		r.sensitivityNotes(s)
	}
	r.Set("sensitivities", byParam)
}

// byPlayer returns the derivatives of each player's action.
func byPlayer(names Names, s solve.Sensitivity) (players []game.Quantity) {
	values := s.Actions
	for _, shape := range names.Shapes {
		for i := range shape.Players() {
			width := shape.Offset(i+1) - shape.Offset(i)
			size := width * len(s.Param.Values)
			players, values = append(players, game.Quantity{Shape: append([]int{width}, s.Param.Shape...), Values: values[:size]}), values[size:]
		}
	}
	return players
}

// sensitivityColumn adds the derivatives of the actions to the table of players.
func (r *Result) sensitivityColumn(g game.Game, s solve.Sensitivity) {
	r.Table.Header = append(r.Table.Header, "d action / d "+Name(s.Param.Name))
	for row, i := range shown(g.Sets().Players()) {
		text := "…"
		if i >= 0 {
			lo, hi := span(g.Sets(), i)
			text = Numbers(s.Actions[lo*len(s.Param.Values) : hi*len(s.Param.Values)])
		}
		r.Table.Rows[row] = append(r.Table.Rows[row], text)
	}
}

func (r *Result) sensitivityNotes(s solve.Sensitivity) {
	name := s.Param.Name
	if !s.Responds() {
		r.Notes = append(r.Notes, "The equilibrium does not respond to "+name+" here: no action moves with it. "+
			"A larger change may still move one; --vary would show that.")
	}
	if slices.ContainsFunc(s.Actions, math.IsNaN) {
		r.Notes = append(r.Notes, "Some derivatives in "+name+" do not exist: the equilibrium is not isolated there, or it jumps, or more constraints bind than can move together.")
	}
	for _, side := range []solve.Side{solve.Rise, solve.Fall, solve.Neither} {
		var entries []string
		for _, o := range s.OneSided {
			if o.Side == side {
				entries = append(entries, s.Param.Entry(o.Entry))
			}
		}
		holds := "hold for a " + string(side) + " only"
		if side == solve.Neither {
			holds = "take it as slack, and may hold on neither side"
		}
		if entries != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("The derivatives in %s are one-sided, since something is on a kink or on the point of binding. They %s.", someOf(entries), holds))
		}
	}
}

// someOf lists the first few names.
func someOf(names []string) string {
	const few = 5
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

// Design follows the report of the equilibrium that a choice leads to, and puts the choice first.
func (r *Result) Design(c *solve.Choice) {
	reached := 0
	for _, end := range c.Ends {
		if math.Abs(end-c.Objective) <= 1e-7*math.Abs(c.Objective) || end == c.Ends[0] {
			reached++
		}
	}
	verdict := fmt.Sprintf("A local optimum: %d of %s reached it, and none did better.", reached, Count(len(c.Ends), "start"))
	switch {
	case !c.Converged:
		verdict = "Not an optimum: the search ended early, and this is the best choice that it found."
	case !c.Local:
		verdict = "A global optimum: by its form the objective can be no better."
	}
	r.Verdict, r.Good = verdict+"\n"+r.Verdict, r.Good && c.Converged
	var facts []Fact
	r.table("choice", "param").indexed = true
	for _, p := range c.Params {
		facts = append(facts, Fact{"chosen " + Name(p.Name), summary(p)})
		r.tabulate("choice", arrayRows(p, nil, p.Name))
	}
	r.Facts = slices.Concat(facts, []Fact{{"objective", Number(c.Objective)}}, r.Facts)
	r.Set("choice", byName(c.Params))
	r.Set("objective", c.Objective)
	r.Set("local", c.Local)
	r.Set("converged", c.Converged)
	r.Set("starts", c.Ends)
	r.Set("solves", c.Solves)
	if c.Idle != nil {
		r.Set("idle", c.Idle)
		r.Notes = append(r.Notes, "The equilibrium does not respond to "+someOf(c.Idle)+" here, so other values do as well.")
	} else if !c.Responds {
		r.Notes = append(r.Notes, "The equilibrium does not respond to the choice here, which bears only on the objective itself.")
	}
}
