//go:build unix

package server_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/service/natstest"
	"github.com/tatonne/tatonne/internal/service/server"
)

var partitions = flag.Int("partitions", 2, "how many times to cut the cluster")

// Each server stays on its own node, and each request goes to any of them, so clients
// often ask the minority about what the majority has just done.
func TestAPartitionedClusterLosesDoublesAndDeniesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	t.Parallel()
	const agents = 4
	cluster := natstest.StartCluster(t)
	var apis [3]*client
	for i, node := range cluster.Nodes {
		apis[i], _ = serve(t, server.Config{Remote: broker.Remote{URL: node.Address()}})
	}
	anywhere := newClient(t, func() string { return apis[rand.IntN(3)].url() })
	anywhere.http.Timeout = 300 * time.Millisecond // its clients give up on writes that may yet be kept
	var ledgers [agents]ledger
	for i := range ledgers {
		ledgers[i].rounds = map[int]bool{}
		insist[server.State](apis[0], "PUT", fmt.Sprint(i), adder)
	}
	var answered, lives atomic.Int64
	stop := background(t, 3*agents+4, func(i int, running func() bool) {
		for life := 0; running(); time.Sleep(10 * time.Millisecond) {
			if i < 3*agents {
				ledgers[i%agents].work(anywhere, fmt.Sprint(i%agents))
				answered.Add(1)
			} else {
				life++
				liveAndDie(anywhere, fmt.Sprint("brief-", i, "-", life))
				lives.Add(1)
			}
		}
	})
	progress := func() {
		goal, births := answered.Load()+60, lives.Load()+4
		await(t, "progress", func() bool { return answered.Load() > goal && lives.Load() > births })
	}
	for cut := range *partitions {
		progress()
		node := rand.IntN(3)
		if cut%2 == 0 { // the leader's loss hurts the most
			await(t, "a leader", func() bool { node = cluster.Leader("tatonne"); return node >= 0 })
		}
		cluster.Cut(node, (node+1)%3)
		if cut == 0 || rand.IntN(3) > 0 {
			cluster.Cut(node, (node+2)%3)
			progress()
		}
		time.Sleep(rand.N(2 * time.Second))
		cluster.Heal(rand.IntN(2) == 0)
	}
	progress()
	stop()
	for i := range ledgers {
		ledgers[i].check(apis[i%3], fmt.Sprint(i))
	}
	for _, api := range apis {
		if page, _ := insistOn[server.Page](api, "/v1/agents"); len(page.Agents) != agents {
			t.Errorf("the agents are %v", page.Agents)
		}
	}
	t.Logf("%d answers and %d brief agents", answered.Load(), lives.Load())
}

func insistOn[T any](c *client, path string) (reply T, status int) {
	status, text := settle(c, "GET", path, "")
	_ = json.Unmarshal([]byte(text), &reply) // an error leaves it empty
	return reply, status
}

// settle repeats a request until it gets a final answer.
func settle(c *client, method, path, body string) (status int, text string) {
	for ; c.t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
		if status, text = c.send(method, path, body); status != 0 && status != http.StatusServiceUnavailable {
			break
		}
	}
	return status, text
}

// liveAndDie checks that each answer about a new agent knows of the one before.
func liveAndDie(c *client, name string) {
	path := "/v1/agents/" + name
	insist[server.State](c, "PUT", name, adder)
	play, _ := insist[server.Play](c, "POST", name+"/act", "")
	if state, ok := insist[server.State](c, "GET", name, ""); ok && state.Round <= play.Round {
		c.t.Errorf("%s is at round %d, after playing round %d", name, state.Round, play.Round)
	}
	settle(c, "DELETE", path, "")
	if _, status := insistOn[server.State](c, path); status == http.StatusOK {
		c.t.Errorf("%s outlived its deletion", name)
	}
}
