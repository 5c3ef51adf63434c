package game

import (
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Priced game stands for a [Constrained] one, and has its variational
// equilibria. One more player, the last, sets a price on each constraint and
// earns what the others pay for exceeding it.
//
// That player counts each price in a unit of its own, chosen so that its actions
// and gradients have the units of the other players'. One step size then serves
// them all, and scaling a constraint changes nothing.
type Priced struct {
	game   Constrained
	matrix [][]float64
	upper  []float64
	units  []float64 // price per unit of the last player's action
	sets   set.Product
	start  []float64
}

// headroom is the ratio of the highest price that may be set to the estimate of
// what a constraint is worth.
const headroom = 100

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
	vector := func() []float64 { return make([]float64, len(p.upper)) }
	p.units, p.start = vector(), vector()
	prices := set.Box{Lower: vector(), Upper: vector()}
	for k, row := range p.matrix {
		unit, worth := s.price(row)
		p.units[k], prices.Upper[k] = unit, worth/unit*headroom
		p.start[k] = worth / unit / headroom // not 0, where an entropic learner would stay
	}
	p.sets = append(slices.Clip(g.Sets()), set.Repeat(prices, 1))
	return p, nil
}

// A survey measures a game around a profile that meets its constraints.
type survey struct {
	sets     set.Product
	gradient func(v, x []float64, t int)
	x, v     []float64
	reach    float64 // the size of the actions
}

func newSurvey(g Game, x []float64) *survey {
	s := &survey{sets: g.Sets(), gradient: Evaluator(g), x: x, v: make([]float64, len(x)), reach: norm(x)}
	if s.reach == 0 {
		for _, member := range s.sets.Members() {
			s.reach = math.Hypot(s.reach, member.Diameter()/2)
		}
	}
	// Payoffs are often undefined or very steep on the edge of a set.
	inward := middle(s.sets)
	kernel.Sub(inward, inward, x)
	kernel.Axpy(x, min(1, 0.01*s.reach/max(norm(inward), math.SmallestNonzeroFloat64)), inward)
	s.gradient(s.v, x, 0)
	return s
}

// price returns the unit of a constraint's price, from how sharply the gradients
// answer to a move across it, and a generous estimate of the price.
func (s *survey) price(row []float64) (unit, worth float64) {
	length, nudge := norm(row), 1e-4*s.reach
	moved, change := slices.Clone(s.x), make([]float64, len(s.x))
	kernel.Axpy(moved, nudge/length, row)
	s.gradient(change, moved, 0)
	kernel.Sub(change, change, s.v)
	push := 0.0
	for k, slope := range row {
		if slope != 0 {
			push, worth = math.Hypot(push, s.v[k]), max(worth, math.Abs(s.v[k]/slope))
		}
	}
	stiffness := max(norm(change)/nudge, push/s.reach/4)
	unit = stiffness / length
	if worth += unit * s.reach; !(worth > 0 && worth <= math.MaxFloat64/headroom) {
		return 1, 1 // the gradients vanish here, or are undefined: no unit is better than another
	}
	return unit, worth
}

func norm(x []float64) float64 { return math.Sqrt(kernel.Dot(x, x)) }

// Separate returns the original players' part of a profile, and the prices,
// which it writes over buffer if that has room.
func (p *Priced) Separate(x, buffer []float64) (actions, prices []float64) {
	n := len(x) - len(p.units)
	prices = slices.Grow(buffer[:0], len(p.units))[:len(p.units)]
	kernel.Mul(prices, x[n:], p.units)
	return x[:n:n], prices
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

// Payoffs implements [Payer], net of the prices. They are NaN unless the original
// game is a Payer.
func (p *Priced) Payoffs(u, x []float64, t int) {
	payer, ok := p.game.(Payer)
	if !ok {
		kernel.Fill(u, math.NaN())
		return
	}
	n, last := len(x)-len(p.units), len(u)-1
	payer.Payoffs(u[:last], x[:n], t)
	u[last] = 0
	for k, row := range p.matrix {
		price, player, lo := x[n+k]*p.units[k], 0, 0
		u[last] += price * (kernel.Dot(row, x) - p.upper[k])
		for _, family := range p.game.Sets() {
			shape := family.Layout()
			for i := range shape.Players() {
				u[player+i] -= price * kernel.Dot(shape.Of(row[lo:], i), shape.Of(x[lo:], i))
			}
			player, lo = player+shape.Players(), lo+shape.Size()
		}
	}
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
		f.prices[k] = unit * x[n+k]
		f.pressure[k] = unit * (kernel.Sum(f.uses[k*len(f.blocks):][:len(f.blocks)]) - f.upper[k])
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
