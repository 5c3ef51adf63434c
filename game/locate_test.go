package game_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
)

// Every bidder's gradient must be level across the resources that it buys, no
// higher on the others, and 0 unless its budget is spent.
func TestAuctionsClearInAnyUnits(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 3))
		spread := func(n int, powers float64) []float64 {
			values, unit, width := make([]float64, n), math.Pow(10, powers*random.NormFloat64()), 3*random.Float64()
			for k := range values {
				values[k] = unit * math.Pow(10, width*(random.Float64()-0.5))
			}
			return values
		}
		n, m := 2+random.IntN(1<<random.IntN(8)), 1+random.IntN(1<<random.IntN(6))
		budget, barrier := spread(n, 2), spread(m, 2)
		clear(barrier[:random.IntN(m+1)*random.IntN(2)])
		g, err := game.NewKelly(game.KellySpec{
			Gain: param.List(spread(n, 1)...), Budget: param.List(budget...),
			Supply: param.List(spread(m, 1)...), Barrier: param.List(barrier...),
		})
		if err != nil {
			t.Fatal(err)
		}
		x, v := make([]float64, n*m), make([]float64, n*m)
		if err := g.Locate(x, nil); err != nil {
			t.Errorf("seed %d: %v", seed, err)
			continue
		}
		g.Gradient(v, x, 0)
		for i := range n {
			best, spent := 0.0, 0.0
			for k := i * m; k < (i+1)*m; k++ {
				best, spent = max(best, v[k]), spent+x[k]
			}
			for k := i * m; k < (i+1)*m; k++ {
				if x[k] > 0 && v[k] < best-1e-6*(1+best) || best > 1e-6 && spent < budget[i]*(1-1e-12) || spent > budget[i]*(1+1e-12) {
					t.Errorf("seed %d: bidder %d bids %g at a gradient of %g; its best is %g, and it spends %g of %g",
						seed, i, x[k], v[k], best, spent, budget[i])
					break
				}
			}
		}
	}
}
