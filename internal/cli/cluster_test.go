package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

// A site is a folder with a scenario, in which real processes run a sweep.
type site struct {
	*testing.T
	dir string
}

var clusterSweep = []string{"sweep", "market.yaml", "--json", "--seeds", "30", "--vary", "learner.method=dmd,adaptive"}

func newSite(t *testing.T) site {
	t.Helper()
	if testing.Short() {
		t.Skip("kills and restarts real processes")
	}
	t.Parallel()
	s := site{t, t.TempDir()}
	// The data file is past the largest message that NATS takes.
	costs := append([]byte("cost\n10\n20\n30\n"), bytes.Repeat([]byte("\n"), 1<<20)...)
	s.check(os.WriteFile(filepath.Join(s.dir, "firms.csv"), costs, 0o600))
	s.check(os.WriteFile(filepath.Join(s.dir, "market.yaml"), []byte(`
game: {type: cournot, intercept: 100, slope: 1, cost: {file: firms.csv, column: cost}, capacity: 50}
feedback: {delay: {type: uniform, max: 9}, noise: {type: gaussian, sigma: 1}}
rounds: 200000
`), 0o600))
	return s
}

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// start runs the command in dir, and kills it when the test ends.
func (s site) start(dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "tatonne", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, new(bytes.Buffer), s.Output()
	cmd.Env = append(os.Environ(), broker.TokenVariable+"=open-sesame", "TMPDIR="+s.dir)
	s.check(cmd.Start())
	s.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func (s site) worker(name, url string) *exec.Cmd {
	return s.start(s.TempDir(), "worker", "--nats", url, "--name", name, "--threads", "1")
}

func (s site) sweep(out string, args ...string) *exec.Cmd {
	return s.start(s.dir, slices.Concat(clusterSweep, []string{"--out", out}, args)...)
}

func (s site) read(path string) []byte {
	data, _ := os.ReadFile(filepath.Join(s.dir, path))
	return data
}

// killMidway kills a process once the sweep has kept a few runs.
func (s site) killMidway(cmd *exec.Cmd) {
	const runs = 5
	for deadline := time.Now().Add(2 * time.Minute); bytes.Count(s.read("shared/journal.jsonl"), []byte("\n")) < runs; {
		if time.Sleep(2 * time.Millisecond); time.Now().After(deadline) {
			s.Fatalf("the sweep never reached %d runs", runs)
		}
	}
	s.check(cmd.Process.Kill())
	_ = cmd.Wait()
}

// matchesLocal waits for the sweep, compares it with a local one, and returns how
// many runs each worker did.
func (s site) matchesLocal(sweep *exec.Cmd) map[string]int {
	var results [2]struct {
		Cells   json.RawMessage
		Workers map[string]int
	}
	s.check(sweep.Wait())
	local := s.sweep("local")
	s.check(local.Wait())
	for k, cmd := range []*exec.Cmd{sweep, local} {
		s.check(json.Unmarshal(cmd.Stdout.(*bytes.Buffer).Bytes(), &results[k]))
	}
	if !bytes.Equal(results[0].Cells, results[1].Cells) || !bytes.Equal(s.read("shared/runs.csv"), s.read("local/runs.csv")) {
		s.Errorf("with workers:\n%s\nlocally:\n%s", results[0].Cells, results[1].Cells)
	}
	if lines := bytes.Count(s.read("shared/journal.jsonl"), []byte("\n")); lines != 60 {
		s.Errorf("the journal has %d runs, want 60", lines)
	}
	return results[0].Workers
}

func freeAddress() string { return fmt.Sprint("127.0.0.1:", testenv.FreePorts(1)[0]) }

func TestSweepSurvivesAKilledWorker(t *testing.T) {
	s := newSite(t)
	address := freeAddress()
	early := s.worker("early", address)
	sweep := s.sweep("shared", "--listen", address)
	s.killMidway(early)
	s.worker("late", address)
	if done := s.matchesLocal(sweep); done["early"] < 5 || done["late"] == 0 || done["early"]+done["late"] != 60 {
		t.Errorf("the workers did %v", done)
	}
}

func TestSweepResumesWithItsEmbeddedServer(t *testing.T) {
	s := newSite(t)
	address := freeAddress()
	s.worker("only", address)
	s.killMidway(s.sweep("shared", "--listen", address))
	if done := s.matchesLocal(s.sweep("shared", "--listen", address)); done["only"] > 55 {
		t.Errorf("the worker did %v after the restart", done)
	}
}

func TestSweepResumesOnAnOutsideServer(t *testing.T) {
	s := newSite(t)
	server, err := broker.Embed(broker.Config{Dir: t.TempDir(), Listen: freeAddress(), Token: "open-sesame"})
	s.check(err)
	t.Cleanup(server.Close)
	first := s.sweep("shared", "--nats", server.URL())
	s.worker("only", server.URL())
	s.killMidway(first)
	second := s.sweep("shared", "--nats", server.URL())
	s.check(server.Restart())
	s.matchesLocal(second)
}

func TestLocalSweepResumesAfterAKill(t *testing.T) {
	s := newSite(t)
	s.killMidway(s.sweep("shared"))
	s.matchesLocal(s.sweep("shared"))
}
