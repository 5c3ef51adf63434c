package traffic

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// Solve returns the Wardrop equilibrium or the system optimum, to a relative gap of
// tolerance for each class. If ctx ends first, or rounding stops all progress, it returns
// the last flows that it has measured and no error, so compare their gap with the
// tolerance. It returns the context's error only if there are no such flows yet. The team
// may be nil, and does not change the result.
//
// The method shifts each origin's flow between paired alternative segments, after
// Bar-Gera's TAPAS and Xie and Xie's iTAPAS. It stores no routes.
func (n *Network) Solve(ctx context.Context, tolerance float64, team game.Team) (*Assignment, error) {
	if n.graph == nil {
		return nil, errNoNetwork
	}
	if err := param.NonNegative.Check("tolerance", tolerance); err != nil {
		return nil, err
	}
	_, a, err := n.solve(ctx, tolerance, team)
	return a, err
}

// Selfish returns the same network with drivers who count only their own costs.
func (n *Network) Selfish() *Network {
	selfish := *n
	selfish.spec.System = false
	selfish.curves, _ = newCurves(&selfish.spec, n.listed, 0) // they are no steeper than those that passed
	return &selfish
}

// A solver alternates two steps. Each origin scans the network at fixed costs,
// which gives the gap and finds the PASs at which its flow takes a detour. Then
// one thread balances the PASs, which are few, since origins share them.
type solver struct {
	*Network
	searcherPool *searcherPool
	bushes       []bush // by commodity, and then origin
	pasList      pasList
	detours      [64]detours // of the origins being scanned

	flow, cost, slope []float64 // of each link; the cost is its time alone

	// For each commodity:
	flows       [][]float64
	metrics     []metric
	usual, made [][]float64 // for each pair; nil unless demand is elastic
}

// A bush is what the solver keeps for an origin of a commodity.
type bush struct {
	*origin
	commodity int
	tree      tree
	flow      pagedFlow // in car equivalents
	merges    []int32   // where its flow joined the tree in the last scan
	bill      bill
}

func newSolver(n *Network, usual [][]float64, team game.Team) *solver {
	links := n.links()
	s := &solver{
		Network: n, searcherPool: newSearcherPool(n.graph, team), pasList: pasList{byKey: map[uint64]*pas{}},
		flow: make([]float64, links), cost: make([]float64, links), slope: make([]float64, links),
		metrics: make([]metric, len(n.demand.commodities)), usual: usual,
	}
	for c, commodity := range n.demand.commodities {
		var made []float64
		for o := range commodity.origins {
			s.bushes = append(s.bushes, bush{origin: &commodity.origins[o], commodity: c})
			if usual != nil {
				made = append(made, commodity.origins[o].demand...)
			}
		}
		s.flows, s.made = append(s.flows, make([]float64, links)), append(s.made, made)
	}
	return s
}

// solve also returns the solver, whose bushes hold the flows if ctx has not ended.
func (n *Network) solve(ctx context.Context, tolerance float64, team game.Team) (*solver, *Assignment, error) {
	const patience = 50 // passes that do not lower the gap by a hundredth
	usual, err := n.usualCosts(ctx, team)
	if err != nil {
		return nil, nil, err
	}
	first, cancel := withGrace(ctx)
	defer cancel()
	s := newSolver(n, usual, team)
	if err := s.start(first); err != nil {
		return nil, nil, err
	}
	a, err := s.scan(first)
	if err != nil {
		return nil, nil, err
	}
	for best, idle := math.Inf(1), 0; ; {
		gap := a.worstGap()
		stalling := gap > 0.7*best
		if idle++; gap < 0.99*best {
			best, idle = gap, 0
		}
		if gap > tolerance && idle < patience && ctx.Err() == nil {
			s.balance(ctx, a, stalling)
		} else if !s.cancelCycles(ctx) {
			return s, a, nil
		}
		next, err := s.scan(ctx)
		if err != nil && ctx.Err() != nil {
			return s, a, nil
		} else if err != nil {
			return nil, nil, err
		}
		a = next
	}
}

// withGrace returns a context that ends a moment after ctx: time enough to reach the first
// flows, on all but the largest networks.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 300 * time.Millisecond
	later, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(ctx.Err()) }) })
	return later, func() { stop(); cancel(nil) }
}

// start loads the origins in batches, each on the routes that are shortest under
// the batches before it. The first shows how much memory the rest will take.
func (s *solver) start(ctx context.Context) error {
	batches := min(len(s.bushes), 32)
	densest := float64(4*s.vertices() + 9*s.links())
	if err := memory.Check("solving this network", densest*float64(len(s.bushes)/batches+1)); err != nil {
		return err
	}
	for b := range batches {
		s.price()
		s.weigh()
		size := (len(s.bushes) - b + batches - 1) / batches
		s.searcherPool.each(size, func(w *searcher, i int) {
			if bush := &s.bushes[b+i*batches]; ctx.Err() == nil {
				w.search(&bush.tree, bush.vertex, &s.metrics[bush.commodity])
				bush.flow = w.load(bush.tree, bush.origin, s.demand.commodities[bush.commodity].weight)
			}
		})
		if ctx.Err() != nil {
			return errTooSoon(ctx)
		}
		bytes := 0.0
		for o := b; o < len(s.bushes); o += batches {
			s.bushes[o].flow.addTo(s.flow)
			bytes += s.bushes[o].flow.bytes() + float64(4*len(s.bushes[o].tree))
		}
		const growth = 1.8 // for the PASs, the links that come into use, and garbage
		if b == 0 {
			if err := memory.Check("solving this network", growth*bytes/float64(size)*float64(len(s.bushes))); err != nil {
				return err
			}
		}
	}
	return nil
}

func errTooSoon(ctx context.Context) error {
	return fmt.Errorf("stopped before every trip had a route: %w", context.Cause(ctx))
}

// scan measures the flows, and lists the PASs at which they take detours.
func (s *solver) scan(ctx context.Context) (*Assignment, error) {
	// Summing afresh keeps rounding in the running totals out of the answer.
	clear(s.flow)
	for _, flow := range s.flows {
		clear(flow)
	}
	for o := range s.bushes {
		s.bushes[o].flow.addTo(s.flows[s.bushes[o].commodity])
	}
	for _, flow := range s.flows {
		kernel.Add(s.flow, s.flow, flow)
	}
	s.price()
	s.weigh()
	bills := make([]bill, len(s.flows))
	for first := 0; first < len(s.bushes); first += len(s.detours) {
		batch := s.bushes[first:min(first+len(s.detours), len(s.bushes))]
		s.searcherPool.each(len(batch), func(w *searcher, i int) {
			if ctx.Err() != nil {
				return
			}
			b := &batch[i]
			var usual []float64
			if s.usual != nil {
				usual = s.usual[b.commodity]
			}
			w.search(&b.tree, b.vertex, &s.metrics[b.commodity])
			b.bill, s.detours[i] = s.bill(b.origin, w.dist, s.made[b.commodity], usual), w.findDetours(s.detours[i][:0], b, s.metrics[b.commodity].cost, len(s.bushes))
		})
		if ctx.Err() != nil {
			return nil, errTooSoon(ctx)
		}
		for i, b := range batch {
			bills[b.commodity].add(b.bill)
			for sides := range s.detours[i].segments() {
				s.pasList.add(sides, int32(first+i), b.commodity, s.demand.commodities[b.commodity].fixed)
			}
		}
		if s.pasList.bytes > memory.Threshold {
			if err := memory.Check("going on with this network", 4*s.pasList.bytes); err != nil {
				return nil, err
			}
			s.pasList.bytes = 0
		}
	}
	return s.divide(bills), nil
}

// divide gives each class its part of its commodity's flow.
func (s *solver) divide(bills []bill) *Assignment {
	loads := make([]load, len(s.demand.classes))
	for k, class := range s.demand.classes {
		c := class.commodity
		loads[k] = load{flow: make([]float64, s.links()), bill: bills[c]}
		kernel.Affine(loads[k].flow, relative(class.weight(), s.demand.commodities[c].weight), s.flows[c], 0)
	}
	a := s.assignment(loads)
	for _, made := range s.made {
		a.made = append(a.made, slices.Clone(made))
	}
	return a
}

// price sets every link's cost and slope from its flow.
func (s *solver) price() {
	for l, flow := range s.flow {
		s.cost[l], s.slope[l] = s.curves.at(int32(l), flow)
	}
}

// weigh sets every commodity's costs from the links'.
func (s *solver) weigh() {
	for c := range s.metrics {
		s.metrics[c].set(s.cost, s.demand.commodities[c].fixed)
	}
}
