package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/set"
)

// A NotFiniteError ends a run in which a number became NaN or infinite.
type NotFiniteError struct {
	Round    int
	Player   int
	Name     string // the player's, if the game has names
	Quantity string // such as "gradient" or "action"
	Value    float64
}

func (e *NotFiniteError) Error() string {
	player := fmt.Sprint("player ", e.Player)
	if e.Name != "" {
		player += fmt.Sprintf(" (%q)", e.Name)
	}
	return fmt.Sprintf("round %d: the %s of %s is %v; start where the payoffs are defined, or take a smaller step",
		e.Round, e.Quantity, player, e.Value)
}

// notFinite names the first player of block b whose part of values is not finite.
func (r *run) notFinite(b int, quantity string, values []float64) error {
	return r.blame(r.Blocks[b].Player, r.Blocks[b].Sets.Layout(), quantity, values)
}

// blame is notFinite for values that the shape deals to the players from first on.
func (r *run) blame(first int, shape set.Layout, quantity string, values []float64) error {
	k := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	e := &NotFiniteError{Round: r.Round, Player: first + shape.Owner(k), Quantity: quantity, Value: values[k]}
	e.Name = r.game.Name(e.Player)
	return e
}

// failure returns the error of the first block that has one, whichever thread
// came to it first.
func (r *run) failure() error {
	return r.blocks[slices.IndexFunc(r.blocks, func(b block) bool { return b.err != nil })].err
}
