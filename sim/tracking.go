package sim

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// Tracking compares play under limits that have readings with each round's best: the true
// safe optimum of a fleet, or the equilibrium of a game.
type Tracking struct {
	// Of the latest round: a fleet's mean loss, or the total payoff of a game's players with
	// limits. They are NaN in a game without payoffs.
	Value, Best, Baseline float64
	Gauges                []Gauge

	// Regret sums by how much Value was worse than Best, and Gain by how much Baseline was.
	Regret, Gain float64
	// Distance is, in a game, the mean over rounds of the [solve.Distance] from the equilibrium.
	Distance float64
	// Worst is the largest share of a round's gain that an agent of a fleet lost, in the last
	// tenth of the run.
	Worst float64
	// Unsolved counts the rounds whose best was not found to the tolerance.
	Unsolved int
	// Untrue has, after a run, a sentence for each declared bound that the readings were seen to break.
	Untrue []string
}

// A Gauge shows one reading in one round, over all agents that have it.
type Gauge struct {
	Name         string
	Least, Most  float64 // without noise
	Lower, Upper float64 // its limits, which may be infinite
}

// Lost returns the share that play lost of what the best gains over the baseline, or NaN
// if that gains nothing.
func (t *Tracking) Lost() float64 {
	if !(t.Gain > 0) {
		return math.NaN()
	}
	return t.Regret / t.Gain
}

// note records a round. The sign is 1 for payoffs and −1 for losses.
func (t *Tracking) note(value, best, baseline, sign float64) {
	t.Value, t.Best, t.Baseline = value, best, baseline
	t.Regret += sign * (best - value)
	t.Gain += sign * (best - baseline)
}

// A follower finds each round's equilibrium under true limits, from that of the last.
type follower struct {
	gauges *gauges
	game   func(t int) game.Game
	varies bool // the gradients do

	found    *solve.Solution // nil before the first round; only that from a search is certified
	unsolved int
	pause    int // the rounds after an unsolved one for which its point stands in
	audit    audit

	checked      int // the last round whose baseline was
	base, before []float64
}

func newFollower(g *gauges, varies bool, round func(t int) game.Game) follower {
	return follower{
		gauges: g, game: round, varies: varies, audit: audit{g, map[string]finding{}},
		base: make([]float64, len(g.list)), before: make([]float64, len(g.list)),
	}
}

// at returns the equilibrium of round t, whose actions must not be changed.
func (f *follower) at(ctx context.Context, t int) (*solve.Solution, error) {
	if f.found != nil && (f.found.Round == t || !f.varies && !f.gauges.varies) {
		return f.found, nil
	}
	if err := f.checkBaseline(t); err != nil {
		return nil, err
	}
	// A search that fails is slow and would fail again, as where the best lies on the edge of
	// a formula's domain.
	if f.found != nil && t <= f.found.Round+f.pause {
		f.unsolved++
		return f.found, nil
	}
	found, err := f.find(ctx, f.game(t), t)
	if err != nil {
		return nil, err
	}
	if f.found = found; !found.Settled(accuracy) {
		f.unsolved, f.pause = f.unsolved+1, 8*f.pause+1
	} else if f.pause = 0; f.audit.due(t) {
		f.audit.examine(found.Actions, t)
	}
	return found, nil
}

// accuracy is the relative gap within which a round's best counts as found.
const accuracy = 1e-4

func (f *follower) checkBaseline(t int) error {
	f.base, f.before = f.before, f.base
	f.gauges.read(f.base, f.gauges.baseline, t)
	if n := f.gauges.broken(f.base); n >= 0 {
		e := f.gauges.list[n]
		return param.Errorf(e.key+".baseline", "is not strictly safe in round %d: %v is %v there", t, e, f.base[n])
	}
	if t > 1 && f.checked == t-1 {
		f.audit.watch(f.base, f.before, t)
	}
	f.checked = t
	return nil
}

func (f *follower) find(ctx context.Context, g game.Game, t int) (*solve.Solution, error) {
	if f.found != nil {
		// The run is over once ctx ends, but this round is still played and scored.
		if next, ok := solve.Follow(context.WithoutCancel(ctx), g, f.found.Point, t); ok {
			return &solve.Solution{Point: next}, nil
		}
	}
	return solve.Equilibrium(ctx, g, solve.Options{Round: t, Start: f.gauges.approach(ctx, g, t)})
}

// approach follows the equilibrium of a game while its limits move out from the baseline's
// readings to their true places, so that it is the one that play can reach. The point has no
// actions if no step arrived.
func (g *gauges) approach(ctx context.Context, under game.Game, t int) (reached solve.Point) {
	sets := slices.Clone(under.Sets())
	last := len(sets) - 1
	system := *sets[last].(coupling).system
	system.Upper = slices.Clone(system.Upper)
	sets[last] = coupling{system: &system}
	upper, y, at := system.Upper[system.Len()-len(g.rows):], g.at(g.baseline, t), solve.Point{Actions: g.baseline}
	for share := 1.0 / 64; share <= 1; share *= 2 {
		for n, row := range g.rows {
			upper[n] = share*row.upper + (1-share)*row.sign*y[row.gauge]
		}
		if next, arrived := solve.Follow(ctx, tightened{under, sets}, at, t); arrived {
			at, reached = next, next
		}
	}
	return reached
}

// A tightened game has other constraints, in its sets.
type tightened struct {
	game game.Game
	sets set.Product
}

func (g tightened) Sets() set.Product              { return g.sets }
func (g tightened) Gradient(v, x []float64, t int) { g.game.Gradient(v, x, t) }
