package solve_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/solve"
)

// These firms have too many coordinates for branch and bound. Dynamic programming on a grid
// finds their best replies all the same. Both games have a potential, and so an equilibrium.

func listOf(x []float64) string { return strings.ReplaceAll(fmt.Sprint(x), " ", ", ") }

// Two firms pay to enter each of several markets, and share out a capacity among them.
func TestEntryUnderACapacityAgreesWithBruteForce(t *testing.T) {
	const steps = 200
	for name, d := range trials(8) {
		n := 4 + d.IntN(9)
		demand, fixed := fill(n, func(int) float64 { return 40 + 50*d.Float64() }), fill(n, func(int) float64 { return 50 + 350*d.Float64() })
		capacity, power := float64(n)*(3+12*d.Float64()), 1.0
		limit := fmt.Sprintf(`set: {type: box, lower: 0, upper: 100}, constraints: ["sum(q[i]) <= %v"]`, capacity)
		switch d.IntN(3) {
		case 0:
			limit = fmt.Sprintf("set: {type: budget, total: %v}", capacity)
		case 1:
			capacity, power = 8*capacity, 2
			limit = fmt.Sprintf(`set: {type: box, lower: 0, upper: 100}, constraints: ["sum(q[i]^2) <= %v"]`, capacity)
		}
		x := solved(t, fromYAML(t, "players:", fmt.Sprintf(`- {name: q, count: 2, size: %d, %s, maximize: "sum(q[i] * (%s - q[0] - q[1]) - %s * min(1, 1000 * q[i]))"}`,
			n, limit, listOf(demand), listOf(fixed)))).Actions
		for i := range 2 {
			best, earned := make([]float64, steps+1), 0.0 // for each share of the capacity
			for k := range n {
				profit := func(q float64) float64 { return q*(demand[k]-q-x[(1-i)*n+k]) - fixed[k]*min(1, 1000*q) }
				earned += profit(x[i*n+k])
				best = fill(steps+1, func(all int) float64 {
					return slices.Max(fill(all+1, func(here int) float64 {
						return best[all-here] + profit(math.Pow(capacity*float64(here)/steps, 1/power))
					}))
				})
			}
			if gain := best[steps] - earned; gain > 1e-6 {
				t.Errorf("game %s: firm %d can gain %g at %v", name, i, gain, x)
			}
		}
	}
}

// Two plants pay for each hour that they run, for each start, and for ramping.
func TestUnitCommitmentAgreesWithBruteForce(t *testing.T) {
	const hours, ramp = 24, 3.0
	on := func(q float64) float64 { return min(1, 100*q) }
	grid := append(fill(121, func(k int) float64 { return float64(k) / 2 }), 0.01)
	for name, d := range trials(2) {
		demand := fill(hours, func(h int) float64 { return 55 + 35*math.Sin(float64(h)/2) + 8*d.NormFloat64() })
		running, start := 50+150*d.Float64(), 600*d.Float64()
		x := solved(t, duopoly(t, hours, fmt.Sprintf(
			"sum(q[i] * (%s - q[0] - q[1]) - %v * min(1, 100 * q[i])) - %v * sum(max(0, min(1, 100 * q[i][1..23]) - min(1, 100 * q[i][0..22]))) - %v * sum(abs(q[i][1..23] - q[i][0..22]))",
			listOf(demand), running, start, ramp))).Actions
		for i := range 2 {
			profit := func(h int, before, q float64) float64 {
				if h == 0 {
					before = q
				}
				return q*(demand[h]-q-x[(1-i)*hours+h]) - running*on(q) - start*max(0, on(q)-on(before)) - ramp*math.Abs(q-before)
			}
			best, earned := make([]float64, len(grid)), 0.0 // for each output in the latest hour
			for h := range hours {
				earned += profit(h, x[i*hours+max(h-1, 0)], x[i*hours+h])
				best = fill(len(grid), func(now int) float64 {
					return slices.Max(fill(len(grid), func(before int) float64 { return best[before] + profit(h, grid[before], grid[now]) }))
				})
			}
			if gain := slices.Max(best) - earned; gain > 1e-6 {
				t.Errorf("game %s: plant %d can gain %g at %v", name, i, gain, x)
			}
		}
	}
}

// Two firms ship goods of different weights, and pay for each truck that they fill.
func TestSharedTrucksAgreeWithBruteForce(t *testing.T) {
	for name, d := range trials(6) {
		n, load, fare := 2+d.IntN(7), 10+25*d.Float64(), 60+300*d.Float64()
		demand, weights := fill(n, func(int) float64 { return 30 + 60*d.Float64() }), fill(n, func(int) float64 { return 0.3 + 2*d.Float64() })
		x := solved(t, duopoly(t, n, fmt.Sprintf("sum(q[i] * (%s - q[0] - q[1])) - %v * floor(dot(%s, q[i]) / %v)", listOf(demand), fare, listOf(weights), load))).Actions
		for i := range 2 {
			profit := func(q []float64) float64 {
				return dot(q, fill(n, func(k int) float64 { return demand[k] - q[k] - x[(1-i)*n+k] })) - fare*math.Floor(dot(weights, q)/load)
			}
			// For any total weight, the best sales are those at some charge on a unit of it.
			best := slices.Max(fill(20_000, func(charge int) float64 {
				return profit(fill(n, func(k int) float64 { return max(demand[k]-x[(1-i)*n+k]-float64(charge)/100*weights[k], 0) / 2 }))
			}))
			if gain := best - profit(x[i*n:][:n]); gain > 1e-6 {
				t.Errorf("game %s: firm %d can gain %g at %v", name, i, gain, x)
			}
		}
	}
}

// A chord of a curved edge leads to a point a little beside the best.
func TestNoAccuracyIsClaimedOnACurvedEdge(t *testing.T) {
	g := fromYAML(t, "players:", `- {name: q, size: 3, set: {type: box, lower: 0, upper: 40}, maximize: "sum(q * ([52, 36.5, 38] - q)) - 40 * floor(sqrt(sum(q^2) + 1) / 7)"}`)
	s := must(solve.Equilibrium(t.Context(), g, solve.Options{Tolerance: 0.1}))
	best := scaled(math.Sqrt((35*35-1)/(52*52+36.5*36.5+38*38)), []float64{52, 36.5, 38})
	between(t, "the relative gap", s.Relative, max(solve.Distance(s.Actions, best), 1e-6), 0.1)
}

func TestAnEdgeHoldsBesideAConstraint(t *testing.T) {
	g := fromYAML(t, "players:", `- {name: q, size: 2, set: {type: box, lower: 0, upper: 100}, maximize: "sum(q * ([48, 43] - q)) - 25 * floor(sum(q) / 20)", constraints: ["q[0] <= 0.8 * q[1]"]}`)
	near(t, solved(t, g).Actions, []float64{160.0 / 9, 200.0 / 9}, 1e-9)
}
