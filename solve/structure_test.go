package solve_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/solve"
)

func list[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

// A store's level as a running total must give what it does as an action of its own.
func TestRunningTotalsAgreeWithLevelsThatAreActions(t *testing.T) {
	for _, keep := range []float64{1, 0.98} {
		market := func(pull float64, size int, constraints string) []string {
			return []string{
				fmt.Sprintf("params: {keep: %v, pull: %v}", keep, pull),
				`let: {price: "[5 + pull * sin(h / 4) for h in 0..95] - sum(j in 0..2, s[j][0..95])"}`, "players:",
				fmt.Sprintf(`- {name: s, count: 3, size: %d, set: {type: box, lower: -9, upper: 9},`, size),
				`  maximize: "sum((price - s[i][0..95]) * s[i][0..95])", constraints: ` + constraints + "}",
			}
		}
		const total = `["-2 - i <= sum(k in 0..h, keep^(h - k) * s[i][k]) <= 1 for h in 0..95"]`
		const level = `["s[i][96] == s[i][0]", "s[i][97..191] == keep * s[i][96..190] + s[i][1..95]", "-2 - i <= s[i][96..191] <= 1"]`
		g := fromYAML(t, market(3, 96, total)...)
		got, want := solved(t, g), solved(t, fromYAML(t, market(3, 192, level)...)).Actions
		near(t, got.Actions, slices.Concat(want[:96], want[192:288], want[384:480]), 1e-9)

		const h = 1e-6
		r, up := must(solve.Linearize(t.Context(), g, got.Point)), solved(t, fromYAML(t, market(3+h, 96, total)...))
		change := fill(288, func(j int) float64 { return math.Sin(float64(j%96) / 4) })
		move, gradient := must(r.Move(change, nil)), newDice(1).normals(288)
		near(t, move[:288], fill(288, func(j int) float64 { return (up.Actions[j] - got.Actions[j]) / h }), 1e-5)
		pulled, _, err := r.Pull(gradient)
		if err != nil {
			t.Fatal(err)
		}
		near(t, []float64{dot(change, pulled)}, []float64{dot(gradient, move)}, 1e-7)
	}
}

// The factors of a random network fill in. Each third row binds, at a price of 1.
func TestSharedRowsOnRandomPairs(t *testing.T) {
	const n, rows = 1500, 9000
	d := newDice(1)
	want := fill(n, func(int) float64 { return 1 + d.Float64() })
	aim, first, second, limit := slices.Clone(want), make([]int, rows), make([]int, rows), make([]float64, rows)
	for k := range rows {
		i := d.IntN(n)
		j := (i + 1 + d.IntN(n-1)) % n
		if first[k], second[k], limit[k] = i, j, want[i]+want[j]+float64(k%3)/10; k%3 == 0 {
			aim[i], aim[j] = aim[i]+1, aim[j]+1
		}
	}
	g := fromYAML(t, fmt.Sprintf("params: {aim: %s, u: %s, v: %s, limit: %s}", list(aim), list(first), list(second), list(limit)),
		`players: [{name: x, count: 1500, set: {type: box, lower: 0, upper: inf}, minimize: "(x[i] - aim[i])^2 / 2"}]`,
		`shared: ["x[u[k]] + x[v[k]] <= limit[k] for k in 0..8999"]`)
	near(t, solved(t, g).Actions, want, 1e-10)
}

// The search for a witness takes factorisations here, which must leave the constraint out.
func TestStabilityLeavesOutTheConstraintsOfALargeGame(t *testing.T) {
	g := fromYAML(t, "players:", `- {name: x, count: 400, set: {type: box, lower: -9, upper: 9},`,
		`  maximize: "x[i] * (sin(i) + 30*x[(i+1)%400] - 30*x[(i+399)%400] - x[i] - x[i]^3)"}`, `shared: ["sum(x^2) <= 1"]`)
	if verdict := must(solve.Stability(t.Context(), g)); verdict.Stability != solve.Likely {
		t.Errorf("got %v", verdict)
	}
}

// However a total over players who are written one by one is spelt, they are the family's players.
func TestPlayersOneByOneAgreeWithAFamily(t *testing.T) {
	const n = 300
	for _, c := range []struct{ keys, term, payoff string }{
		{"", "Q", "Q * (min(60, 100 - total/99) - I/30 - Q)"},
		{"", "Q^2", "Q * (100 - I/30 - Q - sqrt(1 + total)/50)"},
		{"size: 2, ", "Q", "sum(Q * ([100, 80] - total/99 - I/30 - Q))"},
	} {
		entry := func(head, q, i string) string {
			payoff := strings.NewReplacer("Q", q, "I", i).Replace(c.payoff)
			return fmt.Sprintf(`- {name: %s, %sset: {type: box, lower: 0, upper: 99}, maximize: "%s"}`, head, c.keys, payoff)
		}
		family := fmt.Sprintf(`let: {total: "sum(j in 0..%d, %s)"}`, n-1, strings.ReplaceAll(c.term, "Q", "q[j]"))
		want := solved(t, fromYAML(t, family, "players:", entry(fmt.Sprint("q, count: ", n), "q[i]", "i")))
		var terms, players []string
		for i := range n {
			q := fmt.Sprint("q", i)
			terms, players = append(terms, strings.ReplaceAll(c.term, "Q", q)), append(players, entry(q, q, strconv.Itoa(i)))
		}
		totals := []string{strings.Join(terms, " + ")}
		if c.keys == "" {
			totals = append(totals, "sum("+list(terms)+")")
		}
		for _, total := range totals {
			near(t, solved(t, fromYAML(t, append([]string{`let: {total: "` + total + `"}`, "players:"}, players...)...)).Actions, want.Actions, 1e-10)
		}
	}
}
