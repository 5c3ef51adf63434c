// Fleets measures what docs/safety.md and docs/fleets.md report. No figure depends
// on the machine. Run it from the root of the repository:
//
//	go run ./bench/fleets [-seeds N] [-rounds N] safety|growth|regret
//
// The regret study includes the power grids if TATONNE_SHARED names the folder
// with workloads/fleets.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/scenario"
	"github.com/tatonne/tatonne/sim"
)

const scenarios = "bench/fleets/scenarios"

var methods = []string{safe.Adaptive, safe.OGD}

// constant declares the limits to be linear and constant.
var constant = []string{"fleet.limits.drift=0", "fleet.limits.curvature=0"}

func main() {
	log.SetFlags(0)
	seeds := flag.Int("seeds", 1000, "the `runs` of each method in the safety study")
	rounds := flag.Int("rounds", 1_000_000, "the longest `run` of the growth study")
	flag.Parse()
	var err error
	switch flag.Arg(0) {
	case "safety":
		err = printSafety(*seeds)
	case "growth":
		err = printGrowth(*rounds)
	case "regret":
		err = printRegret()
	default:
		log.Fatal("name a study: safety, growth or regret")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func printRegret() error {
	paths, err := filepath.Glob(filepath.Join(scenarios, "polytope-*.yaml"))
	if err != nil {
		return err
	}
	if shared := os.Getenv("TATONNE_SHARED"); shared != "" {
		for _, grid := range []string{"grid-5", "grid-30", "grid-118"} {
			paths = append(paths, filepath.Join(shared, "workloads", "fleets", grid+".yaml"))
		}
	}
	fmt.Println("| scenario | adaptive's regret | with both bounds 0 | optimum |\n|---|--:|--:|--:|")
	for _, path := range paths {
		end, err := play(path)
		if err != nil {
			return err
		}
		declared, err := play(path, constant...)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f | %.0f | %.7g |\n", filepath.Base(path), stat.Mean(end.Regret, nil), stat.Mean(declared.Regret, nil), end.Optimum.Value)
	}
	return nil
}

func printGrowth(longest int) error {
	fmt.Println("| scenario | method | regret at 10³, 10⁴, … rounds | exponent |\n|---|---|---|--:|")
	for _, name := range []string{"polytope-5", "drifting", "nonconvex"} {
		for _, c := range []struct {
			label, method string
			overrides     []string
		}{{safe.Adaptive, safe.Adaptive, nil}, {"adaptive, both bounds 0", safe.Adaptive, constant}, {safe.OGD, safe.OGD, nil}} {
			regrets, exponent, err := growth(filepath.Join(scenarios, name+".yaml"), c.method, 1000, longest, c.overrides...)
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %s | %.0f | %.2f |\n", name, c.label, regrets, exponent)
		}
	}
	return nil
}

// growth returns the mean regret of runs that are each ten times longer, and the
// slope of its logarithm against theirs.
func growth(path, method string, shortest, longest int, overrides ...string) (regrets []float64, exponent float64, err error) {
	var x, y []float64
	for rounds := shortest; rounds <= longest; rounds *= 10 {
		end, err := play(path, append([]string{"learner.method=" + method, "rounds=" + strconv.Itoa(rounds)}, overrides...)...)
		if err != nil {
			return nil, 0, err
		}
		regret := stat.Mean(end.Regret, nil)
		regrets, x, y = append(regrets, regret), append(x, math.Log(float64(rounds))), append(y, math.Log(regret))
	}
	_, exponent = stat.LinearRegression(x, y, nil, false)
	return regrets, exponent, nil
}

// play runs a scenario. Regret counts for nothing if it was unsafe, so that is an error.
func play(path string, overrides ...string) (*sim.FleetResult, error) {
	s, err := scenario.Load(path, overrides...)
	if err != nil {
		return nil, err
	}
	end, err := sim.RunFleet(context.Background(), s.Fleet, s.Learner, s.Config)
	if err == nil && end.Violations > 0 {
		err = fmt.Errorf("%s: %d violations", path, end.Violations)
	}
	return end, err
}
