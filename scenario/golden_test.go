package scenario_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

// The expected ends of play come from a literal implementation of the games paper.
func TestGoldenTrajectories(t *testing.T) {
	var golden struct {
		Cases map[string]struct {
			Actions [][]float64
			Gap     float64
		}
	}
	text, err := os.ReadFile("testdata/trajectories/expected.json")
	if err == nil {
		err = json.Unmarshal(text, &golden)
	}
	if err != nil || len(golden.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9 }
	for name, want := range golden.Cases {
		t.Run(name, func(t *testing.T) {
			s, err := scenario.Load("testdata/trajectories/" + name + ".yaml")
			if err != nil {
				t.Fatal(err)
			}
			end, err := sim.Run(t.Context(), s.Game, s.Method, s.Config)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(end.Actions, slices.Concat(want.Actions...), near) {
				t.Errorf("ended at %v, want %v", end.Actions, want.Actions)
			}
			if got, err := solve.Certify(s.Game, solve.Point{Actions: end.Actions}); err != nil || !near(got.Gap, want.Gap) {
				t.Errorf("the gap is %v (%v), want %v", got.Gap, err, want.Gap)
			}
		})
	}
}
