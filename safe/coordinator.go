package safe

import (
	"bytes"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/dispatch"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

const (
	probeHold   = 3    // the rounds for which a probe is kept, so that it shows though a member's count is a little off
	errorMemory = 0.98 // what is left in the next round of the room that was made for an order not followed
	absence     = 1.5  // the room left for a member that is away, over what its slopes suggest
	catchUp     = 8    // the most rounds to order at once; beyond that they are skipped

	// Where members may count a round apart, an order holds for a block of rounds, and the
	// readings of its first and last are not used.
	block = 5
)

// A coordinator runs one agent over a whole shared plant, as package dispatch describes.
type coordinator struct {
	founders, roster roster // the profiles from which the agent was built, and as they now are
	agent            *controller
	board            *dispatch.Board
	relevel          bool      // the next readings say where the levels stand
	straying         []float64 // for each limit, by how much members have lately raised it above what was ordered

	// Workspace.
	within                    bounds.Box
	x, before, slopes, report []float64
}

// newCoordinator returns the coordinator of a plant, before a round. Its agent learns in
// the units of the founders, who must be alike.
func newCoordinator(founders, members roster, seed uint64, now int) (*coordinator, error) {
	first, err := founders.join(seed)
	if err != nil {
		return nil, err
	}
	plan, err := newPlan(first.config, first.declared, first.scale)
	if err == nil && !slices.EqualFunc(founders, members, bytes.Equal) {
		var p *plant
		if p, err = members.join(seed); err == nil && !p.alike(first) {
			err = errProfile
		} else if err == nil {
			plan, err = plan.with(p.config, p.declared)
		}
	}
	if err != nil {
		return nil, err
	}
	c := &coordinator{
		founders: founders, roster: members, agent: newController(plan, 0), board: dispatch.NewBoard(first.seats, first.declared.baseline, now),
		straying: make([]float64, len(plan.prior.Limits)), x: make([]float64, plan.size), before: make([]float64, plan.size),
		slopes: make([]float64, len(first.declared.upper)*plan.size),
	}
	c.agent.filter.Hold = probeHold
	return c, nil
}

// with returns the coordinator of a roster that has changed. It keeps what has been
// learned if that still holds, and otherwise starts again from the baseline.
func (c *coordinator) with(members roster, seed uint64, now int) (*coordinator, error) {
	next, err := newCoordinator(c.founders, members, seed, now)
	if err != nil || adopt(next.agent, c.agent) != nil {
		return newCoordinator(members, members, seed, now)
	}
	next.board = c.board
	return next, nil
}

// advance learns from the rounds that members have answered, and gives the orders that
// are due to be sent before a round.
func (c *coordinator) advance(now int) {
	a, skewed := c.agent, c.board.Skewed()
	for {
		sample, ok := c.board.Sample(now)
		if !ok {
			break
		}
		edge := skewed && (sample.Round+1)%block < 2
		if edge || checkReadings(sample.Readings, len(sample.Readings)) != nil {
			sample.Readings = nil
		}
		// The levels have taken up what a member did while it was away.
		if c.relevel = c.relevel || sample.Rejoined; c.relevel && sample.Readings != nil {
			a.model.Tracker.Expire()
			c.relevel = false
		}
		a.observe(sample.Round, sample.Applied, c.board.Gradient, sample.Readings)
		kernel.Sub(c.x, sample.Applied, sample.Ordered)
		for r, l := range a.model.Limits {
			c.straying[r] = max(errorMemory*c.straying[r], l.Sign*kernel.Dot(c.row(l.Sensor), c.x))
		}
	}
	c.believe()
	last := now + c.board.Prepare(&c.within, now)
	c.reserve()
	if last-a.round() >= catchUp {
		a.gossip.Skip(last - a.round())
	}
	for a.round() <= last {
		first := a.round()
		if copy(c.before, a.last); skewed {
			a.gossip.Skip(block - 1 - first%block)
		}
		for a.act(c.x, c.within); first < a.round(); first++ {
			c.board.Order(first, c.x)
		}
		kernel.Sub(c.x, c.x, c.before)
		for r, l := range a.model.Limits { // a member that counts behind moves late
			c.straying[r] = max(c.straying[r], c.effect(l.Sensor, func(s *dispatch.Seat) bool { return s.Skewed }))
		}
	}
}

// effect returns by how much some members' parts of the move c.x may change a reading.
func (c *coordinator) effect(sensor int, counts func(*dispatch.Seat) bool) (sum float64) {
	for i := range c.board.Seats {
		if s := &c.board.Seats[i]; counts(s) {
			sum += math.Abs(kernel.Dot(c.row(sensor)[s.Lo:s.Hi], c.x[s.Lo:s.Hi]))
		}
	}
	return sum
}

// row returns a sensor's slopes in each coordinate of the plant, in the model's units.
func (c *coordinator) row(sensor int) []float64 { return c.slopes[sensor*len(c.x):][:len(c.x)] }

func (c *coordinator) believe() {
	a := c.agent
	for k := range a.model.Rows {
		if _, ok := a.model.Believe(a.z, k, a.filter.Center); !ok {
			clear(a.z)
		}
		a.plan.space.Push(c.row(k), a.z)
	}
}

// reserve leaves room for members that do not follow their orders, or are away.
func (c *coordinator) reserve() {
	a := c.agent
	kernel.Sub(c.x, c.board.Applied, a.plan.declared.baseline)
	for r, l := range a.model.Limits {
		a.filter.Reserve[r] = c.straying[r] + absence*c.effect(l.Sensor, func(s *dispatch.Seat) bool { return s.Away })
	}
}

// The places in a report, which then has each of the member's readings with its slopes
// in the member's own coordinates, if those are known.
const (
	reportDescending = iota
	reportMoving
	reportRetreat
	reportSilence
	reportBeliefs
)

// appendOrders appends the latest orders, given before a round.
func (c *coordinator) appendOrders(out []byte, now int) []byte {
	a := c.agent
	flag := func(set bool) float64 {
		if set {
			return 1
		}
		return 0
	}
	c.report = append(c.report[:0], flag(a.method.phase() == Descending), flag(!a.model.Holds()), a.filter.Retreat, a.model.Silence(a.round()))
	return c.board.AppendOrders(out, now, func(s dispatch.Seat) []float64 {
		c.report = c.report[:reportBeliefs]
		for k := s.First; k < s.Last; k++ {
			y, ok := a.model.Believe(a.z, k, a.filter.Center)
			if !ok {
				return c.report[:reportBeliefs]
			}
			c.report = append(c.report, a.plan.references[k]+a.plan.units[k]*y)
			for _, slope := range c.row(k)[s.Lo:s.Hi] {
				c.report = append(c.report, a.plan.units[k]*slope)
			}
		}
		return c.report
	})
}

func (r roster) state(c *state.Codec, name string) {
	for id := range r {
		mark := c.EnterItem(name, id)
		if c.Bytes("profile", &r[id]); c.Loaded() {
			r[id] = bytes.Clone(r[id])
		}
		c.Leave(mark)
	}
}

// state passes all that the coordinator remembers through c, apart from its rosters.
func (c *coordinator) state(codec *state.Codec) {
	defer codec.Leave(codec.Enter("plant"))
	codec.Bool("relevel", &c.relevel)
	codec.Floats("straying", c.straying)
	if c.agent.state(codec); codec.Loaded() {
		c.believe()
	}
	c.board.State(codec)
}
