package game

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/root"
)

// Locate writes to z the auction's one equilibrium. There is none if a resource
// has no barrier and fewer than two bidders.
//
// The bids follow from the resources' prices, (barrier + all bids)/supply. So it
// finds the one price that clears all resources together, and from there each
// resource's own by Newton's method. A step costs O((players + resources)·log
// resources).
func (g *Kelly) Locate(z, _ []float64) error {
	clear(z)
	c := newClearing(g)
	if len(c.lots) == 0 {
		return nil
	}
	if c.lots[0].barrier == 0 && g.bidders() < 2 {
		return errors.New("the auction has no equilibrium, since without a barrier a lone bidder always gains by bidding less")
	}
	top := math.Log(slices.Max(g.gain))
	c.clearTogether(root.Find(c.clearTogether, top-200, top+1).Lo)
	if !c.clearEach() {
		return errRange
	}
	for i, reserve := range c.reserves {
		bids := g.budgets.Shape.Of(z, i)
		for _, l := range c.lots {
			bids[l.resource] = l.supply * l.price * max(1-reserve*l.price, 0)
		}
		if spent := kernel.Sum(bids); spent > g.budgets.Total[i] || spent > 0 && reserve > 1/g.gain[i] {
			kernel.Affine(bids, g.budgets.Total[i]/spent, bids, 0) // undoes rounding
		}
	}
	return nil
}

// bidders returns the number of players who have a budget.
func (g *Kelly) bidders() int {
	n := 0
	for _, budget := range g.budgets.Total {
		if budget > 0 {
			n++
		}
	}
	return n
}

// A clearing is the search for an auction's prices. A bidder buys the share
// 1 − r·price of each resource where that is positive. Its reserve r is 1/gain,
// or as much more as keeps it within budget.
type clearing struct {
	*Kelly
	lots     []lot // from the cheapest up, so each bidder buys of the first few
	reserves []float64
}

// A lot is a resource that has a supply, at a trial price.
type lot struct {
	resource               int
	supply, barrier, price float64
	from, step             float64 // the price before Newton's step, and that step

	// These are sums over the lots up to this one.
	worth, moment float64 // of supply·price, and of supply·price²
	entry         float64 // what a bidder spends before it buys of this lot

	// These are sums over the bidders for whom this is the dearest lot bought.
	buyers, reserves      float64
	capped, cappedReserve float64 // the same for those at their budgets

	excess, stiffness float64 // the shares demanded less 1, and its fall with the price
}

func newClearing(g *Kelly) *clearing {
	c := &clearing{Kelly: g, reserves: make([]float64, len(g.gain)), lots: make([]lot, 0, len(g.supply))}
	for s, supply := range g.supply {
		if supply > 0 {
			c.lots = append(c.lots, lot{resource: s, supply: supply, barrier: g.barrier[s]})
		}
	}
	slices.SortFunc(c.lots, func(a, b lot) int { return cmp.Compare(a.barrier/a.supply, b.barrier/b.supply) })
	return c
}

// clearTogether tries one price wherever the barrier allows it, and returns the
// mean excess demand.
func (c *clearing) clearTogether(logPrice float64) float64 {
	price := math.Exp(logPrice)
	for s := range c.lots {
		l := &c.lots[s]
		l.price = max(price, l.barrier/l.supply)
	}
	c.bid()
	excess := 0.0
	for _, l := range c.lots {
		if l.price == price || l.excess > 0 { // at the barrier's price, less is rounding
			excess += l.supply * l.price * l.excess
		}
	}
	return excess / c.lots[len(c.lots)-1].worth
}

// bid lets every bidder answer the prices, and returns the squared excess demand.
func (c *clearing) bid() float64 {
	slices.SortFunc(c.lots, func(a, b lot) int { return cmp.Compare(a.price, b.price) })
	worth, moment := 0.0, 0.0
	for s := range c.lots {
		l := &c.lots[s]
		l.entry = worth - moment/l.price
		worth, moment = worth+l.supply*l.price, moment+l.supply*l.price*l.price
		l.worth, l.moment, l.buyers, l.reserves, l.capped, l.cappedReserve = worth, moment, 0, 0, 0, 0
	}
	for i, gain := range c.gain {
		budget := c.budgets.Total[i]
		bought := sort.Search(len(c.lots), func(s int) bool { return c.lots[s].entry >= budget || c.lots[s].price >= gain })
		if c.reserves[i] = math.Inf(1); bought == 0 {
			continue
		}
		l := &c.lots[bought-1]
		reserve := (l.worth - budget) / l.moment
		if reserve > 1/gain {
			l.capped, l.cappedReserve = l.capped+1, l.cappedReserve+reserve
		} else {
			reserve = 1 / gain
		}
		c.reserves[i], l.buyers, l.reserves = reserve, l.buyers+1, l.reserves+reserve
	}
	buyers, reserves, squares := 0.0, 0.0, 0.0
	for s := range slices.Backward(c.lots) {
		l := &c.lots[s]
		buyers, reserves = buyers+l.buyers, reserves+l.reserves
		kept := l.barrier / (l.supply * l.price)
		l.excess, l.stiffness = buyers-1-reserves*l.price+kept, reserves+kept/l.price
		squares += l.excess * l.excess
	}
	return squares
}

// clearEach runs Newton's method on the prices, and reports whether it converged.
func (c *clearing) clearEach() bool {
	squares := c.bid()
	for range 200 {
		size := c.aim()
		if size <= 1e-15 {
			return true
		}
		before := squares
		for share := min(1, 0.9/size); !(squares < before); share /= 2 {
			if !(share*size > 1e-16) {
				c.move(0)
				return size <= 1e-9
			}
			squares = c.move(share)
		}
	}
	return false
}

// move takes a share of Newton's step, and returns the squared excess demand.
func (c *clearing) move(share float64) float64 {
	for s := range c.lots {
		l := &c.lots[s]
		l.price = l.from + share*l.step
	}
	return c.bid()
}

// aim computes Newton's step, and returns its largest share of a price.
//
// Lot s needs stiffness·step + price·U = excess, where U is the rise in its
// buyers' reserves. Each of those is linear in P = Σ supply·step and
// Q = Σ supply·price·step over the lots that the bidder buys. So one sweep down
// writes each step in terms of the P and Q of the lots before it, and one sweep
// up evaluates them.
func (c *clearing) aim() float64 {
	type linear struct{ p, q, constant float64 }
	steps := make([]linear, len(c.lots))
	var u linear
	for s, l := range slices.Backward(c.lots) {
		u.p, u.q = u.p+l.capped/l.moment, u.q-2*l.cappedReserve/l.moment
		own := l.supply * (u.p + u.q*l.price)
		pivot := l.stiffness + l.price*own
		step := linear{-l.price * u.p / pivot, -l.price * u.q / pivot, (l.excess - l.price*u.constant) / pivot}
		steps[s], u = step, linear{u.p + own*step.p, u.q + own*step.q, u.constant + own*step.constant}
	}
	p, q, size := 0.0, 0.0, 0.0
	for s, step := range steps {
		l := &c.lots[s]
		l.from, l.step = l.price, step.p*p+step.q*q+step.constant
		p, q, size = p+l.supply*l.step, q+l.supply*l.price*l.step, max(size, math.Abs(l.step)/l.price)
	}
	return size
}
