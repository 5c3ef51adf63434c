package traffic_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game/traffic"
)

// asSeenBy returns a one-class spec whose constant costs are those that a class meets at
// the total flows, so that relativeGap gives that class's gap.
func asSeenBy(spec traffic.Spec, c traffic.Class, flows []float64) traffic.Spec {
	own := spec
	own.TollWeight, own.DistanceWeight, own.Links, own.Trips = *c.TollWeight, *c.DistanceWeight, slices.Clone(spec.Links), slices.Clone(c.Trips)
	for i := range own.Links {
		l := &own.Links[i]
		if l.Time, l.B = linkCost(traffic.Spec{Links: spec.Links}, i, flows[i]), 0; slices.Contains(c.Banned, i) {
			l.Time = 1e100
		}
	}
	for _, trip := range spec.Trips {
		if trip.Flow *= c.Share; c.Trips == nil {
			own.Trips = append(own.Trips, trip)
		}
	}
	return own
}

func TestEachClassIsAtEquilibrium(t *testing.T) {
	for seed := range uint64(tangles) {
		spec, random := tangle(seed), rand.New(rand.NewPCG(seed, 7))
		last := len(spec.Links)
		spec.Links = append(spec.Links, spec.Links[random.IntN(last)])
		spec.Classes = []traffic.Class{
			{Name: "car", Share: 0.5, TollWeight: new(0.5), DistanceWeight: new(0.0)},
			{Name: "taxi", Share: 0.2, PCE: 1.5, TollWeight: new(0.5), DistanceWeight: new(0.0)},
			{Name: "van", Share: 0.3, TollWeight: new(random.Float64()), DistanceWeight: new(0.1 * random.Float64())},
			{Name: "truck", Trips: tangle(seed).Trips[:1], PCE: 3, TollWeight: new(2.0), DistanceWeight: new(1.0), Banned: []int{last}},
		}
		if trip := &spec.Classes[3].Trips[0]; trip.From == trip.To {
			trip.To++
		}
		a, cars := solved(t, spec), make([]float64, len(spec.Links))
		for k, c := range spec.Classes {
			if gap := relativeGap(t, asSeenBy(spec, c, a.Flows), a.Classes[k].Flows); !(gap < 1e-10) {
				t.Errorf("seed %d: class %s has a gap of %g", seed, c.Name, gap)
			}
			for i, x := range a.Classes[k].Flows {
				cars[i] += max(c.PCE, 1) * x
			}
		}
		if !allNear(a.Flows, cars, 1e-12) {
			t.Errorf("seed %d: the classes make %v cars, not %v", seed, cars, a.Flows)
		}
	}
}

func TestTollsOfTheSystemOptimumBringItAbout(t *testing.T) {
	for seed := range uint64(tangles / 4) {
		spec := tangle(seed)
		selfish := solved(t, spec)
		spec.System = true
		optimum := solved(t, spec)
		if price := optimum.PriceOfAnarchy(selfish); price < 1-1e-9 || !near(optimum.Objective, optimum.TotalCost, 1e-12) {
			t.Errorf("seed %d: the price of anarchy is %g", seed, price)
		}
		for i := range spec.Links {
			spec.Links[i].Toll = spec.TollWeight*spec.Links[i].Toll + optimum.Tolls[i]
		}
		spec.TollWeight = 1
		if gap := relativeGap(t, spec, optimum.Flows); gap > 1e-10 {
			t.Errorf("seed %d: under the tolls, the optimum has a gap of %g", seed, gap)
		}
	}
}

func TestPigousPriceOfAnarchy(t *testing.T) {
	spec := traffic.Spec{Links: []traffic.Link{affine(1, 2, 1e-9, 1), {From: 1, To: 2, Time: 1}}, Trips: []traffic.Trip{{From: 1, To: 2, Flow: 1}}}
	selfish := solved(t, spec)
	spec.System = true
	if a := solved(t, spec); !near(a.PriceOfAnarchy(selfish), 4.0/3, 1e-8) || !allNear(a.Tolls, []float64{0.5, 0}, 1e-8) {
		t.Errorf("got %+v", a)
	}
}

func TestChangesHoldInTheirRounds(t *testing.T) {
	spec := threeRoads()
	spec.TollWeight, spec.DemandScale, spec.Trips[0].Flow = 2, 2, 550
	spec.Changes = []traffic.Change{
		{Links: []int{0}, Closed: new(true), From: 3, Until: 5},
		{Links: []int{1}, Toll: new(1.5), From: 4},
	}
	for round, want := range [][]float64{2: {600, 400, 100}, 3: {0, 700, 400}, 4: {0, 550, 550}, 5: {700, 200, 200}} {
		a, err := network(t, spec).At(round).Solve(t.Context(), 1e-13, nil)
		if want != nil && (err != nil || !allNear(a.Flows, want, 1e-9) || round >= 4 && !near(a.Revenue, 1.5*want[1], 1e-9) || !near(a.TotalCost, a.TotalTime+2*a.Revenue, 1e-12)) {
			t.Errorf("round %d: got %+v, want %v; %v", round, a, want, err)
		}
	}
}

func skims(t *testing.T, n *traffic.Network, a *traffic.Assignment) (all []traffic.Skim) {
	t.Helper()
	if err := n.Skims(t.Context(), a, nil, func(rows []traffic.Skim) error { all = append(all, rows...); return nil }); err != nil {
		t.Fatal(err)
	}
	return all
}

// The flows must be the equilibrium of fixed trips that the costs call for.
func TestElasticTripsFollowTheirCosts(t *testing.T) {
	spec := grid(3, 9)
	for i := range spec.Trips {
		spec.Trips[i].Flow *= 2
	}
	before := skims(t, network(t, spec), solved(t, spec))
	spec.Changes, spec.Elasticity = []traffic.Change{{Links: []int{0, 5}, Closed: new(true)}}, 0.7
	a := solved(t, spec)
	fixed, total := traffic.Spec{Links: slices.Clone(network(t, spec).Links())}, 0.0
	fixed.Links[0].Time, fixed.Links[5].Time = 1e100, 1e100
	for k, after := range skims(t, network(t, spec), a) {
		from, to := int(after.Origin[0]-'0'), int(after.Destination[0]-'0')
		trip := spec.Trips[slices.IndexFunc(spec.Trips, func(t traffic.Trip) bool { return t.From == from && t.To == to })]
		trip.Flow *= min(math.Pow(after.Cost/before[k].Cost, -0.7), 1)
		fixed.Trips, total = append(fixed.Trips, trip), total+trip.Flow
	}
	want, err := network(t, fixed).Assess(a.Flows, nil)
	if err != nil || want.RelativeGap > 1e-9 || !near(a.Trips, total, 1e-9) || a.Trips > 0.99*network(t, spec).Trips() {
		t.Errorf("%g trips are made, not %g, with a gap of %g; %v", a.Trips, total, want.RelativeGap, err)
	}
}

func TestZonesAndCentroids(t *testing.T) {
	road := func(from, to int, time float64) traffic.Link {
		return traffic.Link{From: from, To: to, Time: time, Length: 2 * time, Toll: 1}
	}
	spec := traffic.Spec{
		Links:     []traffic.Link{road(1, 4, 9), road(2, 4, 7), road(2, 3, 1), road(3, 4, 1), road(4, 5, 1)},
		Centroids: []int{3},
		Zones:     []traffic.Zone{{"west", []int{1, 2}}, {"middle", []int{3}}, {"east", []int{4, 5}}},
		Trips:     []traffic.Trip{{From: 0, To: 2, Flow: 10}, {From: 1, To: 2, Flow: 1}, {From: 2, To: 2, Flow: 5}},
	}
	a := solved(t, spec)
	want := []traffic.Skim{{"all", "west", "middle", 1, 1, 2, 1}, {"all", "west", "east", 7, 7, 14, 1}, {"all", "middle", "east", 1, 1, 2, 1}}
	if got := skims(t, network(t, spec), a); !slices.Equal(a.Flows, []float64{0, 10, 0, 1, 0}) || !slices.Equal(got, want) {
		t.Errorf("got flows %v and skims %v", a.Flows, got)
	}
}

func TestUnreachableTripsAreCounted(t *testing.T) {
	spec := threeRoads()
	spec.Links = append(spec.Links, affine(2, 3, 1, 1))
	spec.Trips = append(spec.Trips, traffic.Trip{From: 1, To: 3, Flow: 4}, traffic.Trip{From: 2, To: 3, Flow: 5})
	spec.Changes = []traffic.Change{{Links: []int{3}, Closed: new(true), From: 7}}
	_, err := traffic.NewNetwork(spec)
	if want := "changes.0: closing link 4 in round 7 cuts trips off: no route leads from 1 to 3 (unreachable in all: 2 pairs, with 9 trips)"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
	spec.DropUnreachable = true
	n := network(t, spec).At(7)
	a, err := n.Solve(t.Context(), 1e-12, nil)
	if pairs, trips := n.Unreachable(); err != nil || pairs != 2 || trips != 9 || a.Trips != 1100 || !allNear(a.Flows, []float64{600, 400, 100, 0}, 1e-9) {
		t.Errorf("got %+v, without %d pairs and %g trips; %v", a, pairs, trips, err)
	}
}
