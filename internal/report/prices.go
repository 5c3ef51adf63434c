package report

import "github.com/tatonne/tatonne/game"

// Prices adds the prices of a game's shared constraints, if it has any.
func (r *Result) Prices(g game.Game, prices []float64) {
	if len(prices) == 0 {
		return
	}
	if written, ok := g.(interface{ NetPrices([]float64) []float64 }); ok {
		prices = written.NetPrices(prices)
	}
	r.Fact("prices", "%s", Numbers(prices))
	r.Set("prices", prices)
}
