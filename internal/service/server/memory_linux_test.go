package server_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

const capVariable = "TATONNE_TEST_CAP"

func init() {
	beforeMain = func() {
		if os.Getenv(capVariable) != "" {
			must(0, unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: 450 << 20, Max: unix.RLIM_INFINITY}))
		}
	}
}

func TestWhatIsAdmittedUnderACapFits(t *testing.T) {
	const size = 20_000
	t.Setenv(capVariable, "1")
	t.Setenv("GOMAXPROCS", "2") // each thread's stack counts
	p := spawnServer(t, "--data", t.TempDir())
	api, admitted := p.client(), new(sync.Map)
	crowd(64, func(i int) {
		status, text := api.send("PUT", fmt.Sprint("/v1/agents/", i), fmt.Sprintf(`{"size": %d, "set": {"type": "box", "lower": 0, "upper": 1}, "goal": "maximize"}`, size))
		if status == http.StatusOK {
			admitted.Store(fmt.Sprint(i), nil)
		} else if status != http.StatusInsufficientStorage {
			t.Errorf("%d %s", status, text)
		}
	})
	var names []string
	for name := range admitted.Range {
		names = append(names, name.(string))
	}
	if len(names) == 0 || len(names) == 64 {
		t.Fatalf("%d agents were admitted", len(names))
	}
	g := make([]float64, size)
	for k := range g {
		g[k] = rand.NormFloat64()
	}
	for range 2 {
		crowd(len(names), func(i int) {
			for range 2 {
				api.observe(names[i], gradient(api.act(names[i]).Round, g...))
			}
		})
		p.kill()
		p.start()
	}
}
