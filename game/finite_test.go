package game_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/game"
)

func ExampleNewBimatrix() {
	pennies, err := game.NewBimatrix([][]float64{{1, -1}, {-1, 1}}, [][]float64{{-1, 1}, {1, -1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pennies.Gap([]float64{0.5, 0.5, 0.5, 0.5}, 0))
	fmt.Println(pennies.Gap([]float64{1, 0, 1, 0}, 0))
	// Output:
	// 0 0
	// 2 1
}

func TestFiniteGradientIsExpectedPayoff(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, counts := range [][]int{{1}, {4}, {1, 1}, {2, 3}, {3, 1, 2}, {1, 5, 1}, {2, 3, 4, 2}, {9, 17}} {
		cells, x := 1, []float64(nil)
		for _, count := range counts {
			cells *= count
			for _, weight := range r.Perm(count) {
				x = append(x, float64(2*(weight+1))/float64(count*(count+1)))
			}
		}
		payoffs := make([][]float64, len(counts))
		for p := range payoffs {
			for range cells {
				payoffs[p] = append(payoffs[p], r.NormFloat64())
			}
		}
		g, err := game.NewFinite(counts, payoffs, nil)
		if err != nil {
			t.Fatal(err)
		}
		got, want := make([]float64, len(x)), make([]float64, len(x))
		mixes, expected := g.Sets().Split(x), g.Sets().Split(want)
		for cell := range cells {
			chance, played := 1.0, make([]int, len(counts))
			for p, rest := 0, cell; p < len(counts); p, rest = p+1, rest/counts[p] {
				played[p] = rest % counts[p]
				chance *= mixes[p][played[p]]
			}
			for p, s := range played {
				expected[p][s] += payoffs[p][cell] * chance / mixes[p][s]
			}
		}
		g.Gradient(got, x, 0)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-13 }) {
			t.Errorf("strategies %v: got %v, want %v", counts, got, want)
		}
	}
}

func TestFiniteRelativeGapHasNoUnits(t *testing.T) {
	x := []float64{0.25, 0.75, 0.5, 0.5}
	for _, units := range [][2]float64{{1, 0}, {1e-9, 0}, {1, 1e14}} {
		second := func(u float64) float64 { return u*units[0] + units[1] }
		g, err := game.NewBimatrix([][]float64{{4, 0}, {0, 2}}, [][]float64{{second(0), second(8)}, {second(4), second(0)}})
		if err != nil {
			t.Fatal(err)
		}
		// The first player can gain 0.75 of its range of 4, and the second 0.5 of 8.
		if gap, relative := g.Gap(x, 0); math.Abs(gap-0.75-0.5*units[0]) > 1e-15 || math.Abs(relative-0.25) > 1e-15 {
			t.Errorf("units %v: gap %v, relative %v", units, gap, relative)
		}
	}
}

func TestFiniteErrors(t *testing.T) {
	fails := func(_ *game.Finite, err error) string { return fmt.Sprint(err) }
	one := [][]float64{{1}}
	for want, got := range map[string]string{
		"payoffs.0: is empty":        fails(game.NewBimatrix(nil, nil)),
		"payoffs.1: has 2 rows":      fails(game.NewBimatrix(one, [][]float64{{1}, {2}})),
		"payoffs.1.0: has 2 entries": fails(game.NewBimatrix(one, [][]float64{{1, 2}})),
		"must be finite":             fails(game.NewBimatrix(one, [][]float64{{math.NaN()}})),
		"differences between them":   fails(game.NewFinite([]int{2}, [][]float64{{-1e308, 1e308}}, nil)),
		"each player a strategy":     fails(game.NewFinite([]int{0}, one, nil)),
		"[3] strategies need 3":      fails(game.NewFinite([]int{3}, one, nil)),
		"1 tables for 2 players":     fails(game.NewFinite([]int{1, 1}, one, nil)),
		"names: has 2 entries":       fails(game.NewFinite([]int{1}, one, []string{"a", "b"})),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
