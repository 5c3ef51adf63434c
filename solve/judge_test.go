package solve_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

func judge(t *testing.T, g game.Game, noise float64, end []float64, before ...[]float64) solve.Certificate {
	t.Helper()
	play := solve.Play{End: solve.Point{Actions: end}, Noise: noise}
	for _, x := range before {
		play.Stretch = append(play.Stretch, solve.Point{Actions: x})
	}
	return must(must(solve.NewJudge(g)).Certify(t.Context(), play))
}

// duopoly has two firms that sell from 0 to 100 of so many goods.
func duopoly(t *testing.T, size int, payoff string) game.Game {
	t.Helper()
	return fromYAML(t, "players:", fmt.Sprintf(`- {name: q, count: 2, size: %d, set: {type: box, lower: 0, upper: 100}, maximize: %q}`, size, payoff))
}

func TestOneLuckyRoundDoesNotDecide(t *testing.T) {
	c := judge(t, trio(1, 1, 50), 0, []float64{30, 20, 10}, []float64{30, 20, 10.1}, []float64{30, 22, 10})
	between(t, "the relative gap", c.Relative, 0.0999, 0.1001)
	between(t, "that of the end", c.Final, 0, 1e-14)

	line := linear([]float64{-1, 1}, []float64{1, -1})
	between(t, "drift along a set of equilibria", judge(t, line, 0, []float64{0.5, 0.5}, []float64{0.9, 0.9}).Relative, 0, 1e-12)
}

func TestASmallBidderCountsInItsOwnTerms(t *testing.T) {
	g := must(game.NewKelly(game.KellySpec{
		Gain: param.List(1000, 1000, 505, 510), Budget: param.All(1000), Supply: param.List(1), Barrier: param.All(0.1),
	}))
	x := solved(t, g).Actions
	x[3] *= 0.88
	between(t, "under exact feedback", judge(t, g, 0, x).Relative, 0.119, 0.121)
	between(t, "under noise", judge(t, g, 0.1, x).Relative, 0.02, 0.121)
	between(t, "under noise too slight to excuse it", judge(t, g, 1e-4, x).Relative, 0.119, 0.121)
}

func TestARuinousStrategySetsNoScale(t *testing.T) {
	g := must(game.NewBimatrix([][]float64{{3, 0, 3}, {5, 1, 5}, {-1e6, -1e6, -1e6}}, [][]float64{{3, 5, -1e6}, {0, 1, -1e6}, {3, 5, -1e6}}))
	between(t, "the relative gap", relative(t, g, 0.49, 0.51, 0, 0.49, 0.51, 0), 0.4899, 0.4901)
}

func TestNoAccuracyIsClaimedBeyondTheConditioning(t *testing.T) {
	for flatness, least := range map[float64]float64{1e-12: 2e-4, 1e-8: 2e-8, 1e-3: 0, 0: 0} {
		g := duopoly(t, 1, fmt.Sprintf("-(q[0] - q[1])^2 + (%v) * q[i] * (6 - q[i])", flatness))
		c := judge(t, g, 0, []float64{3, 3})
		if between(t, fmt.Sprint("at a flatness of ", flatness), c.Relative, least, max(100*least, 1e-11)); (c.Reason != "") != (least > 0) {
			t.Errorf("at %v the reason is %q", flatness, c.Reason)
		}
	}
}

func TestWhatWasNotMeasuredIsUnknown(t *testing.T) {
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if s := must(solve.Equilibrium(stopped, contest(3, 1), solve.Options{})); !math.IsNaN(s.Relative) || s.Reason == "" {
		t.Errorf("got %+v", s.Certificate)
	}
}

func TestConcavityIsClaimedOnlyWhereItHolds(t *testing.T) {
	for payoff, want := range map[string]bool{
		"sum(q[i] * (100 - q[0] - q[1]))":                 true,
		"sum(q[i] * min(40, 100 - q[0] - q[1]))":          true,
		"sum(log(1 + q[i]) - q[i]^3) - max(q[i])":         true,
		"sum(q[i] * q[1-i]^2) - abs(q[i][0] - q[i][1])":   true,
		"1.9 * q[i][0] * q[i][1] - sum(q[i]^2)":           true,
		"2.1 * q[i][0] * q[i][1] - sum(q[i]^2)":           false,
		"q[i][0] * (100 - q[i][1])":                       false,
		"sum(q[i] * max(40, 100 - q[0] - q[1]))":          false,
		"sum((q[i] - 50) * min(40, 100 - q[0] - q[1]))":   false,
		"sum((q[1-i] - 50) * q[i]^2)":                     false,
		"q[1-i][0] * q[i][0] * q[i][1] - sum(q[i]^2)":     false,
		"-sum((q[i] - 50)^3)":                             false,
		"sum(q[i] * (100 - q[0] - q[1]) - floor(q[i]))":   false,
		"sum(q[i] * (100 - q[0] - q[1])) + 9 * max(q[i])": false,
	} {
		if c := judge(t, duopoly(t, 2, payoff), 0, []float64{1, 2, 3, 4}); (c.Basis == solve.Concave) != want {
			t.Errorf("%s: the basis is %s", payoff, c.Basis)
		}
	}
}

func TestKinksThatTieCoordinatesAreSolvedExactly(t *testing.T) {
	for payoff, want := range map[string]float64{
		"sum(q[i] * ([110, 100] - q[0] - q[1])) - 30 * max(q[i])":                   30,
		"sum(q[i] * ([110, 100] - q[0] - q[1])) - 50 * abs(q[i][0] - q[i][1])":      35,
		"sum(q[i] * ([110, 100] - q[0] - q[1])) - 50 * sqrt((q[i][0] - q[i][1])^2)": 35,
		"60 * min(q[i]) - sum(q[i] * (q[0] + q[1]))":                                10,
		"sum(q[i] * (100 - q[0] - q[1])) - max(0, 900 * (sum(q[i]) - 40), -50)":     20,
	} {
		near(t, solved(t, duopoly(t, 2, payoff)).Actions, []float64{want, want, want, want}, 1e-12)
	}
	// At a price cap each firm has its own subgradient, so any split near the middle will do.
	capped := duopoly(t, 1, "q[i] * (min(40, 100 - sum(q)) - 25)")
	between(t, "on the cap", relative(t, capped, 42, 18), 0, 1e-9)
	between(t, "beyond its end", relative(t, capped, 50, 10), 0.05, 1)
}

func TestANarrowPeakDoesNotEscapeFormulas(t *testing.T) {
	c := judge(t, duopoly(t, 1, "q[i] * (90 - sum(q)) + 5000 * max(0, 1 - 1e6 * abs(q[i] - 61.3))"), 0, []float64{30, 30})
	if c.Settled(0.01) || c.Deviation == nil || math.Abs(c.Deviation.Gain-4020.31) > 1e-3 {
		t.Errorf("got %+v and %+v", c, c.Deviation)
	}
}

// startUp is a Go game of two firms, who pay to produce at all, and do not say that.
type startUp struct {
	slopes custom
	cost   float64
}

func (g startUp) Sets() set.Product              { return g.slopes.sets }
func (g startUp) Gradient(v, x []float64, _ int) { g.slopes.gradient(v, x) }

func (g startUp) Payoffs(u, x []float64, _ int) {
	for i, q := range x {
		u[i] = q*(90-sum(x)) - g.cost*math.Ceil(q/100)
	}
}

func TestAGoGameIsJudgedByItsPayoffs(t *testing.T) {
	slopes := custom{sets: intervals(2, 0, 100), gradient: func(v, x []float64) { v[0], v[1] = 90-sum(x)-x[0], 90-sum(x)-x[1] }}
	if c := judge(t, startUp{slopes, 800}, 0, []float64{30, 30}); !c.Settled(1e-10) {
		t.Errorf("each earns 100, yet %+v", c)
	}
	if c := judge(t, startUp{slopes, 1000}, 0, []float64{30, 30}); c.Settled(0.01) || c.Deviation == nil || c.Deviation.Gain != 100 {
		t.Errorf("each loses 100, yet %+v", c)
	}
	if x := solved(t, startUp{slopes, 1000}).Actions; math.Abs(math.Abs(x[0]-x[1])-45) > 1e-9 {
		t.Errorf("%v is no monopoly", x)
	}
}

func TestKinksInConstraintsAreSolvedExactly(t *testing.T) {
	const firms = `- {name: q, count: 2, size: 2, set: {type: box, lower: 0, upper: 100}, maximize: "sum(q[i] * ([110, 100] - q[0] - q[1]))"`
	for limit, want := range map[string][]float64{
		`, constraints: ["max(q[i]) <= 20"]}`:             {20, 20, 20, 20},
		`, constraints: ["abs(q[i][0] - q[i][1]) <= 2"]}`: {36, 34, 36, 34},
		`, constraints: ["sum(abs(q[i] - 30)) <= 2"]}`:    {32, 30, 32, 30},
		"}\n  shared: [\"min(q[0][1], q[1][1]) >= 40\"]":  {110.0 / 3, 40, 110.0 / 3, 40},
		"}\n  shared: [\"sum(max(0, q - 30)) <= 4\"]":     {32, 30, 32, 30},
	} {
		near(t, solved(t, fromYAML(t, "players:", firms+limit)).Actions, want, 1e-10)
	}
}

func TestANonconvexConstraintIsOwnedUpTo(t *testing.T) {
	g := fromYAML(t, "players:", `- {name: x, set: {type: box, lower: 0, upper: 100}, maximize: "-(x - 49)^2", constraints: ["(x - 50)^2 >= 100"], start: 90}`)
	if s := solved(t, g); !s.Stationary || math.Abs(s.Actions[0]-40) > 1e-9 {
		t.Errorf("got %v and %+v", s.Actions, s.Certificate)
	}
}

func TestALooseBoundDoesNotLetAnOffsetHideAnError(t *testing.T) {
	for _, lower := range []float64{290, 0, -1e6} {
		g := fromYAML(t, "players:", fmt.Sprintf(`- {name: T, set: {type: box, lower: %v, upper: 400}, minimize: "(T - 292.5)^2", start: 294}`, lower))
		between(t, "at the start", judge(t, g, 0, []float64{294}, []float64{294}).Relative, 0.099, 1)
		between(t, "near the end", judge(t, g, 0, []float64{292.51}, []float64{292.51}).Relative, 0, 0.005)
	}
	const far = `- {name: y, set: {type: box, lower: 0, upper: 100}, minimize: "(y - 10)^2", start: 90}`
	g := fromYAML(t, "players:", far, `- {name: T, set: {type: box, lower: 0, upper: 400}, minimize: "(T - 292.5)^2", start: 294}`)
	stuck := []float64{10, 294}
	between(t, "beside one who came far", judge(t, g, 0, stuck, stuck).Relative, 0.099, 1)
	between(t, "under noise", judge(t, g, 0.1, stuck, stuck).Relative, 0.099, 1)
	between(t, "under noise that excuses it", judge(t, g, 10, stuck, stuck).Relative, 0.005, 0.006)
	g = fromYAML(t, "players:", far, `- {name: T, set: {type: box, lower: 0, upper: 400}, minimize: "(T - 282.5 - y)^2", start: 292.5}`)
	between(t, "drawn from its place", judge(t, g, 0, stuck, stuck).Relative, 0.005, 0.006)
	// A firm's output has a true zero, so a start that is 0.5% off will do.
	firm := fromYAML(t, "players:", `- {name: q, set: {type: box, lower: 0, upper: 400}, maximize: "q * (585 - q)", start: 294}`)
	between(t, "a firm", judge(t, firm, 0, []float64{294}, []float64{294}).Relative, 0.005, 0.006)
}

func TestAFirmCanRestWhereItsCostIsInfinitelySteep(t *testing.T) {
	g := fromYAML(t, "players:", `- {name: q, count: 2, set: {type: box, lower: 0, upper: 100}, maximize: "q[i] * (90 - sum(q) - 30 * i) - 40 * i * sqrt(q[i])"}`)
	if x := solved(t, g).Actions; math.Abs(x[0]-45) > 1e-9 || x[1] != 0 {
		t.Errorf("%v is no monopoly", x)
	}
	between(t, "beside it", relative(t, g, 45, 1e-11), 0, 1e-5)
}

func TestAFirmThatHasAllButStoppedSettles(t *testing.T) {
	g := duopoly(t, 1, "q[i] * (90 - sum(q) - 60 * i) + 0.006 * q[i]^3 * i")
	between(t, "the relative gap", relative(t, g, 45, 1e-6), 0, 1e-5)
}

// With so many kinks, neither the weights nor the prices are unique, and often not the actions.
func TestRandomConcaveKinks(t *testing.T) {
	for name, d := range trials(30) {
		t.Run(name, func(t *testing.T) {
			firms, hours := 2+d.IntN(12), 2+d.IntN(4)
			total := fmt.Sprintf("sum(u in 0..%d, q[u])", firms-1)
			terms := []string{fmt.Sprintf("sum(q[i] * (%s - %s - 2 * i))", listOf(fill(hours, func(int) float64 { return 60 + 80*d.Float64() })), total)}
			for _, cost := range []string{
				fmt.Sprintf("sum(abs(q[i][1..%d] - q[i][0..%d]))", hours-1, hours-2), "max(q[i])", "(max(q[i]) - min(q[i]))",
				"sum(max(0, q[i] - 3, 2 * q[i] - 12))", "max(0, sum(q[i]) - 12)", "sum(max(0, " + total + " - 45))",
			} {
				if d.IntN(2) == 0 {
					terms = append(terms, fmt.Sprint([]int{1, 5, 30, 300}[d.IntN(4)], " * ", cost))
				}
			}
			lines := []string{"players:", fmt.Sprintf(`- {name: q, count: %d, size: %d, set: {type: box, lower: 0, upper: 100}, maximize: %q}`, firms, hours, strings.Join(terms, " - "))}
			if d.IntN(2) == 0 {
				lines = append(lines, fmt.Sprintf(`shared: ["%s <= 40"]`, total))
			}
			g := fromYAML(t, lines...)
			s := solved(t, g)
			between(t, "the gap", s.Gap, 0, 1e-6)
			// That equilibrium is a tenth away, though another may be nearer or be the one found.
			c := must(solve.Certify(g, solve.Point{Actions: scaled(0.9, s.Actions), Prices: s.Prices}))
			if slices.Max(s.Actions) > 1e-6 {
				between(t, "a tenth away", c.Relative, 0.01, 1)
			}
		})
	}
}

func TestAPoleIsNoSummit(t *testing.T) {
	g := fromYAML(t, "players:", `- {name: x, size: 2, set: {type: box, lower: 0, upper: 10}, maximize: "1/(x[0]-x[1]) - sum(x^2)", start: [1, 5]}`)
	if s := must(solve.Equilibrium(t.Context(), g, solve.Options{})); s.Settled(0.01) {
		t.Errorf("the payoff has no maximum, yet %v has %+v", s.Actions, s.Certificate)
	}
}
