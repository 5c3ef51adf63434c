package game

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// This file writes built-in games as formulas, so that they can be differentiated in their
// numbers. Each has the profile and the outputs of the game that it stands for.

// array returns a setting as a param: a number if one stands for all n entries.
func array(v param.Vector, n int) param.Array {
	values := v.Entries(n)
	if v.Len() <= 1 && slices.Min(values) == slices.Max(values) {
		values = values[:1]
	}
	return param.Array{Values: values}
}

func number(x float64) param.Array { return param.Array{Values: []float64{x}} }

// Formulas returns the market as formulas, whose params are the spec's numbers. In them q
// lists the plants' outputs, in the order of the spec.
func (s CournotSpec) Formulas() (FormulaSpec, error) {
	g, err := NewCournot(s)
	if err != nil {
		return FormulaSpec{}, err
	}
	n := len(g.cost)
	f := FormulaSpec{
		Params: map[string]param.Array{
			"intercept": number(s.Intercept), "slope": number(s.Slope),
			"cost": array(s.Cost, n), "capacity": array(s.Capacity, n), "quadratic_cost": array(s.QuadraticCost.Or(0), n),
		},
		Let: []Definition{{"price", "intercept - slope * sum(q)"}},
		Outputs: []Definition{
			{"price", "price"}, {"quantity", "sum(q)"}, {"profit", "sum(q * (price - cost - quadratic_cost * q))"},
			{"consumer_surplus", "slope * quantity^2 / 2"}, {"welfare", "profit + consumer_surplus"},
		},
	}
	player, k := FormulaPlayer{Name: "q", Count: n}, "i"
	if len(s.Owner) > 0 { // the profile has each owner's plants together
		places, plants := make([]float64, n), make([]float64, n)
		player.Name, player.Owner, k = "by_owner", make([]string, n), "plant_at[i]"
		_, _, order := byOwner(s.Owner)
		for plant, place := range order {
			places[plant], plants[place], player.Owner[place] = float64(place), float64(plant), s.Owner[plant]
		}
		f.Params["place_of"], f.Params["plant_at"] = param.Array{Values: places}, param.Array{Values: plants}
		f.Let = []Definition{
			{"q", fmt.Sprintf("[by_owner[place_of[k]] for k in 0..%d]", n-1)}, {"price", "intercept - slope * sum(by_owner)"},
		}
	}
	player.Set, player.SetFormulas.Upper = set.Spec{Type: "box", Lower: param.All(0)}, "capacity["+k+"]"
	player.Maximize = fmt.Sprintf("%[1]s[i] * (price - cost[%[2]s] - quadratic_cost[%[2]s] * %[1]s[i])", player.Name, k)
	f.Players = []FormulaPlayer{player}
	return f, nil
}

// Formulas returns the auction as formulas, whose params are the spec's numbers. In them
// bid has a row for each bidder.
func (s KellySpec) Formulas() (FormulaSpec, error) {
	g, err := NewKelly(s)
	if err != nil {
		return FormulaSpec{}, err
	}
	n, m := len(g.gain), len(g.supply)
	return FormulaSpec{
		Params: map[string]param.Array{
			"gain": array(s.Gain, n), "budget": array(s.Budget, n), "supply": array(s.Supply, m), "barrier": array(s.Barrier.Or(0), m),
		},
		Let: []Definition{{"demand", fmt.Sprintf("barrier + sum(j in 0..%d, bid[j])", n-1)}},
		Players: []FormulaPlayer{{
			Name: "bid", Count: n, Size: m, Set: set.Spec{Type: "budget"}, SetFormulas: SetFormulas{Total: "budget[i]"},
			Maximize: "sum(bid[i] * (gain[i] * supply / demand - 1))",
		}},
		Outputs: []Definition{
			{"price", "demand / supply"}, {"revenue", "sum(bid)"},
			{"welfare", fmt.Sprintf("sum(j in 0..%d, gain[j] * sum(bid[j] * supply / demand))", n-1)},
		},
	}, nil
}

// Formulas returns the game as formulas. Its params are load, which has each player's, and
// each resource's coefficients, under its [CostParam].
// Player k's flows on its routes are flow_k.
func (s CongestionSpec) Formulas() (FormulaSpec, error) {
	g, err := NewCongestion(s)
	if err != nil {
		return FormulaSpec{}, err
	}
	f := FormulaSpec{Params: map[string]param.Array{"load": {Values: g.loads.Total}}}
	loads := make([]string, len(g.names))
	for i, p := range s.Players {
		player := FormulaPlayer{
			Name: fmt.Sprint("flow_", i), Size: len(p.Routes),
			Set: set.Spec{Type: "simplex"}, SetFormulas: SetFormulas{Total: fmt.Sprintf("load[%d]", i)},
		}
		costs := ""
		for k, route := range g.routes[g.loads.Shape.Offset(i):][:len(p.Routes)] {
			costs += ", 0"
			for _, use := range route {
				costs += fmt.Sprint(" + unit_", g.resource[use])
				loads[g.resource[use]] += fmt.Sprintf(" + flow_%d[%d]", i, k)
			}
		}
		if costs = "[" + costs[2:] + "]"; g.wardrop {
			player.Gradient = "-" + costs
		} else {
			player.Minimize = "sum(" + player.Name + " * " + costs + ")"
		}
		f.Players = append(f.Players, player)
	}
	f.Outputs = []Definition{{"total_cost", "0"}}
	for r, name := range g.names {
		load, unit := fmt.Sprint("used_", r), "0"
		for power := range slices.Backward(g.costs[r]) {
			unit = fmt.Sprintf("%s[%d] + %s * (%s)", CostParam(name), power, load, unit)
		}
		if _, taken := f.Params[CostParam(name)]; taken {
			return f, param.Errorf("resources."+name, "would be the param %s, as another resource is; name them apart", CostParam(name))
		}
		f.Params[CostParam(name)] = param.Array{Values: g.costs[r]}
		f.Let = append(f.Let, Definition{load, "0" + loads[r]}, Definition{fmt.Sprint("unit_", r), unit})
		f.Outputs[0].Formula += fmt.Sprintf(" + used_%[1]d * unit_%[1]d", r)
		f.Outputs = append(f.Outputs, Definition{"load." + name, load})
	}
	return f, nil
}

// CostParam returns cost_ and a resource's name, with _ for what a formula could not read.
func CostParam(resource string) string {
	return "cost_" + regexp.MustCompile(`\W`).ReplaceAllString(resource, "_")
}
