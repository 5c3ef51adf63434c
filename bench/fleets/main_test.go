package main

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tatonne/tatonne/internal/system/testenv"
)

func TestSafety(t *testing.T) {
	seeds := 12
	if testing.Short() {
		seeds = 2
	}
	for k, c := range conditions {
		for _, method := range methods {
			got, err := safety(c, method, seeds)
			if err != nil || got.unsafe > 0 || got.descending < seeds || k < 2 && got.doubting > 0 || k == 3 && got.doubting < seeds {
				t.Errorf("%s, %s: %+v of %d, %v", c.name, method, got, seeds, err)
			}
		}
	}
}

func TestRegretGrowsSublinearly(t *testing.T) {
	if testing.Short() {
		t.Skip("plays 10,000 rounds")
	}
	for name, most := range map[string][2]float64{"polytope-5": {0.6, 0.75}, "drifting": {0.8, 0.9}, "nonconvex": {0.6, 0.9}} {
		for k, method := range methods {
			regrets, exponent, err := growth(filepath.Join("scenarios", name+".yaml"), method, 1000, 10_000)
			if err != nil || !(exponent <= most[k]) {
				t.Errorf("%s, %s: regrets %.0f have exponent %.2f, want at most %v; %v", name, method, regrets, exponent, most[k], err)
			}
		}
	}
}

// The tuned regrets are those of bench/peers/safe.py, and the least costs PGLib's.
func TestAdaptiveBeatsTunedOGD(t *testing.T) {
	for _, c := range []struct {
		name        string
		tuned, cost float64
	}{
		{"polytope-2", 4414, 0}, {"polytope-5", 74_107, 0}, {"polytope-20", 775_622, 0},
		{"grid-5", 5_386_134, 17479.90}, {"grid-30", 5345, 767.6021}, {"grid-118", 353_667_621, 93100.81},
	} {
		t.Run(c.name, func(t *testing.T) {
			if testing.Short() && c.tuned > 10_000 {
				t.Skip("a large workload")
			}
			path := filepath.Join("scenarios", c.name+".yaml")
			if strings.HasPrefix(c.name, "grid") {
				path = testenv.Shared(t, "workloads/fleets/"+c.name+".yaml")
			}
			end, err := play(path, "fleet.limits.drift=0", "fleet.limits.curvature=0")
			if err != nil {
				t.Fatal(err)
			}
			if regret := stat.Mean(end.Regret, nil); regret > c.tuned/4 {
				t.Errorf("declared constant: regret %.0f, want a quarter of %.0f at most", regret, c.tuned)
			}
			if end, err = play(path); err != nil {
				t.Fatal(err)
			}
			if regret := stat.Mean(end.Regret, nil); regret > c.tuned/2 {
				t.Errorf("with nothing declared: regret %.0f, want half of %.0f at most", regret, c.tuned)
			}
			if c.cost > 0 && math.Abs(end.Optimum.Value/c.cost-1) > 1e-6 {
				t.Errorf("optimum %v, want %v", end.Optimum.Value, c.cost)
			}
		})
	}
}
