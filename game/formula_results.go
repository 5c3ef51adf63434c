package game

import (
	"slices"

	"github.com/tatonne/tatonne/internal/model/formula"
)

// Shared implements [Constrained], with the shared constraints and then each family's
// own. An equation is two rows, the second minus the first. A matrix cannot say that a
// row is nonlinear or one player's own; the game's sets carry that.
func (g *Formula) Shared() (matrix [][]float64, upper []float64) { return g.matrix(), g.shared.Upper }

// NetPrices turns the prices of the rows of [Formula.Shared] into those of the
// constraints as they were written: an equation has one, of either sign.
func (g *Formula) NetPrices(prices []float64) []float64 { return g.model.NetPrices(nil, prices) }

// Outputs returns the spec's outputs at the profile x in round t.
func (g *Formula) Outputs(x []float64, t int) []Quantity {
	outputs := make([]Quantity, len(g.model.Outputs))
	for k, o := range g.model.Outputs {
		shape := []int{o.Rows, o.Columns}
		for len(shape) > 0 && shape[len(shape)-1] == 1 {
			shape = shape[:len(shape)-1]
		}
		values, _ := o.Values(g.at(x, t)) // NewFormula has compiled it
		outputs[k] = Quantity{o.Name, shape, values}
	}
	return outputs
}

// Prices are those of one comparison in a constraint. Their indices are the row, if
// the constraint is a family's own; then those of its ranges; then those of its value.
type Prices struct {
	Quantity
	Player string   // the name of the entry whose own constraint it is, or "" if it is shared
	Side   string   // in a <= f <= b, "lower" or "upper"
	Rows   []string // the name of each row, if the first index is one
	First  []int    // the first value of each index
}

// NamedPrices sorts the prices of the rows of [Formula.Shared] by constraint.
func (g *Formula) NamedPrices(prices []float64) []Prices {
	net := g.NetPrices(prices)
	named := make([]Prices, len(g.model.Constraints()))
	for k, c := range g.model.Constraints() {
		if named[k] = g.describe(c); c.Family != formula.Shared && g.players[c.Family].Count > 0 {
			named[k].Rows = g.Names()[g.sets[:c.Family].Players():][:g.players[c.Family].Count]
		}
		named[k].Values, net = net[:c.Excess.Size():c.Excess.Size()], net[c.Excess.Size():]
	}
	return named
}

func (g *Formula) describe(c formula.Constraint) Prices {
	p := Prices{Quantity: Quantity{Name: c.Name}, Side: c.Side}
	if c.Family != formula.Shared {
		owner := g.players[c.Family]
		if p.Player = owner.Name; owner.Count > 0 {
			p.Shape, p.First = []int{owner.Count}, []int{0}
		}
	}
	p.Shape, p.First = append(p.Shape, c.Shape...), append(p.First, c.First...)
	p.First = append(p.First, make([]int, len(p.Shape)-len(p.First))...)
	return p
}

// RowName names row k of [Formula.Shared], as in "lines[3][17] (upper)" or "g[2].ramp[4] (lower)".
func (g *Formula) RowName(k int) string {
	constraints := g.model.Constraints()
	for k >= constraints[0].Rows() {
		k, constraints = k-constraints[0].Rows(), constraints[1:]
	}
	c, p := constraints[0], g.describe(constraints[0])
	k /= c.Rows() / c.Excess.Size()
	index := make([]int, len(p.Shape))
	for d, extent := range slices.Backward(p.Shape) {
		index[d], k = p.First[d]+k%extent, k/extent
	}
	var name []byte
	if c.Family != formula.Shared {
		owner, row := g.players[c.Family], 0
		if owner.Count > 0 {
			row, index = index[0], index[1:]
		}
		name = append(owner.appendName(name, row), '.')
	}
	name = append(name, c.Name...)
	for _, i := range index {
		name = appendIndex(name, i)
	}
	if c.Side != "" {
		name = append(name, " ("+c.Side+")"...)
	}
	return string(name)
}
