package solve

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/model/vi"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/system/spelling"
)

// These are among the reasons for a [Solution.Obstacle], as [errors.Is] tells.
var (
	ErrInfeasible = constraint.ErrInfeasible
	ErrUnbounded  = errors.New("the model is unbounded")
)

// Feasible returns an [ErrInfeasible] that names the constraints at fault, if it can prove that
// no actions meet them. It passes those that only conflict if they are convex, which is not
// known of nonlinear ones. It may take as long as solving the game.
func Feasible(ctx context.Context, g game.Game) error {
	p, err := newInequality(problem.Of(g), 0)
	if err != nil || p.prices() == 0 {
		return err
	}
	x := p.middle()
	if p.program(x) == nil {
		return nil
	}
	if rows := p.standard.Conflict(ctx, x); rows != nil && p.system.AreAffine(rows) {
		return p.system.Infeasible(rows, p.game.RowName)
	}
	return nil
}

// diagnose returns why the game has no equilibrium, if it can tell from the failure
// of the interior-point method, which began at start.
func (p *inequality) diagnose(ctx context.Context, start []float64, failure error) error {
	if p.standard == nil {
		return nil
	}
	if rows := p.standard.Conflict(ctx, start); rows != nil {
		return p.system.Infeasible(rows, p.game.RowName)
	}
	runaway, ok := errors.AsType[*vi.Unbounded](failure)
	if !ok {
		return nil
	}
	var players []int
	for _, j := range runaway.Coordinates {
		if player, _, _ := p.owner(j); !slices.Contains(players[max(len(players)-1, 0):], player) {
			players = append(players, player)
		}
	}
	return fmt.Errorf("%w: no bound or constraint stops %s from gaining by ever larger actions", ErrUnbounded, spelling.List(players, p.name))
}
