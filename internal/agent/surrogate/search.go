// Package surrogate opens play from payoffs alone. It fits a quadratic to every payoff
// heard, and climbs that within a trust region, which finds the neighbourhood of an
// optimum in few rounds. The learner and its probes then take over, since they cost
// less, follow a payoff that changes, and do not mistake a rival's moves for their own.
package surrogate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// MaxSize is the most coordinates for which a search is worth its cost.
const MaxSize = 16

// Lengths are in each coordinate's scale.
const (
	firstRadius = 0.15 // of the trials about the centre
	trialCost   = 1.5  // they shrink until one loses so many standard deviations of noise
	shrinkage   = 0.25 // but by no more than this share for as many payoffs as coordinates
	trustRadius = 0.15 // the farthest that a fit moves the centre, as a root mean square
	damping     = 0.3  // the share of the mean curvature that is added in every direction
)

// A Search is one player's opening.
type Search struct {
	set  set.Set
	seed uint64

	center, scales []float64
	radius         float64 // of the trials, in scales
	doubt          doubt
	curvature      []float64 // of the payoff along each coordinate, or 0 if unknown

	trials  []float64 // the action of each round so far
	samples []float64 // each an action and its payoff
	heard   int       // the payoffs, undefined ones too
	fitted  int       // those that the centre allows for
	closed  bool      // it plays no more trials
}

// New returns a search from start. The scales say how far each coordinate may range.
func New(s set.Set, start, scales []float64, seed uint64) *Search {
	return &Search{
		set: s, seed: seed, center: slices.Clone(start), scales: slices.Clone(scales),
		radius: firstRadius, doubt: firstDoubt, curvature: make([]float64, len(start)),
	}
}

// State passes all that the search remembers through c.
func (s *Search) State(c *state.Codec) {
	c.Floats("center", s.center)
	c.Floats("scales", s.scales)
	c.Float("radius", &s.radius)
	c.Floats("doubt", s.doubt[:])
	c.Floats("curvature", s.curvature)
	c.List("trials", &s.trials, len(s.center))
	c.List("samples", &s.samples, len(s.center)+1)
	c.Int("heard", &s.heard)
	c.Int("fitted", &s.fitted)
	c.Bool("closed", &s.closed)
	c.Check("samples", s.Samples() <= 2*s.budget() && kernel.Finite(s.samples) && kernel.Finite(s.center) && kernel.Finite(s.scales) && s.radius <= 1)
}

// budget is the payoffs after which the search ends.
func (s *Search) budget() int { return 20 + 12*len(s.center) }

// Samples returns the number of payoffs that the model has.
func (s *Search) Samples() int { return len(s.samples) / (len(s.center) + 1) }

// Curvature returns the size of the payoff's second derivative along each coordinate,
// or zeros if the model has found none.
func (s *Search) Curvature() []float64 { return s.curvature }

// Move puts the centre at x.
func (s *Search) Move(x []float64) { copy(s.center, x) }

// Center writes to x the best point so far, given all that has been heard.
func (s *Search) Center(x []float64) {
	const fewest = 4 // among fewer payoffs, none can be told for an outlier
	if fresh := s.heard - s.fitted; s.heard >= fewest && fresh > s.fitted/16 {
		s.improve(fresh)
		s.fitted = s.heard
	}
	s.set.Project(x, s.center) // the set may have changed
}

// Try writes to x the trial of round t, unless the search has had its last. Call it for
// rounds 0, 1, 2 and so on, each followed by Played.
func (s *Search) Try(x []float64, t int) {
	const patience = 8 // budgets of rounds, if payoffs are late or lost
	if s.closed = s.closed || s.heard >= s.budget() || t >= patience*s.budget() || t != s.Rounds(); s.closed {
		return
	}
	var source rand.PCG
	source.Seed(s.seed, ^uint64(t))
	source.Seed(source.Uint64(), 0)
	// Of a few random corners, take the one least like the latest trials.
	const candidates = 8
	n, best, least := len(x), uint64(0), math.Inf(1)
	for range candidates {
		signs, overlap := source.Uint64(), 0.0
		for trial := range slices.Chunk(s.trials[max(t-n, 0)*n:], n) {
			dot := 0.0
			for k, scale := range s.scales {
				if scale > 0 {
					dot += (float64(signs>>k&1)*2 - 1) * (trial[k] - s.center[k]) / scale
				}
			}
			overlap += dot * (dot + s.radius)
		}
		if overlap < least {
			best, least = signs, overlap
		}
	}
	for k, scale := range s.scales {
		x[k] = s.center[k] + (float64(best>>k&1)*2-1)*s.radius*scale
	}
	s.set.Project(x, x)
}

// Played records the action of the trial that Try began.
func (s *Search) Played(x []float64) {
	if !s.closed {
		s.trials = append(s.trials, x...)
	}
}

// Rounds returns the number of trials so far.
func (s *Search) Rounds() int { return len(s.trials) / len(s.center) }

// Awaits reports whether a round was a trial.
func (s *Search) Awaits(round int) bool { return round < s.Rounds() }

// Trial returns the action of a round that was a trial.
func (s *Search) Trial(round int) []float64 { return s.trials[round*len(s.center):][:len(s.center)] }

// Observe takes the payoff of an action.
func (s *Search) Observe(action []float64, payoff float64) {
	if s.heard++; payoff*0 == 0 && s.Samples() < 2*s.budget() {
		s.samples = append(append(s.samples, action...), payoff)
	}
}

// Room returns how many payoffs from a log the search can use, and still have trials left.
func (s *Search) Room() int { return max(s.budget()/2-s.heard, 0) }

// improve fits the model, and moves the centre up it. So many payoffs are new.
func (s *Search) improve(fresh int) {
	f := fits.Get().(*fit)
	defer fits.Put(f)
	unit := 0.0
	if 2*s.Samples() > s.heard {
		unit = f.load(s.samples, s.center, s.scales)
	}
	if !(unit > 0 && unit*0 == 0) {
		s.closed = true // the ground is flat or undefined, and the learner can search it
		return
	}
	if !f.solve(&s.doubt) {
		return
	}
	mean, n := f.curvature(), len(s.center)
	for k, scale := range s.scales {
		if scale > 0 {
			s.curvature[k] = max(-f.hessian[k*n+k], mean/2) * unit / scale / scale
		}
	}
	// Trials need cost no more than a few times the noise.
	wanted := math.Sqrt(2 * trialCost * f.noise / (mean * float64(n)))
	if s.Samples() > 2*n && wanted > 0 {
		s.radius = min(max(wanted, s.radius*math.Pow(1-shrinkage/float64(n), float64(fresh))), firstRadius)
	}
	s.climb(f, damping*mean, trustRadius*min(1, float64(s.Samples())/float64(2*n)))
}

// climb moves the centre up the model by projected gradient ascent, less drag·|move|²/2,
// until it settles or has gone the given root mean square distance.
func (s *Search) climb(f *fit, drag, distance float64) {
	const steps = 60
	n := len(s.center)
	f.work = resize(f.work, 3*n)
	clear(f.work)
	u, gradient, x := f.work[:n], f.work[n:2*n], f.work[2*n:]
	distance *= math.Sqrt(float64(n))
	rate := 1 / max(kernel.Norm(f.hessian)+drag, 8*kernel.Norm(f.slope)/distance)
	if copy(x, s.center); rate*0 != 0 {
		return
	}
	for step := 0; step < steps && kernel.Norm(u) < distance; step++ {
		kernel.MatVec(gradient, f.hessian, u)
		for k, scale := range s.scales {
			x[k] += rate * scale * (f.slope[k] + gradient[k] - drag*u[k])
		}
		s.set.Project(x, x)
		for k, scale := range s.scales {
			if scale > 0 {
				u[k] = (x[k] - s.center[k]) / scale
			}
		}
	}
	copy(s.center, x)
}
