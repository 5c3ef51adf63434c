package solve_test

import (
	"math"
	"testing"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/solve"
)

// ladder returns a market whose costs rise evenly, and in which capacity binds.
func ladder(firms int) *game.Cournot {
	return must(game.NewCournot(game.CournotSpec{
		Players: firms, Intercept: 100, Slope: 10 / float64(firms), Cost: param.Range(10, 20), Capacity: param.All(20),
	}))
}

type namedGame struct {
	name string
	game game.Game
}

// benchGames returns games of several kinds and sizes. Those named "own" are seen
// through their gradients alone.
func benchGames() []namedGame {
	auction := must(game.NewKelly(game.KellySpec{
		Players: 1000, Resources: 50, Gain: param.Range(1, 2), Budget: param.All(1), Supply: param.Range(10, 40), Barrier: param.All(1),
	}))
	return []namedGame{
		{"cournot-10", ladder(10)},
		{"cournot-100000", ladder(100_000)},
		{"cournot-1000000", ladder(1_000_000)},
		{"kelly-1000x50", auction},
		{"congestion-4", newDice(1).network("atomic", 4, 3)},
		{"congestion-1000", newDice(1).network("wardrop", 1000, 26)},
		{"own-cournot-10", opaque(ladder(10))},
		{"own-cournot-100000", opaque(ladder(100_000))},
		{"own-kelly-1000x50", opaque(auction)},
	}
}

func BenchmarkEquilibrium(b *testing.B) {
	for _, c := range benchGames() {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if s := must(solve.Equilibrium(b.Context(), c.game, solve.Options{})); !s.Settled(solve.DefaultTolerance) {
					b.Fatal(s.Certificate)
				}
			}
		})
	}
}

// BenchmarkCertify judges a profile that is about 2% from equilibrium.
func BenchmarkCertify(b *testing.B) {
	for _, c := range benchGames() {
		b.Run(c.name, func(b *testing.B) {
			x := newDice(1).stray(c.game, must(solve.Equilibrium(b.Context(), c.game, solve.Options{})).Actions, 0.02)
			b.ReportAllocs()
			for b.Loop() {
				if got := must(solve.Certify(c.game, solve.Point{Actions: x})); math.Abs(got.Relative-0.02) > 0.02 {
					b.Fatal(got)
				}
			}
		})
	}
}
