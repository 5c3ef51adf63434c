package traffic

import (
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A field is the workspace of one run. Routes share pieces across blocks, so
// Combine does the gathering too, lane by lane.
type field struct {
	curves      *curves
	lanes       []lane
	blocks      []set.Block
	team        game.Team
	x           []float64
	values      [][]float64 // for each lane, the flow on its pieces and then their payoff
	flow, cost  []float64   // of each link
	load, price func(lane int)
}

func newField(n *Network, lanes []lane, blocks []set.Block, team game.Team) *field {
	f := &field{curves: &n.curves, lanes: lanes, blocks: blocks, team: team, flow: make([]float64, n.links()), cost: make([]float64, n.links())}
	for k := range lanes {
		f.values = append(f.values, make([]float64, lanes[k].pieces(n.links())))
	}
	f.load = func(k int) { lanes[k].load(f.values[k], f.x[lanes[k].lo:][:len(lanes[k].routes)]) }
	f.price = func(k int) { lanes[k].price(f.values[k], f.cost) }
	return f
}

// Gather implements [game.Field].
func (*field) Gather(int, []float64) {}

// Combine implements [game.Field].
func (f *field) Combine(x []float64, _ int) {
	f.x = x
	f.team.Do(len(f.lanes), f.load)
	copy(f.flow, f.values[0])
	for _, flow := range f.values[1:] {
		kernel.Add(f.flow, f.flow, flow)
	}
	f.curves.costs(f.cost, f.flow)
	f.team.Do(len(f.lanes), f.price)
}

// Gradient implements [game.Field].
func (f *field) Gradient(b int, v, _ []float64) {
	at := f.blocks[b].Lo
	for k := laneOf(f.lanes, at); len(v) > 0; k++ {
		routes := f.lanes[k].routes[at-f.lanes[k].lo:]
		n := min(len(v), len(routes))
		addUp(v[:n], routes, f.values[k])
		v, at = v[n:], at+n
	}
}

// laneOf returns the index of the lane that holds route r.
func laneOf(lanes []lane, r int) int {
	k := len(lanes) - 1
	for lanes[k].lo > r {
		k--
	}
	return k
}
