package traffic

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A trade is a fork's part in a leap. Amounts go from side 0 to side 1.
type trade struct {
	*fork
	least, most float64 // the amounts that its origins have the flow for
	slope       float64 // of its sides' costs together
	amount      float64
	heading     float64 // of the search
	pull        float64 // the amount that would balance it alone
}

func (t *trade) weigh(cost []float64) {
	t.pull = (sumOver(t.sides[0], cost) - sumOver(t.sides[1], cost)) / t.slope
}

// leap takes Newton's step for all forks together. One at a time, forks that
// trade flow across a steep link only creep, each undoing the other's step there.
func (s *solver) leap() {
	const ample = 100 // a fork with less room than this many of its own steps would stop the search at once
	var trades []trade
	for _, f := range s.forks.all {
		t := trade{fork: f, least: -s.room(f, 1), most: s.room(f, 0), slope: sumOver(f.sides[0], s.slope) + sumOver(f.sides[1], s.slope)}
		if t.weigh(s.cost); min(-t.least, t.most) > ample*math.Abs(t.pull) {
			trades = append(trades, t)
		}
	}
	length := s.stepLength(s.plan(trades))
	for k := range trades {
		trades[k].amount *= length
	}
	for range 3 { // one trade may bring the flow that another takes
		for k, t := range trades {
			if t.amount != 0 {
				trades[k].amount = s.move(t.fork, t.amount)
			}
		}
	}
	s.price()
}

// plan chooses the trades' amounts by conjugate gradients on the costs' tangents,
// and returns the change in each link's flow. A trade that runs out of flow stops
// there, and the search goes on without it.
func (s *solver) plan(trades []trade) (change []float64) {
	const iterations = 100
	change, way, cost := make([]float64, s.links()), make([]float64, s.links()), slices.Clone(s.cost)
	first, last := 0.0, math.Inf(1)
	for range iterations {
		unbalance := 0.0
		for k := range trades {
			t := &trades[k]
			t.weigh(cost)
			unbalance += t.pull * t.pull * t.slope
		}
		if first = max(first, unbalance); unbalance <= 1e-8*first {
			break
		}
		clear(way)
		reach, tightest, fall := math.Inf(1), 0, 0.0
		for k := range trades {
			t := &trades[k]
			t.heading = t.pull + unbalance/last*t.heading
			t.spread(way, t.heading)
			fall += t.heading * t.pull * t.slope
			if room := max((t.most-t.amount)/t.heading, (t.least-t.amount)/t.heading); room < reach {
				reach, tightest = room, k
			}
		}
		bend := 0.0
		for l, d := range way {
			bend += d * d * s.slope[l]
		}
		if fall <= 0 { // the old headings mislead
			last = math.Inf(1)
			continue
		}
		length := min(fall/bend, reach)
		for k := range trades {
			trades[k].amount += length * trades[k].heading
		}
		kernel.Axpy(change, length, way)
		kernel.AddProduct(cost, length, s.slope, way)
		if last = unbalance; length == reach {
			end := len(trades) - 1
			trades[tightest], trades[end] = trades[end], trades[tightest]
			trades = trades[:end]
		}
	}
	return change
}

// stepLength returns a share of the change in flows along which the objective
// really falls, since tangents understate what a nearly empty link will cost.
func (s *solver) stepLength(change []float64) float64 {
	fall := -kernel.Dot(change, s.cost)
	for length := 1.0; length > 1e-6 && fall > 0; length /= 2 {
		rise := 0.0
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

// room returns the flow that a fork's origins have on one of its sides.
func (s *solver) room(f *fork, side int) float64 {
	sum := 0.0
	for _, o := range f.origins {
		sum += bottleneck(s.bushes[o].flow, f.sides[side])
	}
	return sum
}

// spread adds to each link's flow its part in moving an amount from side 0 to side 1.
func (f *fork) spread(flow []float64, amount float64) {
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
