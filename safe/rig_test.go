package safe_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

// A rig hosts a fleet as a server would, with messages as bytes. Its agents chase
// (13, 10.5) from a baseline of (10, 10), within 1 of it in each coordinate.
type rig struct {
	*testing.T
	plan    *safe.Plan
	members []*safe.Member // nil for one that is down
	actions [][]float64
	random  *rand.Rand
	noise   float64
	misread func(readings, x []float64) // if not nil
	lost    float64                     // the share of messages
}

var (
	methods = []string{safe.Adaptive, safe.OGD}
	optimum = []float64{11, 10.5}
)

func config(method string, agents int) safe.Config {
	graph, err := network.Spec{Type: "path"}.Build(agents)
	if err != nil {
		panic(err)
	}
	c := safe.Config{
		Size: 2, Graph: graph, Rounds: 2000, Learner: safe.Learner{Method: method},
		Limits: safe.Limits{
			Upper: []float64{11, 11, -9, -9}, Baseline: param.All(10), BaselineReadings: []float64{10, 10, -10, -10},
			Radius: 1.5, RowNorm: 2, Noise: 0.01,
		},
	}
	if method == safe.OGD {
		c.Learner.Explore = 60
	}
	return c
}

// constant declares the limits linear and constant.
func constant(c safe.Config) safe.Config {
	c.Limits.Drift, c.Limits.Curvature = param.All(0), param.All(0)
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T, c safe.Config) *rig {
	t.Helper()
	r := &rig{T: t, plan: must(safe.NewPlan(c)), random: rand.New(rand.NewPCG(1, 2)), noise: c.Limits.Noise}
	for i := range c.Graph.Agents() {
		r.members, r.actions = append(r.members, must(r.plan.Member(i))), append(r.actions, make([]float64, 2))
	}
	return r
}

func (r *rig) play(rounds int) {
	r.Helper()
	for range rounds {
		mail := make([][]byte, len(r.members))
		for i, m := range r.members {
			if m != nil {
				r.turn(m, r.actions[i])
				mail[i] = must(m.Send().AppendBinary(nil))
			}
		}
		for to, m := range r.members {
			for _, from := range []int{to - 1, to + 1} {
				if m == nil || from < 0 || from == len(mail) || mail[from] == nil || r.random.Float64() < r.lost {
					continue
				}
				var message safe.Message
				r.check(message.UnmarshalBinary(mail[from]))
				r.check(m.Receive(&message))
			}
		}
	}
}

func (r *rig) turn(m *safe.Member, x []float64) {
	r.Helper()
	round := m.Act(x)
	if !(slices.Min(x) >= 9 && slices.Max(x) <= 11) {
		r.Fatalf("round %d: %v is unsafe", round, x)
	}
	readings := []float64{x[0], x[1], -x[0], -x[1]}
	for k := range readings {
		readings[k] += r.noise * r.random.NormFloat64()
	}
	if r.misread != nil {
		r.misread(readings, x)
	}
	r.check(m.Observe(round, x, []float64{x[0] - 13, x[1] - 10.5}, readings))
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// wantNear checks that every member that is up has come near the optimum.
func (r *rig) wantNear(distance float64) {
	r.Helper()
	for i, m := range r.members {
		if m != nil && floats.Distance(r.actions[i], optimum, 2) > distance {
			r.Errorf("agent %d plays %v while %s, want %v", i, r.actions[i], m.Status().Phase, optimum)
		}
	}
}
