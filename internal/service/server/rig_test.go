package server_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/service/server"
)

const (
	box    = `"size": 2, "set": {"type": "box", "lower": -5, "upper": 5}, "goal": "minimize"`
	limits = `"limits": {"upper": [1, 1], "baseline": 0, "row_norm": 1, "noise": 0.01, "baseline_readings": [0, 0], "risk": 1e-9}`

	// With omd and a step of 1, the action is the sum of the gradients that counted.
	adder = `{"size": 1, "set": {"type": "box", "lower": -1e15, "upper": 1e15}, "goal": "maximize",
		"learner": {"method": "omd", "step": {"scale": 1}}, "patience": 1000000}`
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve runs a server in this process. stop shuts it down, as the end of the test does.
func serve(t *testing.T, c server.Config) (api *client, stop func()) {
	t.Helper()
	c.Listen, c.Stream, c.Data = "127.0.0.1:0", "tatonne", cmp.Or(c.Data, t.TempDir())
	c.MaxAgents, c.Log = cmp.Or(c.MaxAgents, server.DefaultMaxAgents), cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	s, err := server.Open(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.Serve(ctx) }()
	api = newClient(t, s.URL)
	stop = sync.OnceFunc(func() {
		api.http.CloseIdleConnections()
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
		s.Close()
	})
	t.Cleanup(stop)
	return api, stop
}

// sharedNATS returns the address of a NATS server for several servers to share.
func sharedNATS(t *testing.T) broker.Remote {
	t.Helper()
	nats := must(broker.Embed(broker.Config{Dir: t.TempDir(), Listen: "127.0.0.1:0"}))
	t.Cleanup(nats.Close)
	return broker.Remote{URL: nats.URL()}
}

type client struct {
	t    testing.TB
	url  func() string
	http *http.Client
}

func newClient(tb testing.TB, url func() string) *client {
	tb.Helper()
	return &client{tb, url, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
}

// send returns a status of 0 if no reply came. Headers come in pairs.
func (c *client) send(method, path, body string, headers ...string) (status int, reply string) {
	request := must(http.NewRequestWithContext(c.t.Context(), method, c.url()+path, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := c.http.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(bytes.TrimSpace(data))
}

// attempt makes a request about an agent, and reports false if the server was down.
func attempt[T any](c *client, method, path, body string) (reply T, ok bool) {
	status, text := c.send(method, "/v1/agents/"+path, body)
	if status == 0 || status == http.StatusServiceUnavailable {
		return reply, false
	}
	if status != http.StatusOK || json.Unmarshal([]byte(text), &reply) != nil {
		c.t.Errorf("%s %s: %d %s", method, path, status, text)
	}
	return reply, true
}

// ask is attempt for a server that must be up.
func ask[T any](c *client, method, path, body string) T {
	reply, ok := attempt[T](c, method, path, body)
	if !ok {
		c.t.Errorf("%s %s: the server is unavailable", method, path)
	}
	return reply
}

func (c *client) create(name, body string) {
	ask[server.State](c, "PUT", name, body)
}
func (c *client) get(name string) server.State { return ask[server.State](c, "GET", name, "") }
func (c *client) act(name string) server.Play  { return ask[server.Play](c, "POST", name+"/act", "") }

func (c *client) observe(name, body string) bool {
	return ask[server.Receipt](c, "POST", name+"/feedback", body).Applied
}

// expect checks a reply's status, and that it holds some text.
func (c *client) expect(status int, text, method, path, body string, headers ...string) {
	c.t.Helper()
	if got, reply := c.send(method, path, body, headers...); got != status || !strings.Contains(reply, text) || len(reply) > 1<<16 {
		c.t.Errorf("%s %s %.200s %q: %d %.300s; want %d %q", method, path, body, headers, got, reply, status, text)
	}
}

func gradient(round int, g ...float64) string {
	return report(round, tatonne.Feedback{Gradient: g})
}

func report(round int, f tatonne.Feedback) string {
	body := server.Feedback{Round: round, Action: f.Action, Outcome: server.Outcome{Gradient: f.Gradient, Payoff: f.Payoff}}
	for _, reading := range f.Readings {
		body.Readings = append(body.Readings, &reading)
	}
	return string(must(json.Marshal(body)))
}

func member(id int) string {
	return fmt.Sprintf(`{%s, %s, "fleet": {"name": "plant *.>", "id": %d, "agents": 3}}`, box, limits, id)
}

// crowd runs n workers, and waits for them.
func crowd(n int, work func(worker int)) {
	var workers sync.WaitGroup
	for i := range n {
		workers.Go(func() { work(i) })
	}
	workers.Wait()
}
