package traffic

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Game is a network from day to day. The simulator plays it through [Game.Begin]: the
// drivers of each class and origin-destination pair find routes, and learn their split.
//
// Routes come and go, so a profile holds what lasts: for each class in turn, its vehicles
// on each link and, under elastic demand, the trips that each of its pairs makes. The
// sets only bound those numbers. The game measures and solves itself.
type Game struct {
	network *Network
	last    int // the round whose network is solved and assessed
	sets    set.Product
}

// NewGame returns the game on a network. It is solved and assessed as it stands once all
// its changes have begun, and those that end have ended.
func NewGame(n *Network) (*Game, error) {
	if n == nil || n.graph == nil {
		return nil, errNoNetwork
	}
	g := &Game{network: n.At(math.MaxInt), last: math.MaxInt}
	for _, class := range n.demand.classes {
		size := n.profileSize(class)
		most := class.scale * n.unchanged.demand.commodities[class.commodity].total
		g.sets = append(g.sets, set.Boxes{Shape: set.Even(1, size), Lower: make([]float64, size), Upper: slices.Repeat([]float64{most}, size)})
	}
	return g, nil
}

// EndingIn returns the same game, solved and assessed as it stands in a round.
func (g *Game) EndingIn(round int) *Game { return &Game{g.network.At(round), round, g.sets} }

// Network returns the game's network, as it stands at the end.
func (g *Game) Network() *Network { return g.network }

// Roads returns g. By this method the simulator knows a road network, even in a struct that embeds one.
func (g *Game) Roads() *Game { return g }

func (g *Game) at(round int) *Network {
	if next, ok := g.network.NextChange(min(round, g.last)); !ok || next > max(round, g.last) {
		return g.network
	}
	return g.network.At(round)
}

// profileSize returns the length of a class's part of a profile.
func (n *Network) profileSize(c class) int {
	if n.elastic() {
		return len(n.spec.Links) + n.demand.commodities[c.commodity].pairs
	}
	return len(n.spec.Links)
}

// loadsOf reads a profile.
func (n *Network) loadsOf(x []float64) []load {
	loads, links := make([]load, len(n.demand.classes)), len(n.spec.Links)
	for k, class := range n.demand.classes {
		own := x[:n.profileSize(class)]
		x, loads[k].flow = x[len(own):], make([]float64, n.links())
		for l, i := range n.listed {
			if int(i) < links {
				loads[k].flow[l] = class.pce * own[i]
			}
		}
		for _, trips := range own[links:] {
			loads[k].made = append(loads[k].made, trips/class.scale)
		}
	}
	return loads
}

// Sets implements [game.Game]. Each class is a family of one player.
func (g *Game) Sets() set.Product { return g.sets }

// Gradient implements [game.Game]. It is minus each class's cost on each link that it may use.
func (g *Game) Gradient(v, x []float64, t int) {
	n := g.at(t)
	gauge := newGauge(n, nil, nil, false)
	gauge.price(n.loadsOf(x))
	clear(v)
	for _, class := range n.demand.classes {
		for i, cost := range n.asListed(gauge.metrics[class.commodity].cost) {
			if !math.IsInf(cost, 1) {
				v[i] = -cost
			}
		}
		v = v[n.profileSize(class):]
	}
}

// Assess measures the profile x on the game's network. It returns nil if x is of another
// size. The team may be nil.
func (g *Game) Assess(x []float64, team game.Team) *Assignment {
	return g.assess(x, g.last, team)
}

func (g *Game) assess(x []float64, round int, team game.Team) *Assignment {
	if len(x) != g.sets.Size() {
		return nil
	}
	a, _ := g.at(round).assess(context.Background(), x, team) // it fails only for want of memory
	return a
}

// Gap returns the gap and the relative gap of the profile x in round t, or NaN.
func (g *Game) Gap(x []float64, t int) (gap, relative float64) {
	if a := g.assess(x, t, nil); a != nil {
		return a.Gap, a.RelativeGap
	}
	return math.NaN(), math.NaN()
}

// Outputs returns [Totals.Outputs] for the profile x in round t.
func (g *Game) Outputs(x []float64, t int) []game.Quantity {
	n := g.at(t)
	loads := n.loadsOf(x)
	for k, class := range n.demand.classes {
		if loads[k].trips = n.demand.commodities[class.commodity].total; loads[k].made != nil {
			loads[k].trips = kernel.Sum(loads[k].made)
		}
	}
	return n.assignment(loads).Outputs()
}

// Equilibrium returns the profile that [Network.Solve] finds.
func (g *Game) Equilibrium(ctx context.Context, tolerance float64) ([]float64, error) {
	a, err := g.network.Solve(ctx, tolerance, nil)
	if err != nil {
		return nil, err
	}
	x := make([]float64, 0, g.sets.Size())
	for k, class := range g.network.demand.classes {
		x = append(x, a.Classes[k].Flows...)
		made := a.made[class.commodity]
		x = x[:len(x)+len(made)]
		kernel.Affine(x[len(x)-len(made):], class.scale, made, 0)
	}
	return x, nil
}

// Potential reports that the game has a concave potential: minus Beckmann's objective.
func (*Game) Potential() bool { return true }

// Nonatomic reports that the players are crowds, whose members move no cost.
func (g *Game) Nonatomic() bool { return true }

// Varies reports whether a change has a round.
func (g *Game) Varies() bool { return len(g.network.turns) > 0 }
