package safe

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A Member is one agent of a fleet. In each round its host calls Act, then Observe
// with whatever feedback has come, then Send, and then Receive with whatever the
// neighbours have sent. Any other order is as safe, and only learns more slowly.
// A member is not safe for concurrent use.
type Member struct {
	plan   *Plan
	id     int
	method method
	round  int // the next to be played
	clock  clock
	source rand.PCG
	random *rand.Rand

	point   []float64 // where the member would play, but for caution and probing
	pace    pace
	steered bool // the host has set the point since the last round

	// The gradients that await the next step.
	gradient       []float64
	arrivals, ages float64

	// Samples gather in recent, and move to own once for each grade.
	own, recent sums
	estimate    estimate
	watch       watch
	nerve       float64 // the share of the ball to explore before there is an estimate
	retreat     float64 // the share of the way to the baseline by which the fleet draws back
	doubts      Doubts

	sent  int
	peers []peer
	out   Message

	// Workspace.
	z, w, y, shift, scratch []float64
	codec                   codec
}

// A method is the part of a member in which [Adaptive] and [OGD] differ.
type method interface {
	// digest takes stock of the samples that have come.
	digest()
	// step moves the point against a sum of gradients, which are age rounds late on average.
	step(gradient []float64, age float64)
	// play begins a round, and writes a safe point to z.
	play(z []float64)
	// center writes the safe point about which the method probes.
	center(z []float64)
	// send adds the method's part to a message.
	send(out *Message)
	// receive takes that part from a well-formed message of the member's k-th neighbour.
	receive(k int, in *Message)
	phase() Phase
	region() Region
	// state passes all that the method remembers through c.
	state(c *codec)
}

// pace is what a step size depends on. Members that stepped at different rates
// would minimise a weighted sum of their losses, so they mix this as well.
type pace struct {
	largest float64 // mixed by taking the largest
	squares float64 // mixed like the points
}

func newMember(p *Plan, id int) *Member {
	m := &Member{plan: p, id: id, nerve: 1, peers: make([]peer, len(p.graph.Neighbours(id)))}
	m.random = rand.New(&m.source)
	m.estimate.noise, m.estimate.rowNorm = p.noise, p.rowNorm
	f := p.features
	vectors := []vector{
		{&m.point, p.dim}, {&m.gradient, p.dim}, {&m.out.point, p.dim}, {&m.z, p.dim}, {&m.w, f}, {&m.y, p.rows},
		{&m.shift, p.size}, {(*[]float64)(&m.recent), p.sumsLen()}, {&m.estimate.rows, p.rows * f},
		{&m.estimate.whiten, f * f}, {&m.scratch, f * (f + 2)},
	}
	for k := range m.peers {
		m.peers[k].heard = never
		vectors = append(vectors, vector{&m.peers[k].point, p.dim})
	}
	allocate(append(vectors, vector{&m.watch.totals, windows * (3*p.rows + 1)}, vector{(*[]float64)(&m.own), p.sumsLen()})...)
	if p.learner.Method == OGD {
		m.method = newOGD(m)
	} else {
		m.method = newAdaptive(m)
	}
	return m
}

// Act applies the feedback and messages that have come, writes the action of the
// next round to x, and returns that round, from 0. If x does not have the plan's
// size, it does nothing and returns −1.
func (m *Member) Act(x []float64) (round int) {
	if len(x) != m.plan.size {
		return -1
	}
	m.update()
	m.mix()
	m.method.play(m.z)
	m.place(x, m.z)
	m.round, m.clock.now, m.steered = m.round+1, m.clock.now+1, false
	return m.round - 1
}

// Center writes to x, if that has the plan's size, the safe action about which the
// member now probes. It changes nothing that the member will do.
func (m *Member) Center(x []float64) {
	if len(x) == m.plan.size {
		m.method.center(m.z)
		m.place(x, m.z)
	}
}

// Steer makes the member aim at x, as near as is safe, in place of where its own
// steps have led. A host with a step rule of its own steers before each Act, and
// observes no gradients.
func (m *Member) Steer(x []float64) error {
	if err := checkVector("action", x, m.plan.size); err != nil {
		return err
	}
	m.locate(m.point, x)
	m.steered = true
	return nil
}

// Observe takes the feedback on an earlier round: the action that Act wrote then,
// the gradient of the member's loss there, and the readings of the limits. Either
// of the last two may be nil. Rounds may come in any order, but the host must pass
// each reading at most once: a repeat would count as fresh evidence. After an
// error the member is unchanged.
func (m *Member) Observe(round int, action, gradient, readings []float64) error {
	p := m.plan
	if round < 0 || round >= m.round {
		return fmt.Errorf("round %d has not been played", round)
	}
	err := checkVector("action", action, p.size)
	if err == nil && gradient != nil {
		err = checkVector("gradient", gradient, p.size)
	}
	if err == nil && readings != nil {
		err = checkVector("readings", readings, p.rows)
	}
	if err != nil {
		return err
	}
	if gradient != nil {
		p.frame.Reduce(m.z, gradient)
		kernel.Add(m.gradient, m.gradient, m.z)
		m.arrivals++
		m.ages += float64(m.round - 1 - round)
	}
	if readings != nil {
		m.locate(m.z, action)
		m.sample(m.featuresOf(m.z), readings)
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

// samples returns how many readings the member has kept.
func (m *Member) samples() float64 { return m.own.count() + m.recent.count() }

// gather moves the recent samples into own.
func (m *Member) gather() {
	kernel.Add(m.own, m.own, m.recent)
	clear(m.recent)
}

// refit estimates the limits from s, and reports whether it could.
func (m *Member) refit(s sums) bool {
	ok := m.estimate.fit(m.plan, s, m.scratch)
	if m.doubts |= m.estimate.doubts; m.doubts&Steeper != 0 {
		m.retreat = max(m.retreat, leastRetreat) // a bend looks the same
	}
	return ok
}

// update applies the feedback that has come.
func (m *Member) update() {
	m.method.digest()
	if m.arrivals > 0 {
		age := m.ages / m.arrivals
		if rounds := m.clock.spend(); rounds > 1 {
			kernel.Affine(m.gradient, rounds, m.gradient, 0)
			m.arrivals *= rounds
		}
		m.method.step(m.gradient, age)
		clear(m.gradient)
		m.arrivals, m.ages = 0, 0
	}
}

// featuresOf returns workspace that holds z, and then the intercept's feature if any.
func (m *Member) featuresOf(z []float64) []float64 {
	m.w[len(m.w)-1] = m.plan.unit
	copy(m.w, z)
	return m.w
}

// locate writes to z the point of the action x.
func (m *Member) locate(z, x []float64) {
	kernel.Sub(m.shift, x, m.plan.baseline)
	m.plan.frame.Reduce(z, m.shift)
}

// place writes to x the action of the point z, which it draws back by the retreat.
func (m *Member) place(x, z []float64) {
	if !kernel.Finite(z) {
		clear(z)
	}
	shorten(z, m.plan.radius)
	kernel.Affine(z, 1-m.drawback(), z, 0)
	m.plan.frame.Action(x, z)
}

// drawback returns the retreat in force: the fleet's, or the member's after a spike.
func (m *Member) drawback() float64 { return max(m.retreat, m.watch.retreat()) }

// ball returns the radius within which every point is safe.
func (m *Member) ball() float64 {
	if !m.estimate.trusted() {
		return m.plan.ball * m.nerve
	}
	return m.plan.ball * (m.plan.rowNorm / m.estimate.rowNorm)
}

// probe writes a random corner of a cube that lies in the known set and the ball.
func (m *Member) probe(z []float64) {
	p := m.plan
	scale, random := m.ball()/p.ball, m.draws(m.id, m.round)
	for i, c := range p.center {
		z[i] = scale * (c + p.unit*float64(1-2*random.IntN(2)))
	}
}

// draws returns random numbers that depend only on the seed and two keys, so that
// a snapshot needs no generator.
func (m *Member) draws(stream, index int) *rand.Rand {
	m.source.Seed(m.plan.seed^uint64(stream)*0x9e3779b97f4a7c15, uint64(index)*0xbf58476d1ce4e5b9)
	return m.random
}
