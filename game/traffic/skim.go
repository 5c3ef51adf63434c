package traffic

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
)

// A Skim describes a class's cheapest route between two zones.
type Skim struct {
	Class, Origin, Destination string
	Cost, Time, Distance, Toll float64
}

// Skims yields, at the times of an assignment, the skims from one origin after another,
// for each class. They join all zones at which any trip begins or ends, but for pairs that
// no route serves. Yield must not keep the slice, and its error ends the work. The team
// may be nil.
func (n *Network) Skims(ctx context.Context, a *Assignment, team game.Team, yield func([]Skim) error) error {
	times := make([]float64, n.links())
	for l, i := range n.listed {
		if int(i) < len(a.Times) {
			times[l] = a.Times[i]
		}
	}
	zones, pool := n.zones(), newSearcherPool(n.graph, team)
	names := make([]string, len(zones))
	for z, zone := range zones {
		names[z] = n.spec.zoneName(zone)
	}
	var rows [16][]Skim
	var sums [len(rows)][]float64
	for k, class := range n.Classes() {
		var m metric
		m.set(times, n.demand.commodities[n.demand.classes[k].commodity].fixed)
		for first := 0; first < len(zones); first += len(rows) {
			batch := rows[:min(len(rows), len(zones)-first)]
			pool.each(len(batch), func(s *searcher, i int) {
				var t tree
				s.search(&t, n.ends[zones[first+i]].source, &m)
				sums[i] = n.sumAlong(sums[i], t, a)
				batch[i] = batch[i][:0]
				for z, zone := range zones {
					if v := n.ends[zone].sink; z != first+i && !math.IsInf(s.dist[v], 1) {
						batch[i] = append(batch[i], Skim{class, names[first+i], names[z], s.dist[v], sums[i][3*v], sums[i][3*v+1], sums[i][3*v+2]})
					}
				}
			})
			for _, skims := range batch {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := yield(skims); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// sumAlong returns the time, the distance and the toll to each vertex along a tree, in threes.
func (n *Network) sumAlong(sums []float64, t tree, a *Assignment) []float64 {
	sums = slices.Grow(sums[:0], 3*n.vertices())[:3*n.vertices()]
	clear(sums)
	for _, l := range t {
		to := sums[3*n.head[l]:][:3]
		copy(to, sums[3*n.tail[l]:])
		if i := int(n.listed[l]); i < len(n.spec.Links) {
			to[0], to[1], to[2] = to[0]+a.Times[i], to[1]+n.spec.Links[i].Length, to[2]+n.spec.Links[i].Toll
		}
	}
	return sums
}

// zones returns those at which any trip begins or ends, in order.
func (n *Network) zones() []int {
	used := make([]bool, n.vertices())
	for _, c := range n.demand.commodities {
		for _, o := range c.origins {
			used[o.vertex] = true
			for _, sink := range o.sinks {
				used[sink] = true
			}
		}
	}
	var zones []int
	for v, yes := range used {
		if yes {
			zones = append(zones, n.owner[v])
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}
