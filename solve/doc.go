// Package solve judges and finds Nash equilibria with full knowledge of the game.
//
// [Certify] says how far a profile is from equilibrium, [Equilibrium] finds
// one, and [Stability] says whether learners can be expected to. They work on
// any [game.Game] from its gradients alone. A game that knows more can say so
// through the optional methods that [game.Game] lists.
package solve
