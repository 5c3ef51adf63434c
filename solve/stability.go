package solve

import (
	"context"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// A Finding says how much is known of a game's variational stability.
type Finding string

// The findings of [Stability].
const (
	Proved  Finding = "proved"  // a known family, or a constant Hessian that passes
	Likely  Finding = "likely"  // the Hessian passes on samples
	Neutral Finding = "neutral" // the weighted Hessian vanishes, as in zero-sum games
	Refuted Finding = "refuted" // a witness shows that no weights will do
	Unknown Finding = "unknown" // the test fails, which refutes nothing
)

// A Verdict is a finding with its evidence.
type Verdict struct {
	Stability Finding
	Weights   []float64 // λ, one for each player; nil if refuted or unknown
	Reasons   []string  // sentences
	Witness   *Witness  // nil unless refuted

	strict bool // the Hessian was found definite, so there is one equilibrium
}

// A Witness refutes stability. With two equilibria, Profile is their midpoint and
// no equilibrium. With one, no player's gradient at Profile leads toward it, and
// some lead away.
type Witness struct {
	Equilibria [][]float64 `json:"equilibria"`
	Profile    []float64   `json:"profile"`
}

// Stability tests whether g is variationally stable: whether, for some weights
// λ > 0, Σ λ_i ⟨v_i(x), x_i − x*_i⟩ is negative for every equilibrium x* and
// every x that is not one. It searches for weights that make the Hessian
// ½λ_i ∇_j v_i + ½λ_j (∇_i v_j)ᵀ negative definite along the sets, which
// suffices (Zhou et al., Lemma 3.2). Shared constraints are left out.
func Stability(ctx context.Context, g game.Game) (*Verdict, error) {
	if g == nil {
		return nil, errNoPlayers
	}
	return stability(ctx, problem.Of(g))
}

func stability(ctx context.Context, g *problem.Problem) (*Verdict, error) {
	if g.Weights != nil {
		if weights, reason := g.Weights(); weights != nil {
			return &Verdict{Stability: Proved, Weights: weights, Reasons: []string{reason}}, nil
		}
	}
	if _, err := read(g); err != nil {
		return nil, err
	}
	if g.Potential {
		return &Verdict{Stability: Proved, Weights: ones(g.Sets().Players()), Reasons: []string{
			"The gradients are those of one concave potential, so equal weights pass (Example 3.3).",
		}}, nil
	}
	if err := memory.Check("testing this game", workspace(g.Sets().Size())); err != nil {
		return nil, err
	}
	p := newUnconstrained(g, 0)
	verdict, err := p.test(ctx)
	if err != nil {
		return nil, err
	}
	if g.Constrained() {
		verdict.Reasons = append(verdict.Reasons, "This verdict is on the game without its constraints.")
	}
	return verdict, ctx.Err()
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// test tries the Hessian and then, unless that settles the matter, the equilibria.
func (p *inequality) test(ctx context.Context) (*Verdict, error) {
	middle, _, err := p.start(newRandom(), 0)
	if err != nil {
		return nil, err
	}
	var verdict *Verdict
	if p.size <= hessianLimit {
		verdict = p.testHessians(ctx, middle)
	} else {
		verdict = p.testByArnoldi(ctx, middle)
	}
	if verdict.Stability == Proved || verdict.Stability == Neutral {
		return verdict, nil
	}
	if witness := p.refute(ctx); witness != nil {
		return refuted(witness, p.game.Varies), nil
	}
	if verdict.Stability == Likely && !p.monotone(verdict.Weights) {
		verdict = unknown("The Hessian passes at the sampled profiles, but the gradients rise between some of them.")
	}
	return verdict, nil
}

// constant reports whether the Hessian is known to be the same everywhere and always.
func (p *inequality) constant() bool {
	return p.game.Affine && !p.game.Varies
}

// passed returns the verdict on weights under which the Hessian has a property
// that suffices, at so many profiles.
func (p *inequality) passed(weights []float64, property string, profiles int) *Verdict {
	if p.constant() {
		return &Verdict{Stability: Proved, Weights: weights, strict: property == definite, Reasons: []string{
			"The Hessian is constant, and with these weights it is " + property + ".",
		}}
	}
	return &Verdict{Stability: Likely, Weights: weights, strict: property == definite, Reasons: []string{
		fmt.Sprintf("At %d sampled profiles the weighted Hessian is %s. Samples are evidence, not proof.", profiles, property),
	}}
}

// The properties of a weighted Hessian that make a game stable.
const (
	definite  = "negative definite (Lemma 3.2)"
	potential = "that of a concave potential (Example 3.3)"
)

func (p *inequality) neutral(weights []float64) *Verdict {
	where := "at every sampled profile"
	if p.constant() {
		where = "everywhere"
	}
	return &Verdict{Stability: Neutral, Weights: weights, Reasons: []string{
		"The weighted Hessian vanishes " + where + ", as in a zero-sum game: nothing draws play toward an interior equilibrium.",
	}}
}

func unknown(reason string) *Verdict {
	return &Verdict{Stability: Unknown, Reasons: []string{
		reason, "The test is sufficient and not necessary, and no witness against stability was found.",
	}}
}

func refuted(w *Witness, varies bool) *Verdict {
	reason := "The game has two equilibria whose midpoint is not one, and a stable game's equilibria form a convex set (Lemma 3.1)."
	if len(w.Equilibria) == 1 {
		reason = "At the witness's profile no player's gradient leads toward the equilibrium, and some lead away, whatever the weights."
	}
	verdict := &Verdict{Stability: Refuted, Witness: w, Reasons: []string{reason}}
	if varies {
		verdict.Reasons = append(verdict.Reasons, "The game changes; the witness is from round 0.")
	}
	return verdict
}

// monotone reports whether the weighted gradients fall between random pairs of
// profiles. That shows the kinks and narrow bumps that Hessians miss.
func (p *inequality) monotone(weights []float64) bool {
	random := newRandom()
	x, y, vx, vy := p.vector(), p.vector(), p.vector(), p.vector()
	for pair := range min(500, 1e6/p.size+2) {
		p.sample(x, random, pair)
		p.sample(y, random, pair/2)
		if !p.field(vx, x) || !p.field(vy, y) {
			continue
		}
		kernel.Sub(x, x, y)
		rise, size, player := 0.0, 0.0, 0
		for lo, hi := range p.players {
			rise += weights[player] * (kernel.Dot(vx[lo:hi], x[lo:]) - kernel.Dot(vy[lo:hi], x[lo:]))
			size += weights[player] * (dense.Norm(vx[lo:hi]) + dense.Norm(vy[lo:hi])) * dense.Norm(x[lo:hi])
			player++
		}
		if rise > 1e-4*size {
			return false
		}
	}
	return true
}
