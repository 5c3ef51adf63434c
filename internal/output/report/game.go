package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/set"
)

// Game adds the profile x of round t: the actions, payoffs and names, and what is
// particular to the game's type.
func (r *Result) Game(g game.Game, x []float64, t int) {
	names := NamesOf(g)
	switch g := g.(type) {
	case *game.Cournot:
		r.Set("price", g.Price(x))
		r.label("plants", g, names.Labels)
	case *game.Finite:
		r.label("strategies", g, names.Labels)
	case *game.Congestion:
		r.label("routes", g, names.Labels)
	}
	r.players(g, x, t, names.Labels)
	r.tabulateActions(names, x)
	r.outputs(game.Outputs(g, x, t))
}

// Prices adds the prices of a game's shared constraints, if it has any.
func (r *Result) Prices(g game.Game, prices []float64) {
	if len(prices) == 0 {
		return
	}
	if named, ok := g.(interface{ NamedPrices([]float64) []game.Prices }); ok {
		r.namedPrices(named.NamedPrices(prices))
		return
	}
	if p := problem.Of(g); p.NetPrices != nil {
		prices = p.NetPrices(prices)
	}
	r.Fact("prices", "%s", Numbers(prices))
	r.Set("prices", prices)
	r.tabulate("prices", arrayRows(game.Quantity{Shape: []int{len(prices)}, Values: prices}, nil, "shared", "", ""))
}

// players adds every player's action to the JSON, and a few to the text.
func (r *Result) players(g game.Game, x []float64, t int, labels []string) {
	p := problem.Of(g)
	sets, names := p.Sets(), p.Names()
	if names != nil {
		r.Set("names", names)
	}
	r.Set("actions", Profile{sets, x})
	r.Table.Header = []string{"player", "action"}
	var payoffs []float64
	if p.Payoffs != nil {
		payoffs = r.payoffs(p, x, t)
		r.Table.Header = append(r.Table.Header, "payoff")
	}
	if p.Owners != nil {
		r.Table.Header = append(r.Table.Header, "owner")
	}

	n := sets.Players()
	for _, i := range shown(n) {
		if i < 0 {
			r.Table.Rows = append(r.Table.Rows, slices.Repeat([]string{"…"}, len(r.Table.Header)))
			continue
		}
		row := []string{strconv.Itoa(i), Numbers(Profile{sets, x}.of(i))}
		if labels != nil {
			shape := sets[0].Layout()
			row[1] = labelled(shape.Of(x, i), labels[shape.Offset(i):])
		}
		if names != nil {
			row[0] = Name(names[i])
		}
		if payoffs != nil {
			row = append(row, Number(payoffs[i]))
		}
		if p.Owners != nil {
			row = append(row, Name(ownerOf(p.Owners, i)))
		}
		r.Table.Rows = append(r.Table.Rows, row)
	}
	if n > shownRows {
		r.Fact("actions", "%s; --json lists all", Spread(x))
	}
}

// shown returns the rows of n that a table has room for, with −1 for the break.
func shown(n int) []int {
	var rows []int
	for i := 0; i < n; i++ {
		if i == shownRows/2 && n > shownRows {
			rows, i = append(rows, -1), n-(shownRows-1)/2
		}
		rows = append(rows, i)
	}
	return rows
}

// of returns player i's action.
func (p Profile) of(i int) []float64 {
	lo, hi := span(p.Sets, i)
	return p.Actions[lo:hi]
}

// span returns where player i's action lies in a profile.
func span(sets set.Product, i int) (lo, hi int) {
	for _, family := range sets {
		shape := family.Layout()
		if i < shape.Players() {
			return lo + shape.Offset(i), lo + shape.Offset(i+1)
		}
		i, lo = i-shape.Players(), lo+shape.Size()
	}
	return lo, lo
}

// Spread sums up many numbers in a line.
func Spread(x []float64) string {
	least, most, sum := math.Inf(1), math.Inf(-1), 0.0
	for _, v := range x {
		least, most, sum = min(least, v), max(most, v), sum+v
	}
	return fmt.Sprintf("from %s to %s, mean %s", Number(least), Number(most), Number(sum/float64(len(x))))
}
