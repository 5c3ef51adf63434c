package solve

import (
	"fmt"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/learn"
)

// Guarantee returns the theorem of Zhou, Mertikopoulos, Bambos, Glynn and Tomlin
// that covers a method under a model of feedback, in a game whose stability is as
// found. If none does it returns "", and a sentence for each obstacle that says
// what to change.
func Guarantee(g game.Game, found Finding, method learn.Method, model feedback.Model) (theorem string, obstacles []string) {
	c := coverage{delay: growthOf(model.Delay), noisy: model.Noise.Sigma > 0}
	c.game(problem.Of(g), found)
	c.feedback(model)
	switch m := method.(type) {
	case learn.OMD:
		theorem = c.omd(m.Step, model.Delay.Shared() || g.Sets().Players() == 1)
	case learn.DMD:
		theorem = c.dmd(m.Step)
	default:
		if _, adaptive := method.(learn.Adaptive); adaptive && (found == Proved || found == Likely || found == Neutral) {
			c.object("%s", provedOfAdaptive)
		} else if found == Proved || found == Likely {
			c.object("Nothing is proved of this learner.")
		}
		if found == Proved || found == Likely {
			c.object("For a theorem that covers the whole run, set learner.method to dmd.")
		}
		c.dmd(learn.Step{}) // for what else would have to change
	}
	switch {
	case len(c.obstacles) > 0:
		return "", c.obstacles
	case found == Likely:
		return theorem + " This holds if the game is stable and its gradients are Lipschitz, as the samples suggest.", nil
	default:
		return theorem, nil
	}
}

// docs/learners.md has the proofs.
const provedOfAdaptive = "This much is proved of the default learner: it keeps to its sets; under exact feedback it can rest only at an equilibrium; " +
	"and in the limit of short, fixed steps it converges in every monotone game, zero-sum ones too. " +
	"That it finds such steps under delay and noise rests on evidence."

// A coverage gathers the hypotheses of the theorems that a scenario breaks.
type coverage struct {
	delay     growth
	noisy     bool
	obstacles []string
}

func (c *coverage) object(format string, args ...any) {
	c.obstacles = append(c.obstacles, fmt.Sprintf(format, args...))
}

func (c *coverage) game(g *problem.Problem, found Finding) {
	switch found {
	case Proved, Likely:
		if !lipschitz(g) {
			c.object("The theorems need Lipschitz gradients, and these jump or grow ever steeper somewhere, as a contest's do at 0. " +
				"Keep the sets away from that place; in a Kelly auction, give every resource a barrier.")
		}
	case Neutral:
		c.object("No theorem covers every neutral game: where play turns about an interior equilibrium, omd and dmd circle it for ever. " +
			"The default learner damps the circling.")
	default:
		c.object("The theorems need a stable game, so none applies with any learner. Try several seeds and starts.")
	}
	if g.Varies {
		c.object("The theorems need a game that stays the same from round to round; remove t from its payoffs, or the rounds from its changes.")
	}
	if g.Constrained() {
		c.object("Nothing is proved of play under constraints, or of their prices; remove game.shared and the players' constraints, or rely on solve.")
	}
}

func (c *coverage) feedback(model feedback.Model) {
	if model.Kind == feedback.Payoff {
		c.object("The theorems need unbiased gradients, and those estimated from payoffs are biased; set feedback.kind to gradient.")
	}
	if model.Loss > 0 {
		c.object("Nothing is proved for lost feedback; set feedback.loss to 0.")
	}
	if model.Duplicate > 0 {
		c.object("Nothing is proved for repeated feedback; set feedback.duplicate to 0.")
	}
}

// shrinks checks that the steps sum to infinity and their squares do not, and
// returns the rule with its default filled in.
func (c *coverage) shrinks(step learn.Step) learn.Step {
	if step == (learn.Step{}) {
		step.Power = learn.DefaultPower
	}
	if step.Type != "loglog" && (step.Power <= 0.5 || step.Power > 1) {
		c.object("The steps must sum to infinity and their squares must not; "+
			"set learner.step.power above 0.5 and at most 1, not %v.", step.Power)
	}
	return step
}

const boundedDelays = "a fixed, uniform or replayed delay"

func (c *coverage) omd(step learn.Step, synchronous bool) string {
	c.shrinks(step)
	switch {
	case !c.delay.bounded:
		c.object("The theorems on omd need bounded delays; use %s, or without noise set learner.method to dmd.", boundedDelays)
	case !synchronous:
		c.object("The theorems on omd need all players to meet the same delays; " +
			"set learner.method to dmd, or feedback.delay.synchronous to true.")
	}
	if c.noisy {
		return "Theorem 4.5: omd converges to equilibrium almost surely, under synchronous bounded delays and unbiased noise of finite variance."
	}
	return "Theorem 4.1 (4.2 where equilibria form a set): omd converges to equilibrium, under synchronous bounded delays and no noise."
}

func (c *coverage) dmd(step learn.Step) string {
	step = c.shrinks(step)
	switch {
	case c.delay.bounded && c.noisy:
		return "Theorem 5.2: dmd converges to equilibrium almost surely, under bounded delays and unbiased noise of finite variance."
	case c.delay.bounded:
		return "Theorem 5.1: dmd converges to equilibrium, under bounded delays and no noise."
	case c.noisy:
		c.object("With noise, dmd needs bounded delays (Theorem 5.2) or a gradient in every round (Remark 5.3), "+
			"and these delays give neither; use %s, or remove the noise.", boundedDelays)
	}
	switch {
	case c.delay.wild:
		c.object("These delays can outgrow t ln t, the fastest growth for which Lemma 5.1 gives a step; " +
			"use a growing delay of power at most 1, or a Pareto shape above 1.")
	case step.Type != "loglog" && step.Power <= c.delay.power:
		c.object("These delays can grow like t^%.3g, too fast for a step of power %v (Assumption 5.1); "+
			"give dmd a step of type loglog.", c.delay.power, step.Power)
	}
	return "Theorem 5.1: dmd converges to equilibrium with no noise. The delays are unbounded, " +
		"but the steps taken since the oldest gradient in use sum to less and less, almost surely."
}

// A growth says how long the delay of round t can be, almost surely.
type growth struct {
	bounded bool
	power   float64 // it is o(t^p) for every p above this
	wild    bool    // it is not O(t ln t)
}

func growthOf(d feedback.Delay) growth {
	switch d.Type {
	case "geometric":
		return growth{bounded: d.Mean == 0}
	case "pareto":
		// By Borel and Cantelli, delays exceed t^p for ever just if p·shape ≤ 1.
		return growth{power: 1 / d.Shape, wild: d.Shape <= 1}
	case "growing":
		if d.Scale > 0 && (d.Power > 0 || d.Log) {
			return growth{power: d.Power, wild: d.Power > 1}
		}
	}
	return growth{bounded: true}
}
