package problem

import (
	"fmt"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/system/optional"
	"github.com/tatonne/tatonne/set"
)

// Constrained reports whether constraints tie the players, or might but are malformed.
func (p *Problem) Constrained() bool {
	system, err := p.Constraints()
	return err != nil || system.Len() > 0
}

// constraintsOf returns the constraints that g states, or else that its sets carry,
// or else those of the game that it embeds. So no wrapper loses them by saying nothing.
func constraintsOf(g game.Game) (*constraint.System, error) {
	switch g := g.(type) {
	case *Problem:
		return g.Constraints()
	case *game.Formula: // its Shared would only write out what its sets carry
		return carried(g.Sets())
	case game.Constrained:
		return stated(g)
	}
	system, err := carried(g.Sets())
	inner, wraps := optional.Embedded(g)
	if err != nil || system.Len() > 0 || !wraps {
		return system, err
	}
	if system, err = constraintsOf(inner); err != nil {
		return nil, err
	}
	return system, fits(system, g.Sets().Size())
}

func stated(g game.Constrained) (*constraint.System, error) {
	matrix, upper := g.Shared()
	if len(matrix) == 0 && len(upper) == 0 {
		return &constraint.System{}, nil
	}
	// An embedded Formula's Shared gives its own bounds. Its sets say the same, and more.
	if system, err := carried(g.Sets()); err == nil && system.Len() > 0 && system.Len() == len(upper) &&
		&system.Upper[0] == &upper[0] && (system.Nonlinear != nil || system.Owners != nil) {
		return system, nil
	}
	system, err := constraint.FromDense(matrix, upper, g.Sets().Size())
	if err != nil {
		return nil, fmt.Errorf("the shared constraints: %w", err)
	}
	return system, nil
}

// carried returns the constraints that a family of no players holds on those before it.
func carried(sets set.Product) (*constraint.System, error) {
	system := &constraint.System{}
	for f, family := range sets {
		if coupling, ok := family.(interface{ Coupling() *constraint.System }); ok {
			system = coupling.Coupling()
			if err := fits(system, sets[:f].Size()); err != nil {
				return nil, err
			}
		}
	}
	return system, nil
}

func fits(system *constraint.System, size int) error {
	if system.Len() > 0 && system.Jacobian.Columns != size {
		return fmt.Errorf("the game wraps one with shared constraints on %d coordinates, but has %d in their place; "+
			"give it a Shared method that says what they become", system.Jacobian.Columns, size)
	}
	return nil
}
