package traffic

import (
	"context"
	"math"
	"math/bits"
	"sync"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/set"
)

// A Game has a player for each origin-destination pair of a network, ordered by
// origin and then destination. A player's action is the flow on each of its routes,
// and its gradient is minus their costs.
//
// The routes are built when first needed, or by [Game.Prepare]. They alone admit a
// relative gap of 1e-10, or of 1e-6 on a network that is slow to solve.
type Game struct {
	network *Network

	mu     sync.Mutex
	shards []shard // nil until the routes are built
	sets   set.Product
}

// NewGame returns the game on a network, at once.
func NewGame(n *Network) (*Game, error) {
	if n == nil || n.origins == nil {
		return nil, errNoNetwork
	}
	if err := n.checkMemory(); err != nil {
		return nil, err
	}
	return &Game{network: n}, nil
}

// Network returns the game's network.
func (g *Game) Network() *Network { return g.network }

// Prepare builds the routes, which costs a little more than [Network.Solve]. Calling
// it is optional, but lets a team, which may be nil, share the work, lets a context
// end it, and refuses routes that would not fit in memory.
func (g *Game) Prepare(ctx context.Context, team game.Team) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.shards != nil {
		return nil
	}
	const perVertex, perPair = 128, 192 // bytes of steps, and of routes and pieces
	n := g.network
	if err := memory.Check("building the routes", n.solverBytes()+perVertex*float64(len(n.origins))*float64(n.vertices())+perPair*float64(n.Pairs())); err != nil {
		return err
	}
	g.build(ctx, orSolo(team))
	return ctx.Err()
}

// routes builds the routes if no one has.
func (g *Game) routes() ([]shard, set.Product) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.shards == nil {
		g.build(context.Background(), game.Solo{})
	}
	return g.shards, g.sets
}

func (g *Game) build(ctx context.Context, team game.Team) {
	if tries := g.network.generateRoutes(ctx, team); ctx.Err() == nil {
		g.shards, g.sets = g.network.arrange(tries, team)
	}
}

// arrange deals the origins' routes into shards. How many depends on the network
// alone, so that sums do not depend on the threads.
func (n *Network) arrange(tries []trie, team game.Team) ([]shard, set.Product) {
	rank := make([]float64, n.vertices())
	for o := range tries {
		tries[o].count(rank, &n.graph, n.origins[o].sinks)
	}
	const pairsPerShard, maxShards = 1 << 12, 8
	pairs := n.Pairs()
	count := min(1<<bits.Len(uint(pairs/pairsPerShard)), maxShards)
	cuts, seen := []int{0}, 0
	for o := range n.origins {
		if seen += len(n.origins[o].sinks); seen*count >= len(cuts)*pairs || o == len(n.origins)-1 {
			cuts = append(cuts, o+1)
		}
	}
	shards := make([]shard, len(cuts)-1)
	team.Do(len(shards), func(k int) {
		shards[k] = newShard(&n.graph, rank, n.origins[cuts[k]:cuts[k+1]], tries[cuts[k]:cuts[k+1]])
	})
	sizes, demand := make([]int, 0, pairs), make([]float64, 0, pairs)
	routes := 0
	for k := range shards {
		shards[k].lo, routes = routes, routes+len(shards[k].routes)
		sizes, shards[k].sizes = append(sizes, shards[k].sizes...), nil
	}
	for _, o := range n.origins {
		demand = append(demand, o.demand...)
	}
	return shards, set.Product{set.Simplices{Shape: set.Ragged(sizes), Total: demand}}
}

// Sets implements [game.Game].
func (g *Game) Sets() set.Product {
	_, sets := g.routes()
	return sets
}

// Gradient implements [game.Game].
func (g *Game) Gradient(v, x []float64, t int) { game.Evaluator(g)(v, x, t) }

// Split implements [game.Splitter].
func (g *Game) Split(blocks []set.Block, team game.Team) game.Field { return g.field(blocks, team) }

func (g *Game) field(blocks []set.Block, team game.Team) *field {
	shards, _ := g.routes()
	return newField(g.network, shards, blocks, orSolo(team))
}

// Payoffs implements [game.Payer]. A pair's payoff is minus the cost of its trips.
func (g *Game) Payoffs(u, x []float64, t int) {
	v, shape := make([]float64, len(x)), g.Sets()[0].Layout()
	g.Gradient(v, x, t)
	for i := range shape.Players() {
		u[i] = kernel.Dot(shape.Of(v, i), shape.Of(x, i))
	}
}

// Assess returns the link flows of the profile x, and their gap over the whole
// network, not just the routes in play. It returns nil unless x has an entry for
// each route. The team may be nil.
func (g *Game) Assess(x []float64, team game.Team) *Assignment {
	if len(x) != g.Sets().Size() {
		return nil
	}
	f := g.field(nil, team)
	f.Combine(x, 0)
	return g.network.assess(f.flow, team)
}

// Gap returns the gap and the relative gap of [Game.Assess], or NaN.
func (g *Game) Gap(x []float64, _ int) (gap, relative float64) {
	if a := g.Assess(x, nil); a != nil {
		return a.Gap, a.RelativeGap
	}
	return math.NaN(), math.NaN()
}

// Equilibrium returns the route flows that the building of the routes ended with,
// whatever the tolerance. Others may give the same link flows, which
// [Network.Solve] finds sooner and to any tolerance.
func (g *Game) Equilibrium(ctx context.Context, _ float64) ([]float64, error) {
	if err := g.Prepare(ctx, nil); err != nil {
		return nil, err
	}
	var x []float64
	for _, sh := range g.shards {
		x = append(x, sh.flows...)
	}
	return x, nil
}

// Potential reports that the game has a concave potential: minus Beckmann's objective.
func (*Game) Potential() bool { return true }

// Route returns the route whose flow is coordinate r of a profile, as indices into
// [Network.Links] from origin to destination, or nil if there is no such coordinate.
func (g *Game) Route(r int) []int {
	shards, sets := g.routes()
	if r < 0 || r >= sets.Size() {
		return nil
	}
	sh := &shards[shardOf(shards, r)]
	var route []int
	for _, l := range sh.links(nil, sh.routes[r-sh.lo], int32(g.network.links())) {
		route = append(route, int(g.network.listed[l]))
	}
	return route
}

// Shared implements [game.Constrained]. There are none, and saying so builds no routes.
func (*Game) Shared() (matrix [][]float64, upper []float64) { return nil, nil }

// Nonatomic reports that the players are crowds, whose members move no cost.
func (g *Game) Nonatomic() bool { return true }
