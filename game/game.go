// Package game defines games in which each player picks a point of a convex set
// and follows the gradient of its own payoff. A game is the truth of a
// simulation: no learner can reach it.
package game

import "github.com/tatonne/tatonne/set"

// A Game says what players may do and how each would like to move. It never
// changes, and is safe for concurrent use, so that many runs can share it.
//
// A game may also implement [Payer], [Starter], [Namer], [Reporter], [Constrained]
// and [Splitter]. It must own up to these, where they apply:
//
//	Smooth() bool    // false if the gradients may jump
//	Varies() bool    // true if they depend on the round
//	Nonatomic() bool // true if they are not those of the payoffs, as a crowd's are not
//
// These save the solvers work, or sharpen their verdicts, and are taken on trust:
//
//	Affine() bool    // the gradients are affine in the profile, even outside the sets
//	Concave() bool   // each payoff is concave in its player's own action
//	Potential() bool // the gradients are those of one concave function
//	Lipschitz() bool // their slopes are bounded
//	Separable() bool // each kink depends on at most one of its player's own coordinates
//
//	// Weights under which the game is stable, and a sentence that says why; or nil.
//	Weights() (weights []float64, reason string)
//	// The gap and the relative gap of the profile x in round t.
//	Gap(x []float64, t int) (gap, relative float64)
//	// Writes to z the equilibrium nearest to x, or says why there is none.
//	Locate(z, x []float64) error
//	// A profile whose relative gap is within the tolerance, or the best reached.
//	Equilibrium(ctx context.Context, tolerance float64) ([]float64, error)
//
// A struct that embeds a game keeps its shared constraints. It may have replaced
// Gradient, so Split and the methods taken on trust are passed over where the
// embedded game has them, unless the struct has a method Inherits() bool that
// returns true.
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
