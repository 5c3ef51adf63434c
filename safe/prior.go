package safe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/internal/agent/filter"
	"github.com/tatonne/tatonne/internal/agent/limit"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// measure chooses the units of the readings, and states the declaration in them.
// Those units last for as long as what is learned in them.
func (p *Plan) measure(d declaration) error {
	n := len(d.upper)
	p.references, p.units = d.references(), slices.Repeat([]float64{1}, n)
	p.prior = &limit.Prior{Dim: p.space.Size(), Features: p.space.Size(), Rows: n, Inexact: d.exact == nil, Risk: d.risk, Norms: d.norms(p.space.Scale)}
	if err := p.bound(d); err != nil {
		return err
	}
	prior, noise, grain := p.prior, make([]float64, n), make([]float64, n)
	for k, norm := range prior.Norms {
		grain[k] = 8 * limit.ULP * (d.terms(k) + math.Abs(p.references[k]))
		noise[k] = max(d.noise[k], leastNoise*prior.Ball*norm, grain[k])
	}
	if prior.Noise = slices.Max(noise); d.mixed {
		floats.ScaleTo(p.units, 1/prior.Noise, noise)
	}
	kernel.Div(grain, grain, p.units)
	kernel.Div(prior.Norms, prior.Norms, p.units)
	prior.Grain, prior.RowNorm = slices.Max(grain), slices.Max(prior.Norms)
	if scales := []float64{prior.Ball, prior.RowNorm, prior.Ball * prior.RowNorm}; !(floats.Min(scales) >= 1e-50 && max(floats.Max(scales), prior.Noise) <= 1e50) {
		return param.Errorf("row_norm", "the distance that is safe for certain (%.3g), row_norm, their product and the noise must lie between 1e-50 and 1e50; change the units, or give a smaller radius", prior.Ball)
	}
	p.allow(d)
	if prior.Unit = p.unit; prior.Inexact {
		prior.Features++
	}
	return p.bound(d)
}

// allow states the declared drift and curvature. One that is left out beside the other
// is bounded by nothing but the slopes, or for drift is left to the tracker.
func (p *Plan) allow(d declaration) {
	prior, n := p.prior, len(d.upper)
	if !moves(d.drift) && !moves(d.curvature) {
		prior.Constant = d.drift != nil && d.curvature != nil
		return
	}
	prior.Drift, prior.Curvature = make([]float64, n), slices.Repeat([]float64{math.MaxFloat64}, n)
	if d.drift != nil {
		kernel.Div(prior.Drift, d.drift, p.units)
	}
	for k, curvature := range d.curvature {
		prior.Curvature[k] = curvature * math.Pow(slices.Max(p.space.Scale), 2) / p.units[k]
	}
}

func moves(bounds []float64) bool { return bounds != nil && slices.Max(bounds) > 0 }

// bound fills in what follows from the limits and the known set, which may change
// while an agent lives.
func (p *Plan) bound(d declaration) (err error) {
	prior := p.prior
	if prior.Limits, err = d.limits(p.references, p.units); err != nil {
		return err
	}
	p.declared, prior.Radius = d, d.radius/slices.Min(p.space.Scale)
	if d.radius == 0 {
		prior.Radius = p.space.Diameter()
	}
	prior.Ball = prior.Radius
	for _, l := range prior.Limits {
		prior.Ball = min(prior.Ball, l.Slack/prior.Norms[l.Sensor])
	}
	p.center, p.unit = filter.PlaceProbes(p.space.Frame, prior.Ball)
	return p.span(p.space.Known)
}

// span finds how far actions range within a known set.
func (p *Plan) span(known set.Set) error {
	if p.radius = p.declared.radius; p.radius == 0 {
		if known == nil || math.IsInf(known.Diameter(), 0) {
			return param.Errorf("radius", "missing; say how far from the baseline a safe action can be, or give a bounded set")
		}
		p.radius = known.Diameter()
	}
	if p.extent = known; known == nil || !(known.Diameter() <= 2*p.radius) {
		p.extent = set.Ball{Center: p.declared.baseline, Radius: p.radius}
	}
	return nil
}
