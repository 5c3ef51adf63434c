package solve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// newRandom returns the same stream every time, so that results repeat.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// start returns a point at which the field is defined, and the field. The first
// attempt begins where the game says, or else in the middle of the sets.
func (p *inequality) start(random *rand.Rand, attempt int) (x, v []float64, err error) {
	x, v = p.middle(), p.vector()
	if attempt == 0 {
		p.shrinkToScale(x, v)
		for b, start := range p.starts {
			copy(x[b.Lo:b.Hi], start)
		}
		if p.field(v, x) {
			return x, v, nil
		}
		err = p.undefined(v)
	}
	for try := range min(1000, 1e7/p.size+10) {
		if p.sample(x, random, attempt+try); p.field(v, x) {
			return x, v, nil
		}
	}
	if err == nil {
		return p.start(random, 0)
	}
	return nil, nil, fmt.Errorf("found no point at which every payoff is defined; at the start, %w", err)
}

// priceOwnRows gives each player's own constraints the prices that would hold it at x,
// and mends the field v. Prices that all begin at 0 rise alike where several players
// have the same constraint, and so miss the equilibria at which they differ.
func (p *inequality) priceOwnRows(x, v []float64) {
	p.rows.MoveTo(x)
	for k := range p.prices() {
		row, owner := p.rows.Paid(k), p.rows.Owner(k)
		if push := row.Dot(v, 0); push > 0 && owner.Hi-owner.Lo < p.actions {
			x[p.actions+k] = push / kernel.Dot(row.Values, row.Values)
			row.AddTo(v, 0, -x[p.actions+k])
		}
	}
}

// shrinkToScale moves x from the middle of sets whose bounds are loose to where the
// game is played. It draws the farthest players toward 0, a power of ten at a
// time, for as long as they want to go. If they want to go all the way, it stops where
// the gradients are already about those at the end. It overwrites v.
func (p *inequality) shrinkToScale(x, v []float64) {
	base, way, drawn, trial := p.vector(), p.vector(), p.vector(), slices.Clone(x)
	p.sets.Project(base, base)
	kernel.Sub(way, x, base)
	radius, atBase := dense.Norm(way), p.vector()
	defined := p.net(atBase, base)
	var level []float64
	for k := range 30 {
		radius /= 10
		for lo, hi := range p.players {
			if far := dense.Norm(way[lo:hi]); far > radius {
				kernel.Affine(drawn[lo:hi], radius/far, way[lo:hi], 0)
				kernel.Add(trial[lo:hi], base[lo:], drawn[lo:])
			}
		}
		if !p.net(v, trial) {
			return
		}
		if kernel.Dot(v[:p.actions], drawn) > 0 {
			copy(x, trial)
			return
		}
		if level == nil && defined && separation(v[:p.actions], atBase) < dense.Norm(atBase[:p.actions]) {
			if level = slices.Clone(trial); k < 3 { // the bounds are not loose
				level = slices.Clone(x)
			}
		}
	}
	copy(x, level)
}

// sample writes a random profile to x. Loose bounds would hide what happens near
// 0, so samples of odd number shrink toward it, by up to twelve powers of ten.
func (p *inequality) sample(x []float64, random *rand.Rand, number int) {
	shrink := 1.0
	if number%2 == 1 {
		shrink = math.Pow(10, -12*math.Pow(random.Float64(), 2))
	}
	if p.diameters == nil {
		for _, s := range p.game.Sets().Members() {
			p.diameters = append(p.diameters, s.Diameter())
		}
	}
	sets, way, shares, player := p.game.Sets(), make([]float64, p.actions), make([]float64, p.actions), 0
	x = x[:p.actions]
	sets.Middle(x)
	for lo, hi := range p.players {
		diameter := p.diameters[player]
		if player++; math.IsInf(diameter, 1) {
			diameter = typicalSize(x[lo:hi]) * math.Pow(10, 3*random.Float64())
		}
		for j := lo; j < hi; j++ {
			way[j] = x[j] + diameter*random.NormFloat64()
		}
		share := math.Pow(random.Float64(), 1/float64(min(hi-lo, 3)))
		for j := lo; j < hi; j++ {
			shares[j] = share
		}
	}
	sets.Project(way, way)
	kernel.Sub(way, way, x)
	kernel.MulAdd(x, shares, way, x)
	if shrink < 1 {
		clear(way)
		sets.Project(way, way)
		dense.Scale(x, shrink)
		kernel.Axpy(x, 1-shrink, way)
	}
}
