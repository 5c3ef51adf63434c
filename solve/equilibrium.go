package solve

import (
	"context"
	"fmt"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/gmres"
)

// workspace returns the most bytes that the general method needs.
func workspace(size int) float64 { return 8 * float64(size) * float64(40+gmres.Directions(size)) }

// dampings holds the first damping of each attempt. A strong one follows the
// players' own dynamics to an equilibrium that attracts them; a weak one finds
// those that repel them too.
var dampings = [...]float64{1, 1, weakDamping}

// followDamping is strong enough not to undo a player's move to a better reply.
const followDamping = 10

// search offers each point at which it ends to accept, which may keep it. It stops once
// that returns true. Unless it fails it offers at least one point, and it returns why
// none will do if it knows. It begins at the warm start, if that has actions.
func (p *inequality) search(ctx context.Context, warm Point, tolerance float64, accept func(x []float64) bool) (obstacle, err error) {
	if warm.Actions != nil {
		x, err := p.point(warm)
		if err != nil {
			return nil, fmt.Errorf("the start: %w", err)
		}
		v := p.vector()
		if p.sets.Project(x, x); p.field(v, x) && p.settle(ctx, x, v, weakDamping, tolerance) && accept(x) {
			return nil, nil
		}
	}
	random, attempts := newRandom(), 24
	if p.size > denseLimit {
		attempts = 2
	}
	for k := range attempts {
		x, v, err := p.start(random, k)
		if err != nil {
			return nil, err
		}
		if k%4 >= 2 {
			p.priceOwnRows(x, v)
		}
		n := newNewton(p, x, v)
		n.impatient = k == 0
		if n.converge(ctx, dampings[k%len(dampings)], tolerance); accept(x) || ctx.Err() != nil || p.obstacle != nil {
			break
		}
	}
	return p.obstacle, nil
}

// settle moves x, where the field is v, as near to an equilibrium as it can,
// and reports whether it arrived.
func (p *inequality) settle(ctx context.Context, x, v []float64, damping, tolerance float64) bool {
	return newNewton(p, x, v).converge(ctx, damping, tolerance)
}

func (n *newton) converge(ctx context.Context, damping, tolerance float64) bool {
	goal, shortest, idle := tolerance/100*math.Sqrt(float64(n.size)), math.Inf(1), 0
	return n.descend(ctx, damping, 200, func(s proximalStep) bool {
		way := s.taken + s.left
		if idle++; way < 0.9*shortest || way > 1e-6 {
			shortest, idle = way, 0
		}
		return way <= goal || n.negligible(way) || idle == 3
	})
}
