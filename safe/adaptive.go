package safe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/cone"
	"github.com/tatonne/tatonne/internal/kernel"
)

const (
	caution = 0.1 // the share of the safety margin that the guess keeps
	daring  = 0.5 // the tilt, in standard errors
	stride  = 0.5 // the first step, as a share of the distance gone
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
	hopeful, careful *cone.Projector

	// Workspace.
	rows, metric, slack, other []float64
}

func newAdaptive(m *Member) *adaptive {
	p := m.plan
	a := &adaptive{
		Member: m, pool: newPool(m), tilt: make([]float64, p.dim), last: make([]float64, p.dim),
		hopeful: cone.New(p.frame, p.rows), careful: cone.New(p.frame, p.rows),
		rows: make([]float64, p.rows*p.dim), metric: make([]float64, p.dim*p.dim),
		slack: make([]float64, p.rows), other: make([]float64, p.dim),
	}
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
	random := a.draws(a.id, -grade(a.estimate.count))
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
		theta := row(e.rows, k, p.features)
		copy(row(rows, k, p.dim), theta)
		if slack[k] = p.slack[k]; p.inexact {
			slack[k] -= min(0, p.unit*theta[p.dim])
		}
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
	floats.Scale(caution, a.metric)
	a.hopeful.Aim(a.rows, a.metric, a.slack)
}

// step is AdaGrad on the moves that the limits let through (after Ene, Nguyen and
// Vladu, 2021), scaled by the farthest that members have gone. It stays long while
// gradients only press against a limit, and shortens with noise, with delay, and
// with neighbours that pull other ways.
func (a *adaptive) step(gradient []float64, age float64) {
	if a.pace.squares == 0 {
		if a.pace.squares = (1 + age) * kernel.Dot(gradient, gradient); a.pace.squares == 0 {
			return
		}
	}
	size := stride * max(a.pace.largest, a.plan.ball) / math.Sqrt(a.pace.squares)
	copy(a.other, a.point)
	kernel.Axpy(a.point, -size, gradient)
	if !kernel.Finite(a.point) {
		clear(a.point)
	}
	a.hopeful.Project(a.point, a.point)
	shorten(a.point, a.plan.radius)
	kernel.Sub(a.other, a.other, a.point)
	a.pace.squares += (1 + age) * min(square(norm(a.other)/size), kernel.Dot(gradient, gradient))
}

func (a *adaptive) play(z []float64) {
	if a.steered {
		a.hopeful.Project(a.point, a.point)
	}
	a.careful.Project(z, a.point)
	a.certify(z)
	copy(a.last, z)
	if !a.estimate.trusted() {
		a.probe(a.other)
		kernel.Add(z, z, a.other)
		floats.Scale(0.5, z)
	}
	a.pace.largest = max(a.pace.largest, norm(z))
}

// certify finishes a projection of the point onto the estimate's region.
func (a *adaptive) certify(z []float64) {
	p, e := a.plan, &a.estimate
	if p.inexact && e.trusted() {
		// The reference bounds the baseline's readings, and so may the estimate.
		// Between there and z, readings lie below the line that joins the bounds.
		clear(a.other)
		home, scale := e.width(a.featuresOf(a.other), a.scratch), 1.0
		width := e.width(a.featuresOf(z), a.scratch)
		kernel.MatVec(a.y, e.rows, a.w)
		for k, slack := range p.slack {
			if there := a.y[k] + width; there > slack {
				here := min(0, p.unit*e.rows[k*p.features+p.dim]+home)
				scale = min(scale, (slack-here)/(there-here))
			}
		}
		floats.Scale(scale, z)
	}
	// Where noise is large beside the slack, the ball reaches farther than the region.
	if length := norm(a.point); a.ball() > norm(z) && length > 0 {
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
	return Region{rows: slices.Clone(a.rows), metric: slices.Clone(a.metric), slack: slices.Clone(a.slack)}
}

func (a *adaptive) state(c *codec) {
	c.vectors(a.tilt, a.last)
	a.pool.state(c)
	if c.reading && c.err == nil {
		a.aim()
	}
	c.projector(a.hopeful)
	c.projector(a.careful)
}
