package scenario_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
	"github.com/tatonne/tatonne/solve"
)

const cable = `fleet:
  agents: 1
  size: 1
  set: {type: box, lower: 0, upper: 150}
  loss: {type: formula, minimize: -x}
  limits:
    upper: [90]
    baseline: 30
    row_norm: 1.8
    noise: 0.5
    params: {swing: 8}
    readings:
      - 25 + swing * sin(t / 100) + 0.006 * x^2
rounds: 300`

const feeder = `game:
  type: formula
  players:
    - name: a
      set: {type: box, lower: 0, upper: 10}
      maximize: log(1 + a)
      limits:
        upper: [9, null]
        lower: [null, -20]
        baseline: 0
        row_norm: 2
        noise: [0.1, 0.2]
        readings: [a + sum(q), -a^2 / 10]
    - name: q
      count: 2
      set: {type: box, lower: 0, upper: 10}
      maximize: (i + 2) * log(1 + q[i])
      limits: {baseline: 0}
rounds: 300`

func loadPlant(t *testing.T, text string, overrides ...string) (*scenario.Scenario, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plant.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return scenario.Load(path, overrides...)
}

func TestBadPlantsNameTheirLineAndKey(t *testing.T) {
	for _, c := range []struct{ text, from, to, want string }{
		{cable, "swing: 8", "swing: 80", ":7: fleet.limits.upper.0: the baseline is not strictly safe: row 0 reads 110.39"},
		{cable, "noise: 0.5", "noise: 0.5\n    margin: 55", ":11: fleet.limits.margin: the baseline's slack in row 0 is only 51.6"},
		{cable, "noise: 0.5", "noise: 0.5\n    margin: 0", ":11: fleet.limits.margin"},
		{cable, "noise: 0.5", "noise: [0.5, 1]", ":10: fleet.limits.noise"},
		{cable, "noise: 0.5", "noise: 0.5\n    true_noise: -1", ":11: fleet.limits.true_noise"},
		{cable, "noise: 0.5", "noise: 0.5\n    drift: -1", ":11: fleet.limits.drift"},
		{cable, "noise: 0.5", "noise: 0.5\n    lower: 95", ":11: fleet.limits.lower.0: must be below"},
		{cable, "noise: 0.5", "noise: 0.5\n    matrix: [[1]]", "fleet.limits.readings: give either"},
		{cable, "noise: 0.5", "noise: 0.5\n    offset: 1", ":11: fleet.limits.offset: goes with a matrix"},
		{cable, "[90]", "[90, 3]", ":7: fleet.limits.upper: has 2 entries, but there are 1 readings"},
		{cable, "[90]", "[null]", ":7: fleet.limits.upper: no reading has a limit"},
		{cable, "[90]", "[.inf]", ":7: fleet.limits.upper.0: must be a finite number, not .inf; write null"},
		{cable, "swing * sin", "swig * sin", ":13: fleet.limits.readings.0: at character 6: unknown name"},
		{cable, "0.006 * x^2", "log(x - 40)", ":13: fleet.limits.readings.0: is NaN at the baseline"},
		{cable, "0.006 * x^2", "1", ":13: fleet.limits.readings.0: at character"},
		{cable, "size: 1", "size: 1\n  max_step: -1", ":4: fleet.max_step"},
		{feeder, "      limits: {baseline: 0}\n", "", ":13: game.players.0.limits.readings: reading 0 of a depends on the action of q[0], which has no limits"},
		{feeder, "{baseline: 0}", "{baseline: 5}", ":8: game.players.0.limits.upper.0: the baseline is not strictly safe"},
		{feeder, "{baseline: 0}", "{baseline: 0, noise: 1}", ":18: game.players.1.limits.matrix: missing"},
		{feeder, "{baseline: 0}", "{baseline: 0}\n      max_step: 0", ":19: game.players.1.max_step"},
		{feeder, "sum(q),", "max(a, 1),", ":13: game.players.0.limits.readings.0: \"a + max(a\" has an open bracket"},
		{feeder, "row_norm: 2", "slopes: [[1], [2]]", ":11: game.players.0.limits.slopes: on a shared plant give row_norm"},
		{feeder, "rounds:", "  graph: {edges: [[0, 1]]}\nrounds:", ":19: game.graph"},
		{feeder, "rounds:", "  links: {loss: 2}\nrounds:", ":19: game.links.loss"},
		{feeder, "rounds:", "learner: {method: dmd}\nrounds:", ":19: learner.method: the members of a shared plant"},
		{feeder, "rounds:", "feedback: {kind: payoff}\nrounds:", ":19: feedback.kind: the members of a shared plant"},
	} {
		if _, err := loadPlant(t, strings.Replace(c.text, c.from, c.to, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.to, err, c.want)
		}
	}
}

func TestASharedPlantIsSolvedAtOnePrice(t *testing.T) {
	for override, want := range map[string][]float64{
		"seed=1":                    {1, 3, 5},
		"game.shared=['q[1] <= 3']": {5.0 / 3, 13.0 / 3, 3},
		"game.players.1.constraints=['q[i]^2 <= 9']": {3, 3, 3},
		"game.players.0.limits.lower=[null, -0.025]": {0.5, 3.2, 5.3},
	} {
		s, err := loadPlant(t, feeder, override)
		if err != nil {
			t.Fatal(err)
		}
		found, err := solve.Equilibrium(t.Context(), s.Game, solve.Options{})
		if err != nil || !found.Settled(1e-8) || !floats.EqualApprox(found.Actions, want, 1e-7) {
			t.Errorf("with %s: got %+v (%v), want %v", override, found, err, want)
		}
	}
}

func TestWhatIsPromisedOfAPlant(t *testing.T) {
	const drift, curvature = "fleet.limits.drift=", "fleet.limits.curvature="
	linear := "fleet.limits.readings=['25 + 0.6 * x']"
	for _, c := range []struct {
		overrides []string
		proved    bool
		want      string
	}{
		{nil, false, "evidence for their safety, but no proof"},
		{[]string{linear}, true, "linear and constant, as these are"},
		{[]string{linear, drift + "0", curvature + "0"}, true, "linear and constant, noise"},
		{[]string{drift + "0.08", curvature + "0.012"}, true, "within the declared bounds"},
		{[]string{drift + "0.07", curvature + "0.012"}, false, "limits.drift of 0.07 is untrue"},
		{[]string{drift + "0.08", curvature + "0"}, false, "limits.curvature of 0 is untrue"},
		{[]string{"fleet.limits.row_norm=1"}, false, "limits.row_norm of 1 is untrue"},
		{[]string{"fleet.limits.row_norm=null", "fleet.limits.slopes=[[1]]"}, false, "limits.slopes of 1 is untrue"},
		{[]string{"learner.method=safe-ogd"}, false, "takes limits to be linear"},
		// A jump between the sampled rounds.
		{[]string{drift + "0.08", curvature + "0", "fleet.limits.readings=['0.6 * x + 5 * floor(t / 157)']"}, false, "in round 156 the drift of reading 0 reaches 5"},
	} {
		s, err := loadPlant(t, cable, c.overrides...)
		if err != nil {
			t.Fatal(err)
		}
		guarantee, remarks := s.Fleet.Guarantee(s.Learner, s.Config)
		if said := guarantee + strings.Join(remarks, " "); (guarantee != "") != c.proved || !strings.Contains(said, c.want) {
			t.Errorf("with %q: got %q and %q, want %q", c.overrides, guarantee, remarks, c.want)
		}
	}
}

// An agent that replays one point never tells a slope from an intercept, and stays at 0.5.
func TestAnAgentWithOnlyAMarginLeavesItsFirstBall(t *testing.T) {
	s, err := loadPlant(t, `fleet:
  agents: 1
  size: 4
  set: {type: box, lower: 0, upper: 10}
  loss: {type: quadratic, hessian: 0.001, linear: [-1, -1, -1, -1]}
  limits: {upper: [1], baseline: 0, margin: 1, row_norm: 1, noise: 0.4, matrix: [[0.15, 0.15, 0.15, 0.15]]}
rounds: 100000
seed: 2`)
	if err != nil {
		t.Fatal(err)
	}
	end, err := sim.RunFleet(t.Context(), s.Fleet, s.Learner, s.Config)
	if err != nil {
		t.Fatal(err)
	}
	// The loss is almost flat along the limit, so it is the mean coordinate that must arrive.
	if mean := floats.Sum(end.Actions) / 4; end.Violations > 0 || math.Abs(mean-5.0/3) > 0.1 {
		t.Errorf("ended at %v with %d violations, want a mean near 1.667", end.Actions, end.Violations)
	}
}
