package solve_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/solve"
)

func described(text string) *scenario.Scenario {
	return must(must(scenario.Parse("test.yaml", []byte(text), nil)).Build())
}

func flatOutputs(outputs []game.Quantity) (values []float64) {
	for _, q := range outputs {
		values = append(values, q.Values...)
	}
	return values
}

func TestSensitivitiesMatchDifferences(t *testing.T) {
	for name, c := range map[string]struct{ game, params string }{
		"binding": {`
  type: formula
  params: {c: [[1, 2], [3, 1], [2, 9]], cap: [2, 9, 9], floor: 1.5, quota: 7, w: [1, 2, 1], ramp: 0.3, r: 1.1, tie: 0.2, pot: 2}
  players:
    - name: q
      count: 3
      size: 2
      set: {type: box, lower: "[0, floor * (i - 1)]", upper: "cap[i]"}
      maximize: sum(q[i] * (14 - sum(j in 0..2, q[j]) - c[i]) - q[i]^3 / 30)
      constraints: ["q[i][0] - q[i][1] <= ramp"]
    - {name: y, size: 2, set: {type: box, lower: -5, upper: 5}, maximize: "dot(y, q[1]) - sum(y^2) / 9", constraints: ["sum(y^2) <= r"]}
    - {name: z, size: 3, set: {type: simplex, total: pot}, minimize: "sum((z - [y[0], y[1], -4])^2)"}
    - {name: u, set: {type: box, lower: -5, upper: 5}, minimize: u^2}
  shared: ["dot(w, q)[0] <= quota", "u == tie * q[1][1]"]
  outputs: {bill: "dot(w, q) * quota", both: "sum(z^2) + u"}`, "c cap floor quota w ramp r tie pot"},
		"more params than actions": {`
  type: formula
  params: {a: [[1, 0.2, 0.1], [0.3, 1, 0.2], [0.1, -0.4, 1]], top: [9, 0.2, 9], k: 1}
  players: [{name: x, count: 3, set: {type: box, lower: 0, upper: "top[i]"}, gradient: "2 - dot(a[i], x)"}]
  shared: ["x[0] + k * x[2] == 2"]`, "a top k"},
		"on a kink": {`
  type: formula
  params: {a: 1, b: 3}
  players:
    - {name: x, set: {type: box, lower: -9, upper: 9}, minimize: 5 * abs(x - a) + x^2 / 2 + x * y / 10}
    - {name: y, set: {type: box, lower: -9, upper: 9}, minimize: (y - b * x)^2}`, "a b"},
		"cournot": {` {type: cournot, intercept: 100, slope: 2, cost: [10, 20, 12, 90], capacity: [5, 50, 50, 50], quadratic_cost: 0.5, owner: [a, b, a, b]}`,
			"intercept slope cost capacity quadratic_cost"},
		"kelly":   {` {type: kelly, gain: [2, 3, 9], budget: [5, 5, 0.5], supply: [1, 2], barrier: 0.1}`, "gain budget supply barrier"},
		"atomic":  {` {type: congestion, resources: {a: [1, 1], b c: [2, 0.5, 0.2]}, players: [{load: 2, routes: [[a], [b c]]}, {load: 1, routes: [[a, b c]]}]}`, "load cost_b_c"},
		"wardrop": {` {type: congestion, model: wardrop, resources: {a: [1, 1], b: [2, 0.5]}, players: [{load: 3, routes: [[a], [b]]}]}`, "load cost_a"},
	} {
		t.Run(name, func(t *testing.T) {
			s := described("game:" + c.game)
			g, at := must(s.Parametric(strings.Fields(c.params)...)), solved(t, s.Game).Point
			if outputs := game.Outputs(s.Game, at.Actions, 0); len(outputs) > 0 {
				near(t, flatOutputs(g.Outputs(at.Actions, 0)), flatOutputs(outputs), 1e-12)
			}
			entry := 0
			for _, found := range must(solve.Sensitivities(t.Context(), g, at)) {
				got, size := slices.Concat(found.Actions, flatOutputs(found.Outputs)), len(found.Param.Values)
				for k := range size {
					const h = 1e-5
					moved := func(by float64) []float64 {
						params := g.Params()
						params[entry] += by
						changed := must(g.WithParams(params...))
						x := solved(t, changed).Actions
						return slices.Concat(x, flatOutputs(changed.Outputs(x, 0)))
					}
					up, down := moved(h), moved(-h)
					for j := range up {
						if want := (up[j] - down[j]) / (2 * h); !(math.Abs(got[j*size+k]-want) <= 1e-5*(1+math.Abs(want))) {
							t.Errorf("number %d in %s: %v, want %v", j, found.Param.Entry(k), got[j*size+k], want)
						}
					}
					entry++
				}
				if found.OneSided != nil {
					t.Errorf("%s is one-sided: %v", found.Param.Name, found.OneSided)
				}
			}
		})
	}
}

func TestOneSidedDerivatives(t *testing.T) {
	for _, c := range []struct {
		rest  string
		side  solve.Side
		slope float64
	}{
		{`{type: box, lower: 0, upper: 1}}]`, solve.Fall, 1},
		{`{type: box, lower: 1, upper: 2}}]`, solve.Rise, 1},
		{`{type: box, lower: 0, upper: 2}}], shared: ["x^2 <= 1"]`, solve.Fall, 1},
		{`{type: budget, total: 1}}]`, solve.Rise, 0},
	} {
		g := must(described(`game: {type: formula, params: {a: 1}, players: [{name: x, minimize: (x - a)^2, set: ` + c.rest + `}`).Parametric("a"))
		s := must(solve.Sensitivities(t.Context(), g, solved(t, g).Point))[0]
		if !slices.Equal(s.OneSided, []solve.OneSided{{Side: c.side}}) || math.Abs(s.Actions[0]-c.slope) > 1e-6 {
			t.Errorf("%s: %v, %v", c.rest, s.Actions, s.OneSided)
		}
	}
}

func TestOutputsOnKinks(t *testing.T) {
	// Both actions are 1, and move by 1 and 2 for each unit of a.
	for output, want := range map[string]struct {
		slope    float64
		oneSided bool
	}{
		"max(x)": {2, true}, "max(a - 1, 0)": {1, true}, "abs(x[0] - x[1])": {1, true},
		"max(x[0], 0.5)": {1, false}, "min((x[0] - 1)^2, 3)": {0, false}, "max(x[0] - 7, 0)": {0, false},
	} {
		g := must(described(`game: {type: formula, params: {a: 1}, outputs: {y: "` + output + `"},
  players: [{name: x, count: 2, minimize: "(x[i] - a - i * (a - 1))^2", set: {type: box, lower: 0, upper: 5}}]}`).Parametric("a"))
		s := must(solve.Sensitivities(t.Context(), g, solved(t, g).Point))[0]
		if got := s.Outputs[0].Values[0]; (s.OneSided != nil) != want.oneSided || !(math.Abs(got-want.slope) <= 1e-6) {
			t.Errorf("%s: %v, one-sided %v", output, got, s.OneSided)
		}
	}
}

func designed(t *testing.T, text string) (*solve.Choice, error) {
	t.Helper()
	s := described(text)
	var names []string
	for name := range s.Design.Choose {
		names = append(names, name)
	}
	slices.Sort(names)
	return solve.Design(t.Context(), must(s.Parametric(names...)), *s.Design, solve.Options{})
}

func followers(price, design string) string {
	return `
game:
  type: formula
  params: {tax: 0, lead: 0, unused: 1}
  let: {price: ` + price + `}
  players: [{name: q, count: 2, set: {type: box, lower: 0, upper: 100}, maximize: "q[i] * (price - 10 - tax)"}]
design: ` + design
}

func TestDesignMatchesClosedForms(t *testing.T) {
	const linear = "100 - lead - sum(q)"
	for name, c := range map[string]struct {
		text   string
		want   []float64
		global bool
	}{
		// Output is 2(90 − tax)/3, and is best at 90 − 45.
		"Pigou":       {text: followers(linear, `{choose: {tax: {lower: 0, upper: 1e4}}, maximize: "(90 - 45) * sum(q) - sum(q)^2 / 2"}`), want: []float64{22.5}},
		"Stackelberg": {text: followers(linear, `{choose: {lead: {lower: 0, upper: 100}}, maximize: lead * (price - 10)}`), want: []float64{45}},
		// Output falls as (10 + tax)^−1.5, so revenue is greatest at a tax of 20.
		"curved": {text: followers("100 * (sum(q) + 1e-12)^(-2/3)", `{choose: {tax: {lower: 0, upper: 100}}, maximize: tax * sum(q)}`), want: []float64{20}},
		// The leader gains by more until the followers leave, and then loses.
		"on a kink": {text: followers(linear, `{choose: {lead: {lower: 0, upper: 200}}, minimize: 3 * sum(q) + lead}`), want: []float64{90}},
		"along a kink": {text: followers(linear, `{choose: {lead: {lower: 0, upper: 200}, tax: {lower: 0, upper: 90}}, minimize: 300 * sum(q) + lead^2 + 2 * tax^2}`),
			want: []float64{60, 30}},
		"two peaks": {text: followers(linear, `{choose: {tax: {lower: 0, upper: 80}}, minimize: ((sum(q) - 50) * (sum(q) - 20))^2 + 1 + (sum(q) - 20)^2}`), want: []float64{60}, global: true},
		// No fit is exact, however small the misfit is beside those at far starts.
		"wide bounds": {text: followers(linear, `{choose: {tax: {lower: -1e3, upper: 1e3}}, minimize: (sum(q) - 40)^2 + (sum(q) - 44)^2 + (tax - 27)^8}`), want: []float64{27}},
		// Each cost is the price less the firm's output. The last firm starts priced out.
		"calibration": {text: `
game: {type: cournot, intercept: 100, slope: 1, cost: [5, 5, 95], capacity: 50}
design: {params: {seen: [30, 20, 10]}, choose: {cost: {lower: 0, upper: 100}}, minimize: sum((q - seen)^2), starts: 1}`, want: []float64{10, 20, 30}, global: true},
	} {
		t.Run(name, func(t *testing.T) {
			choice, err := designed(t, c.text)
			if err != nil {
				t.Fatal(err)
			}
			near(t, flatOutputs(choice.Params), c.want, 1e-5)
			if !choice.Converged || choice.Local == c.global {
				t.Errorf("converged %v, local %v", choice.Converged, choice.Local)
			}
		})
	}
}

func TestDesignNamesItsFaults(t *testing.T) {
	for design, want := range map[string]string{
		`{choose: {tax: {lower: 0}}, maximize: price}`:              "choose.tax: needs both bounds",
		`{choose: {tax: {lower: 2, upper: 1}}, maximize: price}`:    "below the lower bound",
		`{choose: {tax: {lower: 0, upper: 1}}, maximize: prise}`:    `unknown name "prise"`,
		`{choose: {tax: {lower: 0, upper: 1}}, maximize: q}`:        "one number",
		`{choose: {unused: {lower: 0, upper: 1}}, maximize: price}`: "does not respond to unused",
	} {
		_, err := designed(t, followers("100 - sum(q)", design))
		if _, keyed := errors.AsType[*param.Error](err); !keyed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", design, err, want)
		}
	}
}

func TestAllOfCoordinationGames(t *testing.T) {
	for n := 1; n <= 5; n++ {
		identity := make([][]float64, n)
		for i := range identity {
			identity[i] = make([]float64, n)
			identity[i][i] = 1 / float64(i+1)
		}
		if all := must(solve.All(t.Context(), must(game.NewBimatrix(identity, identity)), solve.Options{})); len(all.Solutions) != 1<<n-1 || !all.Complete {
			t.Errorf("%d strategies: %d equilibria, complete %v", n, len(all.Solutions), all.Complete)
		}
	}
}

// A nondegenerate game has an odd number, and any game's list has its pure equilibria.
func TestAllOfRandomGames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	for trial := range 200 {
		counts, ties := []int{1 + random.IntN(5), 1 + random.IntN(5)}, trial%2 == 0
		payoff := func(int) float64 {
			if ties {
				return float64(random.IntN(3))
			}
			return random.NormFloat64()
		}
		g := must(game.NewFinite(counts, [][]float64{fill(counts[0]*counts[1], payoff), fill(counts[0]*counts[1], payoff)}, nil))
		all := must(solve.All(t.Context(), g, solve.Options{}))
		if all.Complete == all.Continuum || !ties && (len(all.Solutions)%2 == 0 || !all.Complete) {
			t.Errorf("trial %d: %d equilibria, complete %v", trial, len(all.Solutions), all.Complete)
		}
		if slices.ContainsFunc(all.Solutions, func(s *solve.Solution) bool { return !s.Settled(1e-12) }) {
			t.Errorf("trial %d lists a profile that is no equilibrium", trial)
		}
		for x := range g.PureEquilibria {
			if !slices.ContainsFunc(all.Solutions, func(s *solve.Solution) bool { return slices.Equal(s.Actions, x) }) {
				t.Errorf("trial %d misses %v", trial, x)
			}
		}
	}
}

// The counts are those in the files' titles.
func TestAllOfGambitsSamples(t *testing.T) {
	for name, want := range map[string]int{"2x2": 1, "2x2const": 1, "8x8": 5, "coord3": 7, "coordination_4x4_payoff": 15, "2x2x2": 9, "3x3x3": 5, "sec4": 1} {
		data := must(os.ReadFile(filepath.Join(testenv.Shared(t, "data/nfg"), name+".nfg")))
		s := must(must(scenario.Parse("g.yaml", []byte("game: {type: finite, file: g.nfg}"), scenario.Bundle{"g.nfg": data})).Build())
		if all := must(solve.All(t.Context(), s.Game, solve.Options{})); len(all.Solutions) != want || all.Complete != (s.Game.Sets().Players() == 2) {
			t.Errorf("%s: %d equilibria, want %d; complete %v", name, len(all.Solutions), want, all.Complete)
		}
	}
}

// Each player's own copy of x + y ≤ 1 makes every x from 0.5 to 1 an equilibrium.
func TestAllSamplesAContinuum(t *testing.T) {
	s := described(`game: {type: formula, players: [
  {name: x, set: {type: box, lower: 0, upper: 1}, minimize: (x - 1)^2, constraints: [x + y <= 1]},
  {name: y, set: {type: box, lower: 0, upper: 1}, minimize: (y - 0.5)^2, constraints: [x + y <= 1]}]}`)
	all := must(solve.All(t.Context(), s.Game, solve.Options{}))
	most, least := all.Solutions[0].Actions[0], all.Solutions[len(all.Solutions)-1].Actions[0]
	if all.Complete || !all.Sampled || most < 0.9 || least > 0.6 || least < 0.5-1e-9 {
		t.Errorf("x from %v to %v; complete %v, sampled %v", least, most, all.Complete, all.Sampled)
	}
}
