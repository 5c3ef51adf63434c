package sim_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/sim"
)

func ExampleRunFleet() {
	// Three agents want x = 2, 3 and 4, and must keep an unknown multiple of x below 1.
	graph, _ := network.Spec{Type: "ring"}.Build(3)
	fleet := &sim.Fleet{
		Loss: loss.Func{Count: 3, Dim: 1, Repeats: 1, IsConvex: true, F: func(grad, x []float64, agent, _ int) float64 {
			miss := x[0] - float64(2+agent)
			if grad != nil {
				grad[0] = 2 * miss
			}
			return miss * miss
		}},
		Graph:  graph,
		Limits: safe.Limits{Upper: []float64{1}, Baseline: param.All(0), Radius: 5, RowNorm: 2, Noise: 0.01},
		Matrix: [][]float64{{0.5}},
	}
	end, err := sim.RunFleet(context.Background(), fleet, safe.Learner{}, sim.Config{Rounds: 2000})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.1f with %d violations\n", end.Actions, end.Violations)
	// Output: [2.0 2.0 2.0] with 0 violations
}

// chase returns a ring whose agents all minimise |x − target|²/2 under the limits.
func chase(agents int, target []float64, matrix [][]float64, upper []float64, baseline ...float64) *sim.Fleet {
	graph, _ := network.Spec{}.Build(agents)
	return &sim.Fleet{
		Graph: graph, Matrix: matrix,
		Limits: safe.Limits{Upper: upper, Baseline: param.List(baseline...), Radius: 3, RowNorm: 1, Noise: 0.01},
		Loss: loss.Func{Count: agents, Dim: len(target), Repeats: 1, IsConvex: true, F: func(grad, x []float64, _, _ int) float64 {
			if grad != nil {
				floats.SubTo(grad, x, target)
			}
			return math.Pow(floats.Distance(x, target, 2), 2) / 2
		}},
	}
}

// boxed returns a fleet whose optimum under the limits |x_k| ≤ 1 is (1, 0.5).
func boxed(agents int) *sim.Fleet {
	return chase(agents, []float64{2, 0.5}, [][]float64{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}, []float64{1, 1, 1, 1}, 0, 0)
}

// everyRound observes each frame.
type everyRound func(f *sim.Frame)

func (everyRound) Next(t int) int { return t }

func (o everyRound) Observe(f *sim.Frame) error {
	o(f)
	return nil
}

func runFleet(t *testing.T, f *sim.Fleet, method string, cfg sim.Config) *sim.FleetResult {
	t.Helper()
	end, err := sim.RunFleet(t.Context(), f, safe.Learner{Method: method}, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return end
}

var fleetMethods = []string{safe.Adaptive, safe.OGD}

func TestFleetsLearnAndStaySafe(t *testing.T) {
	within := func(known set.Set, f *sim.Fleet) *sim.Fleet {
		f.Set = known
		return f
	}
	exact := func(f *sim.Fleet) *sim.Fleet {
		f.Limits.Noise = 0
		return f
	}
	lossy := boxed(4)
	lossy.Links = sim.Links{Loss: 0.2, Duplicate: 0.1, Delay: feedback.Delay{Type: "geometric", Mean: 1}}
	sum := [][]float64{{0.5, 0.5, 0.5, 0.5}}
	for name, c := range map[string]struct {
		fleet *sim.Fleet
		want  []float64
	}{
		"a known box, from its corner": {
			within(set.Box{Lower: make([]float64, 4), Upper: []float64{1, 1, 1, 1}}, chase(3, []float64{1, 1, 0, 0}, sum, []float64{0.5}, 0, 0, 0, 0)),
			[]float64{0.5, 0.5, 0, 0},
		},
		"a known budget": {
			within(set.Budget{N: 4, Total: 1}, chase(3, []float64{1, 1, 0, 0}, sum, []float64{5}, 0.25, 0.25, 0.25, 0.25)),
			[]float64{0.5, 0.5, 0, 0},
		},
		"a simplex, from a vertex": {
			within(set.Simplex{N: 3, Total: 1}, chase(3, []float64{2, 1, 0}, [][]float64{{1, 0, 0}}, []float64{0.6}, 0, 0, 1)),
			[]float64{0.6, 0.4, 0},
		},
		"a ball, from its edge": {
			within(set.Ball{Center: []float64{0, 0}, Radius: 1}, chase(3, []float64{2, 2}, [][]float64{{1, 0}}, []float64{0.6}, -1, 0)),
			[]float64{0.6, 0.8},
		},
		"a limit and the radius": {chase(3, []float64{30, 30}, [][]float64{{1, 0}}, []float64{1.8}, 0, 0), []float64{1.8, 2.4}},
		"far from the origin":    {chase(3, []float64{0}, [][]float64{{1}, {-1}}, []float64{3, -1}, 1.5), []float64{1}},
		"exact readings":         {exact(chase(3, []float64{0}, [][]float64{{-1}}, []float64{-0.1}, 0.4)), []float64{0.1}},
		"lossy links":            {lossy, []float64{1, 0.5}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, method := range fleetMethods {
				t.Run(method, func(t *testing.T) {
					size := len(c.want)
					end := runFleet(t, c.fleet, method, sim.Config{
						Rounds: 1500, Feedback: feedback.Model{Loss: 0.1},
						Observers: []sim.Observer{everyRound(func(f *sim.Frame) {
							for x := range slices.Chunk(f.Actions, size) {
								if c.fleet.Set != nil && !set.Contains(c.fleet.Set, x) {
									t.Fatalf("round %d: %v is outside the known set", f.Round, x)
								}
							}
						})},
					})
					near := map[string]float64{safe.Adaptive: 0.03, safe.OGD: 0.3}[method]
					if end.Violations > 0 || end.MinSlack < 0 || floats.Distance(end.Actions[:size], c.want, 2) > near {
						t.Errorf("ended at %v, want %v; least slack %v; %+v", end.Actions[:size], c.want, end.MinSlack, end.Members[0].Status())
					}
					if !floats.EqualApprox(end.Optimum.Action, c.want, 1e-6) || end.Members[0].Status().Doubts != 0 {
						t.Errorf("optimum %v, want %v; %+v", end.Optimum.Action, c.want, end.Members[0].Status())
					}
				})
			}
		})
	}
}

// With row_norm far too large, the first ball teaches next to nothing, and the safe
// region grows as a needle along the first gradient.
func TestAdaptiveLeavesAThinRegion(t *testing.T) {
	for seed := range uint64(5) {
		f := chase(4, []float64{2.4, 1.5}, boxed(4).Matrix, []float64{1, 1, 1, 1}, 0, 0)
		f.Limits.RowNorm, f.Limits.Noise = 100, 0.03
		end := runFleet(t, f, safe.Adaptive, sim.Config{Rounds: 1000, Seed: seed})
		if end.Violations > 0 || slices.Min(end.Actions) < 0.97 {
			t.Errorf("seed %d: ended at %v, want (1, 1)", seed, end.Actions[:2])
		}
	}
}

// Each agent has an optimum of its own, from which its neighbours pull only weakly.
func TestAdaptiveAgreesOverWeakLinks(t *testing.T) {
	const agents = 20
	var linear param.Matrix
	for i := range agents {
		linear = append(linear, []float64{-2, float64(i%2) - 0.5})
	}
	for graph, lost := range map[string]float64{"star": 0, "grid": 0.9} {
		f := boxed(agents)
		f.Loss, _ = loss.NewQuadratic(loss.QuadraticSpec{Hessian: param.Matrix{{1}}, Linear: linear}, agents, 2)
		f.Graph, _ = network.Spec{Type: graph}.Build(agents)
		f.Links.Loss = lost
		if end := runFleet(t, f, safe.Adaptive, sim.Config{Rounds: 1500}); end.Disagreement > 0.2 {
			t.Errorf("%s: the agents are up to %v from their mean", graph, end.Disagreement)
		}
	}
}

// Probes about a centre far from a vertex make EXTRA's problem ill-conditioned.
func TestOGDAgreesSoonFromAVertex(t *testing.T) {
	first, last := make([]float64, 12), make([]float64, 12)
	first[0], last[11] = 1, 1
	for _, margin := range []float64{0, 0.4} {
		f := chase(4, first, [][]float64{first}, []float64{0.5}, last...)
		f.Set, f.Limits.Margin = set.Simplex{N: 12, Total: 1}, margin
		end := runFleet(t, f, safe.OGD, sim.Config{Rounds: 400})
		if phase := end.Members[0].Status().Phase; phase != safe.Descending || end.Violations > 0 {
			t.Errorf("margin %v: %s, with %d violations", margin, phase, end.Violations)
		}
	}
}

func TestFleetScoreFollowsItsDefinition(t *testing.T) {
	// The target slides along the limit x₀ ≤ 1, which is really 0.99 after round 200.
	f, target := boxed(7), func(t int) []float64 { return []float64{2, float64(t) / 1000} }
	f.Loss = loss.Func{Count: 7, Dim: 2, IsConvex: true, F: func(grad, x []float64, _, t int) float64 {
		if grad != nil {
			floats.SubTo(grad, x, target(t))
		}
		return math.Pow(floats.Distance(x, target(t), 2), 2) / 2
	}}
	f.Distort = func(readings, _ []float64, t int) { readings[0] += 0.1 * float64(t/200) }
	regret, violations, least := make([]float64, 7), 0, math.Inf(1)
	end := runFleet(t, f, safe.Adaptive, sim.Config{Rounds: 301, Observers: []sim.Observer{everyRound(func(f *sim.Frame) {
		for i := range regret {
			x := f.Actions[2*i:][:2]
			regret[i] += 7 * (math.Pow(floats.Distance(x, target(f.Round), 2), 2) - 1) / 2
			slack := min(1-x[0]-0.1*float64(f.Round/200), 1+x[0], 1-math.Abs(x[1]))
			if least = min(least, slack); slack < 0 {
				violations++
			}
		}
		if !floats.EqualApprox(f.Fleet.Regret, regret, 1e-6) {
			t.Fatalf("round %d: regret %v, want %v", f.Round, f.Fleet.Regret, regret)
		}
	})}})
	if violations == 0 || end.Violations != violations || math.Abs(end.MinSlack-least) > 1e-12 || math.Abs(end.PathLength-0.3) > 1e-6 {
		t.Errorf("got %d violations, slack %v and path %v; want %d, %v and 0.3", end.Violations, end.MinSlack, end.PathLength, violations, least)
	}
}

func TestFleetsFollowLimitsThatMove(t *testing.T) {
	if testing.Short() {
		t.Skip("plays 3,000 rounds of each")
	}
	for name, c := range map[string]struct {
		distort func(readings, x []float64, t int)
		share   float64 // of actions that may be unsafe before the readings show it
	}{
		"drift":   {func(y, _ []float64, t int) { y[0] += float64(t) / 10_000 }, 0.1},
		"jump":    {func(y, _ []float64, t int) { y[0] += 0.3 * float64(t/2000) }, 0.001},
		"bend":    {func(y, x []float64, _ int) { y[0] += 0.5 * x[0] * x[0] }, 0.01},
		"steeper": {func(y, _ []float64, _ int) { floats.Scale(2, y) }, 0.01},
	} {
		t.Run(name, func(t *testing.T) {
			for _, method := range fleetMethods {
				t.Run(method, func(t *testing.T) {
					const agents, rounds = 4, 3000
					f, late := boxed(agents), 0
					f.Distort = c.distort
					end := runFleet(t, f, method, sim.Config{Rounds: rounds, Observers: []sim.Observer{everyRound(func(f *sim.Frame) {
						if f.Round > 2100 && slices.Min(f.Fleet.Slack) < 0 {
							late++
						}
					})}})
					if late > 0 || float64(end.Violations) > c.share*agents*rounds {
						t.Errorf("%d violations, and %d unsafe rounds near the end", end.Violations, late)
					}
					for i, m := range end.Members {
						if s := m.Status(); !s.Moving || *s.Limits[0].Slack > 0.1 {
							t.Errorf("agent %d: %+v, want it to know that, and to play near the limit", i, s)
						}
					}
				})
			}
		})
	}
}

func TestFleetIsTheSameOnAnyThreads(t *testing.T) {
	for _, method := range fleetMethods {
		t.Run(method, func(t *testing.T) {
			f := boxed(150)
			f.Loss, _ = loss.NewQuadratic(loss.QuadraticSpec{Hessian: param.Matrix{{1}}, Linear: param.Matrix{{-2, -0.5}}}, 150, 2)
			f.Graph, _ = network.Spec{Type: "random", Degree: 8}.Build(150)
			f.Links = sim.Links{Loss: 0.02, Duplicate: 0.1, Delay: feedback.Delay{Type: "geometric", Mean: 0.05}}
			cfg := sim.Config{Rounds: 80, Threads: 1, Feedback: feedback.Model{Noise: feedback.Noise{Type: "gaussian", Sigma: 1}, Loss: 0.1}}
			one := runFleet(t, f, method, cfg)
			cfg.Threads = 4
			many := runFleet(t, f, method, cfg)
			if one.Members, many.Members = nil, nil; !reflect.DeepEqual(one, many) {
				t.Error("the results differ")
			}
		})
	}
}

func TestFleetErrors(t *testing.T) {
	for want, change := range map[string]func(*sim.Fleet){
		"fleet.limits.upper.1: the baseline is not strictly safe: row 1": func(f *sim.Fleet) { f.Limits.Baseline = param.List(0, 1) },
		"fleet.limits.upper.2: the baseline is not strictly safe: row 2": func(f *sim.Fleet) { f.Offset = []float64{0, 0, 2, 0} },
		"fleet.limits.matrix.3: row 3 has length 1.1":                    func(f *sim.Fleet) { f.Matrix[3][1] = -1.1 },
		"fleet.limits.matrix.1: row 1 has 1 entries":                     func(f *sim.Fleet) { f.Matrix[1] = []float64{1} },
		"fleet.limits.upper: has 4 entries, but the matrix has 3":        func(f *sim.Fleet) { f.Matrix = f.Matrix[:3] },
		"fleet.limits.margin: the baseline's slack in row 0":             func(f *sim.Fleet) { f.Limits.Margin = 2 },
		"fleet.agents: the graph has 1 agents, but the loss has 2":       func(f *sim.Fleet) { f.Graph = nil },
		"fleet.size: must be 1 or more":                                  func(f *sim.Fleet) { f.Loss = loss.Func{Count: 2, Dim: -1} },
		"fleet.set.radius":                                               func(f *sim.Fleet) { f.Set = set.Ball{Center: []float64{0, 0}, Radius: -1} },
		"fleet.set: ":                                                    func(f *sim.Fleet) { f.Set = set.Box{Lower: []float64{0, 0}, Upper: []float64{1}} },
		"fleet.links.loss":                                               func(f *sim.Fleet) { f.Links.Loss = 2 },
		"fleet.loss: missing":                                            func(f *sim.Fleet) { f.Loss = nil },
	} {
		f := boxed(2)
		change(f)
		if _, err := sim.RunFleet(t.Context(), f, safe.Learner{}, sim.Config{Rounds: 1}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
