package safe

import (
	"slices"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A controller is the role of a member that has a plant to itself: a model of the limits,
// safety filters, and consensus with neighbours whose plants are alike.
type controller struct {
	plan    *Plan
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

func newController(p *Plan, id int) *controller {
	m := &controller{plan: p, model: limit.NewModel(p.prior), last: slices.Clone(p.space.Baseline)}
	m.gossip = consensus.NewGossip(&p.fleet, id, &m.model.Linear.Doubts)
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

func (m *controller) round() int { return m.gossip.Round() }

func (m *controller) act(x []float64, box bounds.Box) (round int) {
	round = m.gossip.Round()
	m.bounds.Set(box)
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

func (m *controller) confine(z []float64) {
	m.filter.Confine(z, m.method.confine(z), m.bounds, m.gossip.Round())
}

func (m *controller) center(x []float64) {
	if !m.method.center(m.z) || m.filter.Retreat > 0 {
		copy(m.z, m.filter.Center)
	}
	m.place(x, m.z)
}

func (m *controller) project(x, y []float64) {
	m.locate(m.z, y)
	m.confine(m.z)
	m.place(x, m.z)
}

func (m *controller) steer(x []float64) {
	m.locate(m.gossip.Point, x)
	m.steered = true
}

func (m *controller) observe(round int, action, gradient, readings []float64) {
	if gradient != nil {
		m.plan.space.Pull(m.z, gradient, m.shift)
		kernel.Add(m.gradient, m.gradient, m.z)
		m.arrivals++
		m.ages += float64(m.round() - 1 - round)
	}
	if readings != nil {
		m.sample(action, readings)
		m.model.Observe(round, m.round(), m.z, m.y)
	}
}

func (m *controller) recall(actions, readings [][]float64) error {
	m.model.Expire(m.round())
	for i, action := range actions {
		m.sample(action, readings[i])
		m.model.Recall(m.round(), m.z, m.y)
		m.method.digest()
	}
	m.model.Expire(m.round())
	return nil
}

func (m *controller) interrupt() {
	if !m.model.Holds() {
		m.model.Expire(m.round())
	}
}

func (m *controller) learnedSlack(sensor int, sign, bound float64) float64 {
	p, e := m.plan, &m.model.Linear.Estimate
	if !m.model.Holds() || !e.Trusted() {
		return 0
	}
	l := limit.Limit{Sensor: sensor, Sign: sign, Bound: (bound - sign*p.references[sensor]) / p.units[sensor]}
	return p.units[sensor] * p.prior.Slack(l, e.Rows, e.BaseWidth(p.prior)) / 2 // half, for drift yet unseen
}

func (m *controller) send() *Message {
	m.update()
	out := m.gossip.Send()
	m.method.send(out)
	return out
}

func (m *controller) receive(in *Message) error {
	k, err := m.gossip.Receive(in)
	if err == nil {
		m.method.receive(k, in)
	}
	return err
}

// update applies the feedback that has come.
func (m *controller) update() {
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
func (m *controller) locate(z, x []float64) { m.plan.space.Locate(z, x, m.shift) }

// sample writes an action and its readings to the workspace, in the model's units.
func (m *controller) sample(action, readings []float64) {
	m.locate(m.z, action)
	kernel.Sub(m.y, readings, m.plan.references)
	kernel.Div(m.y, m.y, m.plan.units)
}

// place writes to x the action of the point z, within the radius.
func (m *controller) place(x, z []float64) {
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

func (m *controller) state(c *state.Codec) {
	c.Bool("steered", &m.steered)
	c.Floats("gradient", m.gradient)
	c.Float("arrivals", &m.arrivals)
	c.Float("ages", &m.ages)
	c.Floats("last", m.last)
	m.model.State(c)
	m.filter.State(c)
	m.gossip.State(c)
	m.method.state(c)
	m.bounds.State(c, m.plan.size) // last, because its size varies
}
