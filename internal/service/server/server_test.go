package server_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/service/server"
)

func TestAnAgentsLife(t *testing.T) {
	api, _ := serve(t, server.Config{})
	const a = "/v1/agents/a"
	api.expect(404, "create it with PUT", "POST", a+"/act", "")
	api.expect(200, `"round":0,"action":null,"received":0,"pending":0`, "PUT", a, "{"+box+"}", "Content-Type", "application/x-www-form-urlencoded")
	for round := range 3 {
		api.expect(200, fmt.Sprintf(`{"round":%d,"action":[0,0]}`, round), "POST", a+"/act", "")
	}
	for _, round := range []int{1, 2, 0} {
		api.expect(200, `{"applied":true}`, "POST", a+"/feedback", gradient(round, 1, 1))
		api.expect(200, `{"applied":false}`, "POST", a+"/feedback", gradient(round, 1, 1))
	}
	const state = `"round":3,"action":[0,0],"received":3,"pending":0`
	api.expect(200, state, "PUT", a, `{"patience": 10000, "learner": {"method": "adaptive"}, `+box+"}")
	api.expect(200, state, "PUT", a, "\ufeff{"+box+"}\r\n")
	api.expect(409, "another description", "PUT", a, "{"+box+`, "start": 1}`)
	api.expect(200, state, "GET", a, "")
	api.expect(204, "", "DELETE", a, "")
	api.expect(404, "no agent", "DELETE", a, "")
	api.expect(404, "no agent", "GET", a, "")
	api.expect(200, `"round":0`, "PUT", a, "{"+box+`, "feedback": {"kind": "payoff"}}`)
	api.expect(200, `"round":0`, "PUT", a, "{"+box+`, "feedback": {"kind": "payoff"}}`)
}

func TestPlaysAsTheGoAgentDoesAcrossRestarts(t *testing.T) {
	descriptions := []string{box, box + ", " + limits, box + `, "feedback": {"kind": "payoff"}, "seed": 18446744073709551615`}
	var agents []*tatonne.Agent
	config := server.Config{Data: t.TempDir()}
	for restart := range 3 {
		api, stop := serve(t, config)
		for i, members := range descriptions {
			name := fmt.Sprint(i)
			if restart == 0 {
				var c tatonne.Config
				if err := json.Unmarshal([]byte("{"+members+"}"), &c); err != nil {
					t.Fatal(err)
				}
				agents = append(agents, must(tatonne.New(c)))
				api.create(name, "{"+members+"}")
			}
			for range 20 {
				round, x := agents[i].Act(nil)
				if got := api.act(name); got.Round != round || !slices.Equal(got.Action, x) {
					t.Fatalf("agent %d: %v, not %d %v", i, got, round, x)
				}
				g := []float64{x[0] - 2, x[1] - 1}
				f := []tatonne.Feedback{{Gradient: g}, {Gradient: g, Readings: x}, {Payoff: &x[0]}}[i]
				must(agents[i].Observe(round, f))
				api.observe(name, report(round, f))
			}
		}
		stop()
	}
}

func TestBadRequestsNameTheFieldAndChangeNothing(t *testing.T) {
	api, _ := serve(t, server.Config{})
	api.create("a", "{"+box+"}")
	api.act("a")
	before := api.get("a")
	for body, field := range map[string]string{
		`{"gradient": [1, 1]}`:                                                "round",
		`{"round": null, "gradient": [1, 1]}`:                                 "round",
		`{"round": 0.5, "gradient": [1, 1]}`:                                  "round",
		`{"round": 0.0, "gradient": [1, 1]}`:                                  "round: expected an integer",
		`{"round": 1e30, "gradient": [1, 1]}`:                                 "round",
		`{"round": 1, "gradient": [1, 1]}`:                                    "round",
		`{"round": 0}`:                                                        "gradient",
		`{"round": 0, "gradient": [1]}`:                                       "gradient",
		`{"round": 0, "gradient": [1, null]}`:                                 "gradient[1]",
		`{"round": 0, "gradient": [1, "NaN"]}`:                                "gradient[1]",
		`{"round": 0, "gradient": [1, 1e300]}`:                                "gradient[1]",
		`{"round": 0, "gradiant": [1, 1]}`:                                    "gradiant",
		`{"round": 0, "payoff": 1}`:                                           "payoff",
		`{"round": 0, "gradient": [1,1], "readings": [1]}`:                    "readings",
		`{"round": 0, "gradient": [` + strings.Repeat(`"x",`, 10_000) + `1]}`: "gradient[0]",
	} {
		api.expect(422, field, "POST", "/v1/agents/a/feedback", body)
	}
	for _, body := range []string{``, `{`, `{"round": 0, "gradient": [NaN, 1]}`, `{"round": 0, "gradient": [1e999, 1]}`, strings.Repeat("[", 100_000)} {
		api.expect(400, "body", "POST", "/v1/agents/a/feedback", body)
	}
	api.expect(413, "limit", "POST", "/v1/agents/a/act", strings.Repeat(" ", 8<<20+1))
	api.expect(413, "limit", "POST", "/v1/agents/a/feedback", gradient(0, 1, 1)+strings.Repeat(" ", 8<<20))

	for members, field := range map[string]string{
		`"size": 1, "goal": "maximize"`:                                           "set",
		`"size": 1, "goal": "up"`:                                                 "goal",
		box + `, "size": 100001`:                                                  "size: the limit is",
		box + `, "patience": 1000001`:                                             "patience",
		box + `, "start": "middle"`:                                               "start: expected a number, a list",
		box + `, "start": [1, null]`:                                              "start",
		box + `, "start": {"file": "start.csv"}`:                                  "start",
		box + `, "set": {"type": "box", "lower": 1, "upper": 0}`:                  "set.",
		box + `, "set": {"type": "simplex", "upper": 1}`:                          "set.lower",
		box + `, "set": {"type": "polytope", "matrix": {"file": "a.csv"}}`:        "set.matrix",
		box + `, ` + strings.Replace(limits, "1e-9", "0", 1):                      "limits.risk",
		box + `, "size": 501, ` + limits:                                          "size: the limit",
		box + `, "limits": {"matrix": [[1, 0]]}`:                                  "limits",
		box + `, ` + limits + `, "fleet": {"name": "f", "id": 0, "agents": 1001}`: "fleet.agents",
		box + `, ` + limits + `, "fleet": {"name": "f", "id": 0, "agents": 2, "graph": {"file": "e.csv"}}`: "fleet.graph.file",
	} {
		api.expect(422, `"detail":"`+field, "PUT", "/v1/agents/b", "{"+members+"}")
	}
	for _, name := range []string{"a%20b", "a%2Fb", "%3E", ".a", strings.Repeat("a", 129)} {
		api.expect(422, "name", "PUT", "/v1/agents/"+name, "{"+box+"}")
	}
	api.expect(200, `{"agents":["a"]}`, "GET", "/v1/agents", "")
	if after := api.get("a"); !reflect.DeepEqual(after, before) {
		t.Errorf("the agent went from %+v to %+v", before, after)
	}
}

func TestTheListIsPagedAndTheCountLimited(t *testing.T) {
	api, _ := serve(t, server.Config{MaxAgents: 3})
	api.expect(200, `{"agents":[]}`, "GET", "/v1/agents", "")
	for _, name := range []string{"c", "a", "b", "a"} {
		api.create(name, adder)
	}
	api.expect(507, "--max-agents", "PUT", "/v1/agents/d", adder)
	api.expect(200, `{"agents":["a","b"],"next":"b"}`, "GET", "/v1/agents?limit=2", "")
	api.expect(200, `{"agents":["c"]}`, "GET", "/v1/agents?limit=2&after=b", "")
	api.expect(204, "", "DELETE", "/v1/agents/b", "")
	api.create("d", adder)
	api.expect(200, `{"agents":["c","d"]}`, "GET", "/v1/agents?after=b", "")
	api.expect(422, "limit", "GET", "/v1/agents?limit=0", "")
}

func TestAnAgentLargerThanANATSMessage(t *testing.T) {
	if testing.Short() {
		t.Skip("writes megabytes")
	}
	const size = 20_000
	config := server.Config{Data: t.TempDir()}
	api, stop := serve(t, config)
	api.create("a", fmt.Sprintf(`{"size": %d, "set": {"type": "box", "lower": 0, "upper": 1}, "goal": "maximize"}`, size))
	g := make([]float64, size)
	for k := range g {
		g[k] = rand.Float64() - 0.5
	}
	api.observe("a", gradient(api.act("a").Round, g...))
	want := api.act("a").Action
	api.expect(200, "e+06\n# HELP tatonne_store_up", "GET", "/metrics", "") // the state's size
	stop()
	if api, _ = serve(t, config); !slices.Equal(api.get("a").Action, want) {
		t.Error("the action was not kept")
	}
}

func TestServersThatShareAnAgentNeverRepeatARound(t *testing.T) {
	const workers, each = 12, 15
	remote := sharedNATS(t)
	var servers []*client
	for range 3 {
		api, _ := serve(t, server.Config{Remote: remote})
		servers = append(servers, api)
	}
	crowd(3, func(i int) { servers[i].create("a", adder) })
	var plays, applied [workers * each]atomic.Int32
	crowd(workers, func(i int) {
		for range each {
			round := servers[i%3].act("a").Round
			plays[round].Add(1)
			crowd(2, func(j int) {
				if servers[(i+j+1)%3].observe("a", gradient(round, 1)) {
					applied[round].Add(1)
				}
			})
		}
	})
	for round := range plays {
		if plays[round].Load() != 1 || applied[round].Load() != 1 {
			t.Fatalf("round %d was played %d times and answered %d times", round, plays[round].Load(), applied[round].Load())
		}
	}
	if play := servers[0].act("a"); play.Action[0] != workers*each || servers[1].get("a").Round != play.Round+1 {
		t.Errorf("the last play is %+v", play)
	}
	servers[1].expect(204, "", "DELETE", "/v1/agents/a", "")
	servers[2].expect(404, "", "GET", "/v1/agents/a", "")
	servers[0].expect(200, `[]`, "GET", "/v1/agents", "")
}

func TestDescribesItself(t *testing.T) {
	api, _ := serve(t, server.Config{Version: "v1"})
	api.create("a", adder)
	api.expect(200, `{"status":"ok"}`, "GET", "/healthz", "")
	api.expect(200, `"/v1/agents/{name}/feedback"`, "GET", "/openapi.json", "")
	api.expect(200, `"baseline_readings"`, "GET", "/openapi.json", "")
	api.expect(200, "\ntatonne_agents 1\n", "GET", "/metrics", "")
	api.expect(200, `tatonne_requests_total{code="200",operation="create"} 1`, "GET", "/metrics", "")
}
