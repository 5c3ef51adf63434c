package traffic

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A jointShift is a PAS's part in a joint step. Amounts go from side 0 to side 1.
type jointShift struct {
	*pas
	least, most float64 // the amounts that its origins have the flow for
	slope       float64 // of its sides' costs together
	amount      float64
	direction   float64 // of the search
	pull        float64 // the amount that would balance it alone
}

func (t *jointShift) weigh(cost []float64) {
	t.pull = (sumOver(t.sides[0], cost) - sumOver(t.sides[1], cost) + t.offset) / t.slope
}

// jointStep takes Newton's step for all PASs together. One at a time, PASs that
// trade flow across a steep link only creep, each undoing the other's step there.
func (s *solver) jointStep(ctx context.Context) {
	const ample = 100 // a PAS with less room than this many of its own steps would stop the search at once
	var shifts []jointShift
	for _, f := range s.pasList.all {
		t := jointShift{pas: f, least: -s.room(f, 1), most: s.room(f, 0), slope: sumOver(f.sides[0], s.slope) + sumOver(f.sides[1], s.slope)}
		if t.weigh(s.cost); min(-t.least, t.most) > ample*math.Abs(t.pull) {
			shifts = append(shifts, t)
		}
	}
	change, fixed := s.plan(ctx, shifts), 0.0
	for _, t := range shifts {
		fixed -= t.amount * t.offset
	}
	length := s.stepLength(change, fixed)
	for k := range shifts {
		shifts[k].amount *= length
	}
	for range 3 { // one shift may bring the flow that another takes
		for k, t := range shifts {
			if t.amount != 0 {
				shifts[k].amount = s.move(t.pas, t.amount)
			}
		}
	}
	s.price()
}

// plan chooses the trades' amounts by conjugate gradients on the costs' tangents,
// and returns the change in each link's flow. A shift that runs out of flow stops
// there, and the search goes on without it.
func (s *solver) plan(ctx context.Context, shifts []jointShift) (change []float64) {
	const iterations = 100
	change, way, cost := make([]float64, s.links()), make([]float64, s.links()), slices.Clone(s.cost)
	first, last := 0.0, math.Inf(1)
	for range iterations {
		unbalance := 0.0
		for k := range shifts {
			t := &shifts[k]
			t.weigh(cost)
			unbalance += t.pull * t.pull * t.slope
		}
		if first = max(first, unbalance); unbalance <= 1e-8*first || ctx.Err() != nil {
			break
		}
		clear(way)
		reach, tightest, fall := math.Inf(1), 0, 0.0
		for k := range shifts {
			t := &shifts[k]
			t.direction = t.pull + unbalance/last*t.direction
			t.spread(way, t.direction)
			fall += t.direction * t.pull * t.slope
			if room := max((t.most-t.amount)/t.direction, (t.least-t.amount)/t.direction); room < reach {
				reach, tightest = room, k
			}
		}
		bend := 0.0
		for l, d := range way {
			bend += d * d * s.slope[l]
		}
		if fall <= 0 { // the old directions mislead
			last = math.Inf(1)
			continue
		}
		length := min(fall/bend, reach)
		for k := range shifts {
			shifts[k].amount += length * shifts[k].direction
		}
		kernel.Axpy(change, length, way)
		kernel.AddProduct(cost, length, s.slope, way)
		if last = unbalance; length == reach {
			end := len(shifts) - 1
			shifts[tightest], shifts[end] = shifts[end], shifts[tightest]
			shifts = shifts[:end]
		}
	}
	return change
}

// stepLength returns a share of the change in flows along which the objective
// really falls, since tangents understate what a nearly empty link will cost. The
// whole change adds so much to the fixed costs.
func (s *solver) stepLength(change []float64, fixed float64) float64 {
	fall := -kernel.Dot(change, s.cost) - fixed
	for length := 1.0; length > 1e-6 && fall > 0; length /= 2 {
		rise := fixed
		for l, d := range change {
			if d != 0 {
				cost, _ := s.curves.at(int32(l), s.flow[l]+length*d)
				rise += d * cost
			}
		}
		if rise < fall/2 {
			return length
		}
	}
	return 0
}

// room returns the flow that a PAS's origins have on one of its sides.
func (s *solver) room(f *pas, side int) float64 {
	sum := 0.0
	for _, o := range f.origins {
		sum += s.bushes[o].flow.bottleneck(f.sides[side])
	}
	return sum
}

// spread adds to each link's flow its part in moving an amount from side 0 to side 1.
func (f *pas) spread(flow []float64, amount float64) {
	for side, sign := range [2]float64{-1, 1} {
		for _, l := range f.sides[side] {
			flow[l] += sign * amount
		}
	}
}

func sumOver(links []int32, values []float64) float64 {
	sum := 0.0
	for _, l := range links {
		sum += values[l]
	}
	return sum
}
