package solve

import (
	"context"
	"math"
	"slices"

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

// search tries one way to an equilibrium after another, and offers each point at which
// it ends to accept, which may keep it. It stops once that returns true. Unless it
// fails it offers at least one point, and it returns why none will do if it knows.
func (p *inequality) search(ctx context.Context, tolerance float64, accept func(x []float64) bool) (obstacle, err error) {
	random, small := newRandom(), p.size <= denseLimit
	first, v, err := p.start(random, 0)
	if err != nil {
		return nil, err
	}
	done := func(x []float64) bool { return accept(x) || ctx.Err() != nil }
	next := 0
	if small || !p.factored {
		x := slices.Clone(first)
		p.cheaply = !small
		p.settle(ctx, x, v, dampings[0], tolerance)
		abandoned := p.abandoned
		if p.cheaply, p.abandoned = false, false; !abandoned {
			if next++; done(x) {
				return nil, nil
			}
		}
	}
	if x, arrived, obstacle := p.throughInterior(ctx, first, tolerance); arrived && done(x) {
		return nil, nil
	} else if obstacle != nil || ctx.Err() != nil {
		p.abandoned = true
		accept(x)
		return obstacle, nil
	}
	attempts := 2
	if small {
		attempts = 24
	}
	for k := next; k < attempts; k++ {
		x, v, err := p.start(random, k)
		if err != nil {
			return nil, err
		}
		if p.settle(ctx, x, v, dampings[k%len(dampings)], tolerance); done(x) {
			break
		}
	}
	return nil, nil
}

// throughInterior seeks an equilibrium by the interior-point method, and finishes by
// Newton's. If the first does not arrive, it returns the start, and the reason if there
// can be no equilibrium.
func (p *inequality) throughInterior(ctx context.Context, start []float64, tolerance float64) (x []float64, arrived bool, obstacle error) {
	program := p.program(start)
	if program == nil {
		return start, false, nil
	}
	x, v := slices.Clone(start), p.vector()
	if err := program.Interior(ctx, x); err != nil {
		return start, false, p.diagnose(ctx, start, err)
	}
	if p.sets.Project(x, x); !p.field(v, x) {
		return start, false, nil
	}
	p.factored = true
	p.settle(ctx, x, v, weakDamping, tolerance)
	return x, true, nil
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
