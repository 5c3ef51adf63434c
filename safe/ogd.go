package safe

import (
	"math"

	"github.com/tatonne/tatonne/internal/agent/consensus"
	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/learn"
)

// ogd is the [OGD] method. Its member's own estimate, from its own samples, serves
// only to check the declaration; it descends within the one that the fleet agreed.
type ogd struct {
	plan      *Plan
	model     *limit.Linear
	gossip    *consensus.Gossip
	agreement *consensus.Agreement
	explorer  *filter.Explorer
	filter    *filter.Margin

	due      float64 // the count of samples at which to check again
	schedule learn.Schedule
	z        []float64 // workspace
}

func newOGD(p *Plan, id int, model *limit.Linear, gossip *consensus.Gossip, explorer *filter.Explorer) *ogd {
	o := &ogd{
		plan: p, model: model, gossip: gossip, agreement: consensus.NewAgreement(&p.fleet, id),
		explorer: explorer, filter: filter.NewMargin(model, p.space.Frame), due: 1, z: make([]float64, model.Dim),
	}
	if p.learner.Step != nil {
		o.schedule.Step = *p.learner.Step
	}
	return o
}

func (o *ogd) descending() bool { return o.filter.Width > 0 }

func (o *ogd) phase() Phase {
	switch {
	case o.descending():
		return Descending
	case o.agreement.Started:
		return Agreeing
	}
	return Exploring
}

// inflation returns by how much the readings, once in doubt, exceed the declaration.
func (o *ogd) inflation() float64 {
	e := &o.model.Estimate
	if e.Doubts == 0 {
		return 1
	}
	return max(e.Noise/o.model.Noise, e.RowNorm/o.model.RowNorm)
}

func (o *ogd) digest() {
	if count := o.model.Samples(); count >= o.due {
		o.model.Gather()
		o.due = limit.NextGrade(count)
		o.model.Refit(o.model.Own)
	}
	if rows, margin, inflation := o.agreement.Agreed(); margin > 0 {
		if width := margin * max(1, o.inflation()/inflation); width > o.filter.Width {
			o.filter.Update(rows, width, o.z)
		}
	}
}

func (o *ogd) step(gradient []float64, count, _ float64, within confiner) {
	p, pace := o.plan, &o.gossip.Pace
	pace.Largest = max(pace.Largest, kernel.Norm(gradient)/count)
	if !o.descending() || pace.Largest == 0 {
		return
	}
	var size float64
	switch rounds := float64(p.fleet.Rounds); {
	case p.learner.Step != nil:
		size = o.schedule.At(o.gossip.Time() - 1)
	case p.nonConvex:
		size = o.filter.Extent / pace.Largest / dense.Square(math.Cbrt(rounds))
	default:
		size = o.filter.Extent / pace.Largest / math.Cbrt(rounds)
	}
	kernel.Axpy(o.gossip.Point, -size, gradient)
	within.confine(o.gossip.Point)
}

func (o *ogd) confine(z []float64) *filter.Region {
	if o.descending() {
		o.filter.Confine(z)
	}
	return o.region()
}

func (o *ogd) play(z []float64) {
	round := o.gossip.Round()
	if o.phase() == Exploring && round >= o.plan.learner.Explore && o.model.Estimate.Trusted() {
		o.model.Gather()
		o.agreement.Start(o.model.Own, o.inflation())
	} else if o.phase() == Agreeing && o.agreement.Tick() {
		o.digest()
	}
	if o.descending() {
		o.center(z)
	} else {
		o.explorer.Probe(z, round)
	}
}

func (o *ogd) center(z []float64) bool {
	if o.descending() {
		o.filter.Play(z, o.gossip.Point)
	} else {
		o.explorer.Center(z)
	}
	return o.model.Doubts&(limit.Moved|limit.Steeper) == 0
}

func (o *ogd) region() *filter.Region     { return o.filter.Region() }
func (o *ogd) send(out *Message)          { o.agreement.Send(out, o.descending()) }
func (o *ogd) receive(k int, in *Message) { o.agreement.Receive(k, in, o.descending()) }

func (o *ogd) state(c *state.Codec) {
	c.Float("due", &o.due)
	o.agreement.State(c)
	rows, _, _ := o.agreement.Agreed()
	o.filter.State(c, rows)
}
