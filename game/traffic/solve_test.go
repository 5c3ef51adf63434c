package traffic_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/param"
)

// tangles is how many random networks a property is tried on.
const tangles = 200

// affine returns a link that takes fixed + slope·flow.
func affine(from, to int, fixed, slope float64) traffic.Link {
	return traffic.Link{From: from, To: to, Time: fixed, B: slope, Capacity: fixed, Power: 1}
}

func TestClosedForms(t *testing.T) {
	type links = []traffic.Link
	one := []traffic.Trip{{From: 1, To: 2, Flow: 6}}
	for name, c := range map[string]struct {
		spec      traffic.Spec
		flows     []float64
		objective float64
	}{
		"Braess": {
			traffic.Spec{Trips: one, Links: links{affine(1, 3, 1, 10), affine(1, 4, 51, 1), affine(3, 2, 51, 1), affine(3, 4, 10, 1), affine(4, 2, 1, 10)}},
			[]float64{4, 2, 2, 2, 4}, 398,
		},
		"no route passes through a zone": {
			traffic.Spec{Trips: one, FirstThruNode: 4, Links: links{affine(1, 3, 1, 0), affine(3, 2, 1, 0), affine(1, 4, 9, 0), affine(4, 2, 9, 0)}},
			[]float64{0, 0, 6, 6}, 108,
		},
		"no flow circles on links of no time": {
			traffic.Spec{Trips: one, Links: links{affine(1, 3, 1, 1), {From: 3, To: 4}, {From: 4, To: 3}, affine(4, 2, 1, 1)}},
			[]float64{6, 6, 0, 6}, 48,
		},
		"nothing costs anything": {traffic.Spec{Trips: one, Links: links{{From: 1, To: 2}}}, []float64{6}, 0},
		"a square root, infinitely steep when empty": {
			traffic.Spec{Trips: one, Links: links{affine(1, 2, 1, 1), {From: 1, To: 2, Time: 3, B: 1, Capacity: 1, Power: 0.5}}},
			[]float64{5, 1}, 22.5,
		},
		"power 0 is a constant, and tolls and lengths count": {
			traffic.Spec{Trips: one, TollWeight: 0.5, DistanceWeight: 2, Links: links{affine(1, 2, 1, 1), {From: 1, To: 2, Time: 1, B: 1, Toll: 2, Length: 1}}},
			[]float64{4, 2}, 22,
		},
	} {
		a := solved(t, c.spec)
		if !allNear(a.Flows, c.flows, 1e-9) || !near(a.Objective, c.objective, 1e-9) || a.RelativeGap > 1e-12 {
			t.Errorf("%s: got %+v, want flows %v and objective %v", name, a, c.flows, c.objective)
		}
	}
}

func TestSolveReachesWardropEquilibrium(t *testing.T) {
	for seed := range uint64(tangles) {
		spec := tangle(seed)
		a := solved(t, spec)
		if gap := relativeGap(t, spec, a.Flows); gap > 1e-11 || !near(a.RelativeGap, gap, 1e-13) {
			t.Errorf("seed %d: the gap is %g, and is reported as %g", seed, gap, a.RelativeGap)
		}
	}
}

// In these a circle of no cost hides a detour, or forks creep across steep links.
func TestSolveEndsInJams(t *testing.T) {
	for _, seed := range []uint64{3, 13, 45, 67, 68, 95, 98, 138, 172} {
		if a, err := network(t, jam(seed)).Solve(t.Context(), 1e-10, nil); err != nil || a.RelativeGap > 1e-10 {
			t.Errorf("seed %d: the gap is %g (error %v)", seed, a.RelativeGap, err)
		}
	}
}

// With one origin, link flows show any circling: some order of the nodes must
// put every used link forward.
func TestNoFlowCircles(t *testing.T) {
	for seed := range uint64(tangles) {
		spec := tangle(seed)
		spec.FirstThruNode, spec.TollWeight, spec.DistanceWeight = 0, 0, 0
		for i, trip := range spec.Trips {
			if spec.Trips[i].Flow *= 10; trip.From != 1 {
				spec.Trips[i].Flow = 0
			}
		}
		flows, depth := solved(t, spec).Flows, map[int]int{}
		for range 20 {
			for i, l := range spec.Links {
				if flows[i] > 0 {
					depth[l.To] = max(depth[l.To], depth[l.From]+1)
				}
			}
		}
		for node, d := range depth {
			if d >= 20 {
				t.Fatalf("seed %d: flow circles on the way to node %d", seed, node)
			}
		}
	}
}

func TestSolveIgnoresThreadsAndOrder(t *testing.T) {
	spec := grid(12, 70)
	want := solved(t, spec)
	threads := team.New(0, 4)
	defer threads.Close()
	if got, err := network(t, spec).Solve(t.Context(), 1e-12, threads); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("threads change the answer (error %v)", err)
	}

	random := rand.New(rand.NewPCG(3, 4))
	random.Shuffle(len(spec.Trips), reflect.Swapper(spec.Trips))
	random.Shuffle(len(spec.Links), func(i, j int) {
		spec.Links[i], spec.Links[j] = spec.Links[j], spec.Links[i]
		want.Flows[i], want.Flows[j] = want.Flows[j], want.Flows[i]
	})
	if got := solved(t, spec); got.Objective != want.Objective || !allNear(got.Flows, want.Flows, 0) {
		t.Errorf("shuffled, the objective is %v, not %v", got.Objective, want.Objective)
	}
}

func TestSolveIgnoresUnits(t *testing.T) {
	spec := grid(6, 12)
	want := solved(t, spec).Objective
	for i := range spec.Links {
		spec.Links[i].Time *= 1e12
		spec.Links[i].Capacity *= 1e-12
	}
	for i := range spec.Trips {
		spec.Trips[i].Flow *= 1e-12
	}
	if a := solved(t, spec); a.RelativeGap > 1e-12 || !near(a.Objective, want, 1e-11) {
		t.Errorf("got objective %v at gap %g, want %v", a.Objective, a.RelativeGap, want)
	}
}

func TestSolveStoppedEarlyReportsItsGap(t *testing.T) {
	n := network(t, grid(8, 20))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, err := n.Solve(ctx, 1e-10, nil)
	if err != nil {
		t.Fatal(err)
	}
	again, err := n.Assess(a.Flows, nil)
	if err != nil || a.RelativeGap < 1e-3 || !near(a.RelativeGap, again.RelativeGap, 1e-13) {
		t.Errorf("reported %g, but the flows give %+v (error %v)", a.RelativeGap, again, err)
	}
}

func TestUnservedTripsAreNoEquilibrium(t *testing.T) {
	n := network(t, grid(3, 2))
	if a, err := n.Assess(make([]float64, len(n.Links())), nil); err != nil || a.RelativeGap != 1 {
		t.Errorf("empty roads give %+v, %v", a, err)
	}
}

func TestSolveEndsAtRounding(t *testing.T) {
	a, err := network(t, grid(6, 12)).Solve(t.Context(), 0, nil)
	if err != nil || a.RelativeGap > 1e-14 {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestBadSpecs(t *testing.T) {
	for _, c := range []struct {
		key, says string
		spoil     func(*traffic.Spec)
	}{
		{"links", "no links", func(s *traffic.Spec) { s.Links = nil }},
		{"links.0.capacity", "above 0", func(s *traffic.Spec) { s.Links[0].Capacity = 0 }},
		{"links.1.time", "finite", func(s *traffic.Spec) { s.Links[1].Time = math.Inf(1) }},
		{"links.0.power", "0 or more", func(s *traffic.Spec) { s.Links[0].Power = -1 }},
		{"links.0", "overflows", func(s *traffic.Spec) { s.Links[0].Power = 900 }},
		{"links.0.toll", "cost -4", func(s *traffic.Spec) { s.Links[0].Toll, s.TollWeight = -5, 1 }},
		{"toll_weight", "finite", func(s *traffic.Spec) { s.TollWeight = math.NaN() }},
		{"trips", "no trips", func(s *traffic.Spec) { s.Trips[0].To = 1 }},
		{"trips.0.flow", "0 or more", func(s *traffic.Spec) { s.Trips[0].Flow = -1 }},
		{"trips.0", "from 3 to 1", func(s *traffic.Spec) { s.Trips[0].From, s.Trips[0].To = 3, 1 }},
		{"trips.0", "touches node 9", func(s *traffic.Spec) { s.Trips[0].To = 9 }},
		{"trips.0", "through a zone", func(s *traffic.Spec) { s.FirstThruNode = 3 }},
		{"trips.1", "twice", func(s *traffic.Spec) { s.Trips = append(s.Trips, s.Trips[0]) }},
		{"nodes.1", "twice", func(s *traffic.Spec) { s.Nodes = []traffic.Node{{ID: 1}, {ID: 1}} }},
	} {
		spec := traffic.Spec{Links: []traffic.Link{affine(1, 2, 1, 1), affine(2, 3, 1, 1)}, Trips: []traffic.Trip{{From: 1, To: 3, Flow: 5}}}
		c.spoil(&spec)
		_, err := traffic.NewNetwork(spec)
		if bad, ok := errors.AsType[*param.Error](err); !ok || bad.Key != c.key || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %s: … %s …", err, c.key, c.says)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, side := range []int{25, 80} {
		n := network(b, grid(side, side*side/20))
		for _, tolerance := range []float64{1e-4, 1e-10} {
			b.Run(fmt.Sprintf("links=%d/gap=%g", len(n.Links()), tolerance), func(b *testing.B) {
				threads := team.New(0, math.MaxInt)
				defer threads.Close()
				for b.Loop() {
					if a, err := n.Solve(b.Context(), tolerance, threads); err != nil || a.RelativeGap > tolerance {
						b.Fatal("missed the tolerance", err)
					}
				}
			})
		}
	}
}
