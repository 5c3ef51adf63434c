package solve

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/kernel"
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
func (p *problem) lines(x, v, shares []float64) iter.Seq[line] {
	return func(yield func(line) bool) {
		point, slope, random := slices.Clone(x), p.vector(), newRandom()
		for number, j := range p.sampledCoordinates() {
			_, lo, s := p.owner(j)
			hi := lo + s.Size()
			way := wayOut(s, x[lo:hi], random, number%2 == 0)
			l := line{lo, way, []float64{0}, []float64{kernel.Dot(way, v[lo:])}, length(v[lo:hi]) * length(way)}
			for _, share := range shares {
				if kernel.Axpy(point[lo:hi], share, way); p.field(slope, point) {
					l.shares, l.slopes = append(l.shares, share), append(l.slopes, kernel.Dot(way, slope[lo:]))
					l.size = max(l.size, length(slope[lo:hi])*length(way))
				}
				copy(point[lo:hi], x[lo:])
			}
			if !yield(l) {
				return
			}
		}
	}
}

// sampledCoordinates returns every coordinate of a small game twice, and a few
// from each family of a large one.
func (p *problem) sampledCoordinates() []int {
	var all []int
	for _, b := range p.families {
		if p.actions > denseLimit {
			all = append(all, b.Lo, (b.Lo+b.Hi)/2, b.Hi-1)
			continue
		}
		for j := b.Lo; j < b.Hi; j++ {
			all = append(all, j, j)
		}
	}
	return all
}

// wayOut returns a random move from x to the edge of s, which sets out up or down
// in its first coordinate.
func wayOut(s set.Set, x []float64, random *rand.Rand, up bool) []float64 {
	way := make([]float64, len(x))
	for k := range way {
		way[k] = random.NormFloat64()
	}
	stretch := s.Diameter() / length(way)
	if up != (way[0] > 0) {
		stretch = -stretch
	}
	kernel.Affine(way, stretch, way, 0)
	kernel.Add(way, way, x)
	s.Project(way, way)
	kernel.Sub(way, way, x)
	return way
}

// A bend says how the payoffs curve in their players' own actions.
type bend int

const (
	concave bend = iota
	nonConcave
	// On a plateau a payoff is level near the point and rises beyond, as happens
	// where a gradient underflows. The point is no equilibrium, however it looks.
	plateau
)

// bend returns how the payoffs seem to curve, while the other players stand at x,
// where the field is v.
func (p *problem) bend(x, v []float64) bend {
	if has(p.game, Concave.Concave) || has(p.game, Potential.Potential) {
		return concave
	}
	// Where a bound is loose, all that matters lies near one end of a line.
	shares := []float64{
		1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85,
		0.99, 1 - 1e-3, 1 - 1e-4, 1 - 1e-5, 1 - 1e-6, 1 - 1e-7, 1 - 1e-8, 1 - 1e-9,
	}
	switch {
	case has(p.game, Affine.Affine):
		shares = []float64{1}
	case p.actions > denseLimit:
		shares = []float64{1e-6, 0.01, 0.3, 0.99}
	}
	found := concave
	for l := range p.lines(x, v, shares) {
		if k := slices.IndexFunc(l.slopes, func(slope float64) bool { return slope != 0 }); k > 0 && l.shares[k-1] >= 1e-3 && l.slopes[k] > 0 {
			return plateau
		}
		for k := 1; k < len(l.slopes); k++ {
			if l.slopes[k]-l.slopes[k-1] > 1e-11*l.size {
				found = nonConcave
			}
		}
	}
	return found
}

// deviate moves one player from the stationary point x to where it earns clearly
// more, and reports whether it found such a move.
func (p *problem) deviate(x []float64) bool {
	var shares []float64
	for share := 1e-12; share < 1; share += min(share/10, 0.005) {
		shares = append(shares, share)
	}
	v := p.vector()
	p.field(v, x)
	for l := range p.lines(x, v, shares) {
		gain, travel, best, at := 0.0, 0.0, 0.0, 0
		for k := 1; k < len(l.slopes); k++ {
			rise := (l.shares[k] - l.shares[k-1]) * (l.slopes[k] + l.slopes[k-1]) / 2
			gain, travel = gain+rise, travel+math.Abs(rise)
			if gain > max(best, travel/200, 1e-9*l.size*l.shares[k]) {
				best, at = gain, k
			}
		}
		if at > 0 {
			kernel.Axpy(x[l.lo:][:len(l.way)], l.shares[at], l.way)
			return true
		}
	}
	return false
}
