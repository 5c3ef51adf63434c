package tatonne_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

func TestLimitsAwayFromTheOriginHold(t *testing.T) {
	// Each agent is pushed down x[0], against the limit x[0] ≥ least, which reads −x[0].
	for _, c := range []struct {
		members string
		least   float64
	}{
		{`"size": 1, "limits": {"upper": [-1], "baseline": 1.5, "baseline_readings": [-1.5], "radius": 3, "row_norm": 1, "noise": 0}`, 1},
		{`"size": 1, "limits": {"upper": [-0.1], "baseline": 0.4, "baseline_readings": [-0.4], "radius": 1, "row_norm": 1, "noise": 0}`, 0.1},
		{`"size": 3, "set": {"type": "simplex"}, "limits": {"upper": [-0.1], "baseline": [0.4, 0.3, 0.3], "margin": 0.2, "row_norm": 1, "noise": 0.01}`, 0.1},
		{`"size": 2, "set": {"type": "box", "lower": 0, "upper": 1}, "limits": {"upper": [-0.3], "baseline": 1, "margin": 0.5, "row_norm": 1, "noise": 0.01}`, 0.3},
		{`"size": 4, "set": {"type": "budget", "total": 1}, "limits": {"upper": [-0.1], "baseline": 0.25, "margin": 0.1, "row_norm": 1, "noise": 0.01}`, 0.1},
	} {
		agent, random := create(t, c.members+`, "goal": "minimize"`), rand.New(rand.NewPCG(4, 4))
		config := agent.Config()
		known, _ := config.Set.Build(config.Size)
		gradient := append([]float64{1}, make([]float64, config.Size-1)...)
		for range 3000 {
			round, x := agent.Act(nil)
			if x[0] < c.least || known != nil && !set.Contains(known, x) {
				t.Fatalf("{%s} played %v in round %d", c.members, x, round)
			}
			if random.IntN(10) > 0 {
				reading := -x[0] + config.Limits.Noise*random.NormFloat64()
				observe(t, agent, round, tatonne.Feedback{Gradient: gradient, Readings: []float64{reading}})
			}
		}
		if x := agent.Status().Center; x[0] > c.least+0.03 {
			t.Errorf("{%s} got no further than %v", c.members, x)
		}
	}
}

func TestNoiseBeyondTheDeclaredIsReported(t *testing.T) {
	agent, random := create(t, kinds["limits"]), rand.New(rand.NewPCG(5, 5))
	for range 2000 {
		round, x := agent.Act(nil)
		if max(x[0], x[1]) > 1 {
			t.Fatalf("round %d plays %v", round, x)
		}
		readings := []float64{x[0] + 0.1*random.NormFloat64(), x[1] + 0.1*random.NormFloat64()}
		observe(t, agent, round, tatonne.Feedback{Gradient: []float64{-1, -1}, Readings: readings})
	}
	if warnings := agent.Status().Warnings; !strings.Contains(strings.Join(warnings, " "), "nois") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func fleetMember(t *testing.T, members string, id int) *tatonne.Agent {
	t.Helper()
	return create(t, fmt.Sprintf(`%s, "fleet": {"name": "f", "id": %d, "agents": 3, "graph": {"type": "path"}}`, members, id))
}

// gossip carries a member's message to the neighbours that are present, and loses one in five.
func gossip(t *testing.T, from *tatonne.Agent, present []*tatonne.Agent, random *rand.Rand) {
	t.Helper()
	message := from.Send(nil)
	for _, to := range from.Neighbours() {
		if to < len(present) && random.IntN(5) > 0 {
			if err := present[to].Receive(message); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// On a path the members' weights differ, so this also checks that each loss counts alike.
func TestAFleetOutlastsAnAbsentMember(t *testing.T) {
	targets := [][]float64{{3, 0.9}, {2, -0.6}, {1, 0.9}} // the safe optimum is (1, 0.4)
	var fleet []*tatonne.Agent
	for id := range targets {
		fleet = append(fleet, fleetMember(t, kinds["limits"], id))
	}
	random := rand.New(rand.NewPCG(6, 6))
	run := func(present, rounds int) {
		for range rounds {
			for id, agent := range fleet[:present] {
				gossip(t, agent, fleet[:present], random)
				round, x := agent.Act(nil)
				if max(x[0], x[1]) > 1 {
					t.Fatalf("member %d plays %v in round %d", id, x, round)
				}
				observe(t, agent, round, tatonne.Feedback{
					Gradient: []float64{x[0] - targets[id][0], x[1] - targets[id][1]},
					Readings: []float64{x[0] + 0.01*random.NormFloat64(), x[1] + 0.01*random.NormFloat64()},
				})
			}
		}
	}
	run(2, 500)
	if missing := fleet[1].Status().Missing; !slices.Equal(missing, []int{2}) {
		t.Errorf("member 1 misses %v", missing)
	}
	run(3, 5000)
	for id, agent := range fleet {
		if s := agent.Status(); len(s.Missing) > 0 || math.Hypot(s.Center[0]-1, s.Center[1]-0.4) > 0.1 {
			t.Errorf("member %d: %+v", id, s)
		}
	}
}

func TestStrangeMessagesAreRefused(t *testing.T) {
	agent := fleetMember(t, kinds["limits"], 0)
	if err := agent.Receive(fleetMember(t, kinds["margin"], 1).Send(nil)); !errors.Is(err, safe.ErrMismatch) || len(agent.Status().Warnings) != 1 {
		t.Errorf("other limits: %v, and the warnings are %q", err, agent.Status().Warnings)
	}
	message := fleetMember(t, kinds["limits"], 1).Send(nil)
	if agent.Receive(message[1:]) == nil || agent.Receive(nil) == nil || create(t, box).Receive(message) == nil {
		t.Error("a damaged message, or one for an agent outside a fleet, was taken")
	}
}

// Member 2 plays a while, is away for long, and then all play at rates of their own.
func TestEachObjectiveCountsAlikeAtAnyRate(t *testing.T) {
	targets := []float64{0.9, -0.6, 0.9}
	ogd := box + ", " + limits + `, "rounds": 9000, "learner": {"method": "safe-ogd", "explore": 60, "step": {"scale": 0.5, "power": 0.6}}`
	for _, members := range []string{kinds["limits"], ogd} {
		for _, rates := range [][]float64{{1, 1, 1}, {0.5, 1, 0.5}, {1, 0.25, 1}, {0.3, 0.6, 1}} {
			fleet := []*tatonne.Agent{fleetMember(t, members, 0), fleetMember(t, members, 1), fleetMember(t, members, 2)}
			random := rand.New(rand.NewPCG(7, 7))
			run := func(present, ticks int, rates ...float64) {
				for range ticks {
					for id, agent := range fleet[:present] {
						if random.Float64() >= rates[id] {
							continue
						}
						gossip(t, agent, fleet[:present], random)
						round, x := agent.Act(nil)
						observe(t, agent, round, tatonne.Feedback{
							Gradient: []float64{x[0], x[1] - targets[id]},
							Readings: []float64{x[0] + 0.01*random.NormFloat64(), x[1] + 0.01*random.NormFloat64()},
						})
					}
				}
			}
			run(3, 400, 1, 1, 1)
			run(2, 3000, 1, 1)
			run(3, 3000, rates...)
			if s := fleet[1].Status(); math.Hypot(s.Center[0], s.Center[1]-0.4) > 0.08 {
				t.Errorf("%s at rates %v settled on %v, not (0, 0.4)", fleet[1].Config().Learner.Method, rates, s.Center)
			}
		}
	}
}
