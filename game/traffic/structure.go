package traffic

import (
	"context"
	"slices"
)

// Weights returns weights under which the game is stable, and why. It builds no routes.
func (g *Game) Weights() (weights []float64, reason string) {
	return slices.Repeat([]float64{1}, g.network.Pairs()),
		"Minus Beckmann's objective is a concave potential, so equal weights pass (Example 3.3). The equilibria form a convex set."
}

// Lipschitz reports whether the links' costs have bounded slopes, which a power
// between 0 and 1 denies them at no flow.
func (g *Game) Lipschitz() bool {
	return !slices.ContainsFunc(g.network.Links(), func(l Link) bool { return l.B*l.Time > 0 && 0 < l.Power && l.Power < 1 })
}

// Outcome returns the link flows of the profile x.
func (g *Game) Outcome(x []float64) []float64 {
	f := g.field(nil, nil)
	f.Combine(x, 0)
	return g.network.asListed(f.flow)
}

// EquilibriumOutcome returns the link flows at equilibrium.
func (g *Game) EquilibriumOutcome(ctx context.Context) ([]float64, error) {
	a, err := g.network.Solve(ctx, 1e-10, nil)
	if err != nil {
		return nil, err
	}
	return a.Flows, ctx.Err()
}
