package traffic

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// Solve returns the Wardrop equilibrium, to a relative gap of tolerance. If ctx
// ends first, or rounding stops all progress, it returns the flows that it has
// reached and no error, so compare their gap with the tolerance. The team may be
// nil, and does not change the result.
//
// The method shifts each origin's flow between paired alternative segments, after
// Bar-Gera's TAPAS and Xie and Xie's iTAPAS. It stores no routes; its memory is
// proportional to origins × links.
func (n *Network) Solve(ctx context.Context, tolerance float64, team game.Team) (*Assignment, error) {
	if n.origins == nil {
		return nil, errNoNetwork
	}
	if err := param.NonNegative.Check("tolerance", tolerance); err != nil {
		return nil, err
	}
	if err := n.checkMemory(); err != nil {
		return nil, err
	}
	return newSolver(n, team).solve(ctx, func(gap float64) bool { return gap <= tolerance }), nil
}

func (n *Network) solverBytes() float64 {
	return 8 * float64(len(n.origins)) * float64(n.links()+2*n.vertices())
}

func (n *Network) checkMemory() error { return memory.Check("solving this network", n.solverBytes()) }

// A solver alternates two steps. Each origin scans the network at fixed costs,
// which gives the gap and finds the PASs at which its flow takes a detour. Then
// one thread balances the PASs, which are few, since origins share them.
type solver struct {
	*Network
	searcherPool *searcherPool
	bushes       []bush
	least        []float64 // what each origin's trips would pay on its tree
	pasList      pasList

	flow, cost, slope []float64 // of each link
}

// A bush is what the solver keeps for an origin.
type bush struct {
	tree
	flow    []float64 // the origin's own, on each link
	detours []int32   // found by the last scan
}

func newSolver(n *Network, team game.Team) *solver {
	origins, links := len(n.origins), n.links()
	cost := make([]float64, links)
	return &solver{
		Network: n, searcherPool: newSearcherPool(&n.graph, cost, team), bushes: make([]bush, origins), least: make([]float64, origins),
		pasList: pasList{byKey: map[uint64]*pas{}},
		flow:    make([]float64, links), cost: cost, slope: make([]float64, links),
	}
}

// solve asks after each scan whether its relative gap is small enough.
func (s *solver) solve(ctx context.Context, enough func(gap float64) bool) *Assignment {
	const patience = 50 // passes that do not lower the gap by a hundredth
	s.start()
	best, idle := math.Inf(1), 0
	for {
		a := s.scan()
		stalling := a.RelativeGap > 0.7*best
		if idle++; a.RelativeGap < 0.99*best {
			best, idle = a.RelativeGap, 0
		}
		if !enough(a.RelativeGap) && idle < patience && ctx.Err() == nil {
			s.balance(ctx, a, stalling)
		} else if !s.cancelCycles() {
			return a
		}
	}
}

// start loads the origins in batches, each on the routes that are shortest under
// the batches before it.
func (s *solver) start() {
	batches := min(len(s.origins), 32)
	for b := range batches {
		s.price()
		s.searcherPool.each((len(s.origins)-b+batches-1)/batches, func(w *searcher, i int) {
			o := b + i*batches
			bush := &s.bushes[o]
			bush.flow = make([]float64, s.links())
			w.search(&bush.tree, &s.origins[o])
			w.load(bush.flow, &bush.tree, &s.origins[o])
		})
		for o := b; o < len(s.origins); o += batches {
			kernel.Add(s.flow, s.flow, s.bushes[o].flow)
		}
	}
}

// scan measures the flows, and has each origin list its detours.
func (s *solver) scan() *Assignment {
	// Summing afresh keeps rounding in the running totals out of the answer.
	const span = 1024
	s.searcherPool.team.Do((s.links()+span-1)/span, func(i int) {
		total := s.flow[i*span : min((i+1)*span, s.links())]
		clear(total)
		for o := range s.bushes {
			kernel.Add(total, total, s.bushes[o].flow[i*span:])
		}
	})
	s.price()
	s.searcherPool.each(len(s.origins), func(w *searcher, o int) {
		s.least[o] = w.search(&s.bushes[o].tree, &s.origins[o])
		w.findDetours(&s.bushes[o], s.origins[o].vertex)
	})
	return s.assignment(s.flow, s.cost, s.least)
}

// price sets every link's cost and slope from its flow.
func (s *solver) price() {
	for l, flow := range s.flow {
		s.cost[l], s.slope[l] = s.curves.at(int32(l), flow)
	}
}
