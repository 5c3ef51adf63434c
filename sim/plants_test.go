package sim_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/learn"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

// admit returns an agent who wants all the load that it can get, from 0 to 95.
func admit(readings *sim.Readings) *sim.Fleet {
	return &sim.Fleet{
		Loss:     must(loss.NewFormula(loss.FormulaSpec{Minimize: "-x"}, 1, 1)),
		Set:      set.Box{Lower: []float64{0}, Upper: []float64{95}},
		Limits:   safe.Limits{Upper: []float64{50}, Baseline: param.All(20), RowNorm: 2.5, Noise: 1},
		Readings: readings,
	}
}

func service(t int) float64 { return 100 - 20*math.Pow(math.Sin(math.Pi*float64(t)/1440), 2) }

func latency(y, x []float64, t int) { y[0] = 1000 / (service(t) - x[0]) }

func ExampleReadingsOf() {
	// A queue's latency must stay under 50 ms, while other work comes and goes.
	fleet := admit(sim.ReadingsOf(latency))
	end, err := sim.RunFleet(context.Background(), fleet, safe.Learner{}, sim.Config{Rounds: 721})
	if err != nil {
		panic(err)
	}
	fmt.Printf("the best load is now %.0f; %d violations\n", end.Optimum.Action[0], end.Violations)
	// Output: the best load is now 60; 0 violations
}

// Past its pole, which the set includes, the latency is negative and so seems safe.
func TestAQueueIsScoredAgainstEachRoundsOptimum(t *testing.T) {
	for name, readings := range map[string]*sim.Readings{
		"function": sim.ReadingsOf(latency),
		"formula":  must(sim.ParseReadings([]string{"1000 / (100 - w * sin(pi*t/1440)^2 - x)"}, map[string]param.Array{"w": {Values: []float64{20}}}, 1)),
	} {
		f := admit(readings)
		if best := must(f.Optimum(t.Context(), 720)); math.Abs(best.Action[0]-60) > 1e-6 || !best.BestFound {
			t.Errorf("%s: the optimum of round 720 is %+v, want 60", name, best)
		}
		regret, gain, least := 0.0, 0.0, math.Inf(1)
		end := runFleet(t, f, safe.Adaptive, sim.Config{Rounds: 1000, Observers: []sim.Observer{everyRound(func(f *sim.Frame) {
			best, y := service(f.Round)-20, 1000/(service(f.Round)-f.Actions[0])
			regret, gain, least = regret+best-f.Actions[0], gain+best-20, min(least, 50-y)
			if got := f.Fleet.Optimum.Action[0]; math.Abs(got-best) > 1e-5 || math.Abs(f.Tracking.Gauges[0].Most-y) > 1e-9 {
				t.Fatalf("%s, round %d: optimum %v and %+v, want %v and %v", name, f.Round, got, f.Tracking.Gauges, best, y)
			}
		})}})
		got := []float64{end.Regret[0], end.Tracking.Lost(), end.MinSlack}
		if want := []float64{regret, regret / gain, least}; !floats.EqualApprox(got, want, 1e-5) || end.Violations > 0 || regret/gain > 0.15 {
			t.Errorf("%s: regret, lost and slack are %v, want %v; %d violations", name, got, want, end.Violations)
		}
	}
}

func TestEachLimitHasItsOwnSidesAndNoise(t *testing.T) {
	inf := math.Inf(1)
	f := chase(2, []float64{2, -2}, [][]float64{{100, 0}, {0, 0.01}}, []float64{100, inf}, 0, 0)
	f.Limits = safe.Limits{
		Upper: []float64{100, inf}, Lower: []float64{-50, -0.005}, Baseline: param.All(0), Radius: 3,
		RowNorms: []float64{100, 0.01}, Noises: []float64{1, 1e-4},
	}
	f.MaxStep = param.List(0.05, 0.1)
	last := make([]float64, 4)
	end := runFleet(t, f, safe.Adaptive, sim.Config{Rounds: 1000, Observers: []sim.Observer{everyRound(func(f *sim.Frame) {
		x := f.Actions
		want := []float64{min(100-100*max(x[0], x[2]), 50+100*min(x[0], x[2])), 0.005 + 0.01*min(x[1], x[3])}
		if !floats.EqualApprox(f.Fleet.Slack, want, 1e-9) || math.Abs(x[0]-last[0]) > 0.05+1e-12 || math.Abs(x[3]-last[3]) > 0.1+1e-12 {
			t.Fatalf("round %d: from %v to %v with slack %v, want %v", f.Round, last, x, f.Fleet.Slack, want)
		}
		copy(last, x)
	})}})
	if want := []float64{1, -0.5}; end.Violations > 0 || !floats.EqualApprox(end.Optimum.Action, want, 1e-9) || floats.Distance(end.Actions[:2], want, 2) > 0.05 {
		t.Errorf("ended at %v with optimum %v and %d violations, want %v", end.Actions, end.Optimum.Action, end.Violations, want)
	}
	// Were the first limit's noise used for both, the second would read far noisier than declared.
	if doubts := end.Members[0].Status().Doubts; doubts != 0 {
		t.Errorf("doubts %v", doubts)
	}
}

// chargers returns three players who each want log(1 + x), times 1, 2 and 3. Only the first
// reads their total, which must stay under 12 + 2 sin(t/200).
func chargers(links sim.Links, rounds int) *sim.Limited {
	box := set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(11)}
	g := must(game.NewFormula(game.FormulaSpec{Players: []game.FormulaPlayer{
		{Name: "a", Set: box, Maximize: "log(1 + a)"},
		{Name: "q", Count: 2, Set: box, Maximize: "(i + 2) * log(1 + q[i])"},
	}}))
	return must(sim.NewPlant(g, sim.Plant{Links: links, Rounds: rounds, Limits: map[int]sim.OwnLimits{
		0: {Limits: chargerLimits(0), Readings: []string{"a + sum(q) - 2 * sin(t / 200)"}, TrueNoise: new(0.0)},
		1: {Limits: chargerLimits(1)},
	}}))
}

func chargerLimits(id int) safe.Limits {
	if id > 0 {
		return safe.Limits{Baseline: param.All(0.5)}
	}
	return safe.Limits{Upper: []float64{12}, Baseline: param.All(0.5), Margin: 8, RowNorm: 2, Noise: 0.05}
}

func TestASharedPlantFollowsItsVariationalEquilibrium(t *testing.T) {
	const rounds = 1500
	regret, distances := 0.0, []float64{}
	watch := everyRound(func(f *sim.Frame) {
		price := 6 / (15 + 2*math.Sin(float64(f.Round)/200))
		best := []float64{1/price - 1, 2/price - 1, 3/price - 1}
		for i, x := range f.Actions {
			regret += float64(i+1) * (math.Log1p(best[i]) - math.Log1p(x))
		}
		distances = append(distances, floats.Distance(f.Actions, best, 2)/floats.Norm(best, 2))
		if math.Abs(f.Prices[0]-price) > 1e-6 || math.Abs(f.Tracking.Regret-regret) > 1e-4 {
			t.Fatalf("round %d: price %v and regret %v, want %v and %v", f.Round, f.Prices, f.Tracking.Regret, price, regret)
		}
	})
	end := must(sim.Run(t.Context(), chargers(sim.Links{Loss: 0.2}, rounds), learn.Adaptive{}, sim.Config{Rounds: rounds, Observers: []sim.Observer{watch}}))
	if late := stat.Mean(distances[rounds/2:], nil); end.Safety.Violations > 0 || late > 0.1 || end.Safety.Tracking.Lost() > 0.1 {
		t.Errorf("%d violations, lost %v, and ended %v from the equilibrium", end.Safety.Violations, end.Safety.Tracking.Lost(), late)
	}
}

func TestLiveMembersPlayASharedPlantAsTheSimulatorDoes(t *testing.T) {
	var r rehearsal
	cfg := r.config("")
	must(sim.Run(t.Context(), chargers(sim.Links{}, cfg.Rounds), learn.Adaptive{}, cfg))
	agents := make([]*tatonne.Agent, 3)
	for id := range agents {
		limits := chargerLimits(id)
		limits.Risk = safe.DefaultRisk / 3
		agents[id] = must(tatonne.New(tatonne.Config{
			Size: 1, Set: set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(11)}, Goal: tatonne.Maximize, Limits: &limits, Seed: cfg.Seed,
			Fleet: &tatonne.Fleet{Name: "chargers", ID: id, Agents: 3, Plant: tatonne.Shared},
		}))
	}
	for round, want := range r.actions {
		var sent [3][]byte
		for id, agent := range agents {
			if _, x := agent.Act(nil); math.Abs(x[0]-want[id]) > 1e-6 {
				t.Fatalf("round %d: member %d plays %v, and the simulator %v", round, id, x, want)
			}
			if past := round - rehearsalDelay; past >= 0 {
				x := r.actions[past]
				f := tatonne.Feedback{Gradient: []float64{float64(id+1) / (1 + x[id])}}
				if id == 0 {
					f.Readings = []float64{floats.Sum(x) - 2*math.Sin(float64(past)/200)}
				}
				must(agent.Observe(past, f))
			}
			sent[id] = agent.Send(nil)
		}
		for _, agent := range agents {
			for _, from := range agent.Neighbours() {
				if err := agent.Receive(sent[from]); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	if last := r.actions[len(r.actions)-1]; slices.Min(last) < 1 {
		t.Errorf("play ended at %v, and so hardly began", last)
	}
}
