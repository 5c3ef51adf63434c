package game

import (
	"cmp"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A KellySpec describes an auction.
type KellySpec struct {
	Players   int          `json:"players,omitempty" doc:"the number of bidders, where no list gives it"`
	Resources int          `json:"resources,omitempty" doc:"the number of resources, where no list gives it"`
	Gain      param.Vector `json:"gain" doc:"what a unit of any resource is worth to each bidder"`
	Budget    param.Vector `json:"budget" doc:"the most that each bidder may bid in all"`
	Supply    param.Vector `json:"supply" doc:"the amount of each resource"`
	Barrier   param.Vector `json:"barrier,omitzero" doc:"the seller's own bid on each resource (default 0)"`
}

// Kelly is an auction that divides each resource in proportion to the bids on
// it. A bid x wins supply·x/(barrier + all bids), and is paid in full.
type Kelly struct {
	budgets         set.Budgets
	gain            []float64
	supply, barrier []float64
}

// NewKelly returns the auction that the spec describes.
func NewKelly(s KellySpec) (*Kelly, error) {
	n, noPlayers := count("players", s.Players, s.Gain.Len(), s.Budget.Len())
	m, noResources := count("resources", s.Resources, s.Supply.Len(), s.Barrier.Len())
	if err := cmp.Or(noPlayers, noResources); err != nil {
		return nil, err
	}
	if n > param.MaxCoordinates/m {
		return nil, param.Errorf("players", "%d players on %d resources are past the limit of %d action coordinates",
			n, m, param.MaxCoordinates)
	}
	e := expander{param.At("players", memory.Check("the auction", 2*8*float64(n+m)))}
	g := &Kelly{
		gain:    e.expand("gain", s.Gain, n, param.Positive),
		budgets: set.Budgets{Shape: set.Even(n, m), Total: e.expand("budget", s.Budget, n, param.NonNegative)},
		supply:  e.expand("supply", s.Supply, m, param.NonNegative),
		barrier: e.expand("barrier", s.Barrier.Or(0), m, param.NonNegative),
	}
	if e.err != nil {
		return nil, e.err
	}
	for s, supply := range g.supply {
		if supply == 0 {
			g.barrier[s] = 1 // it changes no payoff, and spares the gradient 0/0
		}
	}
	return g, nil
}

// Sets implements [Game].
func (g *Kelly) Sets() set.Product { return set.Product{g.budgets} }

// Gradient implements [Game].
func (g *Kelly) Gradient(v, x []float64, t int) { Evaluator(g)(v, x, t) }

// Payoffs implements [Payer].
func (g *Kelly) Payoffs(u, x []float64, _ int) {
	shape := g.budgets.Shape
	clear(u)
	for s, supply := range g.supply {
		demand := g.barrier[s]
		for i := range u {
			demand += x[shape.Offset(i)+s]
		}
		if demand == 0 {
			continue
		}
		for i, gain := range g.gain {
			u[i] += x[shape.Offset(i)+s] * (gain*(supply/demand) - 1)
		}
	}
}

// Split implements [Splitter].
func (g *Kelly) Split(blocks []set.Block, _ Team) Field {
	m, longest := len(g.supply), len(blocks)
	for _, block := range blocks {
		longest = max(longest, block.Sets.Layout().Players())
	}
	return &kellyField{
		Kelly: g, blocks: blocks, ones: slices.Repeat([]float64{1}, longest),
		bids: make([]float64, len(blocks)*m), yield: make([]float64, m), crowding: make([]float64, m),
	}
}

type kellyField struct {
	*Kelly
	blocks   []set.Block
	ones     []float64
	bids     []float64 // of each block on each resource
	yield    []float64 // what a unit bid wins of each resource
	crowding []float64 // the derivative of the yield
}

func (f *kellyField) Gather(b int, x []float64) {
	m := len(f.supply)
	kernel.VecMat(f.bids[b*m:][:m], f.ones[:len(x)/m], x)
}

func (f *kellyField) Combine([]float64, int) {
	demand := f.crowding
	kernel.VecMat(demand, f.ones[:len(f.blocks)], f.bids)
	kernel.Add(demand, demand, f.barrier)
	kernel.Div(f.yield, f.supply, demand)
	kernel.Div(f.crowding, f.yield, demand)
	kernel.Affine(f.crowding, -1, f.crowding, 0)
}

func (f *kellyField) Gradient(b int, v, x []float64) {
	gain := f.gain[f.blocks[b].Player:][:len(x)/len(f.supply)]
	kernel.AffineRows(v, gain, f.crowding, x, f.yield, -1)
}
