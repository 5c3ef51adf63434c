package traffic_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/sim"
)

// watcher shows every round to a function.
type watcher func(f *sim.Frame)

func (watcher) Next(t int) int { return t }

func (w watcher) Observe(f *sim.Frame) error {
	w(f)
	return nil
}

func play(t *testing.T, spec traffic.Spec, m learn.Method, cfg sim.Config, watch watcher) *sim.Result {
	t.Helper()
	if watch != nil {
		cfg.Observers = []sim.Observer{watch}
	}
	end, err := sim.Run(t.Context(), newGame(t, spec), m, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return end
}

var methods = []learn.Method{learn.Adaptive{}, learn.OMD{}, learn.DMD{Regularizer: learn.Entropic}}

var rough = feedback.Model{
	Delay: feedback.Delay{Type: "uniform", Max: 3}, Noise: feedback.Noise{Type: "gaussian", Sigma: 0.1}, Loss: 0.1,
}

// In every round, routes are distinct open paths that carry each pair's trips, and add
// up to the link flows, whose gap is as Floyd and Warshall's method finds it.
func TestPlayFollowsTheDefinitions(t *testing.T) {
	for seed := range uint64(tangles / 4) {
		spec := tangle(seed)
		last := len(spec.Links)
		spec.Links = append(spec.Links, traffic.Link{From: spec.Trips[0].From, To: spec.Trips[0].To, Time: 0.01, Capacity: 1})
		spec.Changes = []traffic.Change{{Links: []int{last}, Closed: new(true), From: 12, Until: 25}}
		spec.Start = []traffic.Start{traffic.FreeFlow, traffic.Equilibrium}[seed%2]
		trips := slices.DeleteFunc(slices.Clone(spec.Trips), func(trip traffic.Trip) bool { return trip.From == trip.To })
		play(t, spec, methods[seed%3], sim.Config{Rounds: 40, Seed: seed, Feedback: rough}, func(f *sim.Frame) {
			closed := 12 <= f.Round && f.Round < 25
			flows, carried, seen := make([]float64, len(spec.Links)), make([]float64, len(trips)), map[string]bool{}
			for route := range f.Roads.Routes() {
				name := fmt.Sprint(route.Links)
				if seen[name] || !joins(spec, route.Links, trips[route.Pair]) || !(route.Flow >= 0) || closed && slices.Contains(route.Links, last) {
					t.Fatalf("seed %d, round %d: %+v is no new route for %+v", seed, f.Round, route, trips[route.Pair])
				}
				seen[name], carried[route.Pair] = true, carried[route.Pair]+route.Flow
				for _, i := range route.Links {
					flows[i] += route.Flow
				}
			}
			if !slices.EqualFunc(carried, trips, func(x float64, trip traffic.Trip) bool { return near(x, trip.Flow, 1e-11) }) || !allNear(f.Actions, flows, 1e-11) {
				t.Fatalf("seed %d, round %d: routes carry %v and load %v, but the flows are %v", seed, f.Round, carried, flows, f.Actions)
			}
			open := spec
			if closed {
				open.Links = spec.Links[:last]
			}
			if _, a := f.Roads.Measured(); !near(a.RelativeGap, relativeGap(t, open, flows), 1e-10) {
				t.Fatalf("seed %d, round %d: the gap is %g, not %g", seed, f.Round, relativeGap(t, open, flows), a.RelativeGap)
			}
		})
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

// threeRoads cost 10, 12 and 15, plus a hundredth of their flow. They carry 600, 400 and 100.
func threeRoads() traffic.Spec {
	return traffic.Spec{
		Links: []traffic.Link{affine(1, 2, 10, 0.01), affine(1, 2, 12, 0.01), affine(1, 2, 15, 0.01)},
		Trips: []traffic.Trip{{From: 1, To: 2, Flow: 1100}},
	}
}

func late(rounds int) feedback.Model {
	return feedback.Model{Delay: feedback.Delay{Type: "fixed", Value: float64(rounds)}}
}

func TestDriversKnowOnlyWhatTheyHaveHeard(t *testing.T) {
	for _, m := range methods {
		end := play(t, threeRoads(), m, sim.Config{Rounds: 3000, Feedback: late(9)}, func(f *sim.Frame) {
			if f.Round <= 9 && (f.Roads.RouteCount() != 1 || f.Actions[0] != 1100) {
				t.Errorf("%T: in round %d, before any news, the flows are %v", m, f.Round, f.Actions)
			}
		})
		if !allNear(end.Actions, []float64{600, 400, 100}, 0.03) {
			t.Errorf("%T ends at %v", m, end.Actions)
		}
	}
}

func TestClosureIsMetAtOnceAndReopeningIsNews(t *testing.T) {
	spec := threeRoads()
	spec.Changes = []traffic.Change{{Links: []int{0}, Closed: new(true), From: 10, Until: 600}}
	lost := 0.0
	end := play(t, spec, learn.Adaptive{}, sim.Config{Rounds: 2000, Feedback: late(4)}, func(f *sim.Frame) {
		x, usual := f.Actions, 16.0
		if 10 <= f.Round && f.Round < 600 {
			usual = 19
		}
		lost += x[0]*(10+x[0]/100) + x[1]*(12+x[1]/100) + x[2]*(15+x[2]/100) - 1100*usual
		if f.Round < 10 && !allNear(x, []float64{600, 400, 100}, 1e-6) || 10 <= f.Round && f.Round <= 604 && x[0] != 0 || f.Round == 599 && !allNear(x, []float64{0, 700, 400}, 1e-3) {
			t.Errorf("round %d has flows %v", f.Round, x)
		}
	})
	since, settled := end.Days.SettledSince(1e-3)
	if !settled || since <= 604 || !allNear(end.Actions, []float64{600, 400, 100}, 1e-3) || !near(end.Days.TimeLost, lost, 1e-6) {
		t.Errorf("ends at %v, settled since %d, having lost %g and not %g", end.Actions, since, end.Days.TimeLost, lost)
	}
}

func TestEquilibriumStays(t *testing.T) {
	spec := grid(6, 12)
	spec.Start = traffic.Equilibrium
	for _, m := range methods {
		end := play(t, spec, m, sim.Config{Rounds: 200, Feedback: late(3)}, nil)
		if since, settled := end.Days.SettledSince(1e-3); since != 0 || !settled {
			t.Errorf("%T: settled since %d", m, since)
		}
	}
}

func TestNoiseDoesNotShakeAnEquilibrium(t *testing.T) {
	spec := threeRoads()
	spec.Start = traffic.Equilibrium
	for seed := range uint64(10) {
		end := play(t, spec, learn.Adaptive{}, sim.Config{Rounds: 30, Seed: seed, Feedback: rough}, nil)
		if since, settled := end.Days.SettledSince(1e-3); since != 0 || !settled {
			t.Errorf("seed %d: settled since %d", seed, since)
		}
	}
}

func TestOneLuckyRoundIsNotSettled(t *testing.T) {
	swing, within := learn.OMD{Step: learn.Step{Scale: 20}}, 0
	end := play(t, threeRoads(), swing, sim.Config{Rounds: 400, Feedback: late(9)}, func(f *sim.Frame) {
		if _, a := f.Roads.Measured(); f.Round > 360 && a.RelativeGap < 0.1 {
			within++
		}
	})
	if _, settled := end.Days.SettledSince(0.1); settled || within == 0 {
		t.Errorf("settled is %t, with %d late rounds within the tolerance", settled, within)
	}
}

// The third road is the quickest on no day, as one of the others is always nearly empty.
func TestSwingingDriversFindTheSteadyRoad(t *testing.T) {
	road := func(time, capacity float64) traffic.Link {
		return traffic.Link{From: 1, To: 2, Time: time, Capacity: capacity, B: 0.15, Power: 4}
	}
	spec := traffic.Spec{Links: []traffic.Link{road(10, 600), road(12, 1200), road(15, 1500)}, Trips: []traffic.Trip{{From: 1, To: 2, Flow: 2000}}}
	third := 0.0
	end := play(t, spec, learn.OMD{Step: learn.Step{Scale: 17.8}}, sim.Config{Rounds: 421, Feedback: late(7)}, func(f *sim.Frame) { third += f.Actions[2] / 421 })
	if _, settled := end.Days.SettledSince(1e-3); settled || third < 100 {
		t.Errorf("settled is %t, and the third road carries %g a day", settled, third)
	}
}

func TestClassesHaveTheirOwnNews(t *testing.T) {
	spec := threeRoads()
	spec.Classes = []traffic.Class{{Name: "live", Share: 0.2}, {Name: "deaf", Share: 0.8}, {Name: "absent"}}
	cfg := sim.Config{Rounds: 1000, Cohorts: map[int]sim.Cohort{1: {Feedback: new(late(5000))}}}
	if end := play(t, spec, learn.Adaptive{}, cfg, nil); !allNear(end.Actions, []float64{0, 220, 0, 880, 0, 0, 0, 0, 0}, 1e-3) {
		t.Errorf("got %v", end.Actions)
	}
}

func TestPlayReachesWhatSolveFinds(t *testing.T) {
	closing := []traffic.Change{{Links: []int{0}, Closed: new(true), From: 5}}
	for name, edit := range map[string]func(*traffic.Spec){
		"elastic": func(s *traffic.Spec) { s.Changes, s.Elasticity = closing, 0.8 },
		"system":  func(s *traffic.Spec) { s.System = true },
		"trucks": func(s *traffic.Spec) {
			s.Classes = []traffic.Class{{Name: "car", Share: 0.7}, {Name: "truck", Share: 0.3, PCE: 2, Banned: []int{0}}}
		},
		"cut off for a while": func(s *traffic.Spec) {
			s.Changes, s.DropUnreachable = []traffic.Change{{Links: []int{0, 1, 2}, Closed: new(true), From: 5, Until: 20}}, true
		},
	} {
		spec := threeRoads()
		edit(&spec)
		g, end := newGame(t, spec), play(t, spec, learn.Adaptive{}, sim.Config{Rounds: 2000, Feedback: late(1)}, nil)
		want, err := g.Network().Solve(t.Context(), 1e-12, nil)
		if got := g.Assess(end.Actions, nil); err != nil || !allNear(got.Flows, want.Flows, 1e-3) || got.RelativeGap > 1e-4 || !near(got.Trips, want.Trips, 1e-3) {
			t.Errorf("%s: got %+v, want %+v; %v", name, got, want, err)
		}
	}
}

func TestPlayIgnoresThreads(t *testing.T) {
	spec := grid(10, 60) // enough pairs for several shards
	alone := play(t, spec, learn.Adaptive{}, sim.Config{Rounds: 30, Threads: 1, Feedback: rough}, nil)
	shared := play(t, spec, learn.Adaptive{}, sim.Config{Rounds: 30, Threads: 4, Feedback: rough}, nil)
	if !slices.Equal(alone.Actions, shared.Actions) || math.IsNaN(alone.Days.TimeLost) {
		t.Error("threads change the flows")
	}
}

func TestInterruptedPlayKeepsItsLastRound(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var last []float64
	stop := watcher(func(f *sim.Frame) {
		if last = slices.Clone(f.Actions); f.Round == 20 {
			cancel()
		}
	})
	end, err := sim.Run(ctx, newGame(t, threeRoads()), learn.Adaptive{}, sim.Config{Rounds: 100, Observers: []sim.Observer{stop}})
	if err != nil || !end.Partial || end.Rounds != 20 || !slices.Equal(end.Days.Assignment.Flows, last) || !math.IsNaN(end.Days.TimeLost) {
		t.Errorf("got %+v, %v", end, err)
	}
}

func BenchmarkDay(b *testing.B) {
	g := newGame(b, grid(30, 100))
	b.ResetTimer()
	if _, err := sim.Run(b.Context(), g, learn.Adaptive{}, sim.Config{Rounds: b.N, Feedback: late(3)}); err != nil {
		b.Fatal(err)
	}
}
