package solve_test

import (
	"fmt"
	"math"
	"testing"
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
