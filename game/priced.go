package game

import (
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Priced game stands for a [Constrained] one, and has its variational
// equilibria. One more player, the last, learns a base for each constraint's
// price. The others pay that base plus a surcharge in proportion to the excess,
// or a rebate in proportion to the slack, but never less than 0. This is the
// augmented Lagrangian: without the surcharge, prices and actions chase each
// other in circles wherever payoffs are flat or feedback is late.
//
// The last player counts in units of its own, so that its actions and gradients
// have the units of the other players'. One step size then serves them all, and
// scaling a constraint changes nothing.
type Priced struct {
	game    Constrained
	matrix  [][]float64
	upper   []float64
	lengths []float64 // of the rows
	units   []float64 // price per unit of the last player's action
	sets    set.Product
	start   []float64
}

// NewPriced returns g with its prices as one more player.
func NewPriced(g Constrained) (*Priced, error) {
	p := &Priced{game: g}
	p.matrix, p.upper = g.Shared()
	size := g.Sets().Size()
	if len(p.upper) == 0 || len(p.matrix) != len(p.upper) || slices.ContainsFunc(p.matrix, func(row []float64) bool { return len(row) != size }) {
		return nil, fmt.Errorf("shared constraints need a bound, and a row of %d numbers for each bound", size)
	}
	x, err := nearFeasible(g)
	if err != nil {
		return nil, err
	}
	s := newSurvey(g, x)
	// The bases may go well past their estimates, and further where a chain of
	// constraints can add their prices up. Much more room would slow learning.
	headroom := max(10, float64(len(p.upper)))
	vector := func() []float64 { return make([]float64, len(p.upper)) }
	p.lengths, p.units, p.start = vector(), vector(), vector()
	prices := set.Box{Lower: vector(), Upper: vector()}
	for k, row := range p.matrix {
		unit, worth := s.price(row)
		p.lengths[k], p.units[k], prices.Upper[k] = max(kernel.Norm(row), tiny), unit, worth/unit*headroom
		p.start[k] = worth / unit / headroom // not 0, where an entropic learner would stay
	}
	p.sets = append(slices.Clip(g.Sets()), set.Repeat(prices, 1))
	return p, nil
}

// Separate returns the original players' part of a profile, and the prices,
// which it writes over buffer if that has room.
func (p *Priced) Separate(x, buffer []float64) (actions, prices []float64) {
	n := len(x) - len(p.units)
	prices = slices.Grow(buffer[:0], len(p.units))[:len(p.units)]
	for k, row := range p.matrix {
		prices[k] = p.units[k] * p.level(k, x[n+k], kernel.Dot(row, x))
	}
	return x[:n:n], prices
}

// level returns constraint k's price in the last player's units, given that
// player's base and the others' use of the constraint.
func (p *Priced) level(k int, base, use float64) float64 {
	return max(0, base+(use-p.upper[k])/p.lengths[k])
}

// Sets implements [Game].
func (p *Priced) Sets() set.Product { return p.sets }

// Gradient implements [Game].
func (p *Priced) Gradient(v, x []float64, t int) { Evaluator(p)(v, x, t) }

// Start implements [Starter].
func (p *Priced) Start(f int) []float64 {
	if f == len(p.sets)-1 {
		return p.start
	} else if starter, ok := p.game.(Starter); ok {
		return starter.Start(f)
	}
	return nil
}

// Names implements [Namer].
func (p *Priced) Names() []string {
	if namer, ok := p.game.(Namer); ok && namer.Names() != nil {
		return append(slices.Clip(namer.Names()), "prices")
	}
	return nil
}

// Payoffs implements [Payer]: every player is charged what the last one earns.
// They are NaN unless the original game is a Payer.
func (p *Priced) Payoffs(u, x []float64, t int) {
	payer, ok := p.game.(Payer)
	if !ok {
		kernel.Fill(u, math.NaN())
		return
	}
	n, last := len(x)-len(p.units), len(u)-1
	payer.Payoffs(u[:last], x[:n], t)
	penalty, rent := 0.0, 0.0
	for k, row := range p.matrix {
		base, weight := x[n+k], p.units[k]*p.lengths[k]/2
		level := p.level(k, base, kernel.Dot(row, x))
		penalty, rent = penalty+weight*level*level, rent+weight*base*base
	}
	kernel.Affine(u[:last], 1, u, rent-penalty)
	u[last] = penalty - rent
}

// Split implements [Splitter].
func (p *Priced) Split(blocks []set.Block, team Team) Field {
	last, m := len(blocks)-1, len(p.units)
	return &pricedField{
		Priced: p, inner: Split(p.game, blocks[:last], team), blocks: blocks[:last],
		uses: make([]float64, last*m), prices: make([]float64, m), pressure: make([]float64, m),
	}
}

type pricedField struct {
	*Priced
	inner            Field
	blocks           []set.Block // of the original players
	uses             []float64   // of each constraint, by each block
	prices, pressure []float64   // pressure is the last player's gradient
}

func (f *pricedField) Gather(b int, x []float64) {
	if b == len(f.blocks) {
		return
	}
	f.inner.Gather(b, x)
	for k, row := range f.matrix {
		f.uses[k*len(f.blocks)+b] = kernel.Dot(x, row[f.blocks[b].Lo:])
	}
}

func (f *pricedField) Combine(x []float64, t int) {
	n := len(x) - len(f.units)
	f.inner.Combine(x[:n], t)
	for k, unit := range f.units {
		level := f.level(k, x[n+k], kernel.Sum(f.uses[k*len(f.blocks):][:len(f.blocks)]))
		f.prices[k], f.pressure[k] = unit*level, unit*f.lengths[k]*(level-x[n+k])
	}
}

func (f *pricedField) Gradient(b int, v, x []float64) {
	if b == len(f.blocks) {
		copy(v, f.pressure)
		return
	}
	f.inner.Gradient(b, v, x)
	for k, row := range f.matrix {
		kernel.Axpy(v, -f.prices[k], row[f.blocks[b].Lo:])
	}
}

// Stiffness returns, for each of the last player's coordinates, the most that its
// gradient changes as it moves by 1.
func (p *Priced) Stiffness() []float64 {
	stiffness := make([]float64, len(p.units))
	kernel.Mul(stiffness, p.units, p.lengths)
	return stiffness
}
