// Package trust minimises a costly function over a box, given a cheap model of it about
// each point at which it is computed.
//
// It is a trust-region method. Curvature that the models leave out is learned by
// symmetric rank-one updates, and used while it predicts better. The models of rejected
// steps are kept as cuts, so that a minimum on a kink takes few steps too.
package trust

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/minimize"
	"github.com/tatonne/tatonne/set"
)

// A Point is one at which the function has been computed.
type Point interface {
	// At returns the point and the function's value.
	At() (x []float64, value float64)
	// Model returns a function with that value and gradient there, or nil if there is none.
	Model() minimize.Func
	// Plateau follows Model. It returns nil, or else −1 or 1 for some coordinates in which the
	// function is level, toward where it may fall further off, and 0 for the rest.
	Plateau() []float64
}

// A Problem is a function over a box, which must have width in every coordinate.
type Problem[P Point] struct {
	Lower, Upper []float64
	// Evaluate computes the function at x, coming from another point. It reports whether it is defined.
	Evaluate func(x []float64, from P) (P, bool)
	// Rough is the share of the value that is not worth seeking along kinks, where steps gain little.
	Rough float64
	// Futile reports a point from which there is no need to go on, given the most that its model promises.
	Futile func(at P, promised float64) bool
}

const (
	mostSteps = 200
	mostCuts  = 4
	noise     = 1e-12 // in a value, relative to it
)

// A descent is the state of the method.
type descent struct {
	x, width []float64
	value    float64
	model    minimize.Func
	cuts     []cut
	softness float64 // see estimate
	radius   float64 // in widths
	blocked  bool    // the region has shrunk from where the function is undefined, which in several dimensions may hide a way down

	// The curvature that the model lacks is the sum of weight·direction·directionᵀ.
	directions [][]float64
	weights    []float64
	curved     bool // it is in use
}

// A cut is the model at a rejected point. One that passes above the center is lowered to as far below.
type cut struct {
	x       []float64
	model   minimize.Func
	lowered float64
}

func (c cut) at(gradient, x []float64) float64 { return c.model(gradient, x) - c.lowered }

// Descend goes downhill from a point, and reports whether it reached a local minimum.
func (p Problem[P]) Descend(ctx context.Context, at P) (_ P, converged bool) {
	d := &descent{width: make([]float64, len(p.Lower)), radius: 1, model: at.Model()}
	kernel.Sub(d.width, p.Upper, p.Lower)
	d.x, d.value = at.At()
	first, tried := d.value, []float64(nil)
	for step := 0; step < mostSteps && d.model != nil && ctx.Err() == nil; step++ {
		x, promised := d.propose(p.Lower, p.Upper)
		length, negligible := d.distance(x)
		if way := at.Plateau(); way != nil && promised <= (first-d.value)/100 && !slices.Equal(way, tried) {
			if beyond, ok := p.cross(at, way); ok {
				at, d = beyond, &descent{width: d.width, radius: 1, model: beyond.Model()}
				d.x, d.value = at.At()
				continue
			}
			tried = way
		}
		switch {
		case negligible || !(promised > noise/1000*math.Abs(d.value)):
			return at, !math.IsNaN(promised) && (!d.blocked || len(x) == 1)
		case d.cuts != nil && !d.blocked && promised <= p.Rough*math.Abs(d.value):
			return at, true
		case length < d.radius && d.cuts == nil && p.Futile(at, promised):
			return at, false
		}
		trial, ok := p.Evaluate(x, at)
		if d.blocked = d.blocked || !ok; !ok {
			d.radius = length / 4
			continue
		}
		_, value := trial.At()
		gained, slight := d.value-value, noise*math.Abs(d.value)
		switch {
		case promised <= slight && gained >= -slight:
			return trial, true
		case promised <= slight:
			return at, true
		}
		switch model, radius := trial.Model(), d.radius; {
		case model == nil:
			d.radius, d.blocked = length/4, true
		case gained > promised/100:
			d.accept(x, value, model)
			if at = trial; d.curved {
				d.radius = 2 * length // curvature is known only nearby
			} else if gained > promised/2 {
				d.radius = max(d.radius, 2*length)
			}
			d.blocked = d.blocked && length >= radius*0.99
			d.recenter(8 * length)
		default:
			d.cuts = append(d.cuts[max(len(d.cuts)+1-mostCuts, 0):], cut{x: x, model: model})
			d.radius, d.curved = length/2, false
			d.recenter(1)
		}
	}
	return at, false
}

// cross seeks a lower point past the end of a plateau, by bisection on the way to the bounds.
func (p Problem[P]) cross(at P, way []float64) (_ P, found bool) {
	from, level := at.At()
	near, far, share := 0.0, 1.5, 0.5
	for range 5 {
		x := slices.Clone(from)
		for k, sign := range way {
			x[k] += share * (max(sign, 0)*(p.Upper[k]-x[k]) + min(sign, 0)*(x[k]-p.Lower[k]))
			x[k] = min(max(x[k], p.Lower[k]), p.Upper[k])
		}
		if slices.Equal(x, from) {
			break
		}
		trial, ok := p.Evaluate(x, at)
		value := math.Inf(1)
		if ok {
			_, value = trial.At()
		}
		switch slight := 1000 * noise * math.Abs(level); {
		case value < level-slight:
			return trial, true
		case value > level+slight:
			far = share
		case share == 1:
			return at, false
		default:
			near = share
		}
		share = (near + far) / 2
	}
	return at, false
}

// distance returns how far x is from the center in widths, and whether that changes no digit that matters.
func (d *descent) distance(x []float64) (length float64, negligible bool) {
	negligible = true
	for k, width := range d.width {
		step := math.Abs(x[k] - d.x[k])
		length, negligible = max(length, step/width), negligible && step <= 1e-9*min(width, math.Abs(x[k])+1e-4*width)
	}
	return length, negligible
}

// propose returns the best point of the region by the model and the cuts, and the fall that they promise.
func (d *descent) propose(lower, upper []float64) (x []float64, promised float64) {
	region := set.Box{Lower: slices.Clone(lower), Upper: slices.Clone(upper)}
	for k, width := range d.width {
		region.Lower[k], region.Upper[k] = max(lower[k], d.x[k]-d.radius*width), min(upper[k], d.x[k]+d.radius*width)
	}
	smoothed := func(gradient, x []float64) float64 { return d.estimate(gradient, x, d.softness) }
	d.softness = 0
	domain, err := minimize.NewDomain(d.model, nil, nil, region, d.x, 0)
	if err != nil {
		return d.x, math.NaN()
	}
	best, cuts := minimize.NewPoint(make([]float64, len(d.x))), d.cuts
	d.cuts = nil
	solver := minimize.NewSolver(smoothed, domain)
	solver.Descend(best)
	d.cuts = cuts
	x = make([]float64, len(d.x))
	// The cuts' kinks are rounded, ever less, until that costs little of what is to be gained.
	for most := d.value - best.Value; ; most = 5 * d.softness {
		region.Project(x, best.X)
		if promised = d.value - d.estimate(nil, x, 0); promised >= most/2 || !(most > noise*math.Abs(d.value)) {
			return x, promised
		}
		d.softness = most / 100
		minimize.NewSolver(smoothed, domain).Descend(best)
	}
}

// estimate is the highest of the model, with its curvature, and the cuts. A softness
// rounds the kinks between them, as softness·log Σ exp(value/softness).
func (d *descent) estimate(gradient, x []float64, softness float64) float64 {
	value := d.model(gradient, x)
	if d.curved {
		value += d.curvature(gradient, x)
	}
	for _, cut := range d.cuts {
		other := cut.at(nil, x)
		if softness == 0 {
			value = max(value, other)
			continue
		}
		if share := 1 / (1 + math.Exp((value-other)/softness)); gradient != nil && share > dense.Epsilon {
			slope := make([]float64, len(x))
			cut.at(slope, x)
			dense.Scale(gradient, 1-share)
			kernel.Axpy(gradient, share, slope)
		}
		value = max(value, other) + softness*math.Log1p(math.Exp(-math.Abs(value-other)/softness))
	}
	return value
}

// curvature returns the learned term at x, and adds its gradient, unless that is nil.
func (d *descent) curvature(gradient, x []float64) (term float64) {
	step := make([]float64, len(x))
	kernel.Sub(step, x, d.x)
	for k, direction := range d.directions {
		along := kernel.Dot(direction, step)
		if term += d.weights[k] * along * along / 2; gradient != nil {
			kernel.Axpy(gradient, d.weights[k]*along, direction)
		}
	}
	return term
}

// recenter fits the cuts to the center, and drops those that come from beyond a distance.
func (d *descent) recenter(reach float64) {
	var kept []cut
	for _, c := range d.cuts {
		c.lowered = 2 * max(c.model(nil, d.x)-d.value, 0)
		if length, _ := d.distance(c.x); length <= reach && !math.IsNaN(c.lowered-c.lowered) {
			kept = append(kept, c)
		}
	}
	d.cuts = kept
}

// accept moves the center, and learns from how the old model's gradient missed the new one's.
func (d *descent) accept(x []float64, value float64, model minimize.Func) {
	predicted, miss, step := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	plain := d.model(predicted, x)
	// What was learned across a kink misleads, and is forgotten.
	plainMiss, curvedMiss := math.Abs(plain-value), math.Abs(plain+d.curvature(nil, x)-value)
	if d.curved = curvedMiss < plainMiss/2; curvedMiss > 2*plainMiss {
		d.directions, d.weights = nil, nil
	}
	d.curvature(predicted, x)
	model(miss, x)
	kernel.Sub(miss, miss, predicted)
	kernel.Sub(step, x, d.x)
	along := kernel.Dot(miss, step)
	kernel.Div(step, step, d.width)
	kernel.Mul(predicted, miss, d.width)
	if math.Abs(along) > 1e-6*dense.Norm(step)*dense.Norm(predicted) {
		d.directions, d.weights = append(d.directions, miss), append(d.weights, 1/along)
	}
	d.x, d.value, d.model = x, value, model
}
