package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/set"
)

// A Point is a state of play.
type Point struct {
	Actions []float64 // the profile
	Prices  []float64 // one for each constraint; nil stands for zeros
	Round   int       // matters only in a game that changes
}

// A Play is how a run ended.
type Play struct {
	End     Point
	Stretch []Point // some rounds before the end, in which play must have been as near
	// Noise is the standard deviation of the noise on the players' gradients, or +Inf if it
	// is not known, as when they are told only their payoffs.
	Noise float64
}

// A Certificate says how far a point is from a Nash equilibrium.
type Certificate struct {
	// Gap is what the players could gain by each deviating alone, in units of payoff.
	// Constraints add the worth of their slack or violation.
	Gap float64
	// Relative is the most that a coordinate is off, over its own size, from the nearest
	// equilibrium or from a better reply. It is at most 1, and NaN if it could not be
	// measured. A game with a Gap method has its own definition.
	Relative float64
	// Final is Relative at the end of a [Play], leaving out the stretch before.
	Final float64
	// Reason says why Relative is NaN, or why it cannot be any smaller.
	Reason string

	// Deviation is the clearest better reply that was found, or nil. Near an equilibrium
	// there is often a slight one.
	Deviation *Deviation
	// Basis says what is known of better replies far from the point.
	Basis Basis
	// Stationary is set if a payoff was seen not to be concave in its player's own action,
	// or a constraint may not be convex, and no proof rules out a better reply that the search missed.
	Stationary bool
}

// A Basis is the ground for holding that a player who gains by no small move gains by none.
type Basis string

// The bases of a certificate. It has none if the game has no payoffs.
const (
	Concave    Basis = "concave"    // each payoff is known to be concave in its player's own action
	Exhaustive Basis = "exhaustive" // interval arithmetic covered each player's whole set
	Sampled    Basis = "sampled"    // each player's set was searched, at finitely many points
)

// A Deviation is a better reply of one player, while the others stand still.
type Deviation struct {
	Player   int       // its place in the game's sets; for an owner, that of its first row
	Action   []float64 // for an owner, its rows end to end
	Gain     float64
	Relative float64 // how much it counts, as in [Certificate.Relative]
}

// Settled reports whether the relative gap is within the tolerance.
func (c Certificate) Settled(tolerance float64) bool { return c.Relative <= tolerance }

// Certify measures how far a point is from an equilibrium of g. It fails if the
// point does not fit the game, or if a gradient is undefined there.
func Certify(g game.Game, at Point) (Certificate, error) {
	j, err := NewJudge(g)
	if err != nil {
		return Certificate{}, err
	}
	return j.Certify(context.Background(), Play{End: at})
}

// A Judge certifies many points of one game, and studies the game only once. It is safe
// for concurrent use.
type Judge struct {
	game  *problem.Problem
	study func() *study
}

// A study is what holds of a game at every point.
type study struct {
	bounds     set.Box
	convexSets bool             // the constraints are known to leave each player a convex set
	concave    bool             // and its payoff to be concave
	smooth     *problem.Problem // the game, with weights in place of its kinks if it has formulas
	lifted     bool
	poles      []int // the coordinates whose lower bound in smooth is besidePole, in place of 0
}

// NewJudge returns a judge of g.
func NewJudge(g game.Game) (*Judge, error) {
	p, err := read(g)
	if err != nil {
		return nil, err
	}
	return &Judge{p, sync.OnceValue(func() *study { return newStudy(p) })}, nil
}

func newStudy(g *problem.Problem) *study {
	s := &study{bounds: g.Sets().Bounds(), smooth: g}
	system, _ := g.Constraints()
	s.convexSets = system.Nonlinear == nil || g.OwnRows() && g.Formulas.ConvexSets(g.Region(s.bounds))
	s.concave = s.convexSets && (g.Concave || g.Potential || g.Formulas != nil && g.Formulas.Concave(g.Region(s.bounds)))
	if lifted := g.Lift(s.bounds); lifted != nil {
		s.smooth, s.lifted = lifted, true
	}
	if g.Formulas != nil && !s.concave {
		s.avoidPoles(g)
	}
	return s
}

// Certify measures how far play was from an equilibrium at its worst. It fails as
// [Certify] does. If ctx ends it takes up to half a second more, so that a small game
// is still measured.
func (j *Judge) Certify(ctx context.Context, play Play) (Certificate, error) {
	if err := j.check(play.End); err != nil {
		return Certificate{}, err
	}
	ctx, release := linger(ctx)
	defer release()
	if g, ok := j.game.Game.(drifting); ok && g.InRound(0) != nil {
		return certifyDrifting(ctx, g, play)
	}
	return j.certify(ctx, play)
}

func (j *Judge) certify(ctx context.Context, play Play) (Certificate, error) {
	if j.game.Gap != nil {
		return j.ownGap(ctx, play), nil
	}
	e, err := j.examine(play.End.Round)
	if err != nil {
		return Certificate{}, err
	}
	if e.noise = play.Noise; len(play.Stretch) > 0 && !j.game.Varies {
		e.began = e.middle()[:e.profile]
		for b, start := range e.starts {
			copy(e.began[b.Lo:b.Hi], start)
		}
	}
	c, found, err := e.certify(ctx, e.embed(play.End))
	if err == nil && found != nil {
		c.Relative = max(c.Relative, e.worst(ctx, play, found))
	}
	return c, err
}

// linger returns a context that ends shortly after ctx does.
func linger(ctx context.Context) (_ context.Context, release func()) {
	const grace = 500 * time.Millisecond
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return later, func() { stop(); cancel() }
}

func (j *Judge) check(at Point) error {
	system, _ := j.game.Constraints()
	return at.check(j.game.Sets().Size(), system.Len())
}

// check fails unless the point has so many coordinates and prices.
func (at Point) check(size, prices int) error {
	switch {
	case len(at.Actions) != size:
		return fmt.Errorf("the profile has %d coordinates; the game has %d", len(at.Actions), size)
	case !kernel.Finite(at.Actions) || !kernel.Finite(at.Prices):
		return errors.New("the actions and prices must be finite")
	case at.Prices != nil && len(at.Prices) != prices:
		return fmt.Errorf("there are %d prices for %d shared constraints", len(at.Prices), prices)
	}
	return nil
}

// ownGap certifies a game that measures itself.
func (j *Judge) ownGap(ctx context.Context, play Play) (c Certificate) {
	c.Gap, c.Final = j.game.Gap(play.End.Actions, play.End.Round)
	c.Relative = c.Final
	for _, at := range play.Stretch {
		if ctx.Err() == nil && j.check(at) == nil {
			_, relative := j.game.Gap(at.Actions, at.Round)
			c.Relative = max(c.Relative, relative)
		}
	}
	if math.IsNaN(c.Relative) {
		c.Reason = "the game's own gap is undefined here"
	}
	return c
}

// Gap returns what the players could gain by following their gradients as far as their
// sets allow, at the cost of one gradient, or NaN if that is undefined. The point must
// fit the game.
func Gap(g game.Game, at Point) float64 {
	p, err := newInequality(problem.Of(g), at.Round)
	if err != nil {
		return math.NaN()
	}
	x, v := p.vector(), p.vector()
	copy(x, at.Actions)
	copy(x[p.actions:], at.Prices)
	if !p.field(v, x) {
		return math.NaN()
	}
	return p.finiteGap(v, x)
}

// finiteGap is [inequality.gap], with a bound at twice an action's size where there is none.
func (p *inequality) finiteGap(v, x []float64) float64 {
	if gap := p.gap(v, x); !math.IsInf(gap, 1) {
		return gap
	}
	bounds, typical := p.game.Sets().Bounds(), typicalSize(x[:p.actions])
	near := set.Box{Lower: slices.Clone(bounds.Lower), Upper: slices.Clone(bounds.Upper)}
	for j, x := range x[:p.actions] {
		if math.IsInf(near.Lower[j], -1) {
			near.Lower[j] = x - max(math.Abs(x), typical)
		}
		if math.IsInf(near.Upper[j], 1) {
			near.Upper[j] = x + max(math.Abs(x), typical)
		}
	}
	return max(p.game.Within(near, nil).Sets().Gap(v, x), 0)
}

var errNoPlayers = errors.New("the game has no players")

// read returns the problem of g, unless g is empty or its constraints are malformed.
func read(g game.Game) (*problem.Problem, error) {
	if g == nil || g.Sets().Size() == 0 {
		return nil, errNoPlayers
	}
	p := problem.Of(g)
	if _, err := p.Constraints(); err != nil || p.Gap != nil {
		return p, err
	}
	const vectors = 14 // that a point and its certificate take, whatever the method
	return p, memory.Check("testing a point of this game", 8*vectors*float64(g.Sets().Size()))
}

// undefined returns the error for a field v that is not finite.
func (p *inequality) undefined(v []float64) error {
	j := slices.IndexFunc(v, func(slope float64) bool { return math.IsNaN(slope) || math.IsInf(slope, 0) })
	if j >= p.actions {
		return fmt.Errorf("constraint %s is %v at these actions", p.game.RowName(j-p.actions), v[j])
	}
	player, _, _ := p.owner(j)
	return fmt.Errorf("the gradient of %s is %v at these actions", p.name(player), v[j])
}

// name returns a phrase for a player.
func (p *inequality) name(player int) string {
	if name := p.game.Name(player); name != "" {
		return "player " + name
	}
	return fmt.Sprint("player ", player)
}
