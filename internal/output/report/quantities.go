package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
)

// outputs adds the quantities that a game was asked to report.
func (r *Result) outputs(g game.Game, x []float64, t int) {
	source, ok := g.(interface {
		Outputs(x []float64, t int) []game.Quantity
	})
	if !ok {
		return
	}
	var all object
	for _, q := range source.Outputs(x, t) {
		all = append(all, field{q.Name, q})
		switch len(q.Shape) {
		case 0:
			r.Fact(Name(q.Name), "%s", Number(q.Values[0]))
		case 1:
			r.Fact(Name(q.Name), "%s", Numbers(q.Values))
		default:
			r.Fact(Name(q.Name), "%d×%d values %s", q.Shape[0], q.Shape[1], Spread(q.Values))
		}
	}
	if all != nil {
		r.Set("outputs", all)
	}
}

// payoffs adds each row's payoff, which it returns, and each owner's.
func (r *Result) payoffs(p *problem.Problem, x []float64, t int) []float64 {
	payoffs := make([]float64, p.Sets().Players())
	r.Set("payoffs", payoffs)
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
	if o.Of[row] < 0 {
		return ""
	}
	return Name(o.Names[o.Of[row]])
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
