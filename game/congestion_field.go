package game

import "github.com/tatonne/tatonne/set"

// Split implements [Splitter].
func (g *Congestion) Split(blocks []set.Block, _ Team) Field { return g.newField(blocks) }

// A congestionField sums loads in two stages, so that blocks work in parallel: a
// share is one block's load on one resource that it uses.
type congestionField struct {
	*Congestion
	parts       []congestionPart
	own         []float64 // the load of each use
	shareOf     []int32   // the share, within its block, of each use
	load        []float64 // on each resource
	cost, slope []float64 // of each resource, at its load
}

type congestionPart struct {
	routes    [][]int32
	from, to  int     // the block's uses
	resources []int32 // of each share
	shares    []float64
}

func (g *Congestion) newField(blocks []set.Block) *congestionField {
	uses, m := len(g.resource), len(g.costs)
	f := &congestionField{
		Congestion: g, own: make([]float64, uses), shareOf: make([]int32, uses),
		load: make([]float64, m), cost: make([]float64, m), slope: make([]float64, m),
	}
	share := make([]int32, m) // counted from 1, in the block at hand
	for _, block := range blocks {
		p := congestionPart{
			routes: g.routes[block.Lo:block.Hi],
			from:   g.firstUse[block.Player], to: g.firstUse[block.Player+block.Sets.Layout().Players()],
		}
		for use := p.from; use < p.to; use++ {
			s := g.resource[use]
			if share[s] == 0 {
				p.resources = append(p.resources, s)
				share[s] = int32(len(p.resources))
			}
			f.shareOf[use] = share[s] - 1
		}
		for _, s := range p.resources {
			share[s] = 0
		}
		p.shares = make([]float64, len(p.resources))
		f.parts = append(f.parts, p)
	}
	return f
}

func (f *congestionField) Gather(b int, x []float64) {
	p, own := &f.parts[b], f.own
	clear(own[p.from:p.to])
	for r, route := range p.routes {
		for _, use := range route {
			own[use] += x[r]
		}
	}
	clear(p.shares)
	for use, share := range f.shareOf[p.from:p.to] {
		p.shares[share] += own[p.from+use]
	}
}

func (f *congestionField) Combine([]float64, int) {
	clear(f.load)
	for b := range f.parts {
		p := &f.parts[b]
		for share, s := range p.resources {
			f.load[s] += p.shares[share]
		}
	}
	for s, cost := range f.costs {
		f.cost[s], f.slope[s] = cost.at(f.load[s])
	}
	if f.wardrop {
		clear(f.slope) // no member of a crowd counts its own effect on the cost
	}
}

func (f *congestionField) Gradient(b int, v, _ []float64) {
	resource, own, cost, slope := f.resource, f.own, f.cost, f.slope
	for r, route := range f.parts[b].routes {
		marginal := 0.0
		for _, use := range route {
			marginal += cost[resource[use]] + own[use]*slope[resource[use]]
		}
		v[r] = -marginal
	}
}
