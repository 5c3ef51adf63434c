package learn

import (
	"math"
	"math/rand/v2"

	"github.com/tatonne/tatonne/set"
)

// A Prober lets any learner learn from payoffs alone. In each round it moves every
// coordinate of the learner's point a little up or down, at random, and plays the
// nearest point of the set. When that round's payoff arrives, however late, its
// excess over the running mean gives an estimate of the gradient (after Bravo,
// Leslie and Mertikopoulos).
//
// The moves are a function of the seed, the player and the round, so a Prober
// keeps nothing for the rounds that await an answer.
type Prober struct {
	sets    set.Family
	shape   set.Layout
	seed    uint64
	widths  []float64 // for each coordinate, how far it can range
	state   []float64
	radii   []float64 // for each coordinate, the size of its latest move
	sizes   []float64 // for each coordinate, the recent size of the action
	payoffs []runningMean
	boxes   bool
}

type runningMean struct{ value, count float64 }

// NewProber returns the prober for a family's players. Probers that play against
// each other need different seeds.
func NewProber(sets set.Family, seed uint64) *Prober {
	shape := sets.Layout()
	size, n := shape.Size(), shape.Players()
	p := &Prober{
		sets: sets, shape: shape, seed: seed,
		widths: make([]float64, size), state: make([]float64, 2*size+words[runningMean]()*n),
	}
	a := arena(p.state)
	p.radii, p.sizes, p.payoffs = a.vector(size), a.vector(size), records[runningMean](&a, n)
	if boxes, ok := sets.(set.Boxes); ok {
		p.boxes = true
		for k := range p.widths {
			p.widths[k] = boxes.Upper[k] - boxes.Lower[k]
		}
		return p
	}
	for i := range n {
		widths := shape.Of(p.widths, i)
		width := sets.Member(i).Diameter() / float64(len(widths))
		for k := range widths {
			widths[k] = width
		}
	}
	return p
}

// State returns the prober's whole memory, as [Stateful] does for a learner.
func (p *Prober) State() []float64 { return p.state }

// Perturb writes to play the actions for round t, which lie in the sets and near
// the learner's point, center. Call it once for each round, in order.
func (p *Prober) Perturb(play, center []float64, t int) {
	// Probes shrink slowly: small ones drown in noise, and large ones cost payoff
	// and bias the estimate.
	share, rate := 0.1*math.Pow(float64(t+1), -0.2), 32/float64(t+32)
	for i := range p.payoffs {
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
			// A bound far beyond the action says nothing of its scale.
			p.sizes[k] += rate * (size - p.sizes[k])
			least := p.widths[k] * max(rate*rate*rate*rate, 1e-15)
			p.radii[k] = share * min(p.widths[k], max(10*p.sizes[k], least))
			play[k] = center[k] + p.radii[k]*coins.toss()
		}
	}
	p.sets.Project(play, play)
}

// Estimate writes to gradient what a player learns from its payoff in an earlier
// round. Each round may be answered once, in any order. A payoff that is not finite
// gives a gradient that is not, and is otherwise ignored.
func (p *Prober) Estimate(gradient []float64, player, round int, payoff float64) {
	mean := &p.payoffs[player]
	excess := payoff - mean.value
	if finite(excess) {
		mean.count = min(mean.count+1, 8)
		mean.value += excess / mean.count
		if mean.count == 1 {
			excess = 0 // there was nothing to compare it with
		}
	}
	coins := p.coins(player, round)
	for k, radius := range p.shape.Of(p.radii, player) {
		gradient[k] = excess * coins.toss()
		if radius > 0 {
			gradient[k] /= radius
		}
	}
}

// coins yields the signs of one player's moves in one round.
type coins struct {
	source rand.PCG
	bits   uint64
	left   int
}

func (p *Prober) coins(player, round int) coins {
	var c coins
	c.source.Seed(p.seed, uint64(round))
	key := c.source.Uint64()
	c.source.Seed(key, uint64(player))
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
