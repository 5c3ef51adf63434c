package reply

import (
	"cmp"
	"math"
	"slices"
)

// exchange stops the activities that earn least for what they take of the constraints, and
// starts those that would earn most. Hops at random reach too few of a player's hundreds.
func (p *player) exchange() {
	for most := 1; p.effort > 0; {
		stops, starts := p.rankSwitches()
		stops, starts = stops[:min(most, len(stops))], starts[:min(most, len(starts))]
		switch {
		case p.trySwitches(stops) || p.trySwitches(starts) || stops != nil && starts != nil && p.trySwitches(slices.Concat(stops, starts)):
			most = min(2*most, len(p.action))
		case most == 1:
			return
		default:
			most = (most + 3) / 4
		}
	}
}

// A switching stops or starts one coordinate of the best action.
type switching struct {
	k         int
	to, worth float64
}

// rankSwitches orders them by their gain, net of what they free or take. At a summit a running
// coordinate's slope is the price of that, and the mean of those slopes stands in for the others'.
func (p *player) rankSwitches() (stops, starts []switching) {
	best, slope := point{slices.Clone(p.best.y), p.best.value}, make([]float64, len(p.action))
	p.difference(slope, best)
	var level, price, running float64
	for k, y := range best.y {
		if y != p.idle(k) {
			level, price, running = level+y-p.idle(k), price+slope[k], running+1
		}
	}
	for k, y := range best.y {
		s, list := switching{k: k, to: p.idle(k)}, &stops
		if y == s.to {
			s.to, slope[k], list = min(max(y+level/running, p.lower[k]), p.upper[k]), price/running, &starts
		}
		best.y[k] = s.to
		if s.worth = p.payoff(best.y) - best.value - slope[k]*(s.to-y); s.to != y && !math.IsNaN(s.worth) {
			*list = append(*list, s)
		}
		best.y[k] = y
	}
	p.spend(len(best.y))
	for _, list := range [...][]switching{stops, starts} {
		slices.SortStableFunc(list, func(a, b switching) int { return cmp.Compare(b.worth, a.worth) })
	}
	return stops, starts
}

// trySwitches makes them, lets the rest adjust, and reports whether that is clearly better.
func (p *player) trySwitches(switches []switching) bool {
	y, before := slices.Clone(p.best.y), p.best.value
	for _, s := range switches {
		y[s.k] = s.to
	}
	if p.pinIdle(y); switches != nil && p.repair(y) {
		p.follow(p.pointAt(y), thorough)
	}
	return p.best.value > before+1e-9*p.stake
}
