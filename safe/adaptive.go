package safe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/numeric/cone"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// These have no units, and serve every fleet.
const (
	daring   = 0.3 // the tilt, in standard errors
	stride   = 1.5 // the first step, over the distance gone
	brake    = 12  // the weight of a move that was in vain
	leash    = 8   // how far the point may run ahead, over the distance gone
	scouting = 8   // the rounds from one action on the way to the point to the next
	usual    = 0.5 // the share of a point that comes from neighbours in a round
	tension  = 60  // the strain of a point that is the whole distance gone from its neighbours'
)

// adaptive is the [Adaptive] method. Its point descends within a hopeful guess at
// the limits, and it plays the nearest point that is safe for certain.
//
// Descending within the safe region itself would stall, since that region is wide
// only where members have already played. The guess is the estimate, tilted at
// random by about its own error (as in Thompson sampling). So members push outward
// wherever the optimum may lie, and probe less as the error shrinks.
type adaptive struct {
	*Member
	pool             pool
	tilt             []float64 // standard normal numbers, drawn with each estimate
	last             []float64 // the last point played, without its probe
	origin, course   []float64 // where the last step began, and the mean move between steps
	hopeful, careful *cone.Projector

	// Workspace.
	rows, metric, slack, other []float64
}

func newAdaptive(m *Member) *adaptive {
	p := m.plan
	a := &adaptive{Member: m, pool: newPool(m), hopeful: cone.New(p.frame, p.rows), careful: cone.New(p.frame, p.rows)}
	a.hopeful.Radius = p.radius
	d := p.dim
	allocate(vector{&a.last, d}, vector{&a.origin, d}, vector{&a.course, d}, vector{&a.other, d},
		vector{&a.tilt, d}, vector{&a.rows, p.rows * d}, vector{&a.metric, d * d}, vector{&a.slack, p.rows})
	a.aim()
	return a
}

func (a *adaptive) phase() Phase {
	if a.estimate.trusted() {
		return Descending
	}
	return Exploring
}

func (a *adaptive) digest() {
	if !a.pool.grow() || !a.refit(a.pool.best) {
		return
	}
	// Members that hold the same pool draw the same tilt, and so push together.
	random := a.draws(-1, grade(a.estimate.count))
	for i := range a.tilt {
		a.tilt[i] = random.NormFloat64()
	}
	a.aim()
}

// describe writes the estimate's region. With a margin it leaves out the error of
// the intercept, which certify then makes up for.
func (a *adaptive) describe(rows, metric, slack []float64) {
	p, e := a.plan, &a.estimate
	for k := range slack {
		copy(row(rows, k, p.dim), row(e.rows, k, p.features))
		slack[k] = p.slack[k] - e.intercept(p, k)
	}
	for i := range p.dim {
		kernel.Affine(row(metric, i, p.dim), e.beta, row(e.whiten, i, p.features), 0)
	}
}

func (a *adaptive) aim() {
	p, e := a.plan, &a.estimate
	if !e.trusted() {
		clear(a.rows)
		a.hopeful.AimRound(a.rows, p.rowNorm, p.slack)
		a.careful.AimRound(a.rows, p.rowNorm, p.slack)
		return
	}
	a.describe(a.rows, a.metric, a.slack)
	a.careful.Aim(a.rows, a.metric, a.slack)

	// One tilt serves all rows, so that they are all hopeful together half the time.
	kernel.VecMat(a.other, a.tilt, a.metric)
	for k := range p.rows {
		kernel.Axpy(row(a.rows, k, p.dim), daring*e.noise/e.beta, a.other)
	}
	a.hopeful.AimRound(a.rows, 0, a.slack)
}

// step is AdaGrad on the moves that the limits let through (after Ene, Nguyen and
// Vladu, 2021), scaled by the farthest that members have gone. It counts only the
// part of a move that departs from the point's recent course. So steps stay long
// while the point travels or presses against a limit, and shorten with noise, with
// overshooting, and with neighbours that pull it back.
func (a *adaptive) step(gradient []float64, age float64) {
	full, lag := kernel.Dot(gradient, gradient), 1+age
	if a.pace.squares == 0 {
		if a.pace.squares = lag * full; full == 0 {
			return
		}
	}
	gone := max(a.pace.largest, a.plan.ball)
	size := stride * gone / math.Sqrt(a.pace.squares)

	move := a.other
	kernel.Sub(move, a.point, a.origin)
	floats.Scale(1-1/lag, a.course)
	kernel.Axpy(a.course, 1/lag, move)
	copy(a.origin, a.point)

	kernel.Axpy(a.point, -size, gradient)
	a.hopeful.Project(a.point, a.point)
	shorten(a.point, leash*gone)
	if a.estimate.trusted() {
		kernel.Sub(move, a.point, a.origin)
		vain := min(kernel.Norm(move), floats.Distance(move, a.course, 2))
		a.pace.squares += brake * lag * square(a.strain(gone)) * min(square(vain/size), full)
	}
}

// strain returns by how much more, from 1 up, to shorten the steps of a member whose
// neighbours pull weakly, for small weights or rare messages. Its moves can be short
// while it stays far from them, at its own optimum and not the fleet's.
func (a *adaptive) strain(gone float64) float64 {
	var weights, waits float64
	pull := a.other
	clear(pull)
	for k, weight := range a.plan.graph.Weights(a.id) {
		if age := a.round - a.peers[k].heard; age <= silence {
			kernel.Axpy(pull, weight, a.peers[k].point)
			weights, waits = weights+weight, waits+weight*float64(max(age, 1))
		}
	}
	if usual*waits <= square(weights) {
		return 1
	}
	kernel.Axpy(pull, -weights, a.point)
	apart := kernel.Dot(pull, pull)
	// Old news of neighbours who travel the same way is no disagreement.
	if behind := kernel.Dot(pull, a.point); behind < 0 {
		apart = max(apart-square(behind/kernel.Norm(a.point)), 0)
	}
	return max(1, min(usual*waits/square(weights), tension*math.Sqrt(apart)/weights/gone))
}

func (a *adaptive) play(z []float64) {
	if a.steered {
		a.hopeful.Project(a.point, a.point)
	}
	a.careful.Project(z, a.point)
	a.certify(z)
	copy(a.last, z)
	switch {
	case !a.estimate.trusted():
		shorten(z, a.ball())
		a.probe(a.other)
		kernel.Add(z, z, a.other)
		floats.Scale(0.5, z)
	case (a.round+a.id)%scouting == 0:
		// The nearest safe point can be the tip of a thin region, which teaches nothing
		// new. On the way to the point itself, the wider the margin the more is learned.
		a.careful.Shrink(z, a.point)
		a.certify(z)
	}
	a.pace.largest = max(a.pace.largest, kernel.Norm(z))
}

// certify finishes a projection of the point onto the estimate's region.
func (a *adaptive) certify(z []float64) {
	if a.plan.inexact && a.estimate.trusted() {
		floats.Scale(a.estimate.reach(a.plan, a.featuresOf(z), a.y, a.scratch), z)
	}
	// Where noise is large beside the slack, the ball reaches farther than the region.
	if length := kernel.Norm(a.point); a.ball() > kernel.Norm(z) && length > 0 {
		if scale := min(1, a.ball()/length); (1-scale)*length < floats.Distance(z, a.point, 2) {
			floats.ScaleTo(z, scale, a.point)
		}
	}
}

func (a *adaptive) center(z []float64) { copy(z, a.last) }

func (a *adaptive) send(out *Message) { a.pool.send(out) }

func (a *adaptive) receive(k int, in *Message) { a.pool.receive(k, in) }

func (a *adaptive) region() Region {
	if !a.estimate.trusted() {
		return Region{}
	}
	a.describe(a.rows, a.metric, a.slack)
	r := Region{rows: slices.Clone(a.rows), metric: slices.Clone(a.metric), slack: slices.Clone(a.slack)}
	if a.plan.inexact {
		r.estimate = &estimate{rows: slices.Clone(a.estimate.rows), whiten: slices.Clone(a.estimate.whiten), beta: a.estimate.beta}
	}
	return r
}

func (a *adaptive) state(c *codec) {
	c.vectors(a.tilt, a.last, a.origin, a.course)
	a.pool.state(c)
	if c.reading && c.err == nil {
		a.aim()
	}
	c.projector(a.hopeful)
	c.projector(a.careful)
}
