package safe

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Member is one agent of a fleet. In each round its host calls Act, then Observe
// with whatever feedback has come, then Send, and then Receive with whatever the
// neighbours have sent. Any other order is as safe, and only learns more slowly.
// A member is not safe for concurrent use.
type Member struct {
	plan  *Plan
	id    int
	role  role
	codec state.Codec // workspace
}

// A role is a [controller] of a plant of its own, or an [owner] of part of a shared one.
// Its methods are those of a [Member], on arguments that have been checked.
type role interface {
	round() int
	act(x []float64, box bounds.Box) (round int)
	center(x []float64)
	project(x, y []float64)
	steer(x []float64)
	observe(round int, action, gradient, readings []float64)
	recall(actions, readings [][]float64) error
	interrupt()
	send() *Message
	receive(in *Message) error
	status() Status
	region() Region
	// learnedSlack returns the slack that the baseline is known to have to sign·y ≤ bound.
	learnedSlack(sensor int, sign, bound float64) float64
	state(c *state.Codec)
}

func newMember(p *Plan, id int) *Member {
	if p.profile != nil {
		return &Member{plan: p, id: id, role: newOwner(p, id)}
	}
	return &Member{plan: p, id: id, role: newController(p, id)}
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
	return m.role.act(x, bounds.Box{Lower: lower, Upper: upper})
}

// Center writes to x, if that has the plan's size, the safe action about which the
// member now probes. It changes nothing that the member will do.
func (m *Member) Center(x []float64) {
	if len(x) == m.plan.size {
		m.role.center(x)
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
// they may be the same slice. That action need not be safe until [Member.Steer] has
// made it so.
func (m *Member) Project(x, y []float64) { m.role.project(x, y) }

// Steer makes the member aim at x, as near as is safe, in place of where its own
// steps have led. A host with a step rule of its own steers before each Act, and
// observes no gradients. The members of a shared plant step together, and ignore it.
func (m *Member) Steer(x []float64) error {
	err := checkVector("action", x, m.plan.size)
	if err == nil {
		m.role.steer(x)
	}
	return err
}

// Observe takes the feedback on an earlier round: the action that was really applied,
// the gradient of the member's loss there, and the readings of the limits. Either of
// the last two may be nil, and a reading is NaN if its sensor did not answer. Rounds
// may come in any order, but the host must pass each reading at most once: a repeat
// would count as fresh evidence. After an error the member is unchanged.
func (m *Member) Observe(round int, action, gradient, readings []float64) error {
	if round < 0 || round >= m.role.round() {
		return fmt.Errorf("round %d has not been played", round)
	}
	err := checkVector("action", action, m.plan.size)
	if err == nil && gradient != nil {
		err = checkVector("gradient", gradient, m.plan.size)
	}
	if err == nil && readings != nil {
		err = checkReadings(readings, m.plan.sensors())
	}
	if err == nil {
		m.role.observe(round, action, gradient, readings)
	}
	return err
}

// Recall learns from a log of actions and their readings, in order of time. The log
// may be old, so the member waits for a fresh reading before it acts on it. After an
// error the member is unchanged.
func (m *Member) Recall(actions, readings [][]float64) error {
	if len(actions) != len(readings) {
		return fmt.Errorf("there are %d actions, but readings of %d", len(actions), len(readings))
	}
	for i, action := range actions {
		if err := cmp.Or(checkVector("action", action, m.plan.size), checkReadings(readings[i], m.plan.sensors())); err != nil {
			return fmt.Errorf("sample %d: %w", i, err)
		}
	}
	return m.role.recall(actions, readings)
}

// Interrupt tells the member that the plant has gone on without it, for it knows not
// how long. If its limits are known to move, or it shares a plant, it returns to its
// baseline until it has fresh news.
func (m *Member) Interrupt() { m.role.interrupt() }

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
func (m *Member) Send() *Message { return m.role.send() }

// Receive takes a neighbour's message, and does not keep it. Messages may be late,
// lost, repeated or out of order. One that is malformed, or from a member with
// another plan ([ErrMismatch]), is an error and has no effect on play.
func (m *Member) Receive(in *Message) error { return m.role.receive(in) }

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
