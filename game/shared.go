package game

import (
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/set"
)

// A Constrained game ties its players by the shared constraints Ax ≤ b. Its
// gradients leave out the prices of those constraints.
//
// A game that wraps another keeps that game's constraints, unless it has a Shared
// method of its own to say otherwise.
type Constrained interface {
	Game
	// Shared returns the rows of A, each as long as a profile, and b.
	Shared() (matrix [][]float64, upper []float64)
}

// A coupling is a family of no players, which holds the constraints on the families
// before it. Every game must give its sets, so a wrapper cannot help passing it on.
type coupling struct {
	set.Boxes
	system *constraint.System
}

// Coupling returns the constraints that tie the players.
func (c coupling) Coupling() *constraint.System { return c.system }
