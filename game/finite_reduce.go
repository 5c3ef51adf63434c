package game

import (
	"slices"

	"github.com/tatonne/tatonne/set"
)

// Normalized returns a game with the same equilibria and payoffs in [−1, 0]:
// the shortfall from a best reply, over the player's range. Neither a large
// constant nor one ruinous outcome then drowns the differences that matter.
func (g *Finite) Normalized() *Finite {
	h := &Finite{shape: g.shape, names: g.names}
	for p, table := range g.payoffs {
		stride := g.stride(p)
		scaled, span := make([]float64, len(table)), stride*g.count(p)
		for base := 0; base < len(table) && g.ranges[p] > 0; base += span {
			for first := base; first < base+stride; first++ {
				best := table[first]
				for c := first; c < base+span; c += stride {
					best = max(best, table[c])
				}
				for c := first; c < base+span; c += stride {
					scaled[c] = (table[c] - best) / g.ranges[p]
				}
			}
		}
		h.payoffs, h.ranges = append(h.payoffs, scaled), append(h.ranges, -slices.Min(scaled))
	}
	return h
}

// PureEquilibrium returns the first equilibrium in which no player mixes, or nil
// if there is none.
func (g *Finite) PureEquilibrium() []float64 {
	shortfalls := g.Normalized().payoffs
	for cell := range shortfalls[0] {
		if slices.ContainsFunc(shortfalls, func(table []float64) bool { return table[cell] < 0 }) {
			continue
		}
		x := make([]float64, g.shape.Size())
		for p := range shortfalls {
			g.shape.Of(x, p)[cell%g.count(p)] = 1
			cell /= g.count(p)
		}
		return x
	}
	return nil
}

// Undominated returns the game that is left when weakly dominated strategies are
// removed in turn, and the coordinate in g of each strategy that is left. Its
// equilibria are equilibria of g.
func (g *Finite) Undominated() (rest *Finite, kept []int) {
	kept = make([]int, g.shape.Size())
	for k := range kept {
		kept[k] = k
	}
	players := len(g.payoffs)
	for p, idle := 0, 0; idle < players; p, idle = (p+1)%players, idle+1 {
		if survivors := g.survivors(p); len(survivors) < g.count(p) {
			own := g.shape.Offset(p)
			for k, s := range survivors {
				kept[own+k] = kept[own+s]
			}
			kept = slices.Delete(kept, own+len(survivors), own+g.count(p))
			g, idle = g.restricted(p, survivors), 0
		}
	}
	return g, kept
}

// stride returns the distance in a table between one player's strategies.
func (g *Finite) stride(p int) int {
	stride := 1
	for q := range p {
		stride *= g.count(q)
	}
	return stride
}

// pick returns the part of a table in which player p plays one of the strategies.
func (g *Finite) pick(table []float64, p int, strategies ...int) []float64 {
	stride := g.stride(p)
	part := make([]float64, 0, len(table)/g.count(p)*len(strategies))
	for slab := range slices.Chunk(table, stride*g.count(p)) {
		for _, s := range strategies {
			part = append(part, slab[s*stride:][:stride]...)
		}
	}
	return part
}

// survivors returns those of p's strategies that no other matches in every case.
// Of equal strategies it keeps the first.
func (g *Finite) survivors(p int) []int {
	rows := make([][]float64, g.count(p))
	covers := func(r, s int) bool {
		return slices.EqualFunc(rows[r], rows[s], func(a, b float64) bool { return a >= b })
	}
	var survivors []int
	for s := range rows {
		rows[s] = g.pick(g.payoffs[p], p, s)
		if !slices.ContainsFunc(survivors, func(r int) bool { return covers(r, s) }) {
			survivors = append(slices.DeleteFunc(survivors, func(r int) bool { return covers(s, r) }), s)
		}
	}
	return survivors
}

// restricted returns the game in which p has only some of its strategies.
func (g *Finite) restricted(p int, strategies []int) *Finite {
	h, counts := &Finite{names: g.names}, make([]int, len(g.payoffs))
	for q, table := range g.payoffs {
		table, counts[q] = g.pick(table, p, strategies...), g.count(q)
		h.payoffs, h.ranges = append(h.payoffs, table), append(h.ranges, slices.Max(table)-slices.Min(table))
	}
	counts[p] = len(strategies)
	h.shape = set.Ragged(counts)
	return h
}
