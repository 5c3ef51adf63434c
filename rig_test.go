package tatonne_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tatonne/tatonne"
)

const (
	box    = `"size": 2, "set": {"type": "box", "lower": -5, "upper": 5}, "goal": "minimize"`
	limits = `"limits": {"upper": [1, 1], "baseline": 0, "row_norm": 1, "noise": 0.01, "baseline_readings": [0, 0]}`
)

// kinds holds an agent of every kind, each for the plant below.
var kinds = map[string]string{
	"adaptive":   box,
	"ball":       `"size": 2, "set": {"type": "ball", "radius": 4}, "goal": "minimize", "patience": 7`,
	"polytope":   `"size": 2, "set": {"type": "polytope", "matrix": [[1, 1], [-1, 0], [0, -1]], "upper": [2, 1, 1]}, "goal": "minimize"`,
	"optimistic": box + `, "learner": {"method": "optimistic"}`,
	"omd":        box + `, "learner": {"method": "omd", "regularizer": "entropic", "step": {"scale": 0.01}}`,
	"dmd":        box + `, "start": [1, 2], "learner": {"method": "dmd", "step": {"scale": 0.1, "power": 0.6}}`,
	"gauged":     box + `, "learner": {"method": "dmd"}`,
	"payoff":     box + `, "feedback": {"kind": "payoff"}, "seed": 5`,
	"limits":     box + `, ` + limits,
	"piloted":    box + `, "feedback": {"kind": "payoff"}, "seed": 5, ` + limits,
	"margin":     box + `, "limits": {"upper": [1, 1], "baseline": 0, "row_norm": 1, "noise": 0.01, "margin": 0.5}`,
	"constant":   box + `, ` + strings.Replace(limits, "}", `, "drift": 0, "curvature": 0}`, 1),
	"declared":   box + `, ` + strings.Replace(limits, "}", `, "drift": 1e-4, "curvature": 0.1, "lower": [null, -1]}`, 1),
	"stepwise":   box + `, "max_step": 0.05`,
	"safe-ogd":   box + `, ` + limits + `, "learner": {"method": "safe-ogd", "explore": 60}, "rounds": 1000`,
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(tb testing.TB, members string) (c tatonne.Config) {
	tb.Helper()
	decoder := json.NewDecoder(strings.NewReader("{" + members + "}"))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		tb.Fatal(err)
	}
	return c
}

func create(tb testing.TB, members string) *tatonne.Agent {
	tb.Helper()
	agent, err := tatonne.New(parse(tb, members))
	if err != nil {
		tb.Fatal(err)
	}
	return agent
}

func restore(tb testing.TB, snapshot []byte) *tatonne.Agent {
	tb.Helper()
	agent, err := tatonne.Resume(snapshot)
	if err != nil {
		tb.Fatal(err)
	}
	return agent
}

func observe(tb testing.TB, agent *tatonne.Agent, round int, f tatonne.Feedback) bool {
	tb.Helper()
	applied, err := agent.Observe(round, f)
	if err != nil {
		tb.Fatal(err)
	}
	return applied
}

// answer returns the feedback of a plant whose loss is |x − (2, 0.5)|², and whose
// readings are x itself, with noise that depends on the round alone.
func answer(c *tatonne.Config, round int, x []float64) tatonne.Feedback {
	a, b := x[0]-2, x[1]-0.5
	f := tatonne.Feedback{Gradient: []float64{2 * a, 2 * b}}
	if c.Feedback.Kind == "payoff" {
		f = tatonne.Feedback{Payoff: new(a*a + b*b)}
	}
	if c.Limits != nil {
		noise := rand.New(rand.NewPCG(uint64(round), 1))
		f.Readings = []float64{x[0] + 0.01*noise.NormFloat64(), x[1] + 0.01*noise.NormFloat64()}
	}
	return f
}

// play plays rounds against that plant. It answers them in pairs, the later first,
// and loses one in ten. It returns the actions played so far, after those given.
func play(tb testing.TB, agent *tatonne.Agent, rounds int, actions [][]float64) [][]float64 {
	tb.Helper()
	c := agent.Config()
	for range rounds {
		round, x := agent.Act(nil)
		actions = append(actions, x)
		for _, past := range []int{round - 1, round - 2} {
			if round%2 == 0 && past >= 0 && past%10 != 3 && !observe(tb, agent, past, answer(&c, past, actions[past])) {
				tb.Fatalf("the first answer to round %d was ignored", past)
			}
		}
	}
	return actions
}
