// Package problem reads a game once, with all of its optional methods, into the one
// value that the solvers, the certificate and the simulator share.
package problem

import (
	"context"
	"sync"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/system/optional"
	"github.com/tatonne/tatonne/set"
)

// A Problem is a game with all that is known of it. It never changes, and is safe
// for concurrent use. A function is nil where the game does not give it, unless its
// comment says otherwise.
type Problem struct {
	game.Game // the sets, and the gradients before prices

	// Constraints returns those that tie the players, perhaps none. It is never nil.
	Constraints func() (*constraint.System, error)
	// NetPrices turns the rows' prices into those of the constraints as they were written.
	NetPrices func(prices []float64) []float64
	// RowName names a row of the constraints. It is never nil.
	RowName func(k int) string
	// Payoffs is as in [game.Payer]. A row that has an owner gets the owner's.
	Payoffs func(u, x []float64, t int)
	// RowPayoffs is like Payoffs, but gives each row its own share.
	RowPayoffs func(u, x []float64, t int)
	// Owners says which rows of the sets are one player. It is nil if each is its own.
	Owners *game.Owners
	// Start and Names are as in [game.Starter] and [game.Namer]. They are never nil.
	Start func(family int) []float64
	Names func() []string

	// Jacobian returns the exact derivative of the gradients in the profile. It fails
	// if that has more terms than the limit.
	Jacobian func(limit int) (Derivative, error)
	// Formulas is nil unless the game was written as formulas. It differentiates them in
	// the actions, and in the varied params, whose values are Params.
	Formulas *formula.Model
	Params   []float64

	Structure
	Shortcuts

	// PriceStiffness is nil unless the last player sets prices, as in [Priced]. It is
	// the most that each of that player's gradients changes as its action moves by 1.
	PriceStiffness []float64

	splitter game.Splitter
}

// A Derivative evaluates a matrix, whose pattern is fixed, at the profile x in round t.
// It reuses the matrix, and so serves one goroutine.
type Derivative = func(x []float64, t int) *sparse.Aggregated

// Structure is what a game says of its shape. Its zero value claims nothing.
type Structure struct {
	Paid      bool // the gradients are known to be those of the payoffs
	Affine    bool // the gradients are affine in the profile, even outside the sets
	Concave   bool // each payoff is concave in its player's own action
	Potential bool // the gradients are those of one concave function
	Kinked    bool // the gradients may jump
	Separable bool // each kink depends on at most one of its player's own coordinates
	Varies    bool // the gradients depend on the round
	Nonatomic bool // players are crowds, whose gradients are not those of their payoffs

	// Lipschitz reports whether the gradients' slopes are bounded.
	Lipschitz func() bool
	// Weights returns a weight for each player that passes the stability test, and a
	// sentence that says why, or else nil.
	Weights func() (weights []float64, reason string)
	// Finite is the game itself, if it is finite.
	Finite *game.Finite
}

// Shortcuts are a game's own replacements for the general certificate and solver.
type Shortcuts struct {
	// Gap returns the gap and the relative gap of the profile x in round t.
	Gap func(x []float64, t int) (gap, relative float64)
	// Equilibrium returns a profile whose relative gap is within the tolerance, or
	// else the best that it reached.
	Equilibrium func(ctx context.Context, tolerance float64) ([]float64, error)
	// Locate writes to z the equilibrium nearest to the profile x, to within rounding,
	// or says why there is none. It knows nothing of constraints.
	Locate func(z, x []float64) error
	// Observed is set if all equilibria share one outcome.
	Observed Observed
}

// An Observed game has many equilibria that share one outcome, as the route flows
// of a road network share its link flows.
type Observed interface {
	// Outcome returns the outcome of the profile x.
	Outcome(x []float64) []float64
	// EquilibriumOutcome returns the outcome of every equilibrium.
	EquilibriumOutcome(ctx context.Context) ([]float64, error)
}

// Of reads g, or returns it if it is a problem already. It does not call g.Sets,
// which may be slow.
func Of(g game.Game) *Problem {
	if p, ok := g.(*Problem); ok {
		return p
	}
	p := &Problem{
		Game:        g,
		Constraints: sync.OnceValues(func() (*constraint.System, error) { return constraintsOf(g) }),
		RowName:     new(constraint.System).RowName,
		Start:       func(int) []float64 { return nil },
		Names:       func() []string { return nil },
	}
	p.readDescription(g)
	p.readClaims(g)
	return p
}

// readDescription reads the methods that hold whatever a wrapper does to the gradients.
func (p *Problem) readDescription(g game.Game) {
	if m, ok := g.(game.Payer); ok {
		p.Payoffs = m.Payoffs
	}
	if m, ok := g.(interface{ HasPayoffs() bool }); ok && !m.HasPayoffs() {
		p.Payoffs = nil
	}
	p.RowPayoffs = p.Payoffs
	if m, ok := g.(owned); ok && m.Owners() != nil {
		if p.Owners = m.Owners(); p.Payoffs != nil {
			p.RowPayoffs = m.RowPayoffs
		}
	}
	if m, ok := g.(interface{ RowName(int) string }); ok {
		p.RowName = m.RowName
	}
	if m, ok := g.(game.Starter); ok {
		p.Start = m.Start
	}
	if m, ok := g.(game.Namer); ok {
		p.Names = m.Names
	}
	if m, ok := g.(interface{ NetPrices([]float64) []float64 }); ok {
		p.NetPrices = m.NetPrices
	}
	if m, ok := g.(interface{ Smooth() bool }); ok {
		p.Kinked = !m.Smooth()
	}
	if m, ok := g.(interface{ Varies() bool }); ok {
		p.Varies = m.Varies()
	}
	if m, ok := g.(interface{ Nonatomic() bool }); ok {
		p.Nonatomic = m.Nonatomic()
	}
	p.Finite, _ = g.(*game.Finite)
}

// readClaims reads the methods that stand in for the gradients, or vouch for them.
func (p *Problem) readClaims(g game.Game) {
	p.splitter, _ = claim[game.Splitter](g)
	p.Observed, _ = claim[Observed](g)
	_, pays := claim[game.Payer](g)
	p.Paid = pays && p.Payoffs != nil && !p.Nonatomic
	if m, ok := claim[interface{ Affine() bool }](g); ok {
		p.Affine = m.Affine()
	}
	if m, ok := claim[interface{ Concave() bool }](g); ok {
		p.Concave = m.Concave()
	}
	if m, ok := claim[interface{ Potential() bool }](g); ok {
		p.Potential = m.Potential()
	}
	if m, ok := claim[interface{ Separable() bool }](g); ok {
		p.Separable = m.Separable()
	}
	if m, ok := claim[interface{ Lipschitz() bool }](g); ok {
		p.Lipschitz = m.Lipschitz
	}
	if m, ok := claim[interface{ Weights() ([]float64, string) }](g); ok {
		p.Weights = m.Weights
	}
	if m, ok := claim[interface{ Locate(z, x []float64) error }](g); ok {
		p.Locate = m.Locate
	}
	if m, ok := claim[certifier](g); ok {
		p.Gap = m.Gap
	}
	if m, ok := claim[solver](g); ok {
		p.Equilibrium = m.Equilibrium
	}
	if m, ok := claim[written](g); ok {
		p.Formulas, p.Params = m.Model()
		p.Jacobian = p.formulaJacobian
	}
}

func (p *Problem) formulaJacobian(limit int) (Derivative, error) {
	jacobian, err := p.Formulas.Field.Jacobian(formula.Actions, limit)
	if err != nil {
		return nil, err
	}
	evaluate := jacobian.Evaluator(nil)
	return func(x []float64, t int) *sparse.Aggregated {
		return evaluate(formula.Point{Profile: x, Params: p.Params, Round: t})
	}, nil
}

type (
	certifier interface {
		Gap(x []float64, t int) (gap, relative float64)
	}
	solver interface {
		Equilibrium(ctx context.Context, tolerance float64) ([]float64, error)
	}
	owned interface {
		Owners() *game.Owners
		RowPayoffs(u, x []float64, t int)
	}
	written interface {
		Model() (*formula.Model, []float64)
	}
)

// claim returns g as a T. A game that embeds another may have replaced its gradients,
// so it has none of that game's claims unless it says that it inherits them.
func claim[T any](g game.Game) (T, bool) {
	if heir, ok := optional.Own[interface{ Inherits() bool }](g); ok && heir.Inherits() {
		method, ok := g.(T)
		return method, ok
	}
	return optional.Own[T](g)
}

// Split implements [game.Splitter], for any game.
func (p *Problem) Split(blocks []set.Block, team game.Team) game.Field {
	if p.splitter != nil {
		return p.splitter.Split(blocks, team)
	}
	return game.Split(struct{ game.Game }{p.Game}, blocks, team)
}

// Name returns a player's name, or "" if it has none.
func (p *Problem) Name(player int) string {
	if names := p.Names(); player < len(names) {
		return names[player]
	}
	return ""
}
