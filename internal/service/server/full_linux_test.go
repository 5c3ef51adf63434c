package server_test

import (
	"net/http"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of files makes a write stop halfway, as a full disk does.
func TestAFullDiskLosesNothing(t *testing.T) {
	p := spawnServer(t, "--data", t.TempDir())
	api, book := p.client(), ledger{rounds: map[int]bool{}}
	room := func(bytes uint64) {
		if err := unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	api.create("a", adder)
	api.create("filler", adder)
	api.create("large", `{"size": 3000, "set": {"type": "ball", "radius": 1}, "goal": "maximize", "feedback": {"kind": "payoff"}}`)
	for _, killed := range []bool{false, true} {
		book.work(api, "a")
		room(20_000)
		rounds := api.get("filler").Round
		await(t, "the disk to fill", func() bool {
			status, _ := api.send("POST", "/v1/agents/filler/act", "")
			if status == http.StatusOK {
				rounds++
			}
			return status != http.StatusOK
		})
		api.expect(507, "disk is full", "PUT", "/v1/agents/b", `{"size": 9000, "set": {"type": "simplex"}, "goal": "minimize"}`)
		crowd(16, func(i int) { // reads share batches with the writes
			for range 10 {
				if i%2 == 0 {
					api.expect(200, `"lost":0`, "GET", "/v1/agents/large", "")
				} else {
					api.expect(507, "disk is full", "POST", "/v1/agents/large/act", "")
				}
			}
		})
		if killed {
			p.kill()
			p.start()
		}
		room(unix.RLIM_INFINITY)
		await(t, "recovery", func() bool {
			status, _ := api.send("GET", "/healthz", "")
			return status == http.StatusOK
		})
		if got := api.get("filler").Round; got != rounds {
			t.Errorf("the server played %d rounds and acknowledged %d", got, rounds)
		}
		book.work(api, "a")
	}
	p.kill()
	p.start()
	book.check(api, "a")
	api.expect(404, "", "GET", "/v1/agents/b", "")
}
