package solve

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Ruler measures many points' distances to the equilibria of one game. It is
// safe for concurrent use, and its answers depend on the point alone.
type Ruler struct {
	game    *problem.Problem
	round   int
	known   []float64 // an equilibrium, or nil
	unique  bool      // known is the only one
	outcome []float64 // if all equilibria share one
	verdict *Verdict  // if it took one to tell whether known is unique
}

// NewRuler returns a ruler for g as it stands in a round.
func NewRuler(ctx context.Context, g game.Game, round int) (*Ruler, error) {
	p, err := read(g)
	if err != nil {
		return nil, err
	}
	found, err := Equilibrium(ctx, p, Options{Round: round})
	if err != nil {
		return nil, err
	}
	r := &Ruler{game: p, round: round}
	if p.Observed != nil {
		r.known, r.unique = found.Actions, true
		r.outcome, err = p.Observed.EquilibriumOutcome(ctx)
		return r, err
	}
	if !found.Settled(1e-6) {
		return r, ctx.Err()
	}
	r.known = found.Actions
	// A finite game is linear in a player's own action, and so never strictly stable.
	if p.Locate == nil && p.Finite == nil {
		verdict, err := stability(ctx, p)
		if err != nil {
			return nil, err
		}
		r.verdict = verdict
		// Shared constraints weigh all players alike.
		r.unique = verdict.strict && (!p.Constrained() || slices.Min(verdict.Weights) == slices.Max(verdict.Weights))
	}
	return r, nil
}

// Unique reports whether the game is known to have one equilibrium, so that
// [Ruler.Nearest] needs no search.
func (r *Ruler) Unique() bool { return r != nil && r.unique }

// Stability returns the [Stability] of the ruler's game, without repeating a test
// that the ruler has made.
func (r *Ruler) Stability(ctx context.Context) (*Verdict, error) {
	if r.verdict != nil {
		return r.verdict, nil
	}
	return Stability(ctx, r.game)
}

// Nearest returns the equilibrium nearest to a point of the game, of those that it
// knows or can reach from there, or nil if there is none. The caller must not
// change it.
func (r *Ruler) Nearest(at Point) []float64 {
	if len(at.Actions) != r.game.Sets().Size() || !kernel.Finite(at.Actions) {
		return nil
	}
	if r.unique {
		return r.known
	}
	p, err := newInequality(r.game, r.round)
	if err != nil {
		return nil
	}
	x, v := p.vector(), p.vector()
	if p.locates() {
		if r.game.Locate(x, at.Actions) != nil {
			return nil
		}
		return x
	}
	if r.tooFar(at) {
		return r.known
	}
	p.limitEffort()
	copy(x, at.Actions)
	copy(x[p.actions:], at.Prices)
	if !p.field(v, x) || !p.settle(context.Background(), x, v, weakDamping, 1e-6) {
		return r.known
	}
	if x = x[:p.actions]; r.known != nil && separation(r.known, at.Actions) <= separation(x, at.Actions) {
		return r.known
	}
	return x
}

// tooFar reports a point far from every equilibrium of a large finite game, from
// which Newton's method wanders for seconds.
func (r *Ruler) tooFar(at Point) bool {
	if r.game.Finite == nil || len(at.Actions) <= 64 {
		return false
	}
	_, relative := r.game.Finite.Gap(at.Actions, r.round)
	return relative > 1e-3
}

// Distance returns the [Distance] from a point to the nearest equilibrium, or NaN
// if it finds none. In traffic that is the distance between link flows.
func (r *Ruler) Distance(at Point) float64 {
	nearest := r.Nearest(at)
	if nearest == nil {
		return math.NaN()
	}
	if r.game.Observed != nil {
		return Distance(r.game.Observed.Outcome(at.Actions), r.outcome)
	}
	return Distance(at.Actions, nearest)
}
