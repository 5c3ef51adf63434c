package traffic

import (
	"context"
	"slices"
)

// Weights returns weights under which the game is stable, and why: each class's car equivalents.
func (g *Game) Weights() (weights []float64, reason string) {
	for _, class := range g.network.demand.classes {
		weights = append(weights, class.pce)
	}
	return weights,
		"Minus Beckmann's objective is a concave potential, so weighing vehicles by their car equivalents passes (Example 3.3). The equilibria form a convex set."
}

// Lipschitz reports whether the links' costs have bounded slopes, which a power
// between 0 and 1 denies them at no flow.
func (g *Game) Lipschitz() bool {
	return !slices.ContainsFunc(g.network.Links(), func(l Link) bool { return l.B*l.Time > 0 && 0 < l.Power && l.Power < 1 })
}

// Outcome returns the link flows of the profile x.
func (g *Game) Outcome(x []float64) []float64 {
	flow := make([]float64, g.network.links())
	totalFlow(flow, g.network.loadsOf(x))
	return g.network.asListed(flow)
}

// EquilibriumOutcome returns the link flows at equilibrium.
func (g *Game) EquilibriumOutcome(ctx context.Context) ([]float64, error) {
	a, err := g.network.Solve(ctx, 1e-10, nil)
	if err != nil {
		return nil, err
	}
	return a.Flows, ctx.Err()
}
