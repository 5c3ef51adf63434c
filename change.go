package tatonne

import (
	"cmp"
	"context"
	"reflect"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// A Change holds new settings for a live agent. Those that are left out stay.
type Change struct {
	Set set.Spec
	// Upper and Lower replace those of the agent's limits; an infinite one is none.
	Upper, Lower []float64
	// Margin is the baseline's least slack to the new limits. By default it follows from
	// the old margin and what the agent has learned.
	Margin  param.Vector
	MaxStep param.Vector
}

// Change changes the agent's settings from its next action on, and keeps what it has
// learned. An error, which is a [param.Error], changes nothing.
func (a *Agent) Change(change Change) error { return a.ChangeContext(context.Background(), change) }

// ChangeContext is like [Agent.Change], but gives up on a large polytope when ctx ends.
func (a *Agent) ChangeContext(ctx context.Context, change Change) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	c := describe(a.config)
	if !reflect.ValueOf(change.Set).IsZero() {
		c.Set, c.Start = change.Set, param.Vector{}
	}
	if !change.MaxStep.IsZero() {
		c.MaxStep = change.MaxStep
	}
	if err := a.changeLimits(&c, change); err != nil {
		return param.At("limits", err)
	}
	s, err := build(ctx, c, a.plan, a.own)
	if err != nil {
		return err
	}
	s.created = a.first()
	next, err := s.start()
	if err == nil {
		err = next.adopt(a)
	}
	if err == nil {
		a.settings, a.stages, a.member = s, next.stages, next.member
	}
	return err
}

func (a *Agent) changeLimits(c *Config, change Change) (err error) {
	l := c.Limits
	if change.Upper == nil && change.Lower == nil && change.Margin.IsZero() {
		return nil
	} else if a.sensors == 0 {
		return param.Errorf("upper", "this agent has no readings to limit; create one that has")
	}
	if change.Upper != nil {
		l.Upper = change.Upper
	}
	if change.Lower != nil {
		l.Lower = change.Lower
	}
	for key, list := range map[string][]float64{"upper": change.Upper, "lower": change.Lower} {
		if list != nil && len(list) != a.sensors {
			return param.Errorf(key, "has %d entries; give %d, one for each reading", len(list), a.sensors)
		}
	}
	if l.Margin = 0; !change.Margin.IsZero() {
		l.Margins, err = change.Margin.Expand("margin", a.sensors, param.Positive)
	} else if l.BaselineReadings == nil {
		l.Margins, err = a.member.Margins(l.Upper, l.Lower)
	}
	return err
}

// adopt makes a new agent's stages carry on from those of another.
func (a *Agent) adopt(old *Agent) error {
	if a.member != nil {
		if err := a.member.Adopt(old.member); err != nil {
			return err
		}
	}
	var c state.Codec
	old.stages.State(&c, old.round)
	fields, err := c.Fields()
	reader := state.Reader(fields, false)
	// A learner remembers other things on a set of another kind.
	if a.stages.State(reader, old.round); reader.Err() != nil {
		x := make([]float64, len(old.action))
		old.stages.Center(x)
		a.moves().Project(x, x)
		err = cmp.Or(err, param.At("set", a.stages.Restart(x)))
	}
	a.stages.Limit(nil, old.action)
	return err
}
