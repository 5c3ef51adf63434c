package server_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"

	"github.com/tatonne/tatonne/internal/cli"
	"github.com/tatonne/tatonne/internal/service/server"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

// roleVariable makes the test binary stand in for another program.
const roleVariable = "TATONNE_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "tatonne":
		beforeMain()
		os.Exit(cli.Main())
	case "nats-server":
		options := must(nats.ProcessConfigFile(os.Args[2])) // after -c
		node := must(nats.NewServer(options))
		node.Start()
		announce(node.ClientURL())
		node.WaitForShutdown()
	case "echo":
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		announce("http://" + listener.Addr().String())
		log.Fatal(http.Serve(listener, http.HandlerFunc(echo)))
	default:
		m.Run()
	}
}

// beforeMain lets a test set up the process in which the command runs.
var beforeMain = func() {}

func announce(url string) { fmt.Fprintf(os.Stderr, "{\"url\": %q}\n", url) }

// echo is the least that a JSON server can do.
func echo(w http.ResponseWriter, r *http.Request) {
	var body server.Feedback
	_ = json.NewDecoder(r.Body).Decode(&body) // an act has none
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

// A process is a program that can be killed and started again.
type process struct {
	t     testing.TB
	role  string
	args  []string
	cmd   *exec.Cmd
	ended sync.WaitGroup
	url   atomic.Value
	log   strings.Builder
}

func spawn(tb testing.TB, role string, args ...string) *process {
	tb.Helper()
	if testing.Short() {
		tb.Skip("runs real processes")
	}
	p := &process{t: tb, role: role, args: args}
	tb.Cleanup(func() {
		if p.kill(); tb.Failed() {
			tb.Logf("%s %q said:\n%s", role, args, p.log.String())
		}
	})
	p.start()
	return p
}

func spawnServer(tb testing.TB, args ...string) *process {
	tb.Helper()
	return spawn(tb, "tatonne", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
}

// start returns when the program has said where it listens.
func (p *process) start() {
	p.cmd = exec.Command(os.Args[0], p.args...)
	p.cmd.Env = append(os.Environ(), roleVariable+"="+p.role)
	lines := bufio.NewScanner(must(p.cmd.StderrPipe()))
	if err := p.cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	urls := make(chan string, 1)
	p.ended.Go(func() {
		for lines.Scan() {
			var line struct{ URL string }
			if fmt.Fprintln(&p.log, lines.Text()); json.Unmarshal(lines.Bytes(), &line) == nil && line.URL != "" {
				urls <- line.URL
			}
		}
		close(urls)
		_ = p.cmd.Wait() // ProcessState has the outcome
	})
	select {
	case url, ok := <-urls:
		if !ok {
			p.t.Fatalf("%s ended at once", p.role)
		}
		p.url.Store(url)
	case <-time.After(patience):
		p.t.Fatalf("%s did not start", p.role)
	}
}

func (p *process) kill() { p.signal(os.Kill) }

func (p *process) signal(s os.Signal) {
	_ = p.cmd.Process.Signal(s) // it may have ended
	p.ended.Wait()
}

func (p *process) address() string { return p.url.Load().(string) }
func (p *process) client() *client { return newClient(p.t, p.address) }

// patience only ends a test that would otherwise hang.
const patience = 2 * time.Minute

var await = testenv.Await

// insist repeats a request until the server answers it, or the test ends.
func insist[T any](c *client, method, path, body string) (reply T, ok bool) {
	for ; c.t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
		if reply, ok = attempt[T](c, method, path, body); ok {
			break
		}
	}
	return reply, ok
}

// background runs workers that go on while running reports true. stop waits for them.
func background(tb testing.TB, n int, work func(worker int, running func() bool)) (stop func()) {
	tb.Helper()
	var stopped atomic.Bool
	var workers sync.WaitGroup
	workers.Go(func() { crowd(n, func(i int) { work(i, func() bool { return !stopped.Load() }) }) })
	stop = func() {
		stopped.Store(true)
		workers.Wait()
	}
	tb.Cleanup(stop)
	return stop
}
