// Bench races the tatonne command, as a whole process, against its peers, and
// prints how many times faster it is. Run it from the root of the repository:
//
//	go run ./bench [-runs N] [WORKLOAD...]
//
// TATONNE_PYTHON names a Python that has the peers' packages; without it,
// micromamba makes one. Road networks race only if TATONNE_TAPB names a build of
// tap-b and TATONNE_SHARED the folder with data/tntp. The power markets need
// its data/pglib.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A race is one piece of work, for the command and for each peer.
type race struct {
	name  string
	args  []string
	peers []peer
	check func(result []byte) error // of what the command prints, unless it is nil
}

// A peer does the work and returns the seconds that count.
type peer struct {
	name string
	time func() (float64, error)
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 3, "keep the best of so many `runs` of each side")
	flag.Parse()
	if err := run(*runs, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(runs int, only []string) error {
	scratch, err := os.MkdirTemp("", "tatonne-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	command := filepath.Join(scratch, "tatonne")
	if _, err := output(exec.Command("go", "build", "-o", command, "./cmd/tatonne")); err != nil {
		return err
	}
	py, err := findPython()
	if err != nil {
		return err
	}
	roads, err := roadRaces(scratch)
	if err != nil {
		return err
	}

	models, err := py.modelRaces(scratch, only)
	if err != nil {
		return err
	}

	fmt.Printf("%d cores, %s kernels, %s; %s\n\n", runtime.NumCPU(), kernel.Name(), runtime.Version(), py.versions)
	fmt.Println("| work | tatonne | fastest peer | its time | ratio |\n|---|--:|---|--:|--:|")
	for _, r := range slices.Concat(py.races(), models, roads) {
		if len(only) > 0 && !slices.Contains(only, r.name) {
			continue
		}
		if err := r.run(command, runs); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

// run takes turns between the sides, so that both meet the same machine.
func (r race) run(command string, runs int) error {
	if r.check != nil {
		result, err := output(exec.Command(command, r.args...))
		if err == nil {
			err = r.check(result)
		}
		if err != nil {
			return err
		}
	}
	ours, theirs, fastest := math.Inf(1), math.Inf(1), ""
	for range runs {
		seconds, err := wallTime(exec.Command(command, r.args...))
		if err != nil {
			return err
		}
		ours = min(ours, seconds)
		for _, p := range r.peers {
			if seconds, err = p.time(); err != nil {
				return err
			}
			if seconds < theirs {
				theirs, fastest = seconds, p.name
			}
		}
	}
	fmt.Printf("| `%s` | %.3f s | %s | %.3f s | %.1f× |\n", r.name, ours, fastest, theirs, theirs/ours)
	return nil
}

func wallTime(cmd *exec.Cmd) (float64, error) {
	start := time.Now()
	_, err := output(cmd)
	return time.Since(start).Seconds(), err
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", cmd, err, &complaints)
	}
	return out, nil
}
