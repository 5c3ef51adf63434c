package safe

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/dispatch"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// An owner is the role of a member of a shared plant. It posts what it applied and read,
// and plays what the coordinator orders, which may be itself.
type owner struct {
	plan     *Plan
	id       int
	gossip   *consensus.Gossip // knows the neighbours
	clock    *dispatch.Clock
	ledger   *consensus.Ledger
	own      dispatch.Bulletin
	schedule *dispatch.Schedule

	last     []float64
	retreat  float64
	answered int // the round of the gradient in its bulletin

	roster      roster // as far as a member with a sensor has heard
	coordinator *coordinator
	trouble     error // why a member that should coordinate cannot

	// Workspace.
	other  dispatch.Bulletin
	near   bounds.Box
	buffer []byte
	work   []float64
}

func newOwner(p *Plan, id int) *owner {
	agents, baseline := p.fleet.Graph.Agents(), p.declared.baseline
	return &owner{
		plan: p, id: id, gossip: consensus.NewGossip(&p.fleet, id, new(limit.Doubts)), clock: dispatch.NewClock(), ledger: consensus.NewLedger(agents, id),
		own:      dispatch.Bulletin{Profile: p.profile, Size: p.size, Sensors: p.sensors()},
		schedule: dispatch.NewSchedule(baseline), last: slices.Clone(baseline), roster: make(roster, agents), work: make([]float64, 4*p.size),
	}
}

func (o *owner) round() int { return o.gossip.Round() }

// now returns the plant's next round.
func (o *owner) now() int { return o.clock.Plant(o.round()) }

func (o *owner) act(x []float64, box bounds.Box) (round int) {
	round, now, p := o.round(), o.now(), o.plan
	o.own.Bounds.Set(box)
	o.catchUp()

	// The orders keep to all this already, unless it has changed since they were given.
	wanted := o.work[3*p.size:]
	o.retreat = o.schedule.Due(wanted, p.declared.baseline, now)
	kernel.Sub(x, wanted, p.declared.baseline)
	if kernel.Norm(x) > p.radius {
		dense.Shorten(x, p.radius)
		kernel.Add(wanted, x, p.declared.baseline)
	}
	o.near.Near(box, o.last, p.maxStep)
	o.near.Keep(x, wanted, box, p.known, o.work[:3*p.size])
	copy(o.last, x)
	o.gossip.Tick()
	return round
}

// catchUp takes the bulletins that have come and, if the member coordinates, gives orders.
func (o *owner) catchUp() {
	now, changed := o.now(), false
	for id, bulletin := range o.ledger.News {
		if orders := dispatch.OrdersOf(bulletin); len(orders) > 0 && id != o.id {
			o.schedule.Take(orders, o.id, now)
		}
		if o.own.Sensors > 0 && id != o.id {
			o.other.Read(bulletin)
			changed = o.enrol(id, &o.other, now) || changed
		}
	}
	o.own.Latency, o.own.Skewed = o.schedule.Latency, o.clock.Skewed
	if o.own.Sensors == 0 {
		return
	}
	if o.enrol(o.id, &o.own, now) || changed {
		o.elect(now)
	}
	if o.own.Orders = o.own.Orders[:0]; o.coordinator != nil {
		o.coordinator.advance(now)
		o.own.Orders = o.coordinator.appendOrders(o.own.Orders, now)
		o.schedule.Take(o.own.Orders, o.id, now)
	}
}

// enrol takes a member's bulletin, and reports whether its profile is new.
func (o *owner) enrol(id int, in *dispatch.Bulletin, now int) (changed bool) {
	if changed = !bytes.Equal(in.Profile, o.roster[id]); changed {
		o.roster[id] = bytes.Clone(in.Profile)
	}
	if o.coordinator != nil {
		o.coordinator.board.Take(id, in, now)
	}
	return changed
}

// awaited returns the members who may have a sensor, and have never been heard from.
// Until there are none, a limit may be unknown.
func (o *owner) awaited() (list []int) {
	for id := range o.roster {
		if id != o.id && len(o.ledger.Bulletin(id)) == 0 && (o.plan.sensorOwners == nil || slices.Contains(o.plan.sensorOwners, id)) {
			list = append(list, id)
		}
	}
	return list
}

// elect makes the member the coordinator if it is the first with a sensor.
func (o *owner) elect(now int) {
	first := o.awaited() == nil
	for id := 0; first && id < o.id; id++ {
		first = !o.other.Read(o.ledger.Bulletin(id)) || o.other.Sensors == 0
	}
	switch members := slices.Clone(o.roster); {
	case !first:
		o.coordinator, o.trouble = nil, nil
	case o.coordinator == nil:
		o.coordinator, o.trouble = newCoordinator(members, members, o.plan.seed, now)
	default:
		o.coordinator, o.trouble = o.coordinator.with(members, o.plan.seed, now)
	}
}

func (o *owner) observe(round int, action, gradient, readings []float64) {
	if gradient != nil && round >= o.answered {
		o.own.Gradient, o.answered = append(o.own.Gradient[:0], gradient...), round
	}
	o.own.Note(o.clock.Plant(round), action, readings)
}

func (o *owner) send() *Message {
	o.catchUp()
	o.buffer = o.own.Append(o.buffer[:0])
	o.ledger.Post(o.buffer)
	out := o.gossip.Send()
	o.ledger.Send(out, o.now())
	return out
}

func (o *owner) receive(in *Message) error {
	if in != nil && o.gossip.Expects(in) {
		if err := o.ledger.Check(in, o.other.Read); err != nil {
			return fmt.Errorf("from agent %d: %w", in.From(), err)
		}
	}
	_, err := o.gossip.Receive(in)
	if err == nil {
		o.clock.Hear(o.ledger.Receive(in), o.round())
	}
	return err
}

func (o *owner) center(x []float64) { copy(x, o.last) }

// An owner has no learner of its own to steer, and no region but the plant's.

func (o *owner) project(x, y []float64) { o.plan.extent.Project(x, y) }
func (o *owner) steer([]float64)        {}
func (o *owner) region() Region         { return Region{} }

func (o *owner) recall(_, _ [][]float64) error {
	return errors.New("the log of one member of a shared plant lacks what the others did, so it cannot be used")
}

func (o *owner) learnedSlack(int, float64, float64) float64 { return 0 }

func (o *owner) interrupt() {
	if o.schedule.Cancel(); o.coordinator != nil {
		o.coordinator.agent.interrupt()
	}
}

func (o *owner) status() Status {
	s := Status{Round: o.round(), Phase: Exploring, Retreat: o.retreat, Awaited: o.awaited(), Unordered: o.schedule.Waiting(o.now()), Trouble: o.trouble}
	s.Missing, s.Mismatched = o.gossip.Trouble()
	report, width := o.schedule.Report, 1+o.plan.size
	if len(report) < reportBeliefs || !kernel.Finite(report) {
		return s
	}
	if report[reportDescending] != 0 {
		s.Phase = Descending
	}
	s.Moving, s.Silence, s.Retreat = report[reportMoving] != 0, int(report[reportSilence]), 1-(1-s.Retreat)*(1-report[reportRetreat])
	if beliefs := report[reportBeliefs:]; len(beliefs) == o.own.Sensors*width {
		for belief := range slices.Chunk(slices.Clone(beliefs), width) {
			s.Limits = append(s.Limits, o.plan.declared.believe(len(s.Limits), belief[0], belief[1:]))
		}
	}
	return s
}

func (o *owner) state(c *state.Codec) {
	o.clock.State(c)
	c.Int("answered", &o.answered)
	c.Floats("last", o.last)
	c.Float("retreat", &o.retreat)
	o.gossip.State(c)
	coordinates := o.coordinator != nil
	if c.Bool("coordinates", &coordinates); coordinates {
		o.coordinatorState(c)
	}
	o.schedule.State(c)
	o.own.Bounds.State(c, o.plan.size)
	c.List("gradient", &o.own.Gradient, o.plan.size)
	c.List("log", &o.own.Log, 1+o.plan.size+o.own.Sensors)
	o.ledger.State(c, o.other.Read)
}

func (o *owner) coordinatorState(c *state.Codec) {
	founders, members := slices.Clone(o.roster), o.roster
	if o.coordinator != nil {
		founders, members = o.coordinator.founders, o.coordinator.roster
	}
	founders.state(c, "founder")
	if members.state(c, "member"); c.Loaded() {
		var err error
		o.coordinator, err = newCoordinator(founders, slices.Clone(members), o.plan.seed, 0)
		if c.Check("coordinates", err == nil); err != nil {
			return
		}
	}
	if o.coordinator != nil {
		o.coordinator.state(c)
	}
}
