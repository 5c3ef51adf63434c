package solve

import (
	"context"

	"github.com/tatonne/tatonne/game"
)

// Follow returns the equilibrium of g in a round, given that of a game which differs a
// little. It takes a few Newton steps from there and certifies nothing, so it suits every
// round of a run. It reports false if those do not arrive; [Equilibrium] may still.
func Follow(ctx context.Context, g game.Game, from Point, round int) (Point, bool) {
	const tolerance = 1e-6
	known, err := read(g)
	if err != nil {
		return from, false
	}
	p, err := newInequality(known, round)
	if err != nil {
		return from, false
	}
	x, err := p.point(from)
	if err != nil {
		return from, false
	}
	v := p.vector()
	if !p.field(v, x) || !p.settle(ctx, x, v, weakDamping, tolerance) {
		return from, false
	}
	return Point{Actions: x[:p.actions:p.actions], Prices: x[p.actions:], Round: round}, true
}

// A drifting game may have constraints that change from round to round.
type drifting interface {
	// InRound returns the game with the constraints of a round, or nil if they never change.
	InRound(round int) game.Game
}

// certifyDrifting judges each point of play under the constraints of its own round.
func certifyDrifting(ctx context.Context, g drifting, play Play) (Certificate, error) {
	certify := func(at Point) (Certificate, error) {
		j, err := NewJudge(g.InRound(at.Round))
		if err != nil {
			return Certificate{}, err
		}
		return j.certify(ctx, Play{End: at, Noise: play.Noise})
	}
	c, err := certify(play.End)
	for k := 0; k < len(play.Stretch) && err == nil && ctx.Err() == nil; k++ {
		if earlier, err := certify(play.Stretch[k]); err == nil && earlier.Relative > c.Relative {
			c.Relative = earlier.Relative
		}
	}
	return c, err
}
