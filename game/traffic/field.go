package traffic

import (
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A field is the workspace of one run. Routes share pieces across blocks, so
// Combine does the gathering too, shard by shard.
type field struct {
	curves      *curves
	shards      []shard
	blocks      []set.Block
	team        game.Team
	x           []float64
	values      [][]float64 // for each shard, the flow on its pieces and then their payoff
	flow, cost  []float64   // of each link
	load, price func(shard int)
}

func newField(n *Network, shards []shard, blocks []set.Block, team game.Team) *field {
	f := &field{curves: &n.curves, shards: shards, blocks: blocks, team: team, flow: make([]float64, n.links()), cost: make([]float64, n.links())}
	for k := range shards {
		f.values = append(f.values, make([]float64, shards[k].pieces(n.links())))
	}
	f.load = func(k int) { shards[k].load(f.values[k], f.x[shards[k].lo:][:len(shards[k].routes)]) }
	f.price = func(k int) { shards[k].price(f.values[k], f.cost) }
	return f
}

// Gather implements [game.Field].
func (*field) Gather(int, []float64) {}

// Combine implements [game.Field].
func (f *field) Combine(x []float64, _ int) {
	f.x = x
	f.team.Do(len(f.shards), f.load)
	copy(f.flow, f.values[0])
	for _, flow := range f.values[1:] {
		kernel.Add(f.flow, f.flow, flow)
	}
	f.curves.costs(f.cost, f.flow)
	f.team.Do(len(f.shards), f.price)
}

// Gradient implements [game.Field].
func (f *field) Gradient(b int, v, _ []float64) {
	at := f.blocks[b].Lo
	for k := shardOf(f.shards, at); len(v) > 0; k++ {
		routes := f.shards[k].routes[at-f.shards[k].lo:]
		n := min(len(v), len(routes))
		addUp(v[:n], routes, f.values[k])
		v, at = v[n:], at+n
	}
}

// shardOf returns the index of the shard that holds route r.
func shardOf(shards []shard, r int) int {
	k := len(shards) - 1
	for shards[k].lo > r {
		k--
	}
	return k
}
