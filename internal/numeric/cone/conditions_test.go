package cone_test

import (
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// broken returns a limit that z breaks in exact arithmetic, or −1.
func (g *region) broken(z []float64) int {
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(256) }
	dot := func(row []float64) *big.Float {
		sum := number(0)
		for k, a := range row {
			term := number(a)
			sum.Add(sum, term.Mul(term, number(z[k])))
		}
		return sum
	}
	square := number(0)
	for _, row := range g.m {
		v := dot(row)
		square.Add(square, v.Mul(v, v))
	}
	for k, row := range g.a {
		room := number(g.s[k])
		if room.Sub(room, dot(row)); room.Sign() < 0 || room.Mul(room, room).Cmp(square) < 0 {
			return k
		}
	}
	return -1
}

// residual returns how far y − z is from the cone of the outward normals at z,
// which is the whole optimality condition, and how far z is from the cone's tip.
func (g *region) residual(z, y []float64) (residual, margin float64) {
	bend := make([]float64, g.size)
	for _, row := range g.m {
		v := floats.Dot(row, z)
		margin = math.Hypot(margin, v)
		floats.AddScaled(bend, v, row)
	}
	near := 1e-7 * (1 + floats.Norm(z, 2))
	var normals [][]float64
	for k, row := range g.a {
		normal := floats.AddScaledTo(make([]float64, g.size), row, 1/max(margin, 1e-300), bend)
		if floats.Dot(row, z)+margin >= g.s[k]-near*floats.Norm(normal, 2) {
			normals = append(normals, normal)
		}
	}
	for k, upper := range g.frame.Upper {
		if row := g.frame.Rows[k*g.size:][:g.size]; floats.Dot(row, z) >= upper-near {
			normals = append(normals, row)
		}
	}
	if g.frame.Center != nil && g.frame.Room(z) <= near {
		normals = append(normals, floats.SubTo(make([]float64, g.size), z, g.frame.Center))
	}
	return outsideCone(floats.SubTo(make([]float64, g.size), y, z), normals), margin
}

// outsideCone returns the distance from v to the sums of the normals with weights
// that are not negative, by Lawson and Hanson's method.
func outsideCone(v []float64, normals [][]float64) float64 {
	weights, best := make([]float64, len(normals)), floats.Norm(v, 2)
	for range 10 * len(normals) {
		rest := slices.Clone(v)
		for j, normal := range normals {
			floats.AddScaled(rest, -weights[j], normal)
		}
		best = min(best, floats.Norm(rest, 2))
		enter, most := -1, 1e-14*floats.Norm(v, 2)
		for j, normal := range normals {
			if gain := floats.Dot(normal, rest) / floats.Norm(normal, 2); weights[j] == 0 && gain > most {
				enter, most = j, gain
			}
		}
		if enter < 0 {
			break
		}
		weights[enter] = 1e-300
		for share := 0.0; share < 1; {
			fit, leave := leastSquares(v, normals, weights), -1
			share = 1
			for j, w := range weights {
				if fit[j] < 0 && w/(w-fit[j]) < share {
					share, leave = w/(w-fit[j]), j
				}
			}
			for j := range weights {
				if weights[j] = max(weights[j]+share*(fit[j]-weights[j]), 0); j == leave {
					weights[j] = 0
				}
			}
		}
	}
	return best
}

// leastSquares fits v by the normals that have weight, by Gram–Schmidt.
func leastSquares(v []float64, normals [][]float64, weights []float64) []float64 {
	var basis, recipes [][]float64
	fit, rest := make([]float64, len(normals)), slices.Clone(v)
	for j, normal := range normals {
		if weights[j] == 0 {
			continue
		}
		q, recipe := slices.Clone(normal), axis(len(normals), j, 1)
		for i := range 2 * len(basis) {
			c := floats.Dot(q, basis[i%len(basis)])
			floats.AddScaled(q, -c, basis[i%len(basis)])
			floats.AddScaled(recipe, -c, recipes[i%len(basis)])
		}
		if length := floats.Norm(q, 2); length > 1e-14*floats.Norm(normal, 2) {
			floats.Scale(1/length, q)
			floats.Scale(1/length, recipe)
			basis, recipes = append(basis, q), append(recipes, recipe)
			c := floats.Dot(rest, q)
			floats.AddScaled(rest, -c, q)
			floats.AddScaled(fit, c, recipe)
		}
	}
	return fit
}

// shortcut returns how much nearer to y other is than z, without cancellation.
func shortcut(y, z, other []float64) float64 {
	difference := 0.0
	for k := range y {
		difference += (other[k] - z[k]) * (2*y[k] - z[k] - other[k])
	}
	return difference / (floats.Distance(y, z, 2) + floats.Distance(y, other, 2) + 1e-300)
}
