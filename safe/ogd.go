package safe

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
)

// ogd is the [OGD] method. Its member's own estimate, from its own samples, serves
// only to check the declaration; it descends within the one that the fleet agreed.
type ogd struct {
	*Member
	agreement agreement
	due       float64   // the count of samples at which to check again
	agreed    []float64 // its margin is 0 until there is one
	wanted    bool      // a neighbour lacks it

	width       float64 // the margin in use; 0 before the descent
	extent      float64 // of the region, which sets the default step
	rows, slack []float64
	projector   *cone.Projector
	schedule    learn.Schedule
}

func newOGD(m *Member) *ogd {
	p := m.plan
	o := &ogd{
		Member: m, agreement: newAgreement(m), due: 1, agreed: make([]float64, p.agreedLen()),
		rows: make([]float64, p.rows*p.dim), slack: make([]float64, p.rows), projector: cone.New(p.frame, p.rows),
	}
	o.projector.Radius = p.radius
	if p.learner.Step != nil {
		o.schedule.Step = *p.learner.Step
	}
	return o
}

func (o *ogd) phase() Phase {
	switch {
	case o.width > 0:
		return Descending
	case o.agreement.started:
		return Agreeing
	}
	return Exploring
}

// inflation returns by how much the readings, once in doubt, exceed the declaration.
func (o *ogd) inflation() float64 {
	if o.estimate.doubts == 0 {
		return 1
	}
	return max(o.estimate.noise/o.plan.noise, o.estimate.rowNorm/o.plan.rowNorm)
}

func (o *ogd) digest() {
	if count := o.samples(); count >= o.due {
		o.gather()
		o.due = nextGrade(count)
		o.refit(o.own)
	}
	if margin := o.agreed[agreedMargin]; margin > 0 {
		if width := margin * max(1, o.inflation()/o.agreed[agreedInflation]); width > o.width {
			o.width = width
			o.aim()
			o.survey()
		}
	}
}

func (o *ogd) aim() {
	p := o.plan
	for k, slack := range p.slack {
		theta := row(o.agreed[agreedRows:], k, p.features)
		copy(row(o.rows, k, p.dim), theta)
		if o.slack[k] = slack; p.inexact {
			o.slack[k] -= min(0, p.unit*(theta[p.dim]+o.width))
		}
	}
	o.projector.AimRound(o.rows, o.width, o.slack)
}

// survey measures the region along each axis, since a radius may be far too large.
func (o *ogd) survey() {
	farthest, radius := o.ball(), o.plan.radius
	for i := 0; i < 2*len(o.z) && 2*farthest < radius; i++ {
		clear(o.z)
		o.z[i/2] = float64(1-i%2*2) * radius
		o.projector.Project(o.z, o.z)
		farthest = max(farthest, kernel.Norm(o.z))
	}
	o.extent = min(2*farthest, radius)
}

func (o *ogd) step(gradient []float64, _ float64) {
	p := o.plan
	o.pace.largest = max(o.pace.largest, kernel.Norm(gradient)/o.arrivals)
	if o.width == 0 || o.pace.largest == 0 {
		return
	}
	var size float64
	switch {
	case p.learner.Step != nil:
		size = o.schedule.At(o.clock.now - 1)
	case p.nonConvex:
		size = o.extent / o.pace.largest / square(math.Cbrt(float64(p.rounds)))
	default:
		size = o.extent / o.pace.largest / math.Cbrt(float64(p.rounds))
	}
	kernel.Axpy(o.point, -size, gradient)
	o.projector.Project(o.point, o.point)
}

func (o *ogd) play(z []float64) {
	if o.phase() == Exploring && o.round >= o.plan.learner.Explore && o.estimate.trusted() {
		o.gather()
		o.agreement.start(o.inflation())
	} else if o.phase() == Agreeing && o.agreement.tick(o.agreed) {
		o.wanted = true
		o.digest()
	}
	if o.width == 0 {
		o.probe(z)
		return
	}
	// A mix of safe points is safe, but a point that was steered may not be.
	if o.steered {
		o.projector.Project(o.point, o.point)
	}
	o.center(z)
}

// center scales the point into the member's own region, so that its safety never
// rests on what a neighbour sent.
func (o *ogd) center(z []float64) {
	if o.width == 0 {
		kernel.Affine(z, o.ball()/o.plan.ball, o.plan.center, 0)
		return
	}
	o.projector.Shrink(z, o.point)
}

func (o *ogd) send(out *Message) {
	if o.width == 0 {
		out.point = out.point[:0]
		o.agreement.send(out)
	} else if o.wanted {
		out.agreed, o.wanted = o.agreed, false
	}
}

// receive adopts the estimate of a neighbour that has finished, which is as good as
// the member's own would be. That is also how a member that began anew catches up.
func (o *ogd) receive(k int, in *Message) {
	switch {
	case o.width > 0:
		o.wanted = o.wanted || len(in.point) == 0
	case len(in.agreed) > 0 && in.agreed[agreedMargin] > 0 && in.agreed[agreedInflation] >= 1:
		copy(o.agreed, in.agreed)
	default:
		o.agreement.receive(k, in)
	}
}

func (o *ogd) region() Region {
	if o.width == 0 {
		return Region{}
	}
	d := o.plan.dim
	metric := make([]float64, d*d)
	for i := range d {
		metric[i*d+i] = o.width
	}
	return Region{rows: slices.Clone(o.rows), metric: metric, slack: slices.Clone(o.slack)}
}

func (o *ogd) state(c *codec) {
	c.numbers(&o.due, &o.width, &o.extent)
	c.flags(&o.wanted)
	c.vectors(o.agreed)
	o.agreement.state(c)
	if c.reading && c.err == nil && o.width > 0 {
		o.aim()
	}
	c.projector(o.projector)
}
