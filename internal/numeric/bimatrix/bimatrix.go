// Package bimatrix lists the extreme equilibria of a two-player game, in exact arithmetic.
//
// It enumerates supports by way of the vertices of the two best-response polytopes, which
// skips every pair of supports that cannot be best replies, and serves degenerate games too.
// An equilibrium is a pair of vertices that between them have every label: each strategy
// is unplayed or a best reply.
package bimatrix

import (
	"context"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// Equilibria returns the extreme equilibria, each as the first player's mix and then the
// second's. The payoffs have the first player's strategy varying fastest. Isolated is false
// if some are the corners of a continuum. It reports failure if a polytope has more than
// limit bases, or if ctx ends.
func Equilibria(ctx context.Context, rows, columns int, first, second []float64, limit int) (all [][]float64, isolated, ok bool) {
	a, b := integers(first), integers(second)
	var ys []vertex
	done := make(chan struct{})
	go func() {
		defer close(done)
		ys = vertices(ctx, columns, rows, rows, limit, func(j, i int) *big.Int { return a[j*rows+i] })
	}()
	xs := vertices(ctx, rows, columns, 0, limit, func(i, j int) *big.Int { return b[j*rows+i] })
	if <-done; xs == nil || ys == nil {
		return nil, false, false
	}
	full := new(big.Int).Lsh(big.NewInt(1), uint(rows+columns))
	full.Sub(full, big.NewInt(1))
	simple, degenerate := map[string]int{}, []int(nil)
	everyY := make([]int, len(ys))
	for k, y := range ys {
		if everyY[k] = k; y.degenerate {
			degenerate = append(degenerate, k)
		} else {
			simple[y.labels.Text(32)] = k
		}
	}
	isolated = true
	matched, labels := make([]bool, len(ys)), new(big.Int)
	for _, x := range xs {
		partners, before := degenerate, len(all)
		if x.degenerate {
			partners = everyY
		} else if k, found := simple[labels.Xor(full, x.labels).Text(32)]; found {
			partners = append(slices.Clip(partners), k)
		}
		for _, k := range partners {
			if labels.Or(x.labels, ys[k].labels).Cmp(full) == 0 {
				isolated, matched[k] = isolated && !matched[k] && len(all) == before, true
				all = append(all, slices.Concat(x.mix, ys[k].mix))
			}
		}
		if ctx.Err() != nil {
			return nil, false, false
		}
	}
	return all, isolated, true
}

// integers returns positive whole numbers that rank mixed strategies as the payoffs do.
func integers(payoffs []float64) []*big.Int {
	exact, scale := make([]*big.Rat, len(payoffs)), big.NewInt(1)
	for k, payoff := range payoffs {
		exact[k] = meant(payoff)
		scale.Mul(scale, new(big.Int).Quo(exact[k].Denom(), new(big.Int).GCD(nil, nil, scale, exact[k].Denom())))
	}
	least, whole := new(big.Rat).Set(slices.MinFunc(exact, (*big.Rat).Cmp)), make([]*big.Int, len(payoffs))
	for k, r := range exact {
		whole[k] = r.Mul(r.Sub(r, least), new(big.Rat).SetInt(scale)).Num()
		whole[k].Add(whole[k], big.NewInt(1))
	}
	return whole
}

// meant returns the number that was written as x: a simple fraction, or else its shortest decimal.
// Ties between payoffs such as 1/3 + 2/3 and 1 would not survive rounding.
func meant(x float64) *big.Rat {
	for q := 1.0; q <= 1000 && math.Abs(x) < 1e6; q++ {
		if p := math.Round(x * q); p/q == x {
			return big.NewRat(int64(p), int64(q))
		}
	}
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64)) // a game's payoffs are finite
	return r
}
