package traffic_test

import (
	"math"
	"testing"

	"github.com/tatonne/tatonne/game/traffic"
	"github.com/tatonne/tatonne/solve"
)

func TestDistanceIsInLinkFlows(t *testing.T) {
	// Two roads cost 1 + flow and 2 + flow, so 3 trips divide as 2 and 1.
	network, err := traffic.NewNetwork(traffic.Spec{
		Links: []traffic.Link{
			{From: 1, To: 2, Time: 1, Capacity: 1, B: 1, Power: 1},
			{From: 1, To: 2, Time: 2, Capacity: 2, B: 1, Power: 1},
		},
		Trips: []traffic.Trip{{From: 1, To: 2, Flow: 3}},
	})
	if err != nil {
		t.Fatal(err)
	}
	g, err := traffic.NewGame(network)
	if err != nil {
		t.Fatal(err)
	}
	ruler, err := solve.NewRuler(t.Context(), g, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := ruler.Distance(solve.Point{Actions: []float64{1.5, 1.5}}), math.Sqrt(0.1); math.Abs(got-want) > 1e-9 {
		t.Errorf("an even split is %v from equilibrium, want %v", got, want)
	}
}
