package solve_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tatonne/tatonne/set"
	"github.com/tatonne/tatonne/solve"
)

// No firm gains by leaving one of its hundred markets, and selling more in all the others.
func TestEntryIntoManyMarketsUnderACapacity(t *testing.T) {
	const markets, capacity = 100, 5000
	demand := fill(markets, func(k int) float64 { return float64(30 + k%7) })
	s := solved(t, fromYAML(t, "players:", fmt.Sprintf(`- {name: q, count: 2, size: %d, set: {type: box, lower: 0, upper: 40}, constraints: ["sum(q[i]^2) <= %d"],`+
		` maximize: "sum(q[i] * (%s - q[i] - q[1 - i] / 2) - 100 * tanh(q[i]))"}`, markets, capacity, listOf(demand))))
	if !s.Stationary {
		t.Error("the payoffs were not seen to curve up")
	}
	own, rival := s.Actions[:markets], s.Actions[markets:]
	profit := func(k int, q float64) float64 { return q*(demand[k]-q-rival[k]/2) - 100*math.Tanh(q) }
	for left, freed := range own {
		gain, more := 0.0, scaled(math.Sqrt(capacity/(capacity-freed*freed)), own)
		more[left] = 0
		for k, q := range own {
			gain += profit(k, more[k]) - profit(k, q)
		}
		if gain > 1e-6 {
			t.Fatalf("the first firm gains %g by leaving market %d", gain, left)
		}
	}
}

// trucks is a game of one shipper, who pays for each load begun. It counts its payoffs.
type trucks struct {
	n     int
	count func()
}

func (g trucks) Sets() set.Product {
	return set.Product{set.Repeat(set.Box{Lower: make([]float64, g.n), Upper: slices.Repeat([]float64{40}, g.n)}, 1)}
}

func (trucks) Gradient(v, q []float64, _ int) {
	for k, x := range q {
		v[k] = 30 - 2*x
	}
}

func (g trucks) Payoffs(u, q []float64, _ int) {
	g.count()
	u[0] = -10 * math.Floor(floats.Sum(q)/9)
	for _, x := range q {
		u[0] += x * (30 - x)
	}
}

func TestSearchForJumpsCanBeStopped(t *testing.T) {
	const before = 1000
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	payoffs := 0
	s, err := solve.Equilibrium(ctx, trucks{400, func() {
		if payoffs++; payoffs == before {
			cancel()
		}
	}}, solve.Options{})
	if payoffs > 3*before || err == nil && s.Settled(0.01) {
		t.Errorf("it was stopped after %d payoffs, took %d, and ended with %v", before, payoffs, err)
	}
}
