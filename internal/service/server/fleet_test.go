package server_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/service/server"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

// spawnCluster starts three NATS nodes, and returns them with their URLs. They do not
// sync each write, which only a power cut would tell, and three on one disk are slow.
func spawnCluster(t *testing.T) (nodes []*process, urls string) {
	t.Helper()
	ports := testenv.FreePorts(6)
	for i := range 3 {
		dir := t.TempDir()
		config := fmt.Sprintf(`server_name: n%d, listen: "127.0.0.1:%d"
			jetstream: {store_dir: %q}
			cluster: {name: c, listen: "127.0.0.1:%d", routes: ["nats://127.0.0.1:%d", "nats://127.0.0.1:%d"]}`,
			i, ports[i], dir, ports[3+i], ports[3+(i+1)%3], ports[3+(i+2)%3])
		path := filepath.Join(dir, "nats.conf")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		nodes = append(nodes, spawn(t, "nats-server", "-c", path))
		urls += "," + nodes[i].address()
	}
	return nodes, urls[1:]
}

// The members want (3, 0.9), (2, −0.6) and (1, 0.9), and the limits are x ≤ 1. So the
// safe optimum is (1, 0.4), which no member, nor any two, would find alone.
func TestAFleetOnAClusterOutlastsFailures(t *testing.T) {
	t.Parallel() // it mostly waits for elections
	targets := [][2]float64{{3, 0.9}, {2, -0.6}, {1, 0.9}}
	nodes, urls := spawnCluster(t)
	var servers []*process
	var apis []*client
	for id := range targets {
		servers = append(servers, spawnServer(t, "--nats", urls))
		apis = append(apis, servers[id].client())
	}
	var answered [3]atomic.Int64
	counts := func() [3]int64 { return [3]int64{answered[0].Load(), answered[1].Load(), answered[2].Load()} }
	stop := background(t, 3, func(id int, running func() bool) {
		api, name, noise := apis[id], fmt.Sprint("m", id), rand.New(rand.NewPCG(1, uint64(id)))
		insist[server.State](api, "PUT", name, member(id))
		for running() {
			play, ok := insist[server.Play](api, "POST", name+"/act", "")
			if !ok {
				return
			}
			x := play.Action
			if max(x[0], x[1]) > 1 {
				t.Errorf("member %d played %v in round %d", id, x, play.Round)
			}
			insist[server.Receipt](api, "POST", name+"/feedback", report(play.Round, tatonne.Feedback{
				Gradient: []float64{x[0] - targets[id][0], x[1] - targets[id][1]},
				Readings: []float64{x[0] + 0.01*noise.NormFloat64(), x[1] + 0.01*noise.NormFloat64()},
			}))
			answered[id].Add(1)
		}
	})
	var last server.State
	all := func(ids []int, holds func(server.State) bool) func() bool {
		return func() bool {
			return !slices.ContainsFunc(ids, func(id int) bool {
				state, ok := attempt[server.State](apis[id], "GET", fmt.Sprint("m", id), "")
				last = state
				return !ok || !holds(state)
			})
		}
	}
	more := func(rounds int64, ids ...int) {
		before := counts()
		for _, id := range ids {
			await(t, "progress", func() bool { return answered[id].Load() >= before[id]+rounds })
		}
	}
	t.Cleanup(func() { t.Logf("rounds answered: %v; last seen: %+v", counts(), last) })
	more(30, 0, 1, 2)

	servers[2].kill()
	await(t, "member 2 to be missed", all([]int{0, 1}, func(s server.State) bool { return slices.Equal(s.Missing, []int{2}) }))
	leader := nodes[streamLeader(t, urls)]
	leader.kill()
	more(30, 0, 1)
	leader.start()
	servers[2].start()
	more(100, 0, 1, 2)
	await(t, "the optimum", all([]int{0, 1, 2}, func(s server.State) bool {
		return len(s.Missing) == 0 && math.Hypot(s.Center[0]-1, s.Center[1]-0.4) < 0.1
	}))
	stop()
	for id := range targets {
		// Any server can speak for any member.
		state, _ := insist[server.State](apis[0], "GET", fmt.Sprint("m", id), "")
		if t.Logf("%+v", state); state.Received != int(answered[id].Load()) || len(state.Warnings) > 0 {
			t.Errorf("member %d acknowledged %d answers", id, answered[id].Load())
		}
	}
}

// streamLeader returns the node whose loss hurts the most.
func streamLeader(t *testing.T, urls string) int {
	t.Helper()
	conn := must(nats.Connect(urls, nats.Timeout(patience)))
	defer conn.Close()
	var info *jetstream.StreamInfo
	await(t, "the stream to have a leader", func() bool { // a busy machine brings on elections
		if stream, err := must(jetstream.New(conn)).Stream(t.Context(), "tatonne"); err == nil {
			info = stream.CachedInfo()
		}
		return info != nil && info.Cluster.Leader != ""
	})
	if info.Config.Replicas != 3 {
		t.Errorf("the stream has %d replicas", info.Config.Replicas)
	}
	return slices.Index([]string{"n0", "n1", "n2"}, info.Cluster.Leader)
}

func TestMembersOnOneServerNameWhoIsMissing(t *testing.T) {
	api, _ := serve(t, server.Config{})
	api.create("m0", member(0))
	api.create("m1", member(1))
	api.create("m2", strings.Replace(member(2), `"noise": 0.01`, `"noise": 0.02`, 1))
	await(t, "the members to hear each other", func() bool {
		for id := range 3 {
			api.act(fmt.Sprint("m", id))
		}
		state := api.get("m0")
		return slices.Equal(state.Missing, []int{2}) && len(state.Warnings) == 1
	})
	api.expect(200, "Member 2 is ignored", "GET", "/v1/agents/m0", "")
}

func TestTwoAgentsCannotBeOneMember(t *testing.T) {
	shared := server.Config{Remote: sharedNATS(t)}
	here, _ := serve(t, shared)
	there, _ := serve(t, shared)
	here.create("first", member(0))
	here.act("first") // its write follows the subscription, so NATS has that now
	for _, api := range []*client{here, there} {
		api.expect(409, `fleet.id is taken: agent \"first\"`, "PUT", "/v1/agents/second", member(0))
		api.expect(404, "no agent", "GET", "/v1/agents/second", "")
		api.create("first", member(0))
	}
	there.expect(204, "", "DELETE", "/v1/agents/first", "")
	there.create("second", member(0))
}
