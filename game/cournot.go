package game

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A CournotSpec describes a market. Its vectors and lists have an entry for each plant.
type CournotSpec struct {
	Players       int          `json:"players,omitempty" doc:"the number of plants, where no list gives it"`
	Intercept     float64      `json:"intercept" doc:"the price at no supply"`
	Slope         float64      `json:"slope" doc:"the fall in price for each unit supplied"`
	Cost          param.Vector `json:"cost" doc:"each plant's cost for a unit of output"`
	Capacity      param.Vector `json:"capacity" doc:"each plant's greatest output"`
	QuadraticCost param.Vector `json:"quadratic_cost,omitzero" doc:"each plant's further cost, times its output squared"`
	Name          []string     `json:"name,omitempty" doc:"each plant's name"`
	Owner         []string     `json:"owner,omitempty" doc:"each plant's owner; an owner's plants are one player"`
}

// Cournot is a market in which firms choose their plants' outputs x, and sell at
// the price intercept − slope·Σx. A plant costs cost·x + quadratic·x².
//
// Firms come in the order of their first plants, and a firm's plants in the
// order given.
type Cournot struct {
	intercept, slope float64
	plants           set.Boxes
	cost, quadratic  []float64
	firms, names     []string
}

// NewCournot returns the market that the spec describes.
func NewCournot(s CournotSpec) (*Cournot, error) {
	n, err := count("players", s.Players, s.Cost.Len(), s.Capacity.Len(), s.QuadraticCost.Len(), len(s.Name), len(s.Owner))
	if err != nil {
		return nil, err
	}
	e := expander{cmp.Or(
		param.Finite.Check("intercept", s.Intercept),
		param.Positive.Check("slope", s.Slope),
		checkLabels("name", s.Name, n),
		checkLabels("owner", s.Owner, n),
		param.At("players", memory.Check("the market", 6*8*float64(n))),
	)}
	g := &Cournot{
		intercept: s.Intercept, slope: s.Slope,
		plants:    set.Boxes{Shape: set.Even(n, 1), Upper: e.expand("capacity", s.Capacity, n, param.NonNegative)},
		cost:      e.expand("cost", s.Cost, n, param.Finite),
		quadratic: e.expand("quadratic_cost", s.QuadraticCost.Or(0), n, param.NonNegative),
		names:     slices.Clone(s.Name),
	}
	if e.err != nil {
		return nil, e.err
	}
	g.plants.Lower, g.firms = make([]float64, n), g.names
	if len(s.Owner) > 0 {
		g.groupBy(s.Owner)
	}
	return g, nil
}

func checkLabels(key string, labels []string, n int) error {
	if len(labels) != 0 && len(labels) != n {
		return param.Errorf(key, "has %d entries; give %d, one for each plant", len(labels), n)
	}
	if k := slices.Index(labels, ""); k >= 0 {
		return param.Errorf(fmt.Sprint(key, ".", k), "is empty")
	}
	return nil
}

// groupBy brings each owner's plants together as one player.
func (g *Cournot) groupBy(owners []string) {
	var places []int
	g.firms, g.plants.Shape, places = byOwner(owners)
	permute(g.plants.Upper, places)
	permute(g.cost, places)
	permute(g.quadratic, places)
	permute(g.names, places)
}

// byOwner returns the firms, the layout of their plants, and each plant's place in it.
func byOwner(owners []string) (firms []string, shape set.Layout, places []int) {
	var sizes []int
	firmOf, places := map[string]int{}, make([]int, len(owners))
	for k, owner := range owners {
		firm, known := firmOf[owner]
		if !known {
			firm = len(sizes)
			firmOf[owner], sizes, firms = firm, append(sizes, 0), append(firms, owner)
		}
		places[k] = firm
		sizes[firm]++
	}
	shape = set.Ragged(sizes)
	clear(sizes)
	for k, firm := range places {
		places[k] = shape.Offset(firm) + sizes[firm]
		sizes[firm]++
	}
	return firms, shape, places
}

func permute[T any](values []T, places []int) {
	for k, value := range slices.Clone(values) {
		values[places[k]] = value
	}
}

// Sets implements [Game].
func (g *Cournot) Sets() set.Product { return set.Product{g.plants} }

// Gradient implements [Game].
func (g *Cournot) Gradient(v, x []float64, t int) { Evaluator(g)(v, x, t) }

// Names implements [Namer]: the owners, or the plants if they have none.
func (g *Cournot) Names() []string { return g.firms }

// Plants returns the name of each coordinate's plant, or nil if none were given.
func (g *Cournot) Plants() []string { return g.names }

// Price returns the price at the profile x.
func (g *Cournot) Price(x []float64) float64 { return g.intercept - g.slope*kernel.Sum(x) }

// Payoffs implements [Payer].
func (g *Cournot) Payoffs(u, x []float64, _ int) {
	price, shape := g.Price(x), g.plants.Shape
	for i := range u {
		u[i] = 0
		for k := shape.Offset(i); k < shape.Offset(i+1); k++ {
			u[i] += x[k] * (price - g.cost[k] - g.quadratic[k]*x[k])
		}
	}
}

// Split implements [Splitter].
func (g *Cournot) Split(blocks []set.Block, _ Team) Field {
	f := &cournotField{Cournot: g, blocks: blocks, supplies: make([]float64, len(blocks))}
	if g.plants.Shape.Width() != 1 {
		f.outputs = make([]float64, g.plants.Shape.Players())
	}
	f.curved = slices.ContainsFunc(g.quadratic, func(q float64) bool { return q != 0 })
	return f
}

type cournotField struct {
	*Cournot
	blocks   []set.Block
	supplies []float64 // of each block
	outputs  []float64 // of each firm, if some have several plants
	curved   bool
	price    float64
}

func (f *cournotField) Gather(b int, x []float64) { f.supplies[b] = kernel.Sum(x) }

func (f *cournotField) Combine([]float64, int) {
	price := f.intercept
	for _, supply := range f.supplies {
		price -= f.slope * supply
	}
	f.price = price
}

// Gradient writes price − slope·(the firm's output) − the plant's marginal cost.
func (f *cournotField) Gradient(b int, v, x []float64) {
	block, output := &f.blocks[b], x
	if f.outputs != nil {
		shape := block.Sets.Layout()
		rows, firms := kernel.RowsOf(shape), f.outputs[block.Player:][:shape.Players()]
		rows.Sums(firms, x)
		rows.Spread(v, firms)
		output = v
	}
	kernel.AffineLess(v, -f.slope, output, f.price, f.cost[block.Lo:])
	if f.curved {
		kernel.AddProduct(v, -2, f.quadratic[block.Lo:], x)
	}
}
