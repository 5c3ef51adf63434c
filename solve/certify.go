package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Point is a state of play.
type Point struct {
	Actions []float64 // the profile
	Prices  []float64 // one for each shared constraint; nil stands for zeros
	Round   int       // matters only in a game that changes
}

// A Certificate says how far a point is from equilibrium.
type Certificate struct {
	// Gap is Σ max ⟨v_i(x), z − x_i⟩ over each player's actions z, in units of
	// payoff. Shared constraints add the worth of their slack or violation.
	Gap float64
	// Relative is the distance to the equilibrium that Newton's method reaches
	// from the point, over the size of the actions. It is at most 1, and is 1 if
	// the method reaches none within a bounded effort.
	// A game with a Gap method has its own definition.
	Relative float64
	// Stationary is set if some payoff is not concave in its player's own action.
	// Small gaps then show only that no player gains by a small move.
	Stationary bool
}

// Settled reports whether the relative gap is within the tolerance.
func (c Certificate) Settled(tolerance float64) bool { return c.Relative <= tolerance }

// Certify measures how far a point is from an equilibrium of g. It fails if the
// point does not fit the game, or if a gradient is undefined there.
func Certify(g game.Game, at Point) (Certificate, error) {
	p, err := read(g)
	if err != nil {
		return Certificate{}, err
	}
	return certify(p, at)
}

func certify(g *problem.Problem, at Point) (Certificate, error) {
	if size := g.Sets().Size(); len(at.Actions) != size {
		return Certificate{}, fmt.Errorf("the profile has %d coordinates; the game has %d", len(at.Actions), size)
	}
	if !kernel.Finite(at.Actions) || !kernel.Finite(at.Prices) {
		return Certificate{}, errors.New("the actions and prices must be finite")
	}
	if g.Gap != nil {
		gap, relative := g.Gap(at.Actions, at.Round)
		return Certificate{Gap: gap, Relative: relative}, nil
	}
	p, err := newInequality(g, at.Round)
	if err != nil {
		return Certificate{}, err
	}
	p.limitEffort()
	if at.Prices != nil && len(at.Prices) != p.prices() {
		return Certificate{}, fmt.Errorf("there are %d prices for %d shared constraints", len(at.Prices), p.prices())
	}
	x := at.Actions
	if p.size > p.actions {
		x = p.vector()
		copy(x, at.Actions)
		copy(x[p.actions:], at.Prices)
	}
	return p.certify(x)
}

// Gap returns the players' part of [Certificate.Gap] alone, at the cost of one
// gradient, or NaN if that is undefined. The point must fit the game.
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
	return p.gap(v, x)
}

var errNoPlayers = errors.New("the game has no players")

// read returns the problem of g, unless g is empty or its constraints are malformed.
func read(g game.Game) (*problem.Problem, error) {
	if g == nil || g.Sets().Size() == 0 {
		return nil, errNoPlayers
	}
	p := problem.Of(g)
	_, err := p.Constraints()
	return p, err
}

func (p *inequality) certify(x []float64) (Certificate, error) {
	v := p.vector()
	if !p.field(v, x) {
		return Certificate{}, p.undefined(v)
	}
	shape := p.curvatureAt(x, v)
	c := Certificate{Gap: p.gap(v, x), Stationary: shape != concave}
	if shape == plateau {
		c.Relative = 1
		return c, nil
	}
	z := p.vector()
	if p.locates() {
		if c.Relative = 1; p.game.Locate(z, x) == nil {
			c.Relative = min(p.relative(x, z)+p.residual(z), 1)
		}
		return c, nil
	}
	copy(z, x)
	excess := slices.Clone(v[p.actions:])
	least := p.lineSearchError(x, v)
	n := newNewton(p, z, v)
	// Where payoffs are flat, least is the cruder estimate, so it only overrules a gross error.
	if c.Relative = min(n.distance(x), 1); least > 1000*c.Relative {
		c.Relative = least
	}
	for k, over := range excess {
		// A violation counts even while its price is still 0.
		price := x[p.actions+k]
		if over > 0 {
			price = max(price, z[p.actions+k], n.rate[p.actions+k]*over)
		}
		c.Gap += math.Abs(price * over)
	}
	return c, nil
}

// residual returns how far a projected gradient step moves z, over its length, so
// that a game's Locate is not taken at its word. The step is as long as the slope of
// the field along z allows.
func (p *inequality) residual(z []float64) float64 {
	v, y, size := p.vector(), p.vector(), dense.Norm(z)
	if !p.field(v, z) {
		return 1
	}
	if size == 0 {
		if p.gap(v, z) > 0 {
			return 1
		}
		return 0
	}
	const shrink = 1e-3
	moved := p.vector()
	kernel.Affine(y, 1-shrink, z, 0)
	if !p.field(moved, y) {
		copy(moved, v)
	}
	stiffness := dense.Norm(v) + separation(moved, v)/shrink
	if stiffness == 0 {
		return 0
	}
	kernel.Affine(y, 1/stiffness, v, 0)
	kernel.Affine(y, size, y, 0)
	kernel.Add(y, y, z)
	p.sets.Project(y, y)
	return separation(y, z) / size
}

// undefined returns the error for a field v that is not finite.
func (p *inequality) undefined(v []float64) error {
	j := slices.IndexFunc(v, func(slope float64) bool { return math.IsNaN(slope) || math.IsInf(slope, 0) })
	if j >= p.actions {
		return fmt.Errorf("shared constraint %d is %v at these actions", j-p.actions, v[j])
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

// distance returns the relative gap of x, on which n is centered.
func (n *newton) distance(x []float64) float64 {
	relative := 0.0
	arrived := n.descend(context.Background(), weakDamping, min(max(1e6/n.size, 12), 100), func(s proximalStep) bool {
		relative = n.relative(x, n.center)
		for k := n.actions; k < n.size; k++ {
			relative = max(relative, math.Abs(x[k]-n.center[k])/max(x[k], n.unit[k]))
		}
		relative += s.left / math.Sqrt(float64(n.size))
		// A first step can hide a longer one, by freeing an action from a bound.
		return s.contracted || s.taken <= s.left || n.negligible(s.taken) || relative > 0.05
	})
	// Within a difference step of a kink, Newton's method takes the jump for a slope.
	if !arrived || signAccuracy < relative && relative < differenceStep {
		if z, ok := n.searchBySigns(x); ok {
			return n.relative(x, z) + signAccuracy
		}
	}
	if !arrived {
		return n.nearOrigin(x, n.center)
	}
	return max(relative, min(n.violation(x), n.nearOrigin(x, n.center)))
}
