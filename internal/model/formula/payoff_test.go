package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tatonne/tatonne/internal/model/formula"
)

// A player's own payoff must be what the vector code gives, and lie within its enclosures.
func TestFrozenPayoffsAgreeWithProgramsAndTheirEnclosures(t *testing.T) {
	const players, size = 40, 2
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range []string{
		"sum(q[i] * (9 - sum(j in 0..39, q[j]^2))) - floor(3 * q[i][0]) + q[i][1] % 0.7",
		"max(q[i]) * min(q) - sum(abs(q[i] - q[(i + 1) % 40])) + max(q[i][0], 1, q[3][1])",
		"sum(q[i]^1.5) / sum(q) + sin(5 * q[i][0]) * cos(7 * q[i][1]) + tanh(q[i][0] - 1)",
		"log(sum(j in 0..i, exp(q[j][0] - q[i][1]))) - sqrt(sum(q[i])) + 2^q[i][0]",
	} {
		scope, err := formula.NewScope(nil)
		if err != nil || scope.Family("q", players, size) != nil {
			t.Fatal(err)
		}
		e, err := scope.Payoff(text, 0)
		if err != nil {
			t.Fatal(err)
		}
		model, x := formula.NewModel(scope, []formula.Expr{e}, nil, nil), make([]float64, players*size)
		for j := range x {
			x[j] = 2 * random.Float64()
		}
		frozen := model.Freeze(formula.Point{Profile: x})
		for i := range players {
			payoff, moved := frozen.Payoff([]formula.Row{{Index: i}}), slices.Clone(x)
			y := moved[i*size:][:size]
			y[0], y[1] = 2*random.Float64(), 2*random.Float64()
			want, err := model.Payoffs.Values(formula.Point{Profile: moved})
			if got := payoff.Value(y); err != nil || !(math.Abs(got-want[i]) < 1e-9) {
				t.Fatalf("%s: player %d earns %v, want %v (%v)", text, i, got, want[i], err)
			}
			upper, least, most := []float64{y[0] + random.Float64()/3, y[1] + 0.1}, make([]float64, size), make([]float64, size)
			ceiling := payoff.Enclose(least, most, y, upper)
			slope := (payoff.Value([]float64{upper[0], y[1]}) - want[i]) / (upper[0] - y[0])
			if max(want[i], payoff.Value(upper)) > ceiling+1e-9 || slope < least[0]-1e-6 || slope > most[0]+1e-6 {
				t.Errorf("%s: %v with slope %v is not below %v with slopes %v to %v", text, want[i], slope, ceiling, least[0], most[0])
			}
		}
	}
}

func TestFrozenPayoffsOfPlayersWrittenOneByOne(t *testing.T) {
	const players = 200
	random, total := rand.New(rand.NewPCG(1, 2)), "q0*q1"
	scope, err := formula.NewScope(nil)
	if err != nil {
		t.Fatal(err)
	}
	x := make([]float64, players)
	for _, i := range random.Perm(players) {
		total += fmt.Sprintf([]string{" + q%d", " - q%d^2/9", " + (2*q%d - q7)"}[i%3], i)
	}
	for i := range x {
		if x[i] = random.Float64(); scope.Family(fmt.Sprint("q", i), 0, 1) != nil {
			t.Fatal(i)
		}
	}
	payoffs := make([]formula.Expr, players)
	for i := range payoffs {
		if payoffs[i], err = scope.Payoff(fmt.Sprintf("q%d * (exp(-(%s)/99) - %d)", i, total, i/2), i); err != nil {
			t.Fatal(err)
		}
	}
	model := formula.NewModel(scope, payoffs, nil, nil)
	frozen := model.Freeze(formula.Point{Profile: x})
	for n, i := range random.Perm(players) {
		payoff, moved := frozen.Payoff([]formula.Row{{Family: i}}), slices.Clone(x)
		moved[i] = 3
		want, err := model.Payoffs.Values(formula.Point{Profile: moved})
		if got := payoff.Value(moved[i:]); err != nil || !(math.Abs(got-want[i]) < 1e-11) {
			t.Fatalf("player %d earns %v, want %v (%v)", i, got, want[i], err)
		}
		if n > 0 && i != 7 && payoff.Cost() > 40 {
			t.Errorf("player %d's payoff takes %d operations", i, payoff.Cost())
		}
	}
}
