package solve

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// lipschitz reports whether the slopes of g's gradients are bounded. Where g does
// not say, it approaches the places where they are wont to blow up: the point
// nearest to 0, and points on the sets' edges.
func lipschitz(g *problem.Problem) bool {
	if g.Lipschitz != nil {
		return g.Lipschitz()
	}
	if g.Affine {
		return true
	}
	p, random := newUnconstrained(g, 0), newRandom()
	middle, edge := p.middle(), p.vector()
	for range min(40, 1e5/p.size+2) {
		if p.sets.Project(edge, edge); p.steepens(edge, middle) {
			return false
		}
		p.sample(edge, random, 0)
		kernel.Affine(edge, 4, edge, 0)
		kernel.Axpy(edge, -3, middle)
	}
	return !g.Kinked
}

// steepens reports whether a gradient is undefined at edge, or still grows steeper
// toward it when rounding hides the rest.
func (p *inequality) steepens(edge, inside []float64) bool {
	x, v, atEdge, size := p.vector(), p.vector(), p.vector(), p.vector()
	if !p.field(atEdge, edge) {
		return true
	}
	slopes, rises := p.vector(), make([]int, p.size)
	for share := 1.0; share > 1e-30; share /= 100 {
		for j := range x {
			x[j] = edge[j] + share*(inside[j]-edge[j])
		}
		if !p.field(v, x) {
			return true
		}
		for j := range v {
			change := math.Abs(v[j] - atEdge[j])
			if size[j] = max(size[j], math.Abs(v[j]), math.Abs(atEdge[j])); change <= 1e-12*size[j] {
				continue
			}
			if rises[j]++; change/share < 1.1*slopes[j] {
				rises[j] = 0
			}
			slopes[j] = change / share
		}
	}
	return slices.Max(rises) > 3
}
