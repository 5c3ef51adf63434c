// Package game defines games in which each player picks a point of a convex set
// and follows the gradient of its own payoff. A game is the truth of a
// simulation: no learner can reach it.
package game

import "github.com/tatonne/tatonne/set"

// A Game says what players may do and how each would like to move. It never
// changes, and is safe for concurrent use, so that many runs can share it.
//
// A game may also implement [Payer], [Starter], [Namer] and [Splitter].
type Game interface {
	// Sets returns the players' action sets.
	Sets() set.Product
	// Gradient writes to v the gradient of each player's payoff in its own
	// action, at the profile x in round t. It must not change x.
	Gradient(v, x []float64, t int)
}

// A Payer is a game that knows its payoffs.
type Payer interface {
	// Payoffs writes to u each player's payoff, which it wants high, at the
	// profile x in round t.
	Payoffs(u, x []float64, t int)
}

// A Starter is a game that says where some of its players begin.
type Starter interface {
	// Start returns the first actions of the players in family f of the game's
	// sets, or nil to leave them to the learner.
	Start(f int) []float64
}

// A Namer is a game whose players have names.
type Namer interface {
	// Names returns a name for each player, or nil if none were given.
	Names() []string
}
