package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

// A promise is what backs the safety of some agents.
type promise struct {
	truths   []*truth
	follower *follower // nil unless some have readings
	shared   bool
	late     bool // messages between the members of a shared plant may be late or lost
	assumed  bool // the method takes limits to be linear and constant
}

// state returns what is proved of safety, or "" if nothing is, and remarks on what is not.
func (p promise) state(ctx context.Context) (guarantee string, remarks []string) {
	risk, declared, zero := 0.0, true, true
	for _, t := range p.truths {
		for k, noise := range t.noise {
			if t.trueNoise[k] > noise {
				return "", []string{fmt.Sprintf("The readings' noise of %v is above the declared %v, which voids the promise of safety. "+
					"The agents will widen their margins once they notice; raise limits.noise instead.", t.trueNoise[k], noise)}
			}
		}
		if l := t.limits; t.sensors() > 0 {
			risk, declared = max(risk, cmp.Or(l.Risk, safe.DefaultRisk)), declared && !l.Drift.IsZero() && !l.Curvature.IsZero()
			zero = zero && declared && vanishes(l.Drift, t.sensors()) && vanishes(l.Curvature, t.sensors())
		}
	}
	linear := p.follower == nil || p.follower.gauges.linear()
	if p.follower != nil {
		if remarks = p.follower.survey(ctx); remarks != nil {
			return "", append(remarks, "No promise of safety holds while a declaration is untrue.")
		}
	}
	var premise string
	switch {
	case p.assumed && !linear:
		return "", []string{"This learner takes limits to be linear and constant, and these readings are not known to be. Use adaptive."}
	case p.shared && zero:
		return "", []string{"On a shared plant, bounds of 0 on drift and curvature declare nothing. There is evidence for the members' safety, but no proof. " +
			"For a proof, declare bounds above 0."}
	case p.shared && declared && p.late:
		return "", []string{"The proof for a shared plant needs every member to hear its orders in time; remove game.links. " +
			"With messages that are late or lost, there is evidence for the members' safety, but no proof."}
	case p.shared && declared:
		premise = "limits whose drift and curvature are within the declared bounds, members who hear their orders in time"
	case zero || p.assumed:
		premise = "limits that are linear and constant"
	case declared:
		premise = "limits whose drift and curvature are within the declared bounds"
	case linear && !p.shared:
		premise = "limits that are linear and constant, as these are"
		remarks = []string{"The agents also allow for drift and curvature that they learn. On limits that bend or drift, there is only evidence for their safety, " +
			"unless limits.drift and limits.curvature are declared. With both 0, they play closer."}
	default:
		return "", []string{"The agents learn how fast the limits drift and how much they bend, and allow for that. There is evidence for their safety, but no proof. " +
			"For a proof, declare limits.drift and limits.curvature."}
	}
	if p.follower != nil && !linear {
		remarks = append(remarks, "The declared bounds were tried on a sample of rounds and actions, and held; that does not prove them.")
	}
	return fmt.Sprintf("With probability at least %.10g, no action of any agent in any round is unsafe. That rests on %s, "+
		"noise that is sub-Gaussian at the declared level, and losses and delays of messages that do not depend on their noise.", 1-risk, premise), remarks
}

func vanishes(bound param.Vector, n int) bool {
	return !slices.ContainsFunc(bound.Entries(n), func(b float64) bool { return b != 0 })
}

// survey audits the declared bounds as a run would, without playing.
func (f *follower) survey(ctx context.Context) []string {
	for t := range f.gauges.scanned {
		var err error
		if f.audit.due(t) && ctx.Err() == nil {
			_, err = f.at(ctx, t)
		} else {
			err = f.checkBaseline(t)
		}
		if err != nil {
			return []string{err.Error() + "."}
		}
	}
	return f.audit.remarks()
}

// Guarantee returns what is proved of the players' safety, or "" if nothing is, and remarks
// on what is not.
func (l *Limited) Guarantee(ctx context.Context) (guarantee string, remarks []string) {
	p := promise{shared: l.graph != nil, late: !exact(l.links.model())}
	for _, family := range l.limited {
		p.truths = append(p.truths, family.truth)
	}
	if l.gauges != nil {
		p.follower = new(l.follower())
	}
	return p.state(ctx)
}
