// Package spsa estimates gradients from payoffs alone, by simultaneous perturbation.
package spsa

import (
	"math"
	"math/rand/v2"

	"github.com/tatonne/tatonne/internal/agent/state"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/set"
)

// An Estimator lets any learner learn from payoffs alone. In each round it moves every
// coordinate of the learner's point a little up or down, at random, and plays the
// nearest point of the set. When that round's payoff arrives, however late, its
// excess over the running mean gives an estimate of the gradient (after Bravo,
// Leslie and Mertikopoulos).
//
// The moves are a function of the seed, the player and the round, so an Estimator
// keeps nothing for the rounds that await an answer.
type Estimator struct {
	sets          set.Family
	shape         set.Layout
	seeds         []uint64
	widths        []float64 // for each coordinate, how far it can range
	radii         []float64 // for each coordinate, the size of its latest move
	sizes         []float64 // for each coordinate, the recent size of the action
	means, counts []float64 // for each player, the running mean of its payoffs
	spreads       []float64 // and of their distances from it
	boxes         bool      // each coordinate has a scale of its own
}

// Probes shrink slowly: small ones drown in noise, and large ones cost payoff and
// bias the estimate.
const (
	firstProbe = 0.1 // of a coordinate's scale
	probePower = 0.2 // probes shrink as t to minus this power

	// A bound far beyond the action says nothing of its scale.
	widestScale = 10    // the most that a scale may be, in recent sizes of the action
	finestScale = 1e-15 // and the least, in widths of the set
	sizeMemory  = 32    // in round t, the size is a mean over about t/sizeMemory rounds

	payoffMemory = 8 // the payoffs over which the running mean is taken
	outlying     = 8 // mean distances from it, beyond which a payoff is cut short
)

// New returns the estimator for a family's players. Each player has a seed, and those who
// play against each other need different ones.
func New(sets set.Family, seeds []uint64) *Estimator {
	shape := sets.Layout()
	p := &Estimator{sets: sets, shape: shape, seeds: seeds, widths: make([]float64, shape.Size())}
	dense.Allocate(dense.Of(&p.radii, shape.Size()), dense.Of(&p.sizes, shape.Size()), dense.Of(&p.means, shape.Players()), dense.Of(&p.counts, shape.Players()), dense.Of(&p.spreads, shape.Players()))
	if boxes, ok := sets.(set.Boxes); ok {
		p.boxes = true
		for k := range p.widths {
			p.widths[k] = boxes.Upper[k] - boxes.Lower[k]
		}
		return p
	}
	for i := range shape.Players() {
		widths := shape.Of(p.widths, i)
		width := sets.Member(i).Diameter() / float64(len(widths))
		for k := range widths {
			widths[k] = width
		}
	}
	return p
}

// State passes all that the estimator remembers through c.
func (p *Estimator) State(c *state.Codec) {
	defer c.Leave(c.Enter("spsa"))
	c.Floats("radii", p.radii)
	c.Floats("sizes", p.sizes)
	c.Floats("means", p.means)
	c.Floats("spreads", p.spreads)
	c.Floats("counts", p.counts)
}

// Perturb writes to play the actions for round t, which lie in the sets and near
// the learner's point, center. Call it once for each round, in order.
func (p *Estimator) Perturb(play, center []float64, t int) {
	share, rate := firstProbe*math.Pow(float64(t+1), -probePower), sizeMemory/float64(t+sizeMemory)
	least := max(rate*rate*rate*rate, finestScale) // fades, so that a start at 0 is probed too
	for i := range p.means {
		lo, hi := p.shape.Offset(i), p.shape.Offset(i+1)
		size := 0.0
		if !p.boxes {
			for _, x := range center[lo:hi] {
				size += math.Abs(x) / float64(hi-lo)
			}
		}
		coins := p.coins(i, t)
		for k := lo; k < hi; k++ {
			if p.boxes {
				size = math.Abs(center[k])
			}
			p.sizes[k] += rate * (size - p.sizes[k])
			width := p.width(k, p.sizes[k])
			p.radii[k] = share * min(width, max(widestScale*p.sizes[k], least*width))
			play[k] = center[k] + p.radii[k]*coins.toss()
		}
	}
	p.sets.Project(play, play)
}

// Estimate writes to gradient what a player learns from its payoff in an earlier
// round, and reports whether it learns anything. Each round may be answered once, in any
// order. A payoff that is not finite gives a gradient that is not, and is otherwise ignored.
func (p *Estimator) Estimate(gradient []float64, player, round int, payoff float64) bool {
	excess := payoff
	if payoff*0 == 0 {
		var known bool
		if excess, known = p.excess(player, payoff); !known {
			return false
		}
	}
	coins := p.coins(player, round)
	for k, radius := range p.shape.Of(p.radii, player) {
		gradient[k] = excess * coins.toss()
		if radius > 0 {
			gradient[k] /= radius
		}
	}
	return true
}

// excess returns by how much a payoff exceeds a player's running mean, but no more than
// a few times the usual, so that an outlier does no harm. A lasting change soon
// becomes the usual. The first three payoffs only give the mean and the spread.
func (p *Estimator) excess(player int, payoff float64) (excess float64, known bool) {
	mean, spread, count := &p.means[player], &p.spreads[player], &p.counts[player]
	switch *count = min(*count+1, payoffMemory); *count {
	case 1:
		*mean = payoff
		return 0, false
	case 2:
		*spread = payoff
		return 0, false
	case 3: // one of the three may be an outlier
		low, high := min(*mean, *spread, payoff), max(*mean, *spread, payoff)
		*mean = max(min(*mean, *spread), min(max(*mean, *spread), payoff))
		*spread = min(*mean-low, high-*mean)
		return 0, false
	}
	if excess = payoff - *mean; *spread > 0 {
		excess = max(-outlying**spread, min(excess, outlying**spread))
	}
	*mean += excess / *count
	*spread += (math.Abs(excess) - *spread) / *count
	return excess, true
}

// Scales returns how far each coordinate of a starting point is likely to range.
func (p *Estimator) Scales(start []float64) []float64 {
	scales := make([]float64, len(start))
	for i := range p.means {
		for k := p.shape.Offset(i); k < p.shape.Offset(i+1); k++ {
			size := math.Abs(start[k])
			if !p.boxes {
				size = dense.Norm(p.shape.Of(start, i))
			}
			scales[k] = p.width(k, size)
		}
	}
	return scales
}

// width returns how far coordinate k can range or, if that has no bound, the size of
// the action.
func (p *Estimator) width(k int, size float64) float64 {
	if math.IsInf(p.widths[k], 1) {
		return max(size, 1)
	}
	return p.widths[k]
}

// coins yields the signs of one player's moves in one round.
type coins struct {
	source rand.PCG
	bits   uint64
	left   int
}

func (p *Estimator) coins(player, round int) coins {
	var c coins
	c.source.Seed(p.seeds[player], uint64(round))
	key := c.source.Uint64()
	c.source.Seed(key, 0)
	return c
}

func (c *coins) toss() float64 {
	if c.left == 0 {
		c.bits, c.left = c.source.Uint64(), 64
	}
	sign := float64(c.bits&1)*2 - 1
	c.bits, c.left = c.bits>>1, c.left-1
	return sign
}
