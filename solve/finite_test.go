package solve

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/format/nfg"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

var finiteGames = flag.Int("finite-games", 30, "how many random finite games of each kind to solve")

func solveFinite(t *testing.T, counts []int, payoffs [][]float64) (mixes [][]float64, values []float64) {
	t.Helper()
	g, err := game.NewFinite(counts, payoffs, nil)
	if err != nil {
		t.Fatal(err)
	}
	x, err := finiteEquilibrium(t.Context(), g, 1e-10)
	if err != nil {
		t.Fatal(err)
	}
	return checkMixes(t, counts, payoffs, g.Sets().Split(x))
}

// checkMixes checks an equilibrium by summing over the game's cells.
func checkMixes(t *testing.T, counts []int, payoffs, mixes [][]float64) (_ [][]float64, values []float64) {
	t.Helper()
	for p, table := range payoffs {
		least, u := slices.Min(table), make([]float64, counts[p])
		for cell, payoff := range table {
			own, chance := 0, 1.0
			for q, count := range counts {
				if q == p {
					own = cell % count
				} else {
					chance *= mixes[q][cell%count]
				}
				cell /= count
			}
			u[own] += chance * (payoff - least)
		}
		value, total := 0.0, 0.0
		for s, share := range mixes[p] {
			value, total = value+share*u[s], total+share
		}
		gain := slices.Max(u) - value
		if !(gain <= 1e-10*(slices.Max(table)-least)) || slices.Min(mixes[p]) < 0 || math.Abs(total-1) > 1e-14 {
			t.Errorf("strategies %v: player %d can gain %g at %v", counts, p, gain, mixes)
		}
		values = append(values, value+least)
	}
	return mixes, values
}

func TestFiniteZeroSum(t *testing.T) {
	row := []float64{113, 141, 120, 65, 93, 73, 112, -56, -76}
	column := make([]float64, len(row))
	for k := range row {
		column[k] = -row[k]
	}
	mixes, values := solveFinite(t, []int{3, 3}, [][]float64{row, column})
	if math.Abs(values[0]-71.714286) > 1e-6 || math.Abs(mixes[0][0]-0.760204) > 1e-6 || mixes[0][2] != 0 {
		t.Errorf("value %v at %v", values[0], mixes)
	}
}

func TestFiniteRandomGames(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	// Each kind draws player p's payoff, given the first player's in that cell.
	kinds := []struct {
		name   string
		payoff func(p int, first float64) float64
	}{
		{"generic", func(int, float64) float64 { return r.NormFloat64() }},
		{"win or lose", func(int, float64) float64 { return float64(r.IntN(2)) }},
		{"sparse", func(int, float64) float64 { return float64(r.IntN(8) / 7 * (r.IntN(3) - 1)) }},
		{"few values", func(int, float64) float64 { return float64(r.IntN(4)) }},
		{"opposed", func(p int, first float64) float64 { return []float64{float64(r.IntN(3)), -first}[p%2] }},
		{"near ties", func(int, float64) float64 {
			return float64(r.IntN(2)) + r.Float64()*math.Pow(10, -float64(3+r.IntN(10)))
		}},
		{"many scales", func(int, float64) float64 { return r.NormFloat64() * math.Pow(10, float64(r.IntN(12))) }},
		{"odd units", func(p int, _ float64) float64 { return (1e9 + float64(r.IntN(5))) * math.Pow(1e-20, float64(p)) }},
	}
	games := *finiteGames
	if testing.Short() {
		games = 4
	}
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			for range games {
				counts, cells := make([]int, 2+r.IntN(5)), 1
				for p := range counts {
					counts[p] = min(1+r.IntN(24/len(counts)), 2+r.IntN(64/len(counts)/len(counts)+1))
					cells *= counts[p]
				}
				payoffs := make([][]float64, len(counts))
				for p := range payoffs {
					payoffs[p] = make([]float64, cells)
					for cell := range cells {
						payoffs[p][cell] = kind.payoff(p, payoffs[0][cell])
					}
				}
				solveFinite(t, counts, payoffs)
				// Most small games have a pure equilibrium, which would leave the paths untried.
				g, _ := game.NewFinite(counts, payoffs, nil)
				checkMixes(t, counts, payoffs, g.Sets().Split(newMixedSearch(g).trace(t.Context(), 1e-10)))
			}
		})
	}
}

// The traveller's dilemma, with matching pennies in place of its lowest claims,
// has no pure equilibrium, and its logit paths are exponentially long.
func TestFiniteWindingPath(t *testing.T) {
	const n = 100
	payoffs := [][]float64{make([]float64, n*n), make([]float64, n*n)}
	for cell := range n * n {
		claims := [2]int{cell % n, cell / n}
		for p, own := range claims {
			other := claims[1-p]
			payoffs[p][cell] = float64(min(own, other) + 2*cmp.Compare(other, own))
			if max(own, other) < 2 {
				payoffs[p][cell] = float64((own + other + p) % 2)
			}
		}
	}
	solveFinite(t, []int{n, n}, payoffs)
}

func TestFiniteGambitSamples(t *testing.T) {
	known := map[string]float64{
		"2x2const": 2.0 / 3, "csg1": 0, "csg3": 2, "e07": 8.8, "mixdom": 4, "oneill": -0.2, "const_sum_game": 1, "zero": 0,
	}
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/nfg"), "*.nfg"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		g, err := nfg.Parse(path, data)
		if err != nil {
			t.Fatal(err)
		}
		_, values := solveFinite(t, g.Counts, g.Payoffs)
		name := strings.TrimSuffix(filepath.Base(path), ".nfg")
		if want, ok := known[name]; ok && math.Abs(values[0]-want) > 1e-12 {
			t.Errorf("%s: value %v, want %v", name, values[0], want)
		}
		delete(known, name)
	}
	if len(known) > 0 {
		t.Errorf("games not found: %v", known)
	}
}
