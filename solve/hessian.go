package solve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// hessianLimit is the size up to which the stability test forms whole Hessians.
const hessianLimit = 300

// A tangent is a unit direction in which one player can move.
type tangent struct {
	player, lo int
	way        []float64
	set        set.Set
}

// interior returns the projection onto the directions in which players can move.
func (p *inequality) interior() *face {
	middle, f := p.middle(), newFace(p)
	y, s := slices.Clone(middle), scales{unit: p.vector()}
	for lo, member := range p.sets.Members() {
		if box, ok := member.(set.Box); ok {
			for j, lower := range box.Lower {
				if lower == box.Upper[j] {
					y[lo+j] = math.Inf(1)
				}
			}
		}
	}
	s.setUnits(p, middle)
	f.moveTo(y, middle, s.unit)
	return f
}

// tangents returns an orthonormal basis of those directions.
func (p *inequality) tangents() []tangent {
	var all []tangent
	inside, axis, moved, player := p.interior(), p.vector(), p.vector(), 0
	for lo, s := range p.sets.Members() {
		var basis [][]float64
		for j := lo; j < lo+s.Size(); j++ {
			axis[j] = 1
			inside.apply(moved, axis)
			axis[j] = 0
			way := slices.Clone(moved[lo : lo+s.Size()])
			if _, rest := dense.Orthonormalize(way, basis); rest > 1e-4 {
				basis, all = append(basis, way), append(all, tangent{player, lo, way, s})
			}
		}
		player++
	}
	return all
}

// A hessian holds, for one profile, how each tangent's gradient (the row) changes
// along each tangent (the column), and how much of that may be rounding.
type hessian struct{ slope, noise *mat.Dense }

// hessianAt returns the Hessian at x, in a game whose actions have a typical size:
// from the game's own derivative, or else by central differences. It fails near an
// edge, and where a gradient is undefined.
func (p *inequality) hessianAt(x []float64, tangents []tangent, typical float64) (hessian, bool) {
	n := len(tangents)
	h := hessian{mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)}
	probe, slope, size := slices.Clone(x), p.vector(), p.vector()
	steps, reach := make([]float64, n), make([]float64, n)
	d, exact := differential{}, !p.game.Affine && p.field(size, x)
	if exact {
		d, exact = p.differentialAt(x)
	}
	for b, along := range tangents {
		own, at := probe[along.lo:][:len(along.way)], x[along.lo:][:len(along.way)]
		for k := range at {
			reach[b] += math.Abs(at[k] * along.way[k])
		}
		scale := max(reach[b], min(along.set.Diameter(), typical)/100)
		switch steps[b] = differenceStep * scale; {
		case p.game.Affine:
			steps[b] = 0x1p60 * typical // so long that constant terms leave no rounding
		case !along.admits(own, at, 100*steps[b]) || !along.admits(own, at, -100*steps[b]):
			return h, false
		case exact:
			steps[b] = scale // it rounds as a difference over the whole action would
		}
		if exact {
			clear(probe)
			copy(own, along.way)
			d.apply(slope, probe)
		} else if !p.centralDifference(slope, size, probe, x, along, steps[b]) {
			return h, false
		}
		for a, of := range tangents {
			terms := 0.0
			for k, part := range of.way {
				terms += math.Abs(part * size[of.lo+k])
			}
			h.slope.Set(a, b, kernel.Dot(of.way, slope[of.lo:]))
			h.noise.Set(a, b, 32*epsilon*terms/steps[b])
		}
	}
	for a := range n {
		terms := 0.0
		for b, slope := range h.slope.RawRowView(a) {
			terms += math.Abs(slope) * reach[b]
		}
		for b, step := range steps {
			h.noise.Set(a, b, h.noise.At(a, b)+16*epsilon*terms/step)
		}
	}
	return h, true
}

// centralDifference writes the field's slope at x along a tangent, and its mean size
// at the two ends of the step. It overwrites probe, and fails if the field is undefined.
func (p *inequality) centralDifference(slope, size, probe, x []float64, along tangent, step float64) bool {
	for sign, v := range [...][]float64{slope, size} {
		copy(probe, x)
		if kernel.Axpy(probe[along.lo:][:len(along.way)], step*float64(1-2*sign), along.way); !p.field(v, probe) {
			return false
		}
	}
	for j, ahead := range slope {
		behind := size[j]
		slope[j], size[j] = (ahead-behind)/(2*step), (math.Abs(ahead)+math.Abs(behind))/2
	}
	return true
}

// admits reports whether a step from the action x stays in the set. It
// overwrites scratch.
func (t tangent) admits(scratch, x []float64, step float64) bool {
	copy(scratch, x)
	kernel.Axpy(scratch, step, t.way)
	t.set.Project(scratch, scratch)
	kernel.Axpy(scratch, -step, t.way)
	return separation(scratch, x) <= math.Abs(step)/1000
}

// hessians returns the Hessian at x and, unless it is constant, at random
// profiles and rounds.
func (p *inequality) hessians(ctx context.Context, x []float64, tangents []tangent) []hessian {
	defer func() { p.round = 0 }()
	typical, wanted := typicalSize(x), affordable(len(tangents), 6, 200)
	if p.constant() {
		wanted = 1
	}
	var all []hessian
	random, x := newRandom(), slices.Clone(x)
	for try := 0; len(all) < wanted && try < 10*wanted && ctx.Err() == nil; try++ {
		if h, ok := p.hessianAt(x, tangents, typical); ok {
			all = append(all, h)
		}
		p.sample(x, random, try)
		p.round = int(math.Pow(1e6, random.Float64()))
	}
	return all
}

// affordable returns how many eigenvalue problems of size n take a few seconds,
// within bounds.
func affordable(n, least, most int) int { return min(max(2e8/(n*n*n), least), most) }

// testHessians is the stability test of a small game, which begins at x.
func (p *inequality) testHessians(ctx context.Context, x []float64) *Verdict {
	tangents, players := p.tangents(), p.sets.Players()
	if len(tangents) == 0 {
		return &Verdict{Stability: Proved, Weights: ones(players), Reasons: []string{"No player has a choice."}}
	}
	w := weightSearch{tangents: tangents, players: players, hessians: p.hessians(ctx, x, tangents), margin: 1e-4, slack: 1e-4}
	if len(w.hessians) == 0 {
		return unknown("The gradients were undefined near every sampled profile.")
	}
	if p.game.Affine {
		w.margin, w.slack = 1e-9, 1e-13*float64(len(tangents))
	}
	guesses := [...][]float64{ones(players), w.balance()}
	for _, weights := range guesses {
		if !p.game.Kinked && w.symmetric(weights, -1) {
			return p.neutral(weights)
		}
	}
	if p.game.Finite != nil {
		return unknown("Each payoff is linear in the player's own strategy, so no weights make the Hessian negative definite (Lemma 3.2).")
	}
	for _, weights := range guesses {
		switch {
		case w.definite(weights):
			return p.passed(weights, definite, len(w.hessians))
		case w.concavePotential(weights):
			return p.passed(weights, potential, len(w.hessians))
		}
	}
	if weights := w.search(ctx, guesses[1]); weights != nil {
		return p.passed(weights, definite, len(w.hessians))
	}
	return unknown("No weights were found that make the Hessian negative definite (Lemma 3.2).")
}
