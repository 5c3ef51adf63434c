package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/model/reply"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// An examination certifies points of one round of a game. Its points are those of the
// smooth game's inequality: the profile, any weights of kinks, and the prices.
// It serves one goroutine.
type examination struct {
	*inequality
	*study
	judge    *Judge
	original *problem.Problem
	profile  int           // the length of the players' part of a point
	replies  *reply.Search // nil unless better replies are to be sought by the payoffs
	noise    float64       // as in [Play]
	began    []float64     // the first profile of a run, or nil
}

func (j *Judge) examine(round int) (*examination, error) {
	s := j.study()
	p, err := newInequality(s.smooth, round)
	if err != nil {
		return nil, err
	}
	e := &examination{inequality: p, study: s, judge: j, original: j.game, profile: s.bounds.Size()}
	// Newton's method can take a kink that is left for a steep slope.
	if j.game.Paid && (!s.concave || s.smooth.Kinked) {
		e.replies = reply.New(j.game, round, j.game.Sets().Bounds())
	}
	return e, nil
}

// embed returns a point with the weight of each kink on the side where it stands.
func (e *examination) embed(at Point) []float64 {
	if e.size == e.profile && e.poles == nil {
		return at.Actions
	}
	x := e.vector()
	copy(x, at.Actions)
	copy(x[e.actions:], at.Prices)
	e.reweigh(x)
	return x
}

// reweigh makes x a point of the smooth game after its profile has been set.
func (e *examination) reweigh(x []float64) {
	const nesting = 4
	for _, j := range e.poles {
		x[j] = max(x[j], besidePole)
	}
	for k := 0; k < nesting && e.actions > e.profile; k++ {
		v := e.vector()
		e.field(v, x)
		for _, b := range e.families {
			for i := 0; b.Lo >= e.profile && i < b.Sets.Layout().Players(); i++ {
				weights, leads := b.Sets.Layout().Of(x[b.Lo:], i), b.Sets.Layout().Of(v[b.Lo:], i)
				clear(weights)
				if len(leads) > 1 || leads[0] > 0 {
					weights[max(slices.Index(leads, slices.Max(leads)), 0)] = 1
				}
			}
		}
	}
}

// pointOf is the reverse of embed.
func (e *examination) pointOf(x []float64) Point {
	at := Point{Actions: x[:e.profile:e.profile], Round: e.round}
	if e.poles != nil {
		at.Actions = slices.Clone(at.Actions)
	}
	for _, j := range e.poles {
		if x[j] <= besidePole {
			at.Actions[j] = 0
		}
	}
	if e.size > e.actions {
		at.Prices = x[e.actions:]
	}
	return at
}

// near is the relative distance beyond which the nearest equilibrium needs no close look.
const near = 0.1

const stopped = "the measurement was stopped"

// certify returns the certificate of x, and the stationary point that it measured from, if any.
func (e *examination) certify(ctx context.Context, x []float64) (Certificate, *stationary, error) {
	v := e.vector()
	if !e.field(v, x) {
		return Certificate{}, nil, e.undefined(v)
	}
	c := Certificate{Relative: math.NaN(), Final: math.NaN()}
	if ctx.Err() != nil {
		c.Gap, c.Reason = e.gapAt(x, v, nil), stopped
		return c, nil, nil //nolint:nilerr // to be stopped is a verdict, not a failure
	}
	found, failure := e.nearest(ctx, x)
	if found != nil {
		c.Relative = e.measure(ctx, &c, x, v, found)
	}
	c.Gap = e.gapAt(x, v, found)
	switch {
	case e.replies != nil:
		e.seekDeviation(ctx, &c, x, found)
	case e.concave:
		c.Basis = Concave
	case e.original.Formulas == nil: // a formula's field was given as such, and so has no payoffs to be concave
		shape := e.curvatureAt(x, v)
		if c.Stationary = shape != concave; shape == plateau {
			c.Relative, failure = math.NaN(), "a gradient is 0 here and rises farther off, as happens where it underflows"
		}
	}
	if ctx.Err() != nil {
		c.Relative, failure = math.NaN(), stopped
	}
	if c.Final = c.Relative; math.IsNaN(c.Relative) {
		c.Reason, found = cmp.Or(failure, c.Reason), nil
	}
	return c, found, nil
}

// measure returns the relative distance from x, where the field is v, to a stationary
// point, with all that may still be wrong in that point.
func (e *examination) measure(ctx context.Context, c *Certificate, x, v []float64, found *stationary) float64 {
	relative := found.distance(x)
	if found.sizes != nil && relative < 100*DefaultTolerance {
		found = found.atRounding()
		relative = found.distance(x)
	}
	relative = max(relative, e.violation(x)) + found.left
	if found.newton == nil {
		return min(relative, 1)
	}
	relative = max(relative, found.priceError(x, e.profile))
	// Where payoffs are flat, this is the cruder estimate, so it only overrules a gross error.
	if least := e.lineSearchError(x, v); least > 1000*relative {
		relative = least
	}
	if relative < near {
		if doubt := found.uncertainty(ctx); doubt > relative {
			if relative = doubt; doubt > DefaultTolerance {
				c.Reason = fmt.Sprintf("the game is so ill-conditioned that rounding alone leaves its equilibrium uncertain by %.1g", doubt)
			}
		}
	}
	return min(relative, 1)
}

// gapAt returns [Certificate.Gap] as far as the slopes show it. At a jump it looks no farther.
// On a kink any subgradient gives a bound, so it takes the stationary point's if that is better.
func (e *examination) gapAt(x, v []float64, found *stationary) float64 {
	if found == nil || found.newton == nil {
		return e.gapWithin(e.inequality, x, v, nil)
	}
	if e.actions == e.profile {
		return e.gapWithin(found.newton.inequality, x, v, found)
	}
	least, y, slopes := math.Inf(1), slices.Clone(x), e.vector()
	for _, weighted := range [...][]float64{x, found.z} {
		copy(y[e.profile:e.actions], weighted[e.profile:])
		e.field(slopes, y)
		clear(slopes[e.profile:e.actions])
		least = min(least, e.smooth.Overstatement(e.original, y, e.round)+e.gapWithin(found.newton.inequality, y, slopes, found))
	}
	return least
}

// gapWithin returns the gap over the sets of p, with what the constraints add.
func (e *examination) gapWithin(p *inequality, x, v []float64, found *stationary) (gap float64) {
	for k := e.actions; k < e.size; k++ {
		// A violation counts even while its price is still 0.
		price := x[k]
		if v[k] > 0 && found != nil {
			price = max(price, found.z[k], found.newton.rate[k]*v[k])
		}
		gap += math.Abs(price * v[k])
	}
	return gap + p.finiteGap(v, x)
}

// worst returns the greatest relative distance in a stretch of play, given the stationary
// point nearest to its end.
func (e *examination) worst(ctx context.Context, play Play, found *stationary) float64 {
	type sample struct {
		Point
		distance float64
	}
	if found.sizes == nil && play.Stretch != nil {
		found.sizes = e.sizes(found.z)
	}
	var samples []sample
	for _, at := range play.Stretch {
		if len(at.Actions) == e.profile && kernel.Finite(at.Actions) {
			if len(at.Prices) != e.prices() {
				at.Prices = play.End.Prices
			}
			samples = append(samples, sample{at, min(found.distance(at.Actions), 1)})
		}
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(b.distance, a.distance) })
	// Play may have drifted along a set of equilibria, or followed one that moves.
	worst := found.distance(play.End.Actions)
	for _, s := range samples {
		if s.distance <= worst && !e.original.Varies {
			break
		}
		if worst > near || s.distance < 1.5*worst && !e.original.Varies {
			return max(worst, s.distance)
		}
		own := e.distanceOf(ctx, s.Point)
		if own > 0.9*s.distance && !e.original.Varies || math.IsNaN(own) {
			return max(worst, s.distance)
		}
		worst = max(worst, own)
	}
	return min(worst, 1)
}

// distanceOf returns the relative distance from a point of any round to its own nearest
// stationary point, or NaN.
func (e *examination) distanceOf(ctx context.Context, at Point) float64 {
	if noise := e.noise; e.original.Varies {
		var err error
		if e, err = e.judge.examine(at.Round); err != nil {
			return math.NaN()
		}
		e.noise = noise
	}
	found, _ := e.nearest(ctx, e.embed(at))
	if found == nil {
		return math.NaN()
	}
	return min(found.distance(at.Actions), 1)
}
