package solve

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// An Observed game has many equilibria that share one outcome, as the route flows
// of a road network share its link flows.
type Observed interface {
	// Outcome returns the outcome of the profile x.
	Outcome(x []float64) []float64
	// EquilibriumOutcome returns the outcome of every equilibrium.
	EquilibriumOutcome(ctx context.Context) ([]float64, error)
}

// A Ruler measures many points' distances to the equilibria of one game. It is
// safe for concurrent use, and its answers depend on the point alone.
type Ruler struct {
	game    game.Game
	round   int
	known   []float64 // an equilibrium, or nil
	unique  bool      // known is the only one
	outcome []float64 // of an Observed game
	verdict *Verdict  // if it took one to tell whether known is unique
}

// NewRuler returns a ruler for g as it stands in a round.
func NewRuler(ctx context.Context, g game.Game, round int) (*Ruler, error) {
	found, err := Equilibrium(ctx, g, Options{Round: round})
	if err != nil {
		return nil, err
	}
	r := &Ruler{game: g, round: round}
	if observed, ok := g.(Observed); ok {
		r.known, r.unique = found.Actions, true
		r.outcome, err = observed.EquilibriumOutcome(ctx)
		return r, err
	}
	if !found.Settled(1e-6) {
		return r, ctx.Err()
	}
	r.known = found.Actions
	_, located := g.(Locator)
	_, finite := g.(*game.Finite) // linear in a player's own action, and so never strictly stable
	if !located && !finite {
		verdict, err := Stability(ctx, g)
		if err != nil {
			return nil, err
		}
		r.verdict = verdict
		// Shared constraints weigh all players alike.
		r.unique = verdict.strict && (!shares(g) || slices.Min(verdict.Weights) == slices.Max(verdict.Weights))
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
	p := newProblem(r.game, r.round)
	x, v := p.vector(), p.vector()
	if own, ok := p.locator(); ok {
		if own.Locate(x, at.Actions) != nil {
			return nil
		}
		return x
	}
	if r.hopeless(at) {
		return r.known
	}
	p.ration()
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

// hopeless reports a point far from every equilibrium of a large finite game, from
// which Newton's method wanders for seconds.
func (r *Ruler) hopeless(at Point) bool {
	g, finite := r.game.(*game.Finite)
	if !finite || len(at.Actions) <= 64 {
		return false
	}
	_, relative := g.Gap(at.Actions, r.round)
	return relative > 1e-3
}

// Distance returns the [Distance] from a point to the nearest equilibrium, or NaN
// if it finds none. In an [Observed] game that is the distance between outcomes.
func (r *Ruler) Distance(at Point) float64 {
	nearest := r.Nearest(at)
	if nearest == nil {
		return math.NaN()
	}
	if observed, ok := r.game.(Observed); ok {
		return Distance(observed.Outcome(at.Actions), r.outcome)
	}
	return Distance(at.Actions, nearest)
}
