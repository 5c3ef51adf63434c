package report

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/set"
)

// Names say whose each coordinate of a profile is, and what it is called.
type Names struct {
	Shapes  []set.Layout
	Players []string // or nil
	Labels  []string // of every coordinate, such as plants or strategies; or nil
}

// NamesOf returns the names in g.
func NamesOf(g game.Game) Names {
	n := Names{Players: problem.Of(g).Names()}
	for _, family := range g.Sets() {
		n.Shapes = append(n.Shapes, family.Layout())
	}
	switch g := g.(type) {
	case *game.Cournot:
		if !slices.Equal(g.Plants(), n.Players) {
			n.Labels = g.Plants()
		}
	case *game.Finite:
		n.Labels = g.Strategies()
	case *game.Congestion:
		n.Labels = g.Routes()
	}
	return n
}

// locate returns the player of coordinate j, its place in that player's action, and that action's size.
func (n Names) locate(j int) (player, place, size int) {
	for _, shape := range n.Shapes {
		if j >= shape.Size() {
			j, player = j-shape.Size(), player+shape.Players()
			continue
		}
		if width := shape.Width(); width > 0 {
			return player + j/width, j % width, width
		}
		i := sort.Search(shape.Players(), func(i int) bool { return shape.Offset(i+1) > j })
		return player + i, j - shape.Offset(i), shape.Offset(i+1) - shape.Offset(i)
	}
	return player, j, 0
}

// Player names player i for people.
func (n Names) Player(i int) string {
	if n.Players != nil {
		return n.Players[i]
	}
	return fmt.Sprint("player ", i)
}

// Coordinate names coordinate j of the profile for people.
func (n Names) Coordinate(j int) string {
	switch player, place, size := n.locate(j); {
	case n.Labels != nil:
		return n.Player(player) + ": " + n.Labels[j]
	case size > 1:
		return fmt.Sprintf("%s [%d]", n.Player(player), place)
	default:
		return n.Player(player)
	}
}

// appendCoordinate appends the cells that name coordinate j: its player, and its label or place.
func (n Names) appendCoordinate(b []byte, j int) []byte {
	player, place, _ := n.locate(j)
	if b = appendKey(b, n.Players, player); n.Labels != nil {
		place = j
	}
	return appendKey(b, n.Labels, place)
}

// tabulateActions adds a profile to the tables.
func (r *Result) tabulateActions(n Names, x []float64) {
	r.tabulate("actions", block{cells: n.appendCoordinate, values: x})
}
