// Package solve judges and finds equilibria with full knowledge of the game.
//
// [Certify] says how far a profile is from equilibrium, [Equilibrium] finds
// one, and [Stability] says whether learners can be expected to. They work on
// any [game.Game] from its gradients alone. A game that knows more can say so
// through the small interfaces of this package.
package solve

import (
	"context"

	"github.com/tatonne/tatonne/game"
)

// A Certifier is a game that measures its own gaps.
type Certifier interface {
	// Gap returns the gap and the relative gap of the profile x in round t.
	Gap(x []float64, t int) (gap, relative float64)
}

// A Solver is a game that finds its own equilibria.
type Solver interface {
	// Equilibrium returns a profile whose relative gap is within the tolerance,
	// or else the best that it reached.
	Equilibrium(ctx context.Context, tolerance float64) ([]float64, error)
}

// A Locator is a game whose structure gives away its equilibria.
type Locator interface {
	// Locate writes to z the equilibrium nearest to the profile x, to within
	// rounding, or says why there is none.
	Locate(z, x []float64) error
}

// Affine is a game that knows whether its gradients are affine in the profile,
// even outside the sets.
type Affine interface{ Affine() bool }

// Concave is a game that knows whether each payoff is concave in the player's
// own action.
type Concave interface{ Concave() bool }

// Potential is a game that knows whether its gradients are those of one concave
// function.
type Potential interface{ Potential() bool }

// Weighted is a game that may know itself to be stable.
type Weighted interface {
	// Weights returns a weight for each player that passes the stability test,
	// and a sentence that says why, or else nil.
	Weights() (weights []float64, reason string)
}

// Lipschitz is a game that knows whether its gradients' slopes are bounded.
type Lipschitz interface{ Lipschitz() bool }

// Smooth is a game that knows whether its gradients are continuous.
type Smooth interface{ Smooth() bool }

// Separable is a game that knows whether each kink in a payoff depends on at most
// one of the player's own coordinates, as those of sum(abs(x)) do.
type Separable interface{ Separable() bool }

// Varying is a game that knows whether it changes from round to round.
type Varying interface{ Varies() bool }

// kinked reports whether g says that its gradients may jump.
func kinked(g game.Game) bool {
	smooth, ok := g.(Smooth)
	return ok && !smooth.Smooth()
}

// shares reports whether g has shared constraints.
func shares(g game.Game) bool {
	return has(g, func(c game.Constrained) bool {
		_, upper := c.Shared()
		return len(upper) > 0
	})
}

// has reports whether g implements the interface T and answers yes to it.
func has[T any](g game.Game, ask func(T) bool) bool {
	trait, ok := g.(T)
	return ok && ask(trait)
}
