package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tatonne/tatonne/internal/system/spelling"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A CongestionSpec describes players who split loads over routes.
type CongestionSpec struct {
	Model     string               `json:"model,omitempty" enum:"atomic,wardrop" doc:"default atomic"`
	Resources map[string][]float64 `json:"resources" doc:"each resource's cost c0 + c1·load + c2·load² + …, as [c0, c1, …]"`
	Players   []CongestionPlayer   `json:"players"`
}

// A CongestionPlayer has a load, and routes that each name the resources they use.
type CongestionPlayer struct {
	Load   float64    `json:"load"`
	Routes [][]string `json:"routes"`
}

// Congestion is a game in which players split loads over routes, and a resource
// costs more as its load grows. An atomic player minimises the cost of its whole
// load. A Wardrop player is a crowd whose members each take a cheapest route.
type Congestion struct {
	wardrop bool
	costs   []polynomial // of each resource, in the order of their names
	names   []string
	loads   set.Simplices

	// A use is one player's use of one resource, on however many of its routes.
	resource []int32   // of each use
	firstUse []int     // of each player, and one past the last
	routes   [][]int32 // the uses on each route

	fields sync.Pool // workspaces for Payoffs
}

// NewCongestion returns the game that the spec describes.
func NewCongestion(s CongestionSpec) (*Congestion, error) {
	if err := param.OneOf("model", cmp.Or(s.Model, "atomic"), "atomic", "wardrop"); err != nil {
		return nil, err
	}
	if len(s.Players) == 0 {
		return nil, param.Errorf("players", "missing; give at least one, with a load and routes")
	}
	g := &Congestion{wardrop: s.Model == "wardrop", firstUse: []int{0}}
	names := slices.Sorted(maps.Keys(s.Resources))
	g.names = names
	for _, name := range names {
		cost := s.Resources[name]
		if len(cost) == 0 {
			return nil, param.Errorf("resources."+name, "has no cost; give [c0, c1, …] for c0 + c1·load + …")
		}
		if err := param.Finite.Check("resources."+name, cost...); err != nil {
			return nil, err
		}
		g.costs = append(g.costs, slices.Clone(cost))
	}
	sizes, uses := make([]int, len(s.Players)), map[int]int32{}
	for i, player := range s.Players {
		clear(uses)
		if err := g.addPlayer(player, names, uses); err != nil {
			return nil, param.At(fmt.Sprint("players.", i), err)
		}
		sizes[i] = len(player.Routes)
	}
	g.loads.Shape = set.Ragged(sizes)
	return g, nil
}

// addPlayer notes the player's use of each resource in uses.
func (g *Congestion) addPlayer(player CongestionPlayer, names []string, uses map[int]int32) error {
	if len(player.Routes) == 0 {
		return param.Errorf("routes", "missing; give at least one list of resources")
	}
	for r, route := range player.Routes {
		steps := make([]int32, 0, len(route))
		for k, name := range route {
			s, known := slices.BinarySearch(names, name)
			if !known {
				return param.Errorf(fmt.Sprintf("routes.%d.%d", r, k), "no resource is named %q%s", name, spelling.Suggest(name, names))
			}
			use, used := uses[s]
			if !used {
				use = int32(len(g.resource))
				uses[s], g.resource = use, append(g.resource, int32(s))
			} else if slices.Contains(steps, use) {
				return param.Errorf(fmt.Sprintf("routes.%d.%d", r, k), "the route names %q twice; name it once", name)
			}
			steps = append(steps, use)
		}
		g.routes = append(g.routes, steps)
	}
	g.firstUse, g.loads.Total = append(g.firstUse, len(g.resource)), append(g.loads.Total, player.Load)
	return param.NonNegative.Check("load", player.Load)
}

// Sets implements [Game].
func (g *Congestion) Sets() set.Product { return set.Product{g.loads} }

// Routes returns a label for each coordinate: its route's resources, joined by " + ".
func (g *Congestion) Routes() []string {
	labels := make([]string, len(g.routes))
	for k, route := range g.routes {
		names := make([]string, len(route))
		for step, use := range route {
			names[step] = g.names[g.resource[use]]
		}
		labels[k] = cmp.Or(strings.Join(names, " + "), "none")
	}
	return labels
}

// Gradient implements [Game].
func (g *Congestion) Gradient(v, x []float64, t int) { Evaluator(g)(v, x, t) }

// Payoffs implements [Payer]: the cost of each player's load, negated.
func (g *Congestion) Payoffs(u, x []float64, t int) {
	f, ok := g.fields.Get().(*congestionField)
	if !ok {
		f = g.newField([]set.Block{{Sets: g.loads, Hi: len(x)}})
	}
	defer g.fields.Put(f)
	f.Gather(0, x)
	f.Combine(x, t)
	for i := range u {
		u[i] = 0
		for use := g.firstUse[i]; use < g.firstUse[i+1]; use++ {
			u[i] -= f.own[use] * f.cost[g.resource[use]]
		}
	}
}

// A polynomial lists its coefficients from the constant up.
type polynomial []float64

func (p polynomial) at(x float64) (value, slope float64) {
	for _, c := range slices.Backward(p) {
		value, slope = value*x+c, slope*x+value
	}
	return value, slope
}
