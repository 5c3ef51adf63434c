package loss_test

import (
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/loss"
	"github.com/tatonne/tatonne/param"
)

func ExampleNewFormula() {
	l, err := loss.NewFormula(loss.FormulaSpec{
		Minimize: "sum((x - target[i])^2) + t * x[0]",
		Params:   map[string]param.Array{"target": {Values: []float64{1, 2, 3, 4}, Columns: 2}},
	}, 2, 2)
	if err != nil {
		log.Fatal(err)
	}
	gradient := make([]float64, 2)
	fmt.Println(l.Eval(gradient, []float64{1, 1}, 1, 10), gradient, l.Convex())
	// Output: 23 [6 -6] true
}

func TestFormulaMeanIsTheMeanOfTheAgents(t *testing.T) {
	for _, agents := range []int{1, 3, 50} {
		centers, _ := param.Range(-1, 2).Expand("c", 2*agents, param.Finite)
		l, err := loss.NewFormula(loss.FormulaSpec{
			Minimize: "sum((x - c[i])^2) * (2 + sin(t + i)) + exp(x[i % 2] * c[i][0]) + x[t % 2]",
			Params:   map[string]param.Array{"c": {Values: centers, Columns: 2}},
		}, agents, 2)
		if err != nil {
			t.Fatal(err)
		}
		const round = 5
		x, got := []float64{0.3, -0.7}, make([]float64, 2)
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
		var mean [3]float64
		for i := range agents {
			c, weight := centers[2*i:], 2+math.Sin(float64(round+i))
			growth := math.Exp(x[i%2] * c[0])
			want := [3]float64{2 * weight * (x[0] - c[0]), 2*weight*(x[1]-c[1]) + 1, weight*((x[0]-c[0])*(x[0]-c[0])+(x[1]-c[1])*(x[1]-c[1])) + growth + x[1]}
			want[i%2] += c[0] * growth
			if value := l.Eval(got, x, i, round); !near(value, want[2]) || !near(got[0], want[0]) || !near(got[1], want[1]) {
				t.Errorf("agent %d of %d: got %v, %v, want %v", i, agents, got, value, want)
			}
			for k := range mean {
				mean[k] += want[k] / float64(agents)
			}
		}
		if value := l.Mean(got, x, round); !near(value, mean[2]) || !near(got[0], mean[0]) || !near(got[1], mean[1]) || l.Period() != 0 {
			t.Errorf("mean of %d: got %v, %v, want %v", agents, got, value, mean)
		}
	}
}

func TestFormulaConvexity(t *testing.T) {
	for text, want := range map[string]bool{
		"dot(x, dot([[2, 1], [1, 1]], x)) + 1e9 * x[0]": true,
		"dot(x, dot([[1, 2], [2, 1]], x))":              false,
		"(2 * i - 1) * x[0] * x[0]":                     true, // only the mean is
		"sum((x^2 / 4 - 1)^2)":                          false,
		"x[0] * x[0] * cos(t)":                          false,
		"log(1 + exp(-sum(x))) + abs(x[1] - t)":         true,
	} {
		if l, err := loss.NewFormula(loss.FormulaSpec{Minimize: text}, 3, 2); err != nil || l.Convex() != want {
			t.Errorf("%s: want %v (error %v)", text, want, err)
		}
	}
}

func TestFormulaChecksEveryAgentsIndex(t *testing.T) {
	_, err := loss.NewFormula(loss.FormulaSpec{Minimize: "x[i]"}, 3, 2)
	if err == nil || !strings.Contains(err.Error(), "minimize: at character 3: x has indices 0 to 1, but this runs from 0 to 2") {
		t.Errorf("got %v", err)
	}
}
