package tatonne

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// A member is the player of an agent with limits: one of a safe fleet, which may
// have no others.
type member struct {
	*safe.Member
	size       int
	neighbours []int        // nil outside a fleet
	incoming   safe.Message // workspace

	// With payoff feedback, a climber moves within the member's guess at the limits,
	// and the member plays the nearest action that is safe for certain.
	pilot *climber
}

func (c *Config) member(s set.Set) (*member, error) {
	switch {
	case !c.Start.IsZero():
		return nil, param.Errorf("start", "an agent with limits starts at limits.baseline; remove this")
	case c.Learner.Regularizer != "":
		return nil, param.Errorf("learner.regularizer", "an agent with limits has none; remove this")
	case c.Feedback.Kind == feedback.Payoff && (c.Fleet != nil || c.Learner.Method != safe.Adaptive):
		return nil, param.Errorf("feedback.kind", "with limits, only a lone adaptive agent can learn from payoffs; give gradients")
	}
	config := safe.Config{
		Size: c.Size, Set: s, Limits: *c.Limits, Seed: c.Seed, Rounds: c.Rounds,
		Learner: safe.Learner{Method: c.Learner.Method, Explore: c.Learner.Explore, Step: c.Learner.Step},
	}
	m, id := &member{size: c.Size}, 0
	var err error
	if c.Fleet != nil {
		if c.Fleet.Agents < 1 {
			return nil, param.Errorf("fleet.agents", "must be 1 or more, not %d", c.Fleet.Agents)
		}
		if config.Graph, err = c.Fleet.Graph.Build(c.Fleet.Agents); err != nil {
			return nil, param.At("fleet.graph", err)
		}
		id = c.Fleet.ID
	}
	plan, err := safe.NewPlan(config)
	if err != nil {
		return nil, err
	}
	if m.Member, err = plan.Member(id); err != nil {
		return nil, param.At("fleet", err)
	}
	if c.Fleet != nil {
		m.neighbours = append([]int{}, config.Graph.Neighbours(id)...)
	}
	if c.Feedback.Kind == feedback.Payoff {
		baseline, _ := c.Limits.Baseline.Expand("", c.Size, param.Finite) // the plan has checked it
		if s == nil || !(s.Diameter() <= 2*plan.Radius()) {
			s = set.Ball{Center: baseline, Radius: plan.Radius()}
		}
		m.pilot, err = newClimber(c, m.Guess(s), learn.Adaptive{}, baseline)
	}
	return m, err
}

func (m *member) act(x []float64, round int) {
	if m.pilot != nil {
		m.pilot.act(x, round)
		_ = m.Steer(x) // an action that it refuses leaves it on its safe course
	}
	m.Act(x)
}

func (m *member) observe(round, age int, action, gradient []float64, payoff float64, readings []float64) error {
	if m.pilot == nil {
		return m.Observe(round, action, gradient, readings)
	}
	if err := m.Observe(round, action, nil, readings); err != nil {
		return err
	}
	return m.pilot.observe(round, age, nil, gradient, -payoff, nil) // it climbs
}

func (m *member) describe(s *Status) {
	status := m.Status()
	s.Phase, s.Warnings, s.Center = string(status.Phase), status.Warnings(), make([]float64, m.size)
	if m.Center(s.Center); m.pilot != nil {
		s.Center = nil // the member's moves with the probes, and the pilot's may not be safe
	}
	if m.neighbours != nil {
		s.Missing = append([]int{}, status.Missing...)
	}
	for _, id := range status.Mismatched {
		s.Warnings = append(s.Warnings, fmt.Sprintf("Member %d is ignored: %v.", id, safe.ErrMismatch))
	}
}

func (m *member) parts(p *parts) {
	if p.binary("member", m.Member); m.pilot != nil {
		m.pilot.parts(p)
	}
}

// Neighbours returns the members of the agent's fleet that it talks to.
func (a *Agent) Neighbours() []int {
	if m, ok := a.player.(*member); ok {
		return slices.Clone(m.neighbours)
	}
	return nil
}

// Send returns a message for all the agent's neighbours, in the memory of buffer if
// that has room. Call it once a round, best just before Act. Outside a fleet the
// message is empty.
func (a *Agent) Send(buffer []byte) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	m, ok := a.player.(*member)
	if !ok || len(m.neighbours) == 0 {
		return buffer[:0]
	}
	message, _ := m.Send().AppendBinary(buffer[:0]) // it never fails
	return message
}

// Receive takes what a neighbour's Send returned, and does not keep it. Messages may
// be late, lost, repeated or out of order, and the newest from each neighbour is
// enough. One that is damaged, or comes from a member with other limits
// ([safe.ErrMismatch]), is an error and has no effect on play.
func (a *Agent) Receive(message []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	m, ok := a.player.(*member)
	if !ok || len(m.neighbours) == 0 {
		return errors.New("the agent has no neighbours")
	}
	if err := m.incoming.UnmarshalBinary(message); err != nil {
		return err
	}
	return m.Receive(&m.incoming)
}
