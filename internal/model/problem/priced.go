package problem

import (
	"context"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Priced game stands for a constrained one, and has its equilibria. One more
// player, the last, learns a base for each constraint's price. The others pay that
// base plus a surcharge in proportion to the excess, or a rebate in proportion to
// the slack, but never less than 0. This is the augmented Lagrangian: without the
// surcharge, prices and actions chase each other in circles wherever payoffs are
// flat or feedback is late.
//
// The last player counts in units of its own, so that its actions and gradients
// have the units of the other players'. One step size then serves them all, and
// scaling a constraint changes nothing.
type Priced struct {
	Feasible bool // a profile is known to meet the constraints

	inner   *Problem
	system  *constraint.System
	lengths []float64 // of the rows
	units   []float64 // price per unit of the last player's action
	sets    set.Product
	start   []float64
}

// NewPriced returns a problem that has constraints, with their prices as one more player.
func NewPriced(ctx context.Context, inner *Problem) (*Priced, error) {
	system, err := inner.Constraints()
	if err != nil {
		return nil, err
	}
	x, met, err := system.NearFeasible(ctx, inner.Sets())
	if err != nil {
		return nil, err
	}
	scale, rows := newPriceScale(inner, x), system.Linearize()
	rows.MoveTo(x)
	// The bases may go well past their estimates, and further where a chain of
	// constraints can add their prices up. Much more room would slow learning.
	headroom := max(10, float64(system.Len()))
	vector := func() []float64 { return make([]float64, system.Len()) }
	p := &Priced{Feasible: met, inner: inner, system: system, lengths: vector(), units: vector(), start: vector()}
	prices := set.Box{Lower: vector(), Upper: vector()}
	for k, stiffness := range scale.stiffness(rows) {
		row := rows.Paid(k)
		unit, worth := scale.estimate(row, stiffness)
		p.lengths[k], p.units[k], prices.Upper[k] = max(kernel.Norm(row.Values), tiny), unit, worth/unit*headroom
		p.start[k] = worth / unit / headroom // not 0, where an entropic learner would stay
	}
	p.sets = append(slices.Clip(inner.Sets()), set.Repeat(prices, 1))
	return p, nil
}

// Problem returns the game as a problem, which has no constraints.
func (p *Priced) Problem() *Problem {
	priced := Of(p)
	priced.Nonatomic, priced.PriceStiffness = p.inner.Nonatomic, make([]float64, len(p.units))
	kernel.Mul(priced.PriceStiffness, p.units, p.lengths)
	if p.inner.Payoffs != nil {
		priced.Payoffs = p.payoffs
	}
	return priced
}

// Shared implements [game.Constrained]: the prices have taken the constraints' place.
func (p *Priced) Shared() ([][]float64, []float64) { return nil, nil }

// Separate returns the original players' part of a profile, and the prices,
// which it writes over buffer if that has room.
func (p *Priced) Separate(x, buffer []float64) (actions, prices []float64) {
	n, rows := len(x)-len(p.units), p.system.Linearize()
	rows.MoveTo(x)
	prices = slices.Grow(buffer[:0], len(p.units))[:len(p.units)]
	for k, unit := range p.units {
		prices[k] = unit * p.level(k, x[n+k], rows.Excess(k, x))
	}
	return x[:n:n], prices
}

// level returns constraint k's price in the last player's units, given that
// player's base and the others' excess over the constraint.
func (p *Priced) level(k int, base, excess float64) float64 {
	return max(0, base+excess/p.lengths[k])
}

// Sets implements [game.Game].
func (p *Priced) Sets() set.Product { return p.sets }

// Gradient implements [game.Game].
func (p *Priced) Gradient(v, x []float64, t int) { game.Evaluator(p)(v, x, t) }

// Start implements [game.Starter].
func (p *Priced) Start(f int) []float64 {
	if f == len(p.sets)-1 {
		return p.start
	}
	return p.inner.Start(f)
}

// Names implements [game.Namer].
func (p *Priced) Names() []string {
	if names := p.inner.Names(); names != nil {
		return append(slices.Clip(names), "prices")
	}
	return nil
}

// payoffs charges each of a constraint's owners what the last player earns by it.
func (p *Priced) payoffs(u, x []float64, t int) {
	n, last, rows := len(x)-len(p.units), len(u)-1, p.system.Linearize()
	p.inner.Payoffs(u[:last], x[:n], t)
	rows.MoveTo(x)
	penalty, rent := 0.0, 0.0   // of the rows that all share
	paid := map[int32]float64{} // by each player, where one may have several rows
	u[last] = 0
	for k, unit := range p.units {
		base, weight := x[n+k], unit*p.lengths[k]/2
		level := p.level(k, base, rows.Excess(k, x))
		owner := rows.Owner(k)
		if owner.Hi-owner.Lo == n {
			penalty, rent = penalty+weight*level*level, rent+weight*base*base
			continue
		}
		earned := weight * (level*level - base*base)
		if u[last] += earned; p.system.Players != nil {
			paid[p.system.Players[owner.Lo]] += earned
			continue
		}
		owners := u[p.sets.Owner(owner.Lo):p.sets.Owner(owner.Hi)]
		kernel.Affine(owners, 1, owners, -earned)
	}
	if len(paid) > 0 {
		row := 0
		for lo := range p.inner.Sets().Members() {
			u[row], row = u[row]-paid[p.system.Players[lo]], row+1
		}
	}
	kernel.Affine(u[:last], 1, u, rent-penalty)
	u[last] += penalty - rent
}
