package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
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

// A searcher tries one way to an equilibrium after another. Each of its methods that
// returns a bool reports whether the search is over.
type searcher struct {
	*inequality
	tolerance float64
	accept    func(x []float64) bool
	obstacle  error
}

// search offers each point at which it ends to accept, which may keep it. It stops once
// that returns true. Unless it fails it offers at least one point, and it returns why
// none will do if it knows. It begins at the warm start, if that has actions.
func (p *inequality) search(ctx context.Context, warm Point, tolerance float64, accept func(x []float64) bool) (obstacle, err error) {
	s := &searcher{inequality: p, tolerance: tolerance, accept: accept}
	if warm.Actions != nil {
		x, err := p.point(warm)
		if err != nil {
			return nil, fmt.Errorf("the start: %w", err)
		}
		v := p.vector()
		if p.sets.Project(x, x); p.field(v, x) && p.settle(ctx, x, v, weakDamping, tolerance) && s.offer(ctx, x) {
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
		if k == 0 && s.first(ctx, x, v) || k > 0 && s.descend(ctx, x, v, dampings[k%len(dampings)]) {
			break
		}
	}
	return s.obstacle, nil
}

func (s *searcher) offer(ctx context.Context, x []float64) bool {
	return s.accept(x) || ctx.Err() != nil
}

// descend offers where proximal steps lead from x, at which the field is v.
func (s *searcher) descend(ctx context.Context, x, v []float64, damping float64) bool {
	s.settle(ctx, x, v, damping, s.tolerance)
	return s.offer(ctx, x)
}

// first goes from the game's own start: by proximal steps as long as they are cheap, and
// then by the interior-point method, whose steps hardly grow in number with the game.
func (s *searcher) first(ctx context.Context, start, v []float64) bool {
	followed := false
	if s.size <= denseLimit || !s.factored {
		x := slices.Clone(start)
		s.cheaply, s.steps = true, 0
		s.settle(ctx, x, slices.Clone(v), dampings[0], s.tolerance)
		followed, s.cheaply, s.abandoned = !s.abandoned, false, false
		if followed && s.offer(ctx, x) {
			return true
		}
	}
	x, u := slices.Clone(start), slices.Clone(v)
	if failure := s.leap(ctx, x, u); failure == nil {
		s.fromInterior = true
		over := s.descend(ctx, x, u, weakDamping)
		if s.fromInterior = false; over {
			return true
		}
	} else if s.obstacle = s.diagnose(ctx, start, failure); s.obstacle != nil || ctx.Err() != nil {
		s.abandoned = true
		s.accept(start)
		return true
	}
	return !followed && s.descend(ctx, start, v, dampings[0])
}

// settle moves x, where the field is v, as near to an equilibrium as it can,
// and reports whether it arrived.
func (p *inequality) settle(ctx context.Context, x, v []float64, damping, tolerance float64) bool {
	n, first := newNewton(p, x, v), dense.Norm(x[:p.actions])
	goal, shortest, idle := tolerance/1000*math.Sqrt(float64(p.size)), math.Inf(1), 0
	origin := p.origin()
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
