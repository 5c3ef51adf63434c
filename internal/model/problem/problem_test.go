package problem_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// market has the equilibrium (21, 23, 25), and (18, 20, 22) at a price of 12 under a cap of 60.
func market(shared ...string) *game.Formula {
	return must(game.NewFormula(game.FormulaSpec{
		Params: map[string]param.Array{"c": {Values: []float64{10, 8, 6}}},
		Players: []game.FormulaPlayer{{
			Name: "q", Count: 3, Maximize: "q[i] * (100 - sum(q) - c[i])",
			Set: set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(100)},
		}},
		Shared: shared,
	}))
}

func intervals(n int, upper float64) set.Product {
	return set.Product{set.Repeat(set.Box{Lower: []float64{0}, Upper: []float64{upper}}, n)}
}

type (
	embedsGame        struct{ game.Game }
	embedsFormula     struct{ *game.Formula }
	embedsConstrained struct{ game.Constrained }
	embedsWrapper     struct{ embedsGame }
	forwards          struct{ inner game.Game }
	newSets           struct {
		game.Game
		sets set.Product
	}
	capped struct {
		game.Game
		most float64
	}
	taxed struct{ *game.Formula }
	heir  struct{ *game.Formula }
)

func (w forwards) Sets() set.Product              { return w.inner.Sets() }
func (w forwards) Gradient(v, x []float64, t int) { w.inner.Gradient(v, x, t) }

func (w newSets) Sets() set.Product { return w.sets }

func (w capped) Shared() ([][]float64, []float64) { return [][]float64{{1, 1, 1}}, []float64{w.most} }

func (w taxed) Gradient(v, x []float64, t int) {
	w.Formula.Gradient(v, x, t)
	for j := range v {
		v[j] -= 4
	}
}

func (heir) Inherits() bool { return true }

func near(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
}

// settles checks that the solver and the simulator both reach the actions and prices.
func settles(t *testing.T, g game.Game, actions, prices []float64) {
	t.Helper()
	found := must(solve.Equilibrium(t.Context(), g, solve.Options{}))
	if !found.Settled(1e-10) || !near(found.Actions, actions, 1e-8) || !near(found.Prices, prices, 1e-8) {
		t.Errorf("solved to %v at prices %v (relative gap %g), want %v at %v", found.Actions, found.Prices, found.Relative, actions, prices)
	}
	end := must(sim.Run(t.Context(), g, learn.Adaptive{}, sim.Config{Rounds: 5000}))
	if !near(end.Actions, actions, 1e-3) || !near(end.Prices, prices, 1e-3) {
		t.Errorf("played to %v at prices %v, want %v at %v", end.Actions, end.Prices, actions, prices)
	}
}

func TestWrappersKeepConstraints(t *testing.T) {
	tied, own := market("sum(q) <= 60"), capped{market(), 60}
	for name, g := range map[string]game.Game{
		"an embedded Game":            embedsGame{tied},
		"a pointer":                   &embedsGame{tied},
		"an embedded Formula":         embedsFormula{tied},
		"an embedded Constrained":     embedsConstrained{tied},
		"a field":                     forwards{tied},
		"a field of a wrapper":        forwards{embedsGame{tied}},
		"other sets":                  newSets{tied, intervals(3, 50)},
		"a user's constraints":        own,
		"those, embedded":             embedsGame{own},
		"those, embedded twice":       embedsWrapper{embedsGame{&own}},
		"those, in place of the game": capped{market("sum(q) <= 30"), 60},
		"the limits' wrapper":         must(sim.NewLimited(tied, nil)),
	} {
		t.Run(name, func(t *testing.T) {
			settles(t, g, []float64{18, 20, 22}, []float64{12})
			if c := must(solve.Certify(g, solve.Point{Actions: []float64{21, 23, 25}})); c.Settled(0.01) {
				t.Error("a profile over the cap is certified")
			}
		})
	}
}

func TestConstraintsThatNoLongerFitAreRefused(t *testing.T) {
	tied := market("sum(q) <= 60")
	for _, sets := range []set.Product{intervals(4, 50), append(intervals(1, 50), tied.Sets()...)} {
		_, solving := solve.Equilibrium(t.Context(), newSets{tied, sets}, solve.Options{})
		_, playing := sim.Run(t.Context(), newSets{tied, sets}, learn.Adaptive{}, sim.Config{Rounds: 1})
		for _, err := range []error{solving, playing} {
			if err == nil || !strings.Contains(err.Error(), "give it a Shared method") {
				t.Errorf("got %v", err)
			}
		}
	}
}

func TestAWrappersGradientIsTheOnePlayed(t *testing.T) {
	settles(t, taxed{market()}, []float64{20, 22, 24}, nil)
	settles(t, taxed{market("sum(q) <= 60")}, []float64{18, 20, 22}, []float64{8})
}

func TestClaimsAreInheritedOnlyOnRequest(t *testing.T) {
	type heirsHeir struct{ heir }
	for g, want := range map[game.Game]bool{market(): true, heir{market()}: true, taxed{market()}: false, heirsHeir{heir{market()}}: false} {
		p := problem.Of(g)
		if p.Affine != want || p.Payoffs == nil || p.Name(1) != "q[1]" {
			t.Errorf("%T: affine is %v, and the name %q", g, p.Affine, p.Name(1))
		}
	}
}

func TestPayoffFeedbackNeedsPayoffs(t *testing.T) {
	cfg := sim.Config{Rounds: 1, Feedback: feedback.Model{Kind: feedback.Payoff}}
	if _, err := sim.Run(t.Context(), capped{market(), 60}, learn.Adaptive{}, cfg); err == nil {
		t.Error("a game without payoffs was played from them")
	}
}

// A userSet has only the five methods that every set must.
type userSet struct{ set.Set }

type onSets struct {
	aims
	sets set.Product
}

func (g onSets) Sets() set.Product { return g.sets }

func TestAUsersSetNeedsNoMoreMethods(t *testing.T) {
	disc := userSet{set.Ball{Center: []float64{0, 0}, Radius: 5}}
	settles(t, onSets{aims{6, 8}, set.Product{set.Repeat(disc, 1)}}, []float64{3, 4}, nil)
}
