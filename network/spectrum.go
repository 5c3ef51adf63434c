package network

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

// Spectrum returns the least and the greatest eigenvalue of the mixing matrix,
// apart from the 1 that belongs to agreement. Disagreement shrinks by the larger
// of their sizes in each round. A lone agent gives zeros.
//
// It takes up to 1,000 steps of Lanczos's method, so on graphs of many thousands
// of agents both may lie slightly inside the true range.
func (g *Graph) Spectrum() (least, greatest float64) {
	n := g.Agents()
	if n == 1 {
		return 0, 0
	}
	previous, v, next := make([]float64, n), make([]float64, n), make([]float64, n)
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range next {
		next[i] = rng.NormFloat64()
	}
	var diagonal, beside []float64
	for range min(n-1, 1000) {
		floats.AddConst(-floats.Sum(next)/float64(n), next)
		norm := floats.Norm(next, 2)
		if norm < 1e-8 {
			break
		}
		previous, v, next = v, next, previous
		floats.Scale(1/norm, v)
		for i, list := range g.neighbours {
			next[i] = v[i] - norm*previous[i]
			for k, j := range list {
				next[i] += g.weights[i][k] * (v[j] - v[i])
			}
		}
		along := floats.Dot(next, v)
		floats.AddScaled(next, -along, v)
		diagonal, beside = append(diagonal, along), append(beside, norm)
	}
	gonum.Implementation{}.Dsterf(len(diagonal), diagonal, beside[1:])
	return floats.Min(diagonal), floats.Max(diagonal)
}
