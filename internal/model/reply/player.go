// Package reply searches a player's set for a better reply by the payoffs themselves,
// while its rivals stand still. It needs no gradients, so ends and jumps count.
package reply

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A player is the problem of one player, with the state of a search on it.
type player struct {
	action, size []float64 // size is a large change in each coordinate
	lower, upper []float64 // finite bounds that hold its set

	payoff  func(y []float64) float64 // NaN where it is undefined
	region  *region                   // nil without constraints
	project func(y []float64)         // nil if the set is the whole box
	// enclose bounds the payoff, and each of its slopes, over a box. It may be nil.
	enclose func(least, most, lower, upper []float64) (ceiling float64)

	effort  int // the evaluations that are left
	stopped <-chan struct{}
	stake   float64 // see [player.measureStake]
	best    point
	curved  bool // the payoff was seen not to be concave
	trial   []float64
	cuts    cuts
}

// A point is an action with its payoff.
type point struct {
	y     []float64
	value float64
}

func (p *player) confine(y []float64) {
	if kernel.Clip(y, y, p.lower, p.upper); p.project != nil {
		p.project(y)
	}
}

// evaluate moves y into the set, and returns its payoff, or −Inf if it has none.
func (p *player) evaluate(y []float64) float64 {
	p.confine(y)
	p.spend(1)
	if p.region != nil && !p.region.holds(y) {
		return math.Inf(-1)
	}
	value := p.payoff(y)
	if math.IsNaN(value) || math.IsInf(value, 1) {
		return math.Inf(-1)
	}
	if value > p.best.value {
		p.best.y, p.best.value = append(p.best.y[:0], y...), value
	}
	return value
}

// spend uses up so many evaluations, or all that are left if the search has been stopped.
func (p *player) spend(evaluations int) {
	if p.effort -= evaluations; (p.effort%16 == 0 || evaluations > 1) && p.isStopped() {
		p.effort = min(p.effort, 0)
	}
}

func (p *player) isStopped() bool {
	select {
	case <-p.stopped:
		return true
	default:
		return false
	}
}

func (p *player) pointAt(y []float64) point {
	y = slices.Clone(y)
	return point{y, p.evaluate(y)}
}

// measureStake returns how much the payoff typically changes when a coordinate moves by its
// size. It is a median, so that one ruinous action does not set the scale.
func (p *player) measureStake(here point) float64 {
	var changes []float64
	for k := 0; k < len(here.y); k += 1 + len(here.y)/8 {
		for _, share := range [...]float64{-1, -0.5, 0.5, 1} {
			copy(p.trial, here.y)
			p.trial[k] += share * p.size[k]
			if p.confine(p.trial); math.Abs(p.trial[k]-here.y[k]) < p.size[k]/100 {
				continue // it stands all but on a bound
			}
			if change := math.Abs(p.payoff(p.trial) - here.value); change > 0 && !math.IsInf(change, 0) {
				changes = append(changes, change)
			}
		}
	}
	if len(changes) == 0 {
		return 0
	}
	slices.Sort(changes)
	return changes[(len(changes)-1)/2]
}

// onSpike reports whether a move in the last digits, either way, loses most of the stake.
func (p *player) onSpike(here point) bool {
	for k := 0; k < len(here.y) && p.stake > 0; k += 1 + len(here.y)/8 {
		falls := func(way float64) bool {
			copy(p.trial, here.y)
			p.trial[k] += way * hair(p.size[k], here.y[k]) / 1000
			p.confine(p.trial)
			return here.value-p.payoff(p.trial) > p.stake/2
		}
		if p.project == nil && falls(1) && falls(-1) {
			return true
		}
	}
	return false
}

// explore climbs from the action, and then from other starts. It spends the second half of
// its effort on hops from the best point.
func (p *player) explore(here point) {
	n := len(here.y)
	if n == 1 {
		p.scan(p.axis(here.y, 0), &point{slices.Clone(here.y), here.value}, min(p.effort, 2000))
		return
	}
	random, half := rand.New(rand.NewPCG(1, 2)), p.effort/2
	samples := min(max(half/(60*n), 24), 400)
	p.effort -= half
	// Doing nothing, or everything, takes all coordinates at once: try that first.
	starts := [][]float64{here.y, make([]float64, n), p.upper, p.lower}
	for _, start := range starts[1:] {
		from := point{slices.Clone(here.y), here.value}
		p.scan(p.through(here.y, p.pointAt(start).y), &from, samples)
	}
	for k := 0; p.effort > 0; k++ {
		switch {
		case k < len(starts):
			p.climb(p.pointAt(starts[k]), samples, random)
		case k%n == 0:
			p.climb(p.sample(random), samples/4+16, random)
		default: // which is far cheaper, and does as well where the payoff is smooth
			p.follow(p.sample(random), thorough)
		}
	}
	p.effort += half
	p.hop(random)
}

// sample returns the best of a few random actions, from the whole set or from where
// actions are about their present size.
func (p *player) sample(random *rand.Rand) point {
	best, near := point{slices.Clone(p.action), math.Inf(-1)}, random.IntN(2) == 0
	for range 1 + random.IntN(40) {
		for k := range p.trial {
			lower, upper := p.lower[k], p.upper[k]
			if near {
				lower, upper = max(lower, p.action[k]-3*p.size[k]), min(upper, p.action[k]+3*p.size[k])
			}
			p.trial[k] = lower + (upper-lower)*(1.2*random.Float64()-0.1) // often on a bound
		}
		if value := p.evaluate(p.trial); value > best.value {
			best.value = value
			copy(best.y, p.trial)
		}
	}
	return best
}

// climb takes the best point on one line after another: along each coordinate, along
// diagonals, which follow ridges and keep sums, and on in the way that it has come.
func (p *player) climb(at point, samples int, random *rand.Rand) {
	n := len(at.y)
	for range 4 {
		before := point{slices.Clone(at.y), at.value}
		for _, k := range random.Perm(n) {
			p.scan(p.axis(at.y, k), &at, samples)
		}
		for range n {
			way, j := slices.Clone(at.y), random.IntN(n)
			k := (j + 1 + random.IntN(n-1)) % n
			way[j] += p.size[j]
			way[k] += [...]float64{p.size[j], -p.size[j], p.size[k] * random.NormFloat64()}[random.IntN(3)]
			p.scan(p.through(at.y, way), &at, samples/2)
		}
		if !(at.value > before.value) || p.effort <= 0 {
			return
		}
		p.scan(p.through(at.y, before.y), &at, samples/2)
	}
}

// polish takes the best point to the top of its hill, or the edge of its step.
func (p *player) polish() {
	for k := range min(len(p.action), 16) {
		place, way := p.ledge(point{slices.Clone(p.best.y), p.best.value}, k)
		if y := slices.Clone(p.best.y); way != 0 && math.Abs(place-y[k]) < hair(p.size[k], place) {
			y[k] = place
			if short := p.pointAt(y); !math.IsInf(short.value, -1) {
				p.best = short
			}
		}
	}
}
