//go:build unix

package server_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/service/server"
)

// A ledger is what the clients of one adder were told.
type ledger struct {
	mu     sync.Mutex
	rounds map[int]bool
	sum    float64
}

// work plays a round and answers it, again and again if need be.
func (l *ledger) work(api *client, name string) {
	play, ok := insist[server.Play](api, "POST", name+"/act", "")
	if !ok {
		return
	}
	g := float64(1 + rand.IntN(1_000_000))
	receipt, certain := attempt[server.Receipt](api, "POST", name+"/feedback", gradient(play.Round, g))
	if !certain {
		insist[server.Receipt](api, "POST", name+"/feedback", gradient(play.Round, g))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rounds[play.Round] || certain && !receipt.Applied {
		api.t.Errorf("%s played round %d twice", name, play.Round)
	}
	l.rounds[play.Round], l.sum = true, l.sum+g
}

func (l *ledger) check(api *client, name string) {
	play, _ := insist[server.Play](api, "POST", name+"/act", "")
	state, _ := insist[server.State](api, "GET", name, "")
	if sum, received := play.Action[0], state.Received; sum != l.sum || received != len(l.rounds) {
		api.t.Errorf("%s has %d answers that sum to %v; it acknowledged %d that sum to %v", name, received, sum, len(l.rounds), l.sum)
	}
}

// shadow plays an agent with limits on the server and in this process, which is never killed.
func shadow(api *client, running func() bool) {
	const description = "{" + box + ", " + limits + "}"
	var c tatonne.Config
	_ = json.Unmarshal([]byte(description), &c) // New would refuse what a failure leaves
	unbroken, noise := must(tatonne.New(c)), rand.New(rand.NewPCG(1, 1))
	state, _ := insist[server.State](api, "PUT", "shadow", description)
	for running() {
		round, x := unbroken.Act(nil)
		for ok := true; ok && state.Round == round; { // an act that got no reply may have been played
			attempt[server.Play](api, "POST", "shadow/act", "")
			state, ok = insist[server.State](api, "GET", "shadow", "")
		}
		if !reflect.DeepEqual(state.Status, unbroken.Status()) {
			api.t.Errorf("the server has %+v, not %+v", state.Status, unbroken.Status())
			return
		}
		f := tatonne.Feedback{Gradient: []float64{x[0] - 2, x[1] - 0.5}, Readings: slices.Clone(x)}
		f.Readings[0] += 0.01 * noise.NormFloat64()
		must(unbroken.Observe(round, f))
		insist[server.Receipt](api, "POST", "shadow/feedback", report(round, f))
	}
}

// A feeder is a plant of three owners, who each want 10, and whose sum must stay under 9.
// Only the first has a sensor.
type feeder struct {
	api    *client
	noise  *rand.Rand
	rounds int
	total  float64
}

func newFeeder(api *client) *feeder {
	for id, limits := range []string{`"upper": [9], "margin": 5, "row_norm": 2, "noise": 0.02, "risk": 1e-9, `, "", ""} {
		api.create(fmt.Sprint("owner", id), fmt.Sprintf(`{"size": 1, "set": {"type": "box", "lower": 0, "upper": 10}, "goal": "minimize",
			"limits": {%s"baseline": 1}, "fleet": {"name": "feeder", "id": %d, "agents": 3, "plant": "shared"}}`, limits, id))
	}
	return &feeder{api: api, noise: rand.New(rand.NewPCG(2, 2))}
}

// play has every owner play the next round once, and answers it.
func (f *feeder) play() {
	var x [3]float64
	for id := range x {
		name := fmt.Sprint("owner", id)
		state, ok := insist[server.State](f.api, "GET", name, "")
		if ok && (state.Round != f.rounds || state.Received != f.rounds) {
			f.api.t.Errorf("after %d rounds, %s is at round %d with %d answers", f.rounds, name, state.Round, state.Received)
		}
		for ok && state.Round <= f.rounds { // an act that got no reply may have been played
			attempt[server.Play](f.api, "POST", name+"/act", "")
			state, ok = insist[server.State](f.api, "GET", name, "")
		}
		if !ok {
			return
		}
		x[id] = state.Action[0]
	}
	if f.total = x[0] + x[1] + x[2]; f.total > 9 {
		f.api.t.Errorf("round %d was unsafe: %v", f.rounds, x)
	}
	for id := range x {
		feedback := tatonne.Feedback{Gradient: []float64{x[id] - 10}}
		if id == 0 {
			feedback.Readings = []float64{f.total + 0.02*f.noise.NormFloat64()}
		}
		insist[server.Receipt](f.api, "POST", fmt.Sprint("owner", id, "/feedback"), report(f.rounds, feedback))
	}
	f.rounds++
}

func TestFiftyKillsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	const agents, workers = 4, 12
	p := spawnServer(t, "--data", t.TempDir())
	api := p.client()
	var ledgers [agents]ledger
	for i := range ledgers {
		ledgers[i].rounds = map[int]bool{}
		api.create(fmt.Sprint(i), adder)
	}
	// Its writes take several messages and bring on checkpoints, so kills land in both.
	api.create("large", `{"size": 10000, "set": {"type": "ball", "radius": 1}, "goal": "maximize", "feedback": {"kind": "payoff"}}`)
	plant := newFeeder(api)
	var done, plantRounds atomic.Int64
	stop := background(t, workers+3, func(i int, running func() bool) {
		for i == workers+2 && running() {
			plant.play()
			plantRounds.Add(1)
		}
		if i == workers {
			shadow(api, running)
		}
		for running() {
			if i > workers {
				insist[struct{}](api, "POST", "large/act", "")
				continue
			}
			ledgers[i%agents].work(api, fmt.Sprint(i%agents))
			done.Add(1)
		}
	})
	for kill := range 51 {
		goal, plantGoal := done.Load()+int64(workers+rand.IntN(60)), plantRounds.Load()+3
		await(t, "progress", func() bool { return done.Load() > goal && plantRounds.Load() > plantGoal })
		time.Sleep(rand.N(5 * time.Millisecond))
		if kill < 50 {
			p.kill()
		} else if p.signal(syscall.SIGTERM); !p.cmd.ProcessState.Success() {
			t.Errorf("after SIGTERM: %v", p.cmd.ProcessState)
		}
		p.start()
	}
	stop()
	for i := range ledgers {
		ledgers[i].check(api, fmt.Sprint(i))
	}
	t.Logf("the shared plant played %d rounds, and reached %.3g", plant.rounds, plant.total)
	await(t, "the shared plant to near its limit", func() bool { plant.play(); return plant.total > 8 })
	t.Logf("%d answers; the shadowed agent played %d rounds and the large one %d", done.Load(), api.get("shadow").Round, api.get("large").Round)
}
