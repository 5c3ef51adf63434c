package sim

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/internal/agent/transport"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

// share gives the game its graph, if its players with limits share a plant.
func (l *Limited) share(p Plant) (err error) {
	shared, sensors := p.Graph != nil || !p.Links.IsZero(), 0
	member := make([]bool, l.sets.Size())
	for _, family := range l.limited {
		shared, sensors = shared || family.sensors() == 0, sensors+family.sensors()
		copy(member[family.action:], slices.Repeat([]bool{true}, family.known.Layout().Size()))
	}
	for n := 0; l.gauges != nil && n < len(l.gauges.list); n++ {
		e := l.gauges.list[n]
		for _, j := range l.gauges.pattern.Vector(n).Index {
			if shared = shared || int(j) < e.action || int(j) >= e.action+len(e.baseline); !member[j] {
				return param.Errorf(e.key+".readings", "%v depends on the action of %s, which has no limits; "+
					"make that player a member of the plant, with limits: {baseline: …}", e, l.owner(int(j)))
			}
		}
	}
	if !shared {
		return nil
	}
	if sensors == 0 {
		for f := range l.limited {
			return param.Errorf(playerKey(f)+".limits.upper", "missing; no player has a sensor, so give some the bounds of their limits and their readings")
		}
		return param.Errorf("graph", "joins the players who share a plant, but none has limits")
	}
	if l.graph = p.Graph; l.graph == nil {
		l.graph, err = network.Spec{}.Build(l.players)
	} else if l.graph.Agents() != l.players {
		return param.Errorf("graph", "has %d agents, but %d players have limits", l.graph.Agents(), l.players)
	}
	if err != nil {
		return param.At("graph", err)
	}
	return param.At("links", p.Links.model().Check())
}

// owner names the player who has coordinate j of a profile.
func (l *Limited) owner(j int) string {
	blocks := l.sets.Blocks(math.MaxInt)
	for j >= blocks[0].Hi {
		blocks = blocks[1:]
	}
	return l.Names()[blocks[0].Player+blocks[0].Sets.Layout().Owner(j-blocks[0].Lo)]
}

// Members returns how many players share the plant, or 0 if each has limits of its own.
func (l *Limited) Members() int {
	if l.graph == nil {
		return 0
	}
	return l.players
}

// Check refuses a method or settings with which the game cannot be played. Its errors are
// [param.Error]s whose keys are those of a scenario.
func (l *Limited) Check(m learn.Method, cfg Config) error {
	if l.gauges != nil && l.gauges.varies && cfg.Rounds > l.gauges.rounds {
		return param.Errorf("rounds", "the plant was checked for %d rounds, not %d; raise its Rounds", l.gauges.rounds, cfg.Rounds)
	}
	for f := range l.limited {
		learner, model := "learner.method", "feedback.kind"
		if cfg.Cohorts[f].Method != nil {
			learner = cohortKey(f) + "." + learner
		}
		if cfg.Cohorts[f].Feedback != nil {
			model = cohortKey(f) + "." + model
		}
		switch _, adaptive := cfg.methodFor(f, m).(learn.Adaptive); {
		case l.graph == nil:
		case !adaptive:
			return param.Errorf(learner, "the members of a shared plant learn by adaptive; remove this")
		case cfg.For(f).Feedback.Kind == feedback.Payoff:
			return param.Errorf(model, "the members of a shared plant learn from gradients; remove this")
		}
	}
	return nil
}

// An exchange carries the messages between the members of a shared plant.
type exchange struct {
	members []*safe.Member
	sent    []*safe.Message
	links   links
}

// newExchange returns nil unless the run has a shared plant.
func newExchange(r *run, cfg Config) *exchange {
	if cfg.limited == nil || cfg.limited.graph == nil {
		return nil
	}
	l := cfg.limited
	line := transport.Line{Seed: cfg.Seed, Block: math.MinInt32} // which no block or its readings have
	return &exchange{r.safety().Members, make([]*safe.Message, l.players), newLinks(l.graph, l.links, line, l.players, cfg.Rounds)}
}

// confer ends a round for the members of a shared plant, who have had their feedback: they
// send, receive, and act again.
func (r *run) confer() error {
	e := r.exchange
	for i, m := range e.members {
		e.sent[i] = m.Send()
	}
	if err := e.links.carry(r.Round, e.sent, e.members, &r.workspaces[0].scratch); err != nil {
		return err
	}
	r.team.Do(len(r.blocks), func(b int) {
		if block := &r.blocks[b]; block.members != nil {
			block.agents.Act(block.x, r.Round+1)
			r.field.Gather(b, block.x)
		}
	})
	return nil
}
