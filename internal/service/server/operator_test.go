package server_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tatonne/tatonne/internal/service/server"
)

const band = `{"size": 1, "set": {"type": "box", "lower": 0, "upper": 10}, "goal": "maximize",
	"limits": {"upper": [8, null], "lower": [null, -20], "baseline": 1, "margin": [6, 10], "noise": [0.01, 0.1], "slopes": [[1.5], [2]]}}`

func TestAnOperatorsDay(t *testing.T) {
	api, _ := serve(t, server.Config{})
	api.create("pump", band)
	play := func(rounds int, bounds string) (x float64) {
		for i := range rounds {
			p := ask[server.Play](api, "POST", "pump/act", bounds)
			x = p.Action[0]
			second := fmt.Sprint(-x)
			if i%10 == 9 {
				second = "null"
			}
			api.observe("pump", fmt.Sprintf(`{"round": %d, "action": [%v], "gradient": [1], "readings": [%v, %s]}`, p.Round, x, x, second))
		}
		return x
	}
	ask[server.State](api, "POST", "pump/history", `{"samples": [{"action": [1], "readings": [1, -1]}, {"action": [4], "readings": [4, null], "gradient": [1]}]}`)
	if x := play(80, ""); x > 8 || x < 7.5 {
		t.Errorf("plays %v under a limit of 8", x)
	}
	if s := api.get("pump"); len(s.Limits) != 2 || math.Abs(s.Limits[1].Slopes[0]+1) > 0.1 || *s.Retreat != 0 {
		t.Errorf("got %+v", s)
	}
	if x := play(1, `{"upper": [3]}`); x > 3 {
		t.Errorf("plays %v under a bound of 3", x)
	}
	ask[server.State](api, "PATCH", "pump", `{"limits": {"upper": [5, null]}, "max_step": 4}`)
	if x := play(30, "{}"); x > 5 || x < 4.5 {
		t.Errorf("plays %v under a limit of 5", x)
	}
	api.create("pump", band) // a client that starts again repeats its first request

	before := api.get("pump")
	api.expect(422, "sun", "POST", "/v1/agents/pump/act", `{"sun": [3]}`)
	api.expect(422, "upper: no action", "POST", "/v1/agents/pump/act", `{"upper": [-1]}`)
	api.expect(422, "limits.upper[0]: the baseline", "PATCH", "/v1/agents/pump", `{"limits": {"upper": [0.5, null]}}`)
	api.expect(422, "noise", "PATCH", "/v1/agents/pump", `{"limits": {"noise": 1}}`)
	api.expect(422, "samples[0].readings", "POST", "/v1/agents/pump/history", `{"samples": [{"action": [1]}]}`)
	api.expect(422, "limits.noise: missing", "PUT", "/v1/agents/other", `{"size": 1, "goal": "maximize", "limits": {"upper": [1], "baseline": 0, "margin": 1, "row_norm": 1, "radius": 1}}`)
	api.expect(404, "no agent", "PATCH", "/v1/agents/other", `{}`)
	if after := api.get("pump"); after.Round != before.Round || after.Limits[0].Reading != before.Limits[0].Reading {
		t.Errorf("went from %+v to %+v", before, after)
	}
}
