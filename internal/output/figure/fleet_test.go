package figure

import (
	"math"
	"testing"

	"github.com/tatonne/tatonne/internal/output/chart"
	"github.com/tatonne/tatonne/sim"
)

const square = `
fleet:
  agents: 3
  size: 2
  loss: {type: quadratic, hessian: 1, linear: [-2, -1]}
  limits: {upper: 1, baseline: 0, radius: 1.5, row_norm: 1, noise: 0.03, matrix: [[1, 0], [0, 1], [-1, 0], [0, -1]]}
rounds: 500`

func area(s chart.Series) float64 {
	twice := 0.0
	for i := 1; i < len(s.X); i++ {
		twice += s.X[i-1]*s.Y[i] - s.X[i]*s.Y[i-1]
	}
	return twice / 2
}

func TestTrueRegionHasItsArea(t *testing.T) {
	for override, want := range map[string]float64{
		"seed=1": 4,
		"fleet.set={type: box, lower: -0.5, upper: 5}": 2.25,
		"fleet.set={type: ball, radius: 0.5}":          math.Pi / 4,
		"fleet.limits.matrix=[[0.1, 0]]":               math.Pi * 2.25, // only the radius bounds it
	} {
		fleet := build(square, override).Fleet
		if got := area(plane(fleet, must(fleet.Region()), 0, "").Series[0]); math.Abs(got-want) > 1e-3 {
			t.Errorf("with %s the area is %v, want %v", override, got, want)
		}
	}
}

func TestFleetFiguresEndAtTheResult(t *testing.T) {
	s := build(square)
	end := must(sim.RunFleet(t.Context(), s.Fleet, s.Learner, s.Config))
	figures := draw(t, s)

	regret, slack := find(t, figures, "regret", ""), find(t, figures, "slack", "least so far")
	last := len(regret.X) - 1
	if mean := (end.Regret[0] + end.Regret[1] + end.Regret[2]) / 3; regret.X[last] != 500 || math.Abs(regret.Y[last]-mean) > 1e-9 {
		t.Errorf("regret ends at %v after %v rounds, want %v", regret.Y[last], regret.X[last], mean)
	}
	if slack.Y[last] != end.MinSlack {
		t.Errorf("the least slack ends at %v, want %v", slack.Y[last], end.MinSlack)
	}
	if descending := find(t, figures, "phases", "descending"); descending.Y[0] != 0 || descending.Y[last] != 3 {
		t.Errorf("the agents descending are %v", descending.Y)
	}
	learned := find(t, figures, "region", "learned in 500 rounds")
	for i := range learned.X {
		if max(math.Abs(learned.X[i]), math.Abs(learned.Y[i])) > 1 {
			t.Fatalf("the learned region holds (%v, %v), which is unsafe", learned.X[i], learned.Y[i])
		}
	}
	if area(learned) < 3 {
		t.Errorf("the learned region has an area of only %v", area(learned))
	}
}
