package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
)

// outputs adds the quantities that a game reports, and the first few to the text.
func (r *Result) outputs(outputs []game.Quantity) {
	r.setOutputs(outputs)
	for k, q := range outputs {
		if k == 2*shownRows {
			r.Fact("…", "--json lists all outputs")
			break
		}
		r.Fact(Name(q.Name), "%s", summary(q))
	}
}

// setOutputs adds outputs to the JSON and the tables.
func (r *Result) setOutputs(outputs []game.Quantity) {
	r.Outputs = append(r.Outputs, outputs...)
	r.Set("outputs", byName(r.Outputs))
	for _, q := range outputs {
		r.tabulate("outputs", arrayRows(q, nil, q.Name))
	}
}

func byName(quantities []game.Quantity) (all object) {
	for _, q := range quantities {
		all = append(all, field{q.Name, q})
	}
	return all
}

// summary formats as much of a quantity as fits a table's cell.
func summary(q game.Quantity) string {
	if len(q.Shape) < 2 {
		return Numbers(q.Values)
	}
	return fmt.Sprintf("%d×%d values %s", q.Shape[0], len(q.Values)/q.Shape[0], Spread(q.Values))
}

// payoffs adds each row's payoff, which it returns, and each owner's.
func (r *Result) payoffs(p *problem.Problem, x []float64, t int) []float64 {
	payoffs := make([]float64, p.Sets().Players())
	r.Set("payoffs", payoffs)
	names := p.Names()
	r.tabulate("payoffs", block{values: payoffs, cells: func(b []byte, i int) []byte {
		return appendCells(appendKey(b, names, i), ownerOf(p.Owners, i))
	}})
	if p.RowPayoffs(payoffs, x, t); p.Owners == nil {
		return payoffs
	}
	var owners object
	var parts []string
	for k, total := range p.Owners.Totals(payoffs) {
		owners = append(owners, field{p.Owners.Names[k], total})
		if k < shownOwners {
			parts = append(parts, Name(p.Owners.Names[k])+": "+Number(total))
		} else if k == shownOwners {
			parts = append(parts, "…")
		}
	}
	r.Set("owners", owners)
	r.Fact("owners", "%s", strings.Join(parts, ", "))
	return payoffs
}

const shownOwners = 4

func ownerOf(o *game.Owners, row int) string {
	if o == nil || o.Of[row] < 0 {
		return ""
	}
	return o.Names[o.Of[row]]
}

// namedPrices lists the prices of the shared constraints, and those of all by name.
func (r *Result) namedPrices(named []game.Prices) {
	const shownConstraints = 8
	var shared []float64
	var all []object
	for _, p := range named {
		o := object{{"name", p.Name}}
		if p.Player == "" {
			shared = append(shared, p.Values...)
		} else {
			o = append(o, field{"player", p.Player})
		}
		if p.Side != "" {
			o = append(o, field{"side", p.Side})
		}
		all = append(all, append(o, field{"prices", p.Quantity}))
		r.tabulatePrices(p)
	}
	if shared != nil {
		r.Set("prices", shared)
	}
	r.Set("constraints", all)
	listed := func(p game.Prices) bool { return p.Player == "" && strings.HasPrefix(p.Name, "shared.") }
	if listed(named[0]) {
		r.Fact("prices", "%s", Numbers(shared))
	}
	shown := 0
	for _, p := range named {
		if listed(p) {
			continue
		}
		if shown++; shown > shownConstraints {
			r.Fact("…", "--json lists all prices")
			return
		}
		r.Fact(Name(strings.TrimSpace(strings.TrimPrefix(p.Player+"."+p.Name, ".")+" "+p.Side)), "%s", priceSummary(p.Values))
	}
}

// tabulatePrices gives the prices of a family's own constraint under each row's name.
func (r *Result) tabulatePrices(p game.Prices) {
	if p.Rows == nil {
		r.tabulate("prices", arrayRows(p.Quantity, p.First, p.Name, p.Player, p.Side))
		return
	}
	size := len(p.Values) / len(p.Rows)
	row := arrayRows(game.Quantity{Shape: p.Shape[1:], Values: p.Values[:size]}, p.First[1:])
	r.tabulate("prices", block{appendCells(nil, p.Name), func(b []byte, k int) []byte {
		return row.cells(appendCells(b, p.Rows[k/size], p.Side), k%size)
	}, row.rank, p.Values})
}

func priceSummary(prices []float64) string {
	const few = 4
	if len(prices) == 1 {
		return "price " + Number(prices[0])
	} else if len(prices) <= few {
		return "prices " + Numbers(prices)
	}
	highest, priced := 0.0, 0
	for _, price := range prices {
		highest = max(highest, math.Abs(price))
	}
	for _, price := range prices {
		if math.Abs(price) > 1e-9*highest {
			priced++
		}
	}
	if priced == 0 {
		return fmt.Sprintf("none of %s has a price", grouped(len(prices)))
	}
	return fmt.Sprintf("%s of %s priced, at up to %s", grouped(priced), grouped(len(prices)), Number(highest))
}

// Players says how many players a game has. The rows of one owner are one.
func Players(g game.Game) string {
	rows, owners := g.Sets().Players(), problem.Of(g).Owners
	if owners == nil {
		return Count(rows, "player")
	}
	players := len(owners.Names)
	for _, owner := range owners.Of {
		if owner < 0 {
			players++
		}
	}
	return Count(players, "player") + " with " + Count(rows, "row")
}
