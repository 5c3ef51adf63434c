package solve

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A line is one player's move from a point to the edge of its set, while the
// others stand still.
type line struct {
	lo     int       // the player's first coordinate
	way    []float64 // the whole move
	shares []float64 // of the way, rising from 0
	slopes []float64 // of the player's payoff at each share
	size   float64   // of the terms in a slope
}

// lines yields random lines from x, where the field is v, with the slopes at those
// of the shares where they are defined: two or more lines for every player of a
// small game, and one for a few players of a large one.
func (p *inequality) lines(x, v, shares []float64) iter.Seq[line] {
	return func(yield func(line) bool) {
		point, slope, random := slices.Clone(x), p.vector(), newRandom()
		for number, j := range append(p.sampledCoordinates(), p.leastConcave(x, v)...) {
			_, lo, s := p.owner(j)
			hi := lo + s.Size()
			way := randomMoveToEdge(s, x[lo:hi], random, number%2 == 0)
			l := line{lo, way, []float64{0}, []float64{kernel.Dot(way, v[lo:])}, dense.Norm(v[lo:hi]) * dense.Norm(way)}
			for _, share := range shares {
				if kernel.Axpy(point[lo:hi], share, way); p.field(slope, point) {
					l.shares, l.slopes = append(l.shares, share), append(l.slopes, kernel.Dot(way, slope[lo:]))
					l.size = max(l.size, dense.Norm(slope[lo:hi])*dense.Norm(way))
				}
				copy(point[lo:hi], x[lo:])
			}
			if !yield(l) {
				return
			}
		}
	}
}

// mostFamilies is how many of a large game's families are sampled. Each line costs whole fields.
const mostFamilies = 16

// sampledCoordinates returns every coordinate of a small game twice, and a few
// from each family of a large one, or from an even sample of its families.
func (p *inequality) sampledCoordinates() []int {
	var all []int
	for f, b := range p.families {
		if p.actions > denseLimit {
			if f%(1+(len(p.families)-1)/mostFamilies) == 0 {
				all = append(all, b.Lo, (b.Lo+b.Hi)/2, b.Hi-1)
			}
			continue
		}
		for j := b.Lo; j < b.Hi; j++ {
			all = append(all, j, j)
		}
	}
	return all
}

// leastConcave returns, twice, the coordinate of each family in a large game whose
// gradient rises most with its own action near x, where the field is v. Neighbours
// move in opposite ways, so that their effects on a sum cancel.
func (p *inequality) leastConcave(x, v []float64) []int {
	if p.actions <= denseLimit {
		return nil
	}
	point, moved, random := slices.Clone(x), p.vector(), newRandom()
	rise := slices.Repeat([]float64{math.Inf(1)}, p.actions)
	for range 3 {
		for _, b := range p.families {
			h := differenceStep * typicalSize(x[b.Lo:b.Hi])
			for j := b.Lo; j+1 < b.Hi; j += 2 {
				step := math.Copysign(h, random.Float64()-0.5)
				point[j], point[j+1] = x[j]+step, x[j+1]-step
			}
		}
		p.field(moved, point)
		for j := range rise {
			rise[j] = min(rise[j], (moved[j]-v[j])/(point[j]-x[j]))
		}
	}
	var found []int
	for _, b := range p.families {
		worst, most := -1, 0.0
		for j := b.Lo; j < b.Hi; j++ {
			if most < rise[j] && !math.IsInf(rise[j], 1) {
				worst, most = j, rise[j]
			}
		}
		if worst >= 0 {
			found = append(found, worst, worst)
		}
	}
	return found[:min(len(found), 2*mostFamilies)]
}

// randomMoveToEdge returns a random move from x to the edge of s, which sets out up or down
// in its first coordinate.
func randomMoveToEdge(s set.Set, x []float64, random *rand.Rand, up bool) []float64 {
	way := make([]float64, len(x))
	for k := range way {
		way[k] = random.NormFloat64()
	}
	stretch := s.Diameter() / dense.Norm(way)
	if up != (way[0] > 0) {
		stretch = -stretch
	}
	kernel.Affine(way, stretch, way, 0)
	kernel.Add(way, way, x)
	s.Project(way, way)
	kernel.Sub(way, way, x)
	return way
}

// fineShares returns some 500 places along a line, crowded toward its start.
func fineShares() []float64 {
	var shares []float64
	for share := 1e-12; share < 1; share += min(share/10, 0.005) {
		shares = append(shares, share)
	}
	return shares
}
