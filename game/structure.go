package game

import "slices"

// This file holds what is known of the built-in games' shapes. Package solve
// asks for it, and would otherwise have to sample.

// Affine reports that the gradients are affine in the profile.
func (g *Cournot) Affine() bool { return true }

// Potential reports that the gradients are those of one concave function.
func (g *Cournot) Potential() bool { return true }

// Concave reports that each payoff is concave in the player's own bids.
func (g *Kelly) Concave() bool { return true }

// Lipschitz reports whether the gradients' slopes are bounded, which takes a
// barrier on every resource.
func (g *Kelly) Lipschitz() bool { return !slices.Contains(g.barrier, 0) }

// Weights returns weights under which the auction is stable, and why. A lone bidder
// with no barrier has no equilibrium, and gets nil.
func (g *Kelly) Weights() (weights []float64, reason string) {
	if !g.Lipschitz() && g.bidders() < 2 {
		return nil, ""
	}
	weights = make([]float64, len(g.gain))
	for i, gain := range g.gain {
		weights[i] = 1 / gain
	}
	return weights, "In a Kelly auction the weights 1/gain make the weighted Hessian negative definite."
}

// degree returns the highest degree of a cost, and reports whether no term but a
// constant one is negative.
func (g *Congestion) degree() (degree int, rising bool) {
	rising = true
	for _, cost := range g.costs {
		for power, c := range cost {
			if power > 0 && c != 0 {
				degree, rising = max(degree, power), rising && c > 0
			}
		}
	}
	return degree, rising
}

// Affine reports whether the gradients are affine in the profile.
func (g *Congestion) Affine() bool {
	degree, _ := g.degree()
	return degree <= 1
}

// Lipschitz reports that the gradients' slopes are bounded.
func (g *Congestion) Lipschitz() bool { return true }

// Concave reports whether a gap of zero is known to mean an equilibrium. It
// always does for a Wardrop crowd, whose members move no cost.
func (g *Congestion) Concave() bool {
	_, rising := g.degree()
	return rising || g.wardrop
}

// Potential reports whether the gradients are known to be those of one concave function.
func (g *Congestion) Potential() bool {
	degree, rising := g.degree()
	return rising && (g.wardrop || degree <= 1)
}

// Weights returns weights under which the game is known to be stable, and why,
// or else nil.
func (g *Congestion) Weights() (weights []float64, reason string) {
	if degree, rising := g.degree(); !rising || degree > 3 {
		return nil, ""
	}
	return slices.Repeat([]float64{1}, len(g.loads.Total)),
		"Every cost has degree at most 3 and no negative coefficient, so equal weights make " +
			"the weighted Hessian negative definite in the players' loads on the resources whose costs vary."
}

// Nonatomic reports whether the players are crowds of members too small to affect
// each other. Their gradients are then not those of their payoffs.
func (g *Congestion) Nonatomic() bool { return g.wardrop }
