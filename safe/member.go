package safe

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Member is one agent of a fleet: a model of the limits, a safety filter, and
// consensus with its neighbours. In each round its host calls Act, then Observe
// with whatever feedback has come, then Send, and then Receive with whatever the
// neighbours have sent. Any other order is as safe, and only learns more slowly.
// A member is not safe for concurrent use.
type Member struct {
	plan    *Plan
	id      int
	model   *limit.Model
	gossip  *consensus.Gossip // holds the point where the member would play, but for its filter
	method  method
	filter  *filter.Tracking
	steered bool // the host has set the point since the last round

	last         []float64  // the last action
	bounds, near bounds.Box // of the last round, without and with the longest step

	// The gradients that await the next step.
	gradient       []float64
	arrivals, ages float64

	// Workspace.
	z, y, shift []float64
	codec       state.Codec
}

// A method is the filter, the step and the pooling of samples, in which [Adaptive]
// and [OGD] differ.
type method interface {
	// digest takes stock of the samples that have come.
	digest()
	// step moves the point against a sum of so many gradients, which are age rounds
	// late on average, and then confines it.
	step(gradient []float64, count, age float64, within confiner)
	// confine projects z onto the optimistic set of the linear model and returns that,
	// or returns nil if it has given that model up.
	confine(z []float64) *filter.Region
	// play begins a round, and writes to z a point of the region.
	play(z []float64)
	// center writes the point about which the method probes, if it still does.
	center(z []float64) bool
	// send adds the method's part to a message.
	send(out *Message)
	// receive takes that part from a well-formed message of the member's k-th neighbour.
	receive(k int, in *Message)
	phase() Phase
	// region returns what is safe by the linear model, or nil if it has given that up.
	region() *filter.Region
	// state passes all that the method remembers through c.
	state(c *state.Codec)
}

// A confiner projects a point onto the set in which it moves.
type confiner interface{ confine(z []float64) }

func newMember(p *Plan, id int) *Member {
	m := &Member{plan: p, id: id, model: limit.NewModel(p.prior), last: slices.Clone(p.space.Baseline)}
	m.gossip = consensus.NewGossip(&p.fleet, id, m.model.Linear)
	dense.Allocate(dense.Of(&m.gradient, p.prior.Dim), dense.Of(&m.z, p.prior.Dim), dense.Of(&m.y, p.prior.Rows), dense.Of(&m.shift, p.size))
	explorer := filter.NewExplorer(m.model.Linear, p.center, p.unit, p.seed, id)
	m.filter = filter.NewTracking(m.model, p.space, explorer)
	if p.learner.Method == OGD {
		m.method = newOGD(p, id, m.model.Linear, m.gossip, explorer)
	} else {
		m.method = newAdaptive(p, id, m.model, m.gossip, explorer)
	}
	return m
}

// Act applies the feedback and messages that have come, writes the action of the
// next round to x, and returns that round, from 0. If x does not have the plan's
// size, it does nothing and returns −1.
func (m *Member) Act(x []float64) (round int) { return m.ActWithin(x, nil, nil) }

// ActWithin is Act with bounds for this round only, which must leave some action of
// the known set. Both are nil, or have the plan's size and may be infinite.
func (m *Member) ActWithin(x, lower, upper []float64) (round int) {
	if len(x) != m.plan.size || len(lower) != len(upper) || len(lower) > 0 && len(lower) != len(x) {
		return -1
	}
	round = m.gossip.Round()
	m.bounds.Set(bounds.Box{Lower: lower, Upper: upper})
	m.near.Near(m.bounds, m.last, m.plan.maxStep)
	m.update()
	m.gossip.Mix()
	if m.steered { // a mix of confined points is confined, but this one may not be
		m.confine(m.gossip.Point)
	}
	m.method.play(m.z)
	m.filter.Play(m.z, m.method.region(), round, m.near, m.bounds)
	if m.plan.learner.Method == Adaptive {
		m.gossip.Pace.Largest = max(m.gossip.Pace.Largest, kernel.Norm(m.z))
	}
	if m.place(x, m.z); !m.filter.Forced {
		m.near.Clip(x) // of rounding
	}
	m.bounds.Clip(x)
	copy(m.last, x)
	m.steered = false
	m.gossip.Tick()
	return round
}

func (m *Member) confine(z []float64) {
	m.filter.Confine(z, m.method.confine(z), m.bounds, m.gossip.Round())
}

// Center writes to x, if that has the plan's size, the safe action about which the
// member now probes. It changes nothing that the member will do.
func (m *Member) Center(x []float64) {
	if len(x) == m.plan.size {
		if !m.method.center(m.z) || m.filter.Retreat > 0 {
			copy(m.z, m.filter.Center)
		}
		m.place(x, m.z)
	}
}

// OptimisticSet returns the set in which a host's own learner should move. Only its
// projection, which is [Member.Project], knows of the limits: learners use the rest
// just to find their units. It is not safe for concurrent use.
func (m *Member) OptimisticSet() set.Set { return optimisticSet{m.plan.extent, m} }

type optimisticSet struct {
	set.Set
	member *Member
}

func (s optimisticSet) Project(x, y []float64) { s.member.Project(x, y) }

// Project writes to x the action nearest to y within the member's optimistic set;
// they may be the same slice. That action need not be safe until [Member.Steer] has made it so.
func (m *Member) Project(x, y []float64) {
	m.locate(m.z, y)
	m.confine(m.z)
	m.place(x, m.z)
}

// Steer makes the member aim at x, as near as is safe, in place of where its own
// steps have led. A host with a step rule of its own steers before each Act, and
// observes no gradients.
func (m *Member) Steer(x []float64) error {
	if err := checkVector("action", x, m.plan.size); err != nil {
		return err
	}
	m.locate(m.gossip.Point, x)
	m.steered = true
	return nil
}

// Observe takes the feedback on an earlier round: the action that was really applied,
// the gradient of the member's loss there, and the readings of the limits. Either
// of the last two may be nil, and a reading is NaN if its sensor did not answer.
// Rounds may come in any order, but the host must pass
// each reading at most once: a repeat would count as fresh evidence. After an
// error the member is unchanged.
func (m *Member) Observe(round int, action, gradient, readings []float64) error {
	p := m.plan
	if round < 0 || round >= m.gossip.Round() {
		return fmt.Errorf("round %d has not been played", round)
	}
	err := checkVector("action", action, p.size)
	if err == nil && gradient != nil {
		err = checkVector("gradient", gradient, p.size)
	}
	if err == nil && readings != nil {
		err = checkReadings(readings, p.prior.Rows)
	}
	if err != nil {
		return err
	}
	if gradient != nil {
		p.space.Pull(m.z, gradient, m.shift)
		kernel.Add(m.gradient, m.gradient, m.z)
		m.arrivals++
		m.ages += float64(m.gossip.Round() - 1 - round)
	}
	if readings != nil {
		m.sample(action, readings)
		m.model.Observe(round, m.gossip.Round(), m.z, m.y)
	}
	return nil
}

var errNotFinite = errors.New("must be finite, and below 1e100 in size")

// checkVector refuses numbers whose squares could overflow a sum.
func checkVector(name string, v []float64, size int) error {
	if len(v) != size {
		return fmt.Errorf("%s: has %d entries, not %d", name, len(v), size)
	}
	if !(kernel.Dot(v, v) < 1e200) {
		return fmt.Errorf("%s: %w", name, errNotFinite)
	}
	return nil
}

func checkReadings(readings []float64, sensors int) error {
	if len(readings) != sensors {
		return fmt.Errorf("readings: has %d entries, not %d", len(readings), sensors)
	}
	if slices.ContainsFunc(readings, func(y float64) bool { return math.Abs(y) >= 1e100 }) {
		return fmt.Errorf("readings: %w", errNotFinite)
	}
	return nil
}

// A Message is what a member tells its neighbours. The newest one from each is
// enough: whatever a neighbour still lacks is sent again. It has the methods From,
// CopyFrom, AppendBinary and UnmarshalBinary.
type Message = consensus.Message

// ErrMismatch marks a message from a member with other limits, or another set,
// graph or method. What is safe for that member need not be safe for this one.
var ErrMismatch = consensus.ErrMismatch

// Send applies the feedback that has come, and returns what the member has to tell
// all its neighbours. The message lasts until the next call of Act, Send or
// UnmarshalBinary.
func (m *Member) Send() *Message {
	m.update()
	out := m.gossip.Send()
	m.method.send(out)
	return out
}

// Receive takes a neighbour's message, and does not keep it. Messages may be late,
// lost, repeated or out of order. One that is malformed, or from a member with
// another plan ([ErrMismatch]), is an error and has no effect on play.
func (m *Member) Receive(in *Message) error {
	k, err := m.gossip.Receive(in)
	if err == nil {
		m.method.receive(k, in)
	}
	return err
}

// update applies the feedback that has come.
func (m *Member) update() {
	m.method.digest()
	m.model.Track()
	if m.arrivals > 0 {
		age := m.ages / m.arrivals
		if rounds := m.gossip.Spend(); rounds > 1 {
			kernel.Affine(m.gradient, rounds, m.gradient, 0)
			m.arrivals *= rounds
		}
		m.method.step(m.gradient, m.arrivals, age, m)
		clear(m.gradient)
		m.arrivals, m.ages = 0, 0
	}
}

// locate writes to z the point of the action x.
func (m *Member) locate(z, x []float64) { m.plan.space.Locate(z, x, m.shift) }

// sample writes an action and its readings to the workspace, in the model's units.
func (m *Member) sample(action, readings []float64) {
	m.locate(m.z, action)
	kernel.Sub(m.y, readings, m.plan.references)
	kernel.Div(m.y, m.y, m.plan.units)
}

// place writes to x the action of the point z, within the radius.
func (m *Member) place(x, z []float64) {
	if !kernel.Finite(z) {
		clear(z)
	}
	s := m.plan.space
	s.Expand(x, z)
	if kernel.Mul(x, x, s.Scale); kernel.Norm(x) > m.plan.radius {
		dense.Scale(z, m.plan.radius/kernel.Norm(x))
	}
	s.Place(x, z)
}
