package solve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/model/vi"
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
		if !p.rows.Affine() {
			proof = "unless the constraints are not convex, " + proof
		}
		return fmt.Errorf("%w: %s %s", ErrInfeasible, proof, listOf(rows, p.game.RowName))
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
	return fmt.Errorf("%w: no bound or constraint stops %s from gaining by ever larger actions", ErrUnbounded, listOf(players, p.name))
}

// listOf names the first few of some items.
func listOf(items []int, name func(int) string) string {
	const most = 6
	var names []string
	for k, item := range items {
		if len(names) == most {
			return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-k)
		}
		if !slices.Contains(names, name(item)) {
			names = append(names, name(item))
		}
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
