package traffic_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/set"
)

func randomProfile(g game.Game) []float64 {
	random, x := rand.New(rand.NewPCG(5, 6)), make([]float64, g.Sets().Size())
	for r := range x {
		x[r] = random.Float64()
	}
	g.Sets().Project(x, x)
	return x
}

// checkAgainstRoutes adds up flows and costs link by link, along each route.
func checkAgainstRoutes(t *testing.T, spec traffic.Spec, g *traffic.Game, x, v []float64) (flows []float64) {
	t.Helper()
	flows = make([]float64, len(spec.Links))
	for r := range x {
		for _, i := range g.Route(r) {
			flows[i] += x[r]
		}
	}
	costs := make([]float64, len(flows))
	for i := range costs {
		costs[i] = linkCost(spec, i, flows[i])
	}
	for r := range x {
		cost := 0.0
		for _, i := range g.Route(r) {
			cost += costs[i]
		}
		if !near(-v[r], cost, 1e-11) {
			t.Fatalf("route %d costs %v, but its gradient is %v", r, cost, v[r])
		}
	}
	return flows
}

func TestGradientAndGapFollowTheDefinitions(t *testing.T) {
	for seed := range uint64(tangles) {
		spec := tangle(seed)
		g := newGame(t, spec)
		x := randomProfile(g)
		v, u := make([]float64, len(x)), make([]float64, g.Sets().Players())
		g.Gradient(v, x, 0)
		flows, a := checkAgainstRoutes(t, spec, g, x, v), g.Assess(x, nil)
		if gap := relativeGap(t, spec, flows); !allNear(a.Flows, flows, 1e-12) || !near(a.RelativeGap, gap, 1e-12) {
			t.Errorf("seed %d: got %+v, want flows %v and gap %g", seed, a, flows, gap)
		}
		g.Payoffs(u, x, 0)
		paid := 0.0
		for _, payoff := range u {
			paid -= payoff
		}
		if !near(paid, a.TotalCost, 1e-12) {
			t.Errorf("seed %d: the pairs pay %v of %v", seed, paid, a.TotalCost)
		}
	}
}

func TestRoutesAreDistinctPathsThatAdmitEquilibrium(t *testing.T) {
	for seed := range uint64(tangles) {
		spec := tangle(seed)
		g := newGame(t, spec)
		trips := slices.DeleteFunc(slices.Clone(spec.Trips), func(trip traffic.Trip) bool { return trip.From == trip.To })
		seen := map[string]bool{}
		for lo, s := range g.Sets().Members() {
			for r := lo; r < lo+s.Size(); r++ {
				route := fmt.Sprint(g.Route(r))
				if seen[route] || !joins(spec, g.Route(r), trips[0]) || s.(set.Simplex).Total != trips[0].Flow {
					t.Fatalf("seed %d: %s is not a new route for %+v", seed, route, trips[0])
				}
				seen[route] = true
			}
			trips = trips[1:]
		}
		x, err := g.Equilibrium(t.Context(), 1e-10)
		if err != nil {
			t.Fatal(err)
		}
		if gap := relativeGap(t, spec, g.Assess(x, nil).Flows); gap > 1e-6 {
			t.Errorf("seed %d: the routes leave a gap of %g", seed, gap)
		}
	}
}

// joins reports whether a route serves a trip, through no zone and no node twice.
func joins(spec traffic.Spec, route []int, trip traffic.Trip) bool {
	nodes := []int{trip.From}
	for k, i := range route {
		l := spec.Links[i]
		if l.From != nodes[k] || slices.Contains(nodes, l.To) || k > 0 && l.From < spec.FirstThruNode {
			return false
		}
		nodes = append(nodes, l.To)
	}
	return nodes[len(route)] == trip.To
}

// round returns a function that plays one round of a field, block by block.
func round(g *traffic.Game, threads game.Team, v, x []float64) func() {
	blocks := g.Sets().Blocks(1000)
	field := g.Split(blocks, threads)
	gradient := func(b int) { field.Gradient(b, v[blocks[b].Lo:blocks[b].Hi], x[blocks[b].Lo:blocks[b].Hi]) }
	return func() {
		field.Combine(x, 0)
		threads.Do(len(blocks), gradient)
	}
}

func TestLargeGameIgnoresBlocksAndThreads(t *testing.T) {
	spec := grid(10, 100) // enough pairs for several lanes
	threads := team.New(0, 4)
	defer threads.Close()
	alone, shared := newGame(t, spec), newGame(t, spec)
	if err := shared.Prepare(t.Context(), threads); err != nil {
		t.Fatal(err)
	}
	x := randomProfile(alone)
	want, got := make([]float64, len(x)), make([]float64, len(x))
	alone.Gradient(want, x, 0)
	checkAgainstRoutes(t, spec, alone, x, want)
	if round(shared, threads, got, x)(); !slices.Equal(got, want) {
		t.Error("blocks or threads change the gradient")
	}
	if allocations := testing.AllocsPerRun(5, round(alone, game.Solo{}, got, x)); allocations > 0 {
		t.Errorf("a round allocates %v times", allocations)
	}
}

func TestPrepareCanBeCancelledAndTriedAgain(t *testing.T) {
	g := newGame(t, grid(5, 6))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := g.Prepare(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	x, err := g.Equilibrium(t.Context(), 1e-10)
	if _, gap := g.Gap(x, 0); err != nil || gap > 1e-10 {
		t.Errorf("got a gap of %g, and %v", gap, err)
	}
}

func BenchmarkRound(b *testing.B) {
	g := newGame(b, grid(30, 300))
	threads := team.New(0, math.MaxInt)
	defer threads.Close()
	x := randomProfile(g)
	play := round(g, threads, make([]float64, len(x)), x)
	for b.Loop() {
		play()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(x)), "ns/route")
}
