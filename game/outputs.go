package game

import (
	"strconv"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Reporter is a game with outputs: the quantities that it is played to find out.
type Reporter interface {
	// Outputs returns them at the profile x in round t, always in the same order and shapes.
	Outputs(x []float64, t int) []Quantity
}

// Outputs returns g's outputs at the profile x in round t, or nil if it is no [Reporter].
func Outputs(g Game, x []float64, t int) []Quantity {
	if r, ok := g.(Reporter); ok {
		return r.Outputs(x, t)
	}
	return nil
}

// A Quantity is a named number, or an array of them.
type Quantity struct {
	Name   string
	Shape  []int     // the extent of each index; empty for a number
	Values []float64 // the last index varies fastest
}

// Entry names q.Values[k], as in "price" or "flow[2][17]".
func (q Quantity) Entry(k int) string {
	name, stride := q.Name, len(q.Values)
	for _, extent := range q.Shape {
		stride /= extent
		name += "[" + strconv.Itoa(k/stride%extent) + "]"
	}
	return name
}

func scalar(name string, value float64) Quantity {
	return Quantity{Name: name, Values: []float64{value}}
}

// vector returns a list, or a number if it has one entry, as a formula does.
func vector(name string, values []float64) Quantity {
	if len(values) == 1 {
		return Quantity{Name: name, Values: values}
	}
	return Quantity{name, []int{len(values)}, values}
}

func totalPayoff(g Payer, players int, x []float64, t int) float64 {
	u := make([]float64, players)
	g.Payoffs(u, x, t)
	return kernel.Sum(u)
}

// Outputs implements [Reporter]: price, quantity, profit, consumer_surplus, and welfare,
// which is the sum of the last two.
func (g *Cournot) Outputs(x []float64, _ int) []Quantity {
	price, quantity, profit := g.Price(x), kernel.Sum(x), 0.0
	for k, q := range x {
		profit += q * (price - g.cost[k] - g.quadratic[k]*q)
	}
	surplus := g.slope * quantity * quantity / 2
	return []Quantity{
		scalar("price", price), scalar("quantity", quantity), scalar("profit", profit),
		scalar("consumer_surplus", surplus), scalar("welfare", profit+surplus),
	}
}

// Outputs implements [Reporter]: each resource's price for a unit, the seller's revenue,
// and welfare, which is what the shares won are worth to the bidders.
func (g *Kelly) Outputs(x []float64, t int) []Quantity {
	prices, revenue := make([]float64, len(g.supply)), kernel.Sum(x)
	copy(prices, g.barrier)
	for i := range g.gain {
		kernel.Add(prices, prices, g.budgets.Shape.Of(x, i))
	}
	kernel.Div(prices, prices, g.supply)
	return []Quantity{vector("price", prices), scalar("revenue", revenue), scalar("welfare", totalPayoff(g, len(g.gain), x, t)+revenue)}
}

// Outputs implements [Reporter]: total_cost, and then each resource's load, as load.NAME.
func (g *Congestion) Outputs(x []float64, t int) []Quantity {
	f := g.newField([]set.Block{{Sets: g.loads, Hi: len(x)}})
	f.Gather(0, x)
	f.Combine(x, t)
	outputs := []Quantity{scalar("total_cost", -totalPayoff(g, len(g.loads.Total), x, t))}
	for r, name := range g.names {
		outputs = append(outputs, scalar("load."+name, f.load[r]))
	}
	return outputs
}

// Outputs implements [Reporter]: welfare, the sum of the payoffs.
func (g *Finite) Outputs(x []float64, t int) []Quantity {
	return []Quantity{scalar("welfare", totalPayoff(g, len(g.payoffs), x, t))}
}
