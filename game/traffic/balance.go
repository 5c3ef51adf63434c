package traffic

import (
	"context"
	"math"
	"slices"
)

// balance shifts flow at the PASs that the scan found, and at those still in use.
//
// It leaves alone differences that are slight beside the mean trip's excess cost,
// and lowers that bar for as long as doing so is cheaper than another scan.
// Stalling says that the last pass gained little.
func (s *solver) balance(ctx context.Context, a *Assignment, stalling bool) {
	fs := &s.pasList
	fs.prune()
	slight, relaxation := 0.2*a.Gap/s.demand.trips, 1.0
	if a.RelativeGap < 1e-3 && !stalling {
		relaxation = 1.6 // over-relaxation pays near equilibrium, but can cycle on a link that is almost empty
	}
	const minRounds, maxRounds, sweeps = 3, 12, 32
	budget := len(s.bushes) * s.links() / 2
	for round := 0; round < minRounds || budget > 0 && round < maxRounds; round++ {
		if s.usual != nil {
			s.adjustTrips(ctx)
		}
		fs.active = append(fs.active[:0], fs.all...)
		for range sweeps {
			if ctx.Err() != nil {
				return
			}
			fs.active = slices.DeleteFunc(fs.active, func(f *pas) bool {
				budget -= len(f.sides[0]) + len(f.sides[1])
				return !s.shift(f, slight, relaxation)
			})
		}
		if len(fs.active) == 0 && budget > 0 {
			slight /= 3
		}
		if s.price(); stalling && round == 1 { // a sweep before it finds the PASs in use, and one after mends its errors
			s.jointStep(ctx)
		}
	}
}

// shift moves flow toward equal costs on a PAS's sides, by the relaxation times Newton's
// step. It reports whether the PAS is worth another look.
func (s *solver) shift(f *pas, slight, relaxation float64) (again bool) {
	if len(f.sides[1]) == 0 {
		// Even a circle that costs nothing must go: it hides the detours behind it.
		s.move(f, math.Inf(1))
		return false
	}
	first, second, slope := 0.0, 0.0, 0.0
	for _, l := range f.sides[0] {
		first, slope = first+s.cost[l], slope+s.slope[l]
	}
	for _, l := range f.sides[1] {
		second, slope = second+s.cost[l], slope+s.slope[l]
	}
	excess := first - second + f.offset
	if math.Abs(excess) <= slight+1e-15*(first+math.Abs(f.offset)) {
		return false
	}
	s.exchange(f)
	return s.move(f, relaxation*excess/slope) == 0
}

// exchange swaps flow between commodities that rank a PAS's sides differently, which
// changes no link's total. By Newton steps alone, each would undo the other's.
func (s *solver) exchange(f *pas) {
	for other := f.rival; other != f; other = other.rival {
		first, second := f, other // first has more reason to leave side 0
		if first.offset < second.offset {
			first, second = second, first
		}
		if first.offset == second.offset {
			continue
		}
		if amount := s.room(first, 0); amount > 0 {
			amount = min(amount, s.room(second, 1))
			s.move(first, amount)
			s.move(second, -amount)
		}
	}
}

// move takes flow from a PAS's side 0 to side 1, or back if the amount is negative,
// and returns how much of it the origins did not have.
//
// Asking one origin at a time, not all in proportion, keeps each origin's flow
// close to a tree, and so the detours few.
func (s *solver) move(f *pas, amount float64) (short float64) {
	from, to := f.toward(amount)
	want, moved := math.Abs(amount), 0.0
	for range f.origins {
		flow := &s.bushes[f.origins[f.next]].flow
		has := flow.bottleneck(from)
		enough := has > want-moved
		if part := min(has, want-moved); part > 0 {
			flow.withdraw(from, part)
			flow.deposit(to, part)
			moved += part
		}
		if enough {
			want = moved
			break
		}
		if f.next++; f.next == len(f.origins) {
			f.next = 0
		}
	}
	if moved > 0 {
		s.add(from, -moved)
		s.add(to, moved)
		f.used = true
	}
	return math.Copysign(want-moved, amount)
}

// add changes the total flow on the links. A small change follows the tangent,
// which is far cheaper than a power.
func (s *solver) add(links []int32, amount float64) {
	small := 20 * math.Abs(amount)
	for _, l := range links {
		flow := s.flow[l] + amount
		if flow > small {
			s.flow[l] = flow
			s.cost[l] += s.slope[l] * amount
		} else {
			s.flow[l] = max(flow, 0)
			s.cost[l], s.slope[l] = s.curves.at(l, flow)
		}
	}
}
