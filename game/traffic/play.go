package traffic

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/set"
)

// A Learner splits among their routes the trips of one class from one origin. Each
// destination with a choice of routes is a player. The simulator supplies it.
type Learner interface {
	// Reshape gives the players their first routes, or new ones.
	Reshape(r Revision) error
	// Learn ends a round with the sums of the gradients in the news, and writes the flows of the next.
	Learn(round int, flows, gradient []float64, news News)
}

// A Revision describes the routes of a [Learner]'s players. It must not be changed.
type Revision struct {
	Sets  set.Simplices
	Flows []float64
	// Was gives each route's coordinate until now, or −1 if it is new. A player whose
	// routes are all new should start afresh.
	Was []int32
	// Stiffness is, for each route, how much its drivers believe that it would slow if its
	// traffic grew in step with theirs, for each of their trips. It is at least the trip's cost over those.
	Stiffness []float64
	// Practice is the rounds of noisy news that have already brought the players to these
	// flows, if they start at an equilibrium. Novices would chase the first reports.
	Practice int
}

// News sums up the reports that reach a class in one round. Each is what [Play.Report]
// gave for that round or an earlier one, perhaps with noise.
type News struct {
	Sum        []float64
	Count, Age float64 // how many there are, and the rounds by which they are late, summed
}

// Drivers says how one class learns.
type Drivers struct {
	NewLearner func() Learner
	// Noise is the standard deviation of a link's reported cost, or of its ratio to the true one.
	Noise    float64
	Relative bool
	// Interior says that the learners never reach the edge of their sets, as entropic ones do not.
	Interior bool
}

// A Play is one run of a [Game]. In each round, call Measure and then Advance.
type Play struct {
	gauge  *gauge // on the network of the round
	team   game.Team
	round  int
	loads  []load
	views  []view // of each class
	shards []shard

	measured struct { // a copy, which outlasts a round that is cut short
		network *Network
		loads   []load
	}
}

// A shard is some route sets of one class, which one thread takes through a round. How
// they are dealt depends on the network alone, so that sums do not depend on the threads.
type shard struct {
	class int
	sets  []routeSet
	flow  []float64 // their vehicles on each link
	err   error
}

// Begin puts the drivers of each class on their first routes. The team may be nil.
func (g *Game) Begin(ctx context.Context, drivers []Drivers, team game.Team) (*Play, error) {
	n := g.network.At(0)
	const perRoute, perPair = 200, 400 // bytes with the learners', for two routes to a pair
	bytes := 0.0
	for _, class := range n.demand.classes {
		c := n.demand.commodities[class.commodity]
		steps := min(float64(len(c.origins)*n.vertices()), float64(c.pairs)*math.Sqrt(float64(n.vertices())))
		bytes += 4*float64(len(c.origins)*n.vertices()) + 32*steps + (perPair+2*perRoute)*float64(c.pairs)
	}
	if err := memory.Check("the drivers, with their routes,", bytes); err != nil {
		return nil, err
	}
	usual, err := n.usualCosts(ctx, team)
	if err != nil {
		return nil, err
	}
	p := &Play{gauge: newGauge(n, usual, team, true), team: orSolo(team), loads: n.loadsOf(make([]float64, g.sets.Size()))}
	p.deal()
	if n.start() == Equilibrium {
		err = p.startAtEquilibrium(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.gauge.price(p.loads)
	for k, class := range n.demand.classes {
		p.views = append(p.views, newView(drivers[k], p.gauge.metrics[class.commodity].cost, n.start() == Equilibrium))
		p.views[k].see(n, class)
	}
	return p, p.eachSet(ctx, func(w *searcher, r *routeSet, v *view) error { return r.revise(w, p, v, closure) })
}

func (n *Network) start() Start {
	if len(n.turns) > 0 {
		return cmp.Or(n.spec.Start, Equilibrium)
	}
	return cmp.Or(n.spec.Start, FreeFlow)
}

// deal gives each class a route set, with no routes yet, for each origin.
func (p *Play) deal() {
	const pairsPerShard, mostShards = 1 << 9, 32
	n := p.gauge.Network
	for k, class := range n.demand.classes {
		c := &n.listedDemand.commodities[class.commodity]
		sets := make([]routeSet, len(c.origins))
		for o := range sets {
			sets[o] = newRouteSet(k, o, &c.origins[o], class.scale)
		}
		shards := min(c.pairs/pairsPerShard+1, mostShards)
		for part := range slices.Chunk(sets, len(sets)/shards+1) {
			p.shards = append(p.shards, shard{class: k, sets: part, flow: make([]float64, n.links())})
		}
	}
}

// startAtEquilibrium solves the network, and cuts each origin's flow into routes.
func (p *Play) startAtEquilibrium(ctx context.Context) error {
	n := p.gauge.Network
	s, _, err := n.solve(ctx, 1e-10, p.team)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	first := make([]int, len(n.demand.commodities)) // bush of each
	for c, commodity := range n.demand.commodities[:len(first)-1] {
		first[c+1] = first[c] + len(commodity.origins)
	}
	p.views = make([]view, len(n.demand.classes))
	defer func() { p.views = nil }()
	return p.eachSet(ctx, func(w *searcher, r *routeSet, _ *view) error {
		c := n.demand.classes[r.class].commodity
		r.decompose(w, &s.bushes[first[c]+r.index], n.demand.commodities[c].weight, s.made[c])
		return nil
	})
}

// eachSet calls task for every route set, and then loads their flows.
func (p *Play) eachSet(ctx context.Context, task func(w *searcher, r *routeSet, v *view) error) error {
	p.gauge.pool.each(len(p.shards), func(w *searcher, i int) {
		sh := &p.shards[i]
		clear(sh.flow)
		for k := range sh.sets {
			r := &sh.sets[k]
			if sh.err = cmp.Or(ctx.Err(), sh.err); sh.err == nil {
				sh.err = task(w, r, &p.views[sh.class])
				r.load(w, sh.flow, p.loads[sh.class].made)
			}
		}
	})
	for k := range p.loads {
		clear(p.loads[k].flow)
	}
	for _, sh := range p.shards {
		if sh.err != nil {
			return sh.err
		}
		kernel.Axpy(p.loads[sh.class].flow, p.gauge.demand.classes[sh.class].pce, sh.flow)
	}
	return nil
}

// Measure returns the round's relative gap over the whole network, and the time that all vehicles take.
func (p *Play) Measure(ctx context.Context) (relativeGap, totalTime float64, err error) {
	g := p.gauge
	g.price(p.loads)
	if err := g.survey(ctx, p.loads); err != nil {
		return 0, 0, err
	}
	for k, class := range g.demand.classes {
		for l, x := range p.loads[k].flow {
			totalTime += x / class.pce * g.trueTime(l, g.times[l])
		}
	}
	p.measured.network = g.Network
	for k, own := range resized(&p.measured.loads, len(p.loads)) {
		p.measured.loads[k] = load{append(own.flow[:0], p.loads[k].flow...), append(own.made[:0], p.loads[k].made...), p.loads[k].bill}
	}
	return g.relativeGap(p.loads), totalTime, nil
}

// Measured returns the network and the flows of the round last measured.
func (p *Play) Measured() (*Network, *Assignment) {
	return p.measured.network, p.measured.network.assignment(p.measured.loads)
}

// Report writes what each link cost a class in the round just measured, or +Inf where it
// could not be used, to a slice of [Play.ReportSize] numbers in an order of the play's own.
func (p *Play) Report(class int, costs []float64) {
	copy(costs, p.gauge.metrics[p.gauge.demand.classes[class].commodity].cost)
}

// ReportSize returns the number of costs in a report.
func (p *Play) ReportSize() int { return p.gauge.links() }

// Hear gives a class the round's news. Call it for each class before Advance.
func (p *Play) Hear(class int, news News) { p.views[class].hear(news) }

// Advance has the drivers learn from the news, revise their routes, and set out again.
// The last call must say so: the network then stays as it is. After an error the play is over.
func (p *Play) Advance(ctx context.Context, last bool) error {
	n, t := p.gauge.Network, p.round
	next, ok := n.NextChange(t)
	turn := ok && next == t+1 && !last
	if turn {
		n = n.At(next)
		p.gauge.Network = n
		for _, trees := range p.gauge.trees {
			clear(trees)
		}
	}
	for k, class := range n.demand.classes {
		p.views[k].see(n, class)
	}
	p.round++
	return p.eachSet(ctx, func(w *searcher, r *routeSet, v *view) error {
		r.learn(w, p, v, t)
		switch day := t + r.index; {
		case day%lookEvery == 0 && r.heard < v.heard && !last:
			r.heard = v.heard
			return r.revise(w, p, v, look)
		case turn:
			return r.revise(w, p, v, closure)
		case day%reviewEvery == lookEvery/2 && v.calm < v.heard/2 && !last: // after a long calm, the two views agree
			return r.revise(w, p, v, review)
		default:
			return nil
		}
	})
}

// Profile writes the flows of the round as a profile of the game.
func (p *Play) Profile(x []float64) {
	n := p.gauge.Network
	for k, class := range n.demand.classes {
		links, own := len(n.spec.Links), x[:n.profileSize(class)]
		for l, i := range n.listed {
			if int(i) < links {
				own[i] = p.loads[k].flow[l] / class.pce
			}
		}
		kernel.Affine(own[links:], class.scale, p.loads[k].made, 0)
		x = x[len(own):]
	}
}

// A Route is one way in which some drivers of a class make their trips.
type Route struct {
	Class, Origin, Destination string
	// Pair numbers the pairs by class, origin and destination, and Index their routes.
	Pair, Index int
	// Links has indices into [Network.Links]. It is empty for the trips that are not made.
	Links []int
	Flow  float64 // in vehicles
}

// Routes yields the routes in play. The links of each last until the next.
func (p *Play) Routes() iter.Seq[Route] {
	return func(yield func(Route) bool) {
		n, route := p.gauge.Network, Route{}
		classes := n.Classes()
		for _, sh := range p.shards {
			for _, r := range sh.sets {
				route.Class, route.Origin = classes[sh.class], n.spec.zoneName(n.owner[r.vertex])
				for k, sink := range r.sinks {
					route.Destination = n.spec.zoneName(n.owner[sink])
					for j := r.shape.Offset(k); j < r.shape.Offset(k+1); j++ {
						route.Index, route.Flow, route.Links = j-r.shape.Offset(k), r.flows[j], r.links(route.Links[:0], n, r.ends[j])
						if !yield(route) {
							return
						}
					}
					route.Pair++
				}
			}
		}
	}
}

// RouteCount returns the number of routes in play.
func (p *Play) RouteCount() int {
	count := 0
	for _, sh := range p.shards {
		for k := range sh.sets {
			count += len(sh.sets[k].ends)
		}
	}
	return count
}

// Scales returns the mean cost of a trip on the empty network, and the size of the pair
// to which the mean trip belongs.
func (n *Network) Scales(ctx context.Context, team game.Team) (cost, trips float64, err error) {
	g := newGauge(n, nil, team, false)
	loads := make([]load, len(n.demand.classes))
	for k := range loads {
		loads[k].flow = make([]float64, n.links())
	}
	g.price(loads)
	err = g.survey(ctx, loads)
	for k, class := range n.demand.classes {
		cost += class.scale * loads[k].least
		for _, o := range n.demand.commodities[class.commodity].origins {
			trips += class.scale * class.scale * kernel.Dot(o.demand, o.demand)
		}
	}
	return cost / n.Trips(), trips / n.Trips(), err
}
