package tatonne_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

func TestFindsTheOptimumOfARoundQuadraticThreeRoundsLate(t *testing.T) {
	random, worst := rand.New(rand.NewPCG(1, 1)), 0.0
	for trial := range 300 {
		size, width, curvature := 1+random.IntN(20), math.Pow(10, 8*random.Float64()-4), math.Pow(10, 12*random.Float64()-6)
		c := tatonne.Config{Size: size, Goal: tatonne.Minimize}
		best := make([]float64, size)
		for k := range best {
			best[k] = width * (0.05 + 0.9*random.Float64())
		}
		switch trial % 3 {
		case 0:
			c.Set = set.Spec{Type: "box", Lower: param.All(0), Upper: param.All(width)}
		case 1:
			c.Set = set.Spec{Type: "ball", Radius: floats.Norm(best, 2) * (1 + 9*random.Float64())}
		case 2:
			c.Set = set.Spec{Type: "simplex", Total: new(floats.Sum(best))}
		}
		if trial%2 == 0 {
			c.Goal, curvature = tatonne.Maximize, -curvature
		}
		agent, err := tatonne.New(c)
		if err != nil {
			t.Fatal(err)
		}
		var gradients [][]float64
		for range 300 {
			round, x := agent.Act(nil)
			floats.Sub(x, best)
			floats.Scale(curvature, x)
			if gradients = append(gradients, x); round >= 3 {
				observe(t, agent, round-3, tatonne.Feedback{Gradient: gradients[round-3]})
			}
		}
		miss := floats.Distance(agent.Status().Action, best, 2) / floats.Norm(best, 2)
		if worst = max(worst, miss); !(miss <= 1e-3) {
			t.Errorf("trial %d, a %s of size %d: %.2g of the optimum away", trial, c.Set.Type, size, miss)
		}
	}
	t.Logf("at worst %.2g of the optimum away", worst)
}

func TestEveryKindLearns(t *testing.T) {
	for name, members := range kinds {
		best, tolerance := []float64{2, 0.5}, 0.02
		switch name {
		case "polytope":
			best = []float64{1.75, 0.25}
		case "limits", "margin", "safe-ogd", "constant", "declared":
			best, tolerance = []float64{1, 0.5}, 0.1
		case "piloted": // its last action, which is a probe
			best, tolerance = []float64{1, 0.5}, 0.3
		case "payoff":
			tolerance = 0.2
		}
		agent := create(t, members)
		for round, x := range play(t, agent, 3000, nil) {
			if best[0] == 1 && max(x[0], x[1]) > 1 {
				t.Fatalf("%s played %v in round %d", name, x, round)
			}
		}
		status := agent.Status()
		if status.Center != nil {
			status.Action = status.Center
		}
		if !(floats.Distance(status.Action, best, 2) <= tolerance) {
			t.Errorf("%s ended at %v, not %v", name, status.Action, best)
		}
	}
}

func TestALeftOutStepSuitsAnyUnits(t *testing.T) {
	for _, learner := range []string{`"omd"`, `"dmd"`, `"dmd", "regularizer": "entropic"`} {
		for _, c := range []struct{ length, slope, best float64 }{{1, 1, 0.2}, {1e6, 1e-9, 0.9}, {1e-4, 1e12, 0.501}} {
			agent := create(t, fmt.Sprintf(`"size": 1, "set": {"type": "box", "lower": 0, "upper": %g}, "start": %g,
				"goal": "minimize", "learner": {"method": %s}`, c.length, c.length/2, learner))
			var played []float64
			for range 3000 {
				round, x := agent.Act(nil)
				if played = append(played, x[0]/c.length); round >= 5 {
					observe(t, agent, round-5, tatonne.Feedback{Gradient: []float64{c.slope * (played[round-5] - c.best)}})
				}
			}
			if x := played[len(played)-1]; !(math.Abs(x-c.best) < 1e-3) {
				t.Errorf("%s, %+v: ended at %v", learner, c, x)
			}
		}
	}
}

// With omd and a step of 1, the action is the sum of the gradients that counted.
const adder = `"size": 1, "set": {"type": "box", "lower": -1e9, "upper": 1e9}, "goal": "maximize",
	"learner": {"method": "omd", "step": {"scale": 1}}`

func TestFeedbackCountsOnceInAnyOrderUntilItExpires(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, patience := range []int{1, 2, 5, 40} {
		agent := create(t, fmt.Sprintf(`%s, "patience": %d`, adder, patience))
		open, sum, received := map[int]bool{}, 0.0, 0
		for next := 1; next < 1000; next++ {
			if round, x := agent.Act(nil); round != next-1 || x[0] != sum {
				t.Fatalf("patience %d: round %d plays %v; want round %d and %v", patience, round, x, next-1, sum)
			}
			open[next-1] = true
			delete(open, next-1-patience)
			for range random.IntN(4) {
				round := max(next-1-random.IntN(patience+3), 0)
				if observe(t, agent, round, tatonne.Feedback{Gradient: []float64{float64(round)}}) != open[round] {
					t.Fatalf("patience %d: before round %d, round %d was open: %v", patience, next, round, open[round])
				}
				if open[round] {
					sum, received = sum+float64(round), received+1
				}
				delete(open, round)
			}
			if s := agent.Status(); s.Round != next || s.Pending != len(open) || s.Received != received || s.Lost != next-received-len(open) {
				t.Fatalf("patience %d: %+v, with %d received and %d open", patience, s, received, len(open))
			}
		}
	}
}

func keyOf(err error) string {
	if field, ok := errors.AsType[*param.Error](err); ok {
		return field.Key
	}
	return fmt.Sprintf("no key in %v", err)
}

func TestBadFeedbackChangesNothing(t *testing.T) {
	type feedback = tatonne.Feedback
	two := []float64{1, 2}
	for _, c := range []struct {
		kind  string
		round int
		f     feedback
		key   string
	}{
		{"adaptive", 5, feedback{Gradient: two}, "round"},
		{"adaptive", -1, feedback{Gradient: two}, "round"},
		{"adaptive", 4, feedback{}, "gradient"},
		{"adaptive", 4, feedback{Gradient: two[:1]}, "gradient"},
		{"adaptive", 0, feedback{Gradient: two[:1]}, "gradient"},
		{"adaptive", 4, feedback{Gradient: []float64{1, math.Inf(1)}}, "gradient.1"},
		{"adaptive", 4, feedback{Gradient: []float64{1e300, 1}}, "gradient.0"},
		{"adaptive", 4, feedback{Gradient: two, Payoff: new(1.0)}, "payoff"},
		{"adaptive", 4, feedback{Gradient: two, Readings: two}, "readings"},
		{"payoff", 4, feedback{Gradient: two}, "gradient"},
		{"payoff", 4, feedback{}, "payoff"},
		{"payoff", 4, feedback{Payoff: new(math.NaN())}, "payoff"},
		{"limits", 4, feedback{Gradient: two}, "readings"},
		{"limits", 4, feedback{Gradient: two, Readings: two[:1]}, "readings"},
		{"limits", 4, feedback{Gradient: two, Readings: []float64{0, math.Inf(1)}}, "readings.1"},
		{"limits", 4, feedback{Gradient: two, Readings: two, Action: two[:1]}, "action"},
	} {
		agent := create(t, kinds[c.kind])
		play(t, agent, 5, nil)
		before := agent.Snapshot(nil)
		if applied, err := agent.Observe(c.round, c.f); applied || keyOf(err) != c.key || !bytes.Equal(agent.Snapshot(nil), before) {
			t.Errorf("%+v: applied %v, error %v", c, applied, err)
		}
	}
}

func TestBadDescriptionsNameTheSetting(t *testing.T) {
	for members, key := range map[string]string{
		``:                              "goal",
		`"goal": "maximize"`:            "size",
		`"goal": "maximize", "size": 1`: "set",
		`"goal": "maximize", "size": 1, "set": {"type": "cube"}`:                           "set.type",
		`"goal": "maximize", "size": 1, "set": {"type": "ball", "radius": 1e300}`:          "set",
		box + `, "size": 1000000000`:                                                       "size",
		box + `, "start": [9, 0]`:                                                          "start",
		box + `, "start": [0]`:                                                             "start",
		box + `, "patience": -1`:                                                           "patience",
		box + `, "feedback": {"kind": "both"}`:                                             "feedback.kind",
		box + `, "learner": {"method": "sgd"}`:                                             "learner.method",
		box + `, "learner": {"method": "dmd", "step": {}}`:                                 "learner.step.scale",
		box + `, "learner": {"step": {"scale": 1}}`:                                        "learner.step",
		box + `, "learner": {"method": "safe-ogd"}`:                                        "limits",
		box + `, "fleet": {"agents": 2}`:                                                   "limits",
		kinds["limits"] + `, "start": 0`:                                                   "start",
		kinds["limits"] + `, "learner": {"method": "safe-ogd"}`:                            "rounds",
		kinds["limits"] + `, "limits": {"baseline_readings": [0, 1]}`:                      "limits.",
		kinds["limits"] + `, "fleet": {"agents": 2, "id": 2}`:                              "fleet.id",
		kinds["limits"] + `, "fleet": {"agents": 4, "graph": {"edges": [[0, 1], [2, 3]]}}`: "fleet.graph.edges",
	} {
		if _, err := tatonne.New(parse(t, members)); !strings.HasPrefix(keyOf(err), key) {
			t.Errorf("{%s}: got %v, want the key %s", members, err, key)
		}
	}
}

func TestWildFeedbackKeepsActionsInTheSet(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	wild := func() float64 { return []float64{0, 1e90, -1e90, 5e-324, 1e-200, 1}[random.IntN(6)] }
	for name, members := range kinds {
		agent := create(t, members)
		c := agent.Config()
		s, _ := c.Set.Build(c.Size)
		for range 500 {
			round, x := agent.Act(nil)
			if !set.Contains(s, x) {
				t.Fatalf("%s played %v in round %d", name, x, round)
			}
			f := answer(&c, round, x)
			if f.Payoff != nil {
				*f.Payoff = wild()
			} else {
				f.Gradient = []float64{wild(), wild()}
			}
			if round > 250 && f.Readings != nil {
				f.Readings[0] = wild()
			}
			observe(t, agent, round, f)
		}
	}
}

func TestAgentsThatLearnFromPayoffsProbeDifferently(t *testing.T) {
	members := box + `, "feedback": {"kind": "payoff"}`
	if slices.EqualFunc(play(t, create(t, members), 50, nil), play(t, create(t, members), 50, nil), slices.Equal) {
		t.Error("two agents without a seed played alike")
	}
}

func TestConcurrentUse(t *testing.T) {
	const workers, each = 8, 200
	agent := create(t, adder)
	var applied atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for range each {
				round, _ := agent.Act(nil)
				for _, past := range []int{round, round / 2} {
					if ok, _ := agent.Observe(past, tatonne.Feedback{Gradient: []float64{1}}); ok {
						applied.Add(1)
					}
				}
				if _, err := tatonne.Restore(agent.Snapshot(nil)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if round, x := agent.Act(nil); round != workers*each || x[0] != workers*each || applied.Load() != workers*each {
		t.Errorf("round %d plays %v after %d answers", round, x, applied.Load())
	}
}

// loop returns one round of a control loop that loses every tenth answer.
func loop(tb testing.TB, members string) func() {
	tb.Helper()
	agent := create(tb, members+`, "patience": 100`)
	c := agent.Config()
	x, round := make([]float64, c.Size), 0
	f := answer(&c, 0, x)
	return func() {
		if round, x = agent.Act(x); f.Payoff != nil {
			*f.Payoff = x[0] * x[0]
		} else {
			f.Gradient[0], f.Gradient[1] = x[0]-2, x[1]-0.5
		}
		if copy(f.Readings, x); round%10 > 0 {
			if _, err := agent.Observe(round, f); err != nil {
				tb.Fatal(err)
			}
		}
	}
}

func TestNoAllocationInTheSteadyState(t *testing.T) {
	for name, members := range kinds {
		if name == "polytope" {
			continue // its workspace is in a sync.Pool, which the race detector empties at random
		}
		round := loop(t, members)
		if n := testing.AllocsPerRun(10, func() {
			for range 400 {
				round()
			}
		}); n > 0 {
			t.Errorf("%s allocated %v times in 400 rounds", name, n)
		}
	}
}

func BenchmarkRound(b *testing.B) {
	for _, name := range []string{"adaptive", "dmd", "payoff", "limits"} {
		b.Run(name, func(b *testing.B) {
			round := loop(b, kinds[name])
			for b.Loop() {
				round()
			}
		})
	}
}

func TestImportsNoCommandCode(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, word := range []string{"nats", "yaml", "cobra", "plot", "huma", "prometheus", "net/http", "scenario"} {
		if strings.Contains(string(out), word) {
			t.Errorf("the package depends on %s", word)
		}
	}
}
