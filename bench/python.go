package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A python runs the peers in the folder peers.
type python struct{ path, versions string }

func findPython() (python, error) {
	path := os.Getenv("TATONNE_PYTHON")
	if path == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return python{}, err
		}
		home := filepath.Join(cache, "tatonne", "peers")
		path = filepath.Join(home, "bin", "python")
		if _, err := os.Stat(path); err != nil {
			log.Printf("installing the peers in %s", home)
			if _, err := output(exec.Command("micromamba", "create", "-y", "-p", home, "-c", "conda-forge",
				"python=3.12", "numpy", "scipy", "numba", "jax", "clarabel", "cvxpy", "pyyaml")); err != nil {
				return python{}, fmt.Errorf("install micromamba, or set TATONNE_PYTHON: %w", err)
			}
		}
	}
	versions, err := output(exec.Command(path, "-c",
		`import numba, jax, clarabel; print(", ".join(f"{m.__name__} {m.__version__}" for m in (numba, jax, clarabel)))`))
	return python{path, strings.TrimSpace(string(versions))}, err
}

// peer returns a script that times itself, leaving out start-up and compilation.
func (py python) peer(name, script string, args ...string) peer {
	return peer{name, func() (float64, error) {
		out, err := output(exec.Command(py.path, append([]string{filepath.Join("bench", "peers", script)}, args...)...))
		if err != nil {
			return 0, err
		}
		var report struct{ Seconds float64 }
		err = json.Unmarshal(out, &report)
		return report.Seconds, err
	}}
}

func (py python) races() []race {
	scenario := func(name string) string { return filepath.Join("bench", "workloads", name+".yaml") }
	market := func(name, as string, libraries []string, command ...string) race {
		r := race{name: name, args: append(command, scenario(name))}
		for _, library := range libraries {
			r.peers = append(r.peers, py.peer(library, "markets.py", as, strings.ToLower(library)))
		}
		return r
	}
	numba, both := []string{"Numba"}, []string{"Numba", "JAX"}
	return []race{
		market("cournot-small", "cournot-small", numba, "run"),
		market("cournot-large", "cournot-large", both, "run"),
		market("cournot-formula", "cournot-large", numba, "run"),
		market("cournot-sweep", "cournot-sweep", both, "sweep", "--seeds", "2000"),
		market("kelly-entropic", "kelly-entropic", both, "run"),
		market("kelly-euclidean", "kelly-euclidean", both, "run"),
		{
			name: "fleet", args: []string{"run", "--threads", "1", scenario("fleet")},
			peers: []peer{py.peer("Clarabel", "safe.py", "time", scenario("fleet"))},
		},
	}
}
