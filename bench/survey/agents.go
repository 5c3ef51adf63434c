//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne"
)

// A kind is a live agent on a small plant, with a limit for every two coordinates.
type kind struct {
	name, keys string  // LIMITS stands for the keys that all limits have
	swing      float64 // by how much readings drift and bend
	shared     bool    // the size is then that of the fleet, whose first member has the sensors
}

func (k kind) String() string { return k.name }

var kinds = []kind{
	{name: "gradients"},
	{name: "payoffs", keys: `, "feedback": {"kind": "payoff"}`},
	{name: "constant limits", keys: `, "limits": {LIMITS, "drift": 0, "curvature": 0}`},
	{name: "limits", keys: `, "limits": {LIMITS}`},
	{name: "limits that drift", keys: `, "limits": {LIMITS}`, swing: 0.1},
	{name: "shared plant", keys: `, "limits": {LIMITS}`, swing: 0.1, shared: true},
}

const (
	agentRounds = 300
	crowd       = 8 // agents that play side by side, unless they share a plant
)

func (k kind) configs(n int) (list []string) {
	const agent = `{"size": %d, "set": {"type": "box", "lower": 0, "upper": 1}, "goal": "maximize"%s}`
	keys := strings.Replace(k.keys, "LIMITS", `"upper": [`+strings.Repeat("1, ", n/2-1)+`1], "baseline": 0, "margin": 0.8, "row_norm": 3, "noise": 0.01`, 1)
	for id := 0; k.shared && id < n; id++ {
		fleet := fmt.Sprintf(`, "fleet": {"name": "plant", "id": %d, "agents": %d, "plant": "shared"}`, id, n)
		list, keys = append(list, fmt.Sprintf(agent, 1, keys+fleet)), `, "limits": {"baseline": 0}`
	}
	for !k.shared && len(list) < crowd {
		list = append(list, fmt.Sprintf(agent, n, keys))
	}
	return list
}

// answer returns the feedback on agent i, given all actions end to end.
func (k kind) answer(round, i, n int, actions []float64) (f tatonne.Feedback) {
	plant, own := actions, actions[i:i+1]
	if !k.shared {
		plant = actions[i*n:][:n]
		own = plant
	}
	payoff, mean := 0.0, stat.Mean(plant, nil)
	for _, x := range own {
		f.Gradient, payoff = append(f.Gradient, 1.6-2*x), payoff-(x-0.8)*(x-0.8)
	}
	if strings.Contains(k.keys, "payoff") {
		f = tatonne.Feedback{Payoff: &payoff}
	}
	if strings.Contains(k.keys, "LIMITS") && (i == 0 || !k.shared) {
		for _, x := range plant[:n/2] {
			f.Readings = append(f.Readings, x+mean+k.swing*(x*x+math.Sin(float64(round)/200))+0.01*rand.NormFloat64())
		}
	}
	return f
}

// A host is an interface to agents.
type host interface {
	create(i int, config string)
	act(i int, x []float64)
	observe(i, round int, f tatonne.Feedback)
	each(agents int, call func(i int))
}

func (k kind) play(h host, n int) {
	configs, size := k.configs(n), n
	if k.shared {
		size = 1
	}
	for i, config := range configs {
		h.create(i, config)
	}
	actions := make([]float64, len(configs)*size)
	for round := range agentRounds {
		h.each(len(configs), func(i int) { h.act(i, actions[i*size:][:size:size]) })
		h.each(len(configs), func(i int) { h.observe(i, round, k.answer(round, i, n, actions)) })
	}
}

type embedded struct {
	agents  []*tatonne.Agent
	message []byte
}

func (e *embedded) create(_ int, config string) {
	var c tatonne.Config
	check(json.Unmarshal([]byte(config), &c))
	e.agents = append(e.agents, must(tatonne.New(c)))
}

func (e *embedded) act(i int, x []float64) {
	e.message = e.agents[i].Send(e.message)
	for _, j := range e.agents[i].Neighbours() {
		check(e.agents[j].Receive(e.message))
	}
	e.agents[i].Act(x)
}

func (e *embedded) observe(i, round int, f tatonne.Feedback) { must(e.agents[i].Observe(round, f)) }

func (*embedded) each(agents int, call func(int)) {
	for i := range agents {
		call(i)
	}
}

// served is the start of the URLs of agents.
type served string

var client = http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}

func (s served) call(method string, i int, path string, body []byte) []byte {
	reply, err := client.Do(must(http.NewRequest(method, fmt.Sprint(string(s), i, path), bytes.NewReader(body))))
	check(err)
	defer reply.Body.Close()
	text := must(io.ReadAll(reply.Body))
	if reply.StatusCode != http.StatusOK {
		log.Panicf("%s", text)
	}
	return text
}

func (s served) create(i int, config string) { s.call("PUT", i, "", []byte(config)) }

func (s served) act(i int, x []float64) {
	check(json.Unmarshal(s.call("POST", i, "/act", nil), &struct{ Action *[]float64 }{&x}))
}

func (s served) observe(i, round int, f tatonne.Feedback) {
	s.call("POST", i, "/feedback", must(json.Marshal(struct {
		Round    int       `json:"round"`
		Gradient []float64 `json:"gradient,omitempty"`
		Payoff   *float64  `json:"payoff,omitempty"`
		Readings []float64 `json:"readings,omitempty"`
	}{round, f.Gradient, f.Payoff, f.Readings})))
}

func (served) each(agents int, call func(int)) {
	var calls sync.WaitGroup
	for i := range agents {
		calls.Go(func() { call(i) })
	}
	calls.Wait()
}

// serve plays through a server of its own, and returns the server's seconds.
func (k kind) serve(n int) float64 {
	server, start := exec.Command(program, "serve", "--listen", "127.0.0.1:0", "--data", must(os.MkdirTemp(".", "data"))), spent(syscall.RUSAGE_CHILDREN)
	server.Env = append(os.Environ(), fmt.Sprint("TATONNE_PARENT=", os.Getpid()))
	lines := bufio.NewScanner(must(server.StderrPipe()))
	check(server.Start())
	var line struct{ URL string }
	for line.URL == "" && lines.Scan() {
		check(json.Unmarshal(lines.Bytes(), &line))
	}
	k.play(served(line.URL+"/v1/agents/"), n)
	check(server.Process.Signal(os.Interrupt))
	check(server.Wait())
	return spent(syscall.RUSAGE_CHILDREN) - start
}

// agents prints the microseconds of an agent's round.
func agents() {
	through := func(name string, seconds func(k kind, n int) float64) column[kind] {
		return column[kind]{name, func(k kind, n int) float64 { return 1e6 * seconds(k, n) / float64(agentRounds*len(k.configs(n))) }}
	}
	table("%.1f", []int{2, 8, 24}, kinds,
		through("Go", func(k kind, n int) float64 {
			start := spent(syscall.RUSAGE_SELF)
			k.play(new(embedded), n)
			return spent(syscall.RUSAGE_SELF) - start
		}),
		through("HTTP", kind.serve),
		column[kind]{"Python", func(k kind, n int) float64 {
			if k.shared {
				return math.NaN() // its members live on a server
			}
			const rounds = crowd * agentRounds
			return 1e6 * python("agent", k.configs(n)[0], fmt.Sprint(k.swing), fmt.Sprint(rounds)) / rounds
		}})
}
