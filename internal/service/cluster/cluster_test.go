package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/experiment"
	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/service/natstest"
	"github.com/tatonne/tatonne/internal/system/testenv"
	"github.com/tatonne/tatonne/scenario"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A journal is a log that a test can read while it is written.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

func (j *journal) await(t *testing.T, text string) {
	t.Helper()
	testenv.Await(t, text, func() bool { return strings.Contains(j.String(), text) })
}

func connect(t *testing.T, address string) *nats.Conn {
	t.Helper()
	conn := must(broker.Remote{URL: address}.Connect(t.Context(), slog.New(slog.DiscardHandler)))
	t.Cleanup(conn.Close)
	return conn
}

// market has a data file of so many blank lines.
func market(seeds, rounds, padding int) *experiment.Job {
	return &experiment.Job{
		Scenario: fmt.Sprintf(`{game: {type: cournot, intercept: 100, slope: 1, cost: {file: firms.csv, column: cost}, capacity: 50},
  feedback: {noise: {type: gaussian, sigma: 1}}, rounds: %d}`, rounds),
		Seeds: seeds, Curves: true, Files: scenario.Bundle{"firms.csv": []byte("cost\n10\n20\n30\n" + strings.Repeat("\n", padding))},
	}
}

func startWorker(t *testing.T, address string) *journal {
	t.Helper()
	log, conn := new(journal), connect(t, address)
	var running sync.WaitGroup
	running.Go(func() {
		_ = (&Worker{Name: "w", Threads: 1, Log: slog.New(slog.NewTextHandler(log, nil))}).Work(t.Context(), conn)
	})
	t.Cleanup(running.Wait)
	return log
}

type started struct {
	*Sweep
	log  journal
	conn *nats.Conn
	stop func()
	wait func() error
}

func startSweep(t *testing.T, address string, job *experiment.Job) *started {
	t.Helper()
	results := experiment.NewResults(must(job.Plan()))
	s := &started{Sweep: &Sweep{Job: job, Work: 1e5, Results: results, Record: results.Add}, conn: connect(t, address)}
	s.Log = slog.New(slog.NewTextHandler(&s.log, nil))
	ctx, stop := context.WithCancel(t.Context())
	s.stop, s.wait = stop, sync.OnceValue(func() error {
		_, err := s.Coordinate(ctx, s.conn)
		return err
	})
	go func() { _ = s.wait() }()
	t.Cleanup(func() {
		if _ = s.wait(); t.Failed() {
			t.Log(s.log.String())
		}
	})
	return s
}

func (s *started) matchesLocal(t *testing.T) {
	t.Helper()
	var ended atomic.Bool
	go func() {
		_ = s.wait()
		ended.Store(true)
	}()
	testenv.Await(t, "the sweep", ended.Load)
	var got, want strings.Builder
	must(0, s.Results.WriteCSV(&got))
	must(0, must(must(s.Job.Plan()).Run(t.Context(), 1)).WriteCSV(&want))
	if err := s.wait(); err != nil || got.String() != want.String() {
		t.Errorf("%d runs, which differ from a local sweep's; %v", s.Results.Done(), err)
	}
}

// permissions are those that docs/sweeps.md asks for.
const permissions = `authorization: {users: [{user: u, permissions: {
	publish: ["tatonne.sweep.>", "$JS.API.STREAM.>", "$JS.API.CONSUMER.>", "$JS.ACK.>", "_INBOX.>"], subscribe: ["tatonne.sweep.>", "_INBOX.>"]}}]}
	no_auth_user: u`

// The job and the runs are each larger than the quota.
func TestSweepsFinishWithinTheLimitsOfNATS(t *testing.T) {
	for name, settings := range map[string]string{
		"batch":       "jetstream: {limits: {max_request_batch: 1, max_ack_pending: 10}}",
		"payload":     "max_payload: 16KB",
		"quota":       natstest.Account("max_file: 200000, max_streams: 2, max_consumers: 2"),
		"max_bytes":   natstest.Account("max_file: 1000000, max_bytes_required: true"),
		"permissions": permissions,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := natstest.Start(t, settings)
			startWorker(t, node.Address())
			startSweep(t, node.Address(), market(750, 50, 300_000)).matchesLocal(t)
		})
	}
}

func TestARefusalEndsTheSweep(t *testing.T) {
	t.Parallel()
	for want, settings := range map[string]string{
		"maximum number of streams": natstest.Account("max_streams: 1"),
		"Permissions Violation":     strings.Replace(permissions, `"$JS.API.CONSUMER.>", `, "", 1),
	} {
		if err := startSweep(t, natstest.Start(t, settings).Address(), market(1, 1, 0)).wait(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASweepThatHasGoneHoldsUpNoOther(t *testing.T) {
	const endless = 1_000_000_000
	t.Run("killed in mid-run", func(t *testing.T) {
		t.Parallel()
		node := natstest.Start(t, "")
		job := market(1000, endless, 0)
		job.Curves = false
		first := startSweep(t, node.Address(), job)
		startWorker(t, node.Address()).await(t, "joined")
		first.conn.Close()
		startSweep(t, node.Address(), market(10, 50, 0)).matchesLocal(t)
	})
	t.Run("interrupted in mid-download", func(t *testing.T) {
		t.Parallel()
		node := natstest.Start(t, "")
		link := natstest.NewLink(t, node.Address())
		link.HoldAfter(1 << 20)
		startWorker(t, link.Address())
		first := startSweep(t, node.Address(), market(1000, endless, 2<<20))
		testenv.Await(t, "the download", link.Held)
		first.stop()
		_ = first.wait()
		link.Release(false)
		startSweep(t, node.Address(), market(10, 50, 0)).matchesLocal(t)
	})
}

func TestASweepThatMakesNoProgressSaysWhy(t *testing.T) {
	t.Parallel()
	node := natstest.Start(t, "")
	huge := startSweep(t, node.Address(), &experiment.Job{Seeds: 100, Scenario: `{rounds: 1000000000, feedback: {delay: {type: uniform, max: 100000000}},
  game: {type: cournot, players: 1000, intercept: 100, slope: 1, cost: 1, capacity: 5}}`})
	huge.log.await(t, "no worker is asking")
	startWorker(t, node.Address())
	huge.log.await(t, "of memory")
	startSweep(t, node.Address(), market(10, 50, 0)).matchesLocal(t)
	if huge.stop(); huge.wait() == nil || huge.Results.Done() > 0 {
		t.Errorf("%d runs were recorded", huge.Results.Done())
	}
}

func TestASweepOutlivesANodeOfItsCluster(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	t.Parallel()
	c := natstest.StartCluster(t)
	s := startSweep(t, c.Nodes[0].Address(), market(300, 50, 0))
	js := must(jetstream.New(connect(t, c.Nodes[0].Address())))
	for _, name := range []string{runStream, batchStream} {
		testenv.Await(t, "three replicas", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), requestTimeout)
			defer cancel()
			stream, err := js.Stream(ctx, name)
			return err == nil && stream.CachedInfo().Config.Replicas == 3
		})
	}
	leader := max(c.Leader(runStream), 0)
	c.Nodes[leader].Stop()
	startWorker(t, c.Nodes[(leader+1)%3].Address())
	s.matchesLocal(t)
}
