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
	var done atomic.Int64
	stop := background(t, workers+2, func(i int, running func() bool) {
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
		goal := done.Load() + int64(workers+rand.IntN(60))
		await(t, "progress", func() bool { return done.Load() > goal })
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
	t.Logf("%d answers; the shadowed agent played %d rounds and the large one %d", done.Load(), api.get("shadow").Round, api.get("large").Round)
}
