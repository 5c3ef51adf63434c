package solve

import (
	"context"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
)

// workspace returns the most bytes that the general method needs.
func workspace(size int) float64 { return 8 * float64(size) * float64(40+directions(size)) }

// dampings holds the first damping of each attempt. A strong one follows the
// players' own dynamics to an equilibrium that attracts them; a weak one finds
// those that repel them too.
var dampings = [...]float64{1, 1, weakDamping}

// followDamping is strong enough not to undo a player's move to a better reply.
const followDamping = 10

// search descends from the game's start and then from others, and offers each point at
// which it ends to accept, which may keep it. It stops once that returns true. Unless it
// fails it offers at least one point, and it returns why none will do if it knows.
func (p *inequality) search(ctx context.Context, tolerance float64, accept func(x []float64) bool) (obstacle, err error) {
	attempts := 24
	if p.size > denseLimit {
		attempts = 2
	}
	random := newRandom()
	for k := range attempts {
		x, v, err := p.start(random, k)
		if err != nil {
			return nil, err
		}
		p.settle(ctx, x, v, dampings[k%len(dampings)], tolerance)
		if accept(x) || ctx.Err() != nil {
			break
		}
	}
	return nil, nil
}

// settle moves x, where the field is v, as near to an equilibrium as it can,
// and reports whether it arrived.
func (p *inequality) settle(ctx context.Context, x, v []float64, damping, tolerance float64) bool {
	n, first := newNewton(p, x, v), dense.Norm(x[:p.actions])
	goal, shortest, idle := tolerance/1000*math.Sqrt(float64(p.size)), math.Inf(1), 0
	_, origin := p.origin()
	vanished := func() bool { return origin && dense.Norm(x[:p.actions]) <= 1e-13*first }
	arrived := n.descend(ctx, damping, 200, func(s proximalStep) bool {
		way := s.taken + s.left
		if idle++; way < 0.9*shortest || way > 1e-6 {
			shortest, idle = way, 0
		}
		return way <= goal || n.negligible(way) || idle == 3 || vanished()
	})
	if vanished() {
		clear(x)
	}
	return arrived
}
