package solve

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/internal/model/vi"
	"github.com/tatonne/tatonne/internal/system/spelling"
)

// These are among the reasons for a [Solution.Obstacle], as [errors.Is] tells.
var (
	ErrInfeasible = errors.New("the model is infeasible")
	ErrUnbounded  = errors.New("the model is unbounded")
)

// diagnose returns why the game has no equilibrium, if it can tell from the failure
// of the interior-point method, which began at start.
func (p *inequality) diagnose(ctx context.Context, start []float64, failure error) error {
	if p.standard == nil {
		return nil
	}
	if rows := p.standard.Conflict(ctx, start); rows != nil {
		proof := "no actions within the players' sets meet"
		if !p.rows.Affine() && slices.ContainsFunc(rows, func(k int) bool { return !p.system.IsLinear(k) }) {
			proof = "unless the constraints are not convex, " + proof
		}
		return fmt.Errorf("%w: %s %s", ErrInfeasible, proof, spelling.List(rows, p.game.RowName))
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
