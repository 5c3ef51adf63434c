package sim

import (
	"context"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/solve"
)

// Stability judges the fleet as a game in which all agents share one loss.
func (f *Fleet) Stability() *solve.Verdict {
	if !loss.Convex(f.Loss) {
		return &solve.Verdict{Stability: solve.Unknown, Reasons: []string{
			"The loss is not known to be convex, so the agents may end at a local minimum.",
		}}
	}
	if t, err := f.truth(1); err == nil && t.gauges != nil && !t.gauges.convex {
		return &solve.Verdict{Stability: solve.Unknown, Reasons: []string{
			"The safe actions are not known to form a convex set, so the agents may end at a local minimum.",
		}}
	}
	return &solve.Verdict{
		Stability: solve.Proved, Weights: slices.Repeat([]float64{1}, f.Loss.Agents()),
		Reasons: []string{"The agents share one convex loss, so every stationary point is an optimum."},
	}
}

// Guarantee returns what is proved of the fleet's safety and regret under a
// learner, or "" if nothing is, and remarks on what is not.
func (f *Fleet) Guarantee(learner safe.Learner, cfg Config) (guarantee string, remarks []string) {
	t, err := f.truth(cfg.Rounds)
	if err != nil {
		return "", []string{param.At("fleet", err).Error() + "."}
	}
	if f.Distort != nil {
		return "", []string{"The limits are distorted, and nothing can be promised of that. Give them as Readings, with their drift and curvature."}
	}
	p := promise{truths: []*truth{t.truth}, assumed: learner.Method == safe.OGD}
	if t.gauges != nil {
		o, err := t.optimizer()
		if err != nil {
			return "", []string{err.Error() + "."}
		}
		p.follower = &o.follower
	}
	guarantee, remarks = p.state(context.Background())
	if guarantee == "" {
		return "", remarks
	} else if learner.Method != safe.OGD {
		return guarantee, append(remarks, "Nothing is proved of this learner's regret; there is only evidence. For a bound under linear limits, set learner.method to safe-ogd.")
	}
	for _, needs := range []struct {
		met  bool
		what string
	}{
		{loss.Convex(f.Loss), "a convex loss, or one that a change of variables makes convex, which cannot be checked here"},
		{exact(cfg.Feedback), "exact gradients on time; remove feedback"},
		{exact(f.Links.model()), "neighbours who hear each other in every round; remove fleet.links"},
		{learner.Explore == 0 && learner.Step == nil, "T^(2/3) rounds of exploration and a step of order T^(-1/3); remove learner.explore and learner.step"},
		{t.margin == nil, "the baseline's readings to be known; remove fleet.limits.margin"},
	} {
		if !needs.met {
			remarks = append(remarks, "The bound on regret needs "+needs.what+".")
		}
	}
	if remarks == nil {
		guarantee += " Each agent's regret over T rounds is O(T^(2/3) √(log T) + T^(1/3) C), " +
			"where C is the path length of the optima (Chang, Chaudhary, Kalathil and Shahrampour)."
	}
	return guarantee, remarks
}

// exact reports whether every message arrives on time and without noise.
func exact(m feedback.Model) bool {
	d := m.Delay
	late := d.Value+d.Max+d.Mean+d.Scale > 0 || slices.ContainsFunc(d.Values, func(row []float64) bool { return slices.Max(row) > 0 })
	return !late && m.Loss == 0 && m.Noise.Sigma == 0
}
