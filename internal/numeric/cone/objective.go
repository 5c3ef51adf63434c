package cone

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// An objective is the squared distance from z to a target, among the points (z, τ/unit)
// that lie in the cone.
type objective struct {
	*activeset.Nearest // with the target's last coordinate 0

	norm        norm // isotropic or ellipsoidal
	isotropic   isotropic
	ellipsoidal ellipsoidal
	unit        float64 // brings τ to the scale of z; 0 if the norm is always 0
	floor       float64 // rounds off the cone's tip, where Newton's method would fail

	section   section
	price     multipliers // the cone's, at the point last named
	shortened bool        // whether that point was found for a nearer target

	flat []float64 // scratch
}

func newObjective(size int) objective {
	vector := func() []float64 { return make([]float64, size+1) }
	return objective{
		Nearest: activeset.NewNearest(size + 1), flat: vector(), isotropic: isotropic{center: vector(), across: vector()},
		section: section{tilt: vector(), slope: vector(), target: vector(), move: vector()},
	}
}

// A section is a face of the polyhedron in coordinates u that are orthonormal in
// z, about the current point. On it τ = height + slope·u.
type section struct {
	free    []float64 // the face's basis in (z, τ/unit)
	z       []float64 // the current point, with a last coordinate of 0
	tilt    []float64 // the last coordinates of free
	shear   float64   // I + shear·tilt·tiltᵀ takes u to coordinates in free
	height  float64
	slope   []float64
	target  []float64 // the target's nearest point of the face
	move    []float64 // the answer
	span    float64   // the size of the terms of a row
	settled float64   // the relative size of a Newton step that is the last needed
	inexact bool      // whether rounding kept the answer off the cone's edge
}

// applyShear applies the shear, which is symmetric, to v.
func (s *section) applyShear(v []float64) { kernel.Axpy(v, s.shear*kernel.Dot(v, s.tilt), s.tilt) }

// coordinates writes to u the part of v that lies along the section. The last
// coordinate of v is 0.
func (s *section) coordinates(u, v []float64) {
	kernel.MatVec(u, s.free, v)
	s.applyShear(u)
}

// height returns the least τ/unit in the cone above z.
func (g *objective) height(z []float64) float64 {
	if g.unit == 0 {
		return 0
	}
	return math.Hypot(g.norm.at(z), g.floor) / g.unit
}

// Descend implements [activeset.Objective].
func (g *objective) Descend(step, x, free []float64) float64 {
	n, s := len(x)-1, &g.section
	count := len(free) / len(x)
	g.price, g.shortened, s.inexact = multipliers{}, false, false
	s.tilt, s.slope, s.target, s.move = s.tilt[:count], s.slope[:count], s.target[:count], s.move[:count]
	tilted := 0.0
	for i := range s.tilt {
		s.tilt[i] = free[i*len(x)+n]
		tilted += s.tilt[i] * s.tilt[i]
	}
	// An active limit ties τ to z, and then tilted ≤ ½ by the choice of unit.
	// Otherwise it is 1, and τ can follow wherever z goes.
	if tilted > 0.75 {
		g.Nearest.Descend(step, x, free)
		kernel.Add(g.flat, x, step)
		step[n] = g.height(g.flat[:n]) - x[n]
		return 1
	}
	if count == 0 {
		clear(step)
		return 0
	}
	upright := math.Sqrt(1 - tilted)
	copy(g.flat, x)
	g.flat[n] = 0
	s.free, s.z, s.shear, s.height = free, g.flat, 1/(upright*(1+upright)), g.unit*x[n]
	kernel.Affine(s.slope, g.unit/upright, s.tilt, 0)
	kernel.Sub(step, g.Target, s.z)
	s.coordinates(s.target, step)
	g.solve(dense.Norm(x))
	s.applyShear(s.move)
	kernel.VecMat(step, s.move, free)
	return 1
}

// solve finds the section's move. A target so far away that rounding would drown
// a point of this magnitude is first drawn nearer, which hardly moves the answer.
func (g *objective) solve(magnitude float64) {
	s := &g.section
	const farthest = 1e9
	far := dense.Norm(s.target) / magnitude
	share := min(farthest/far, 1)
	s.span, s.settled = g.unit*magnitude, 1e-8+100*dense.Epsilon*min(far, farthest)
	if g.shortened = share < 1; g.shortened {
		dense.Scale(s.target, share)
	}
	g.norm.cut(s)
	g.price = project(g.norm, s, g.floor)
	if g.shortened {
		g.price.lambda /= share
		g.price.nu /= share
	}
}

// Gradient implements [activeset.Objective]. It includes the cone's term.
func (g *objective) Gradient(gradient, x []float64) {
	n := len(x) - 1
	kernel.Sub(gradient, x, g.Target)
	gradient[n] = -g.price.lambda * g.unit
	if g.price.nu > 0 {
		g.norm.addGradient(gradient[:n], g.price.nu, x[:n])
	}
}
