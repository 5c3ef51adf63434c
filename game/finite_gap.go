package game

import (
	"cmp"
	"math"
	"slices"

	"github.com/tatonne/tatonne/set"
)

// Gap returns what the players together could gain by each deviating alone, and the
// relative gap: the most probability that a player puts on worse strategies. Each counts
// by its shortfall from a better one, over what is at stake between the two, which is the
// expected size of the difference in their payoffs. So a strategy that nobody plays, however
// ruinous, sets no scale.
func (g *Finite) Gap(x []float64, t int) (gap, relative float64) {
	const rivals = 8 // the best strategies, against which each is held
	v := make([]float64, len(x))
	g.Normalized().Gradient(v, x, t)
	for p, spread := range g.ranges {
		mix, values := g.shape.Of(x, p), g.shape.Of(v, p)
		gap += spread * set.Simplex{N: len(mix), Total: 1}.Gap(values, mix)
		order := make([]int, len(mix))
		for k := range order {
			order[k] = k
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
		chances, misplaced := g.chances(x, p), 0.0
		for rank, a := range order {
			worst := 0.0
			for _, b := range order[:min(rank, rivals)] {
				if mix[a] > 0 {
					worst = max(worst, g.shortfall(p, a, b, chances))
				}
			}
			misplaced += mix[a] * worst
		}
		relative = max(relative, misplaced)
	}
	return gap, relative
}

// chances returns the probability of each choice of strategies by all players but p.
func (g *Finite) chances(x []float64, p int) []float64 {
	chances := []float64{1}
	for q := range g.payoffs {
		if q == p {
			continue
		}
		next := make([]float64, 0, len(chances)*g.count(q))
		for _, share := range g.shape.Of(x, q) {
			for _, chance := range chances {
				next = append(next, chance*share)
			}
		}
		chances = next
	}
	return chances
}

// shortfall returns how much less player p expects from strategy a than from b, over what
// is at stake. That is at least the least difference that the two can make, since two
// strategies may tie against all that the others still play.
func (g *Finite) shortfall(p, a, b int, chances []float64) float64 {
	table, stride := g.payoffs[p], g.stride(p)
	lead, stake, least := 0.0, 0.0, math.Inf(1)
	for base := 0; base < len(table); base += stride * g.count(p) {
		better, worse := table[base+b*stride:][:stride], table[base+a*stride:][:stride]
		for k, chance := range chances[:stride] {
			difference := better[k] - worse[k]
			size := math.Abs(difference)
			if lead, stake = lead+chance*difference, stake+chance*size; 0 < size && size < least {
				least = size
			}
		}
		chances = chances[stride:]
	}
	return lead / max(stake, least)
}
