package cone

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// A norm is the margin |Mz| that all limits share.
type norm interface {
	// at returns the margin at z.
	at(z []float64) float64
	// gain returns a bound on how much M stretches.
	gain() float64
	// addGradient adds to gradient ν times the gradient of half the squared margin.
	addGradient(gradient []float64, nu float64, z []float64)

	// cut restricts the margin to a section, for the methods below.
	cut(s *section)
	// try describes the u of these multipliers.
	try(m multipliers) trial
	// extrapolate writes to s.move the u last tried, moved to first order by a
	// change in its multipliers.
	extrapolate(s *section, change multipliers)
}

// An isotropic norm is width·|z|. Seen from the section's point nearest the origin,
// every u tried lies in the plane of the slope and the target, so a trial takes a
// few scalar operations.
type isotropic struct {
	width float64

	center, across []float64 // the current point; the target's part across the slope
	slope          float64   // its length
	depth          float64   // the section's squared distance from the origin
	start          float64   // the current point, along the slope
	along, aside   float64   // the target along the slope; its squared length across

	shrink, tried float64 // of the last trial: 1/H, and u along the slope
}

func (r *isotropic) at(z []float64) float64 { return r.width * dense.Norm(z) }

func (r *isotropic) gain() float64 { return r.width }

func (r *isotropic) addGradient(gradient []float64, nu float64, z []float64) {
	kernel.Axpy(gradient, nu*r.width*r.width, z)
}

func (r *isotropic) cut(s *section) {
	r.center, r.across = r.center[:len(s.slope)], r.across[:len(s.slope)]
	s.coordinates(r.center, s.z)
	kernel.Add(r.across, s.target, r.center)
	r.depth = max(kernel.Dot(s.z, s.z)-kernel.Dot(r.center, r.center), 0)
	r.slope, r.start, r.along = dense.Norm(s.slope), 0, 0
	if r.slope > 0 {
		r.start, r.along = kernel.Dot(r.center, s.slope)/r.slope, kernel.Dot(r.across, s.slope)/r.slope
		kernel.Axpy(r.across, -r.along/r.slope, s.slope)
		// Once more, since a distant target leaves much rounding along the slope.
		kernel.Axpy(r.across, -kernel.Dot(r.across, s.slope)/r.slope/r.slope, s.slope)
	}
	r.aside = kernel.Dot(r.across, r.across)
}

func (r *isotropic) try(m multipliers) trial {
	curve := r.width * r.width
	r.shrink = 1 / (1 + m.nu*curve)
	r.tried = (r.along + m.lambda*r.slope) * r.shrink
	square := r.tried*r.tried + r.aside*r.shrink*r.shrink
	return trial{
		square: curve * (r.depth + square), rise: r.slope * (r.tried - r.start),
		ss: r.shrink * r.slope * r.slope, sg: r.shrink * curve * r.slope * r.tried, gg: r.shrink * curve * curve * square,
	}
}

func (r *isotropic) extrapolate(s *section, change multipliers) {
	keep := 1 - change.nu*r.width*r.width*r.shrink
	kernel.Affine(s.move, keep*r.shrink, r.across, 0)
	kernel.Sub(s.move, s.move, r.center)
	if r.slope > 0 {
		kernel.Axpy(s.move, keep*r.tried/r.slope+change.lambda*r.shrink, s.slope)
	}
}

// An ellipsoidal norm is |Mz| for any M. A trial takes a Cholesky factorisation of
// the size of the section.
type ellipsoidal struct {
	columns []float64 // Mᵀ
	stretch float64   // M's Frobenius norm

	section         *section
	c, gram, factor []float64 // C, CCᵀ and H's factor
	start, pull     []float64 // r and Cr
	residual        []float64
	u, slope, g     []float64 // of the last trial, the last two under L⁻¹
}

func resize(v *[]float64, n int) { *v = slices.Grow((*v)[:0], n)[:n] }

func (o *ellipsoidal) set(m []float64, size int) {
	rows := len(m) / max(size, 1)
	resize(&o.start, rows)
	resize(&o.residual, rows)
	for _, v := range [...]*[]float64{&o.pull, &o.u, &o.slope, &o.g} {
		resize(v, size)
	}
	resize(&o.columns, size*rows)
	resize(&o.c, size*rows)
	resize(&o.gram, size*size)
	resize(&o.factor, size*size)
	for i := range rows {
		for k := range size {
			o.columns[k*rows+i] = m[i*size+k]
		}
	}
	o.stretch = dense.Norm(m)
}

// apply writes Mz to dst.
func (o *ellipsoidal) apply(dst, z []float64) { kernel.VecMat(dst, z, o.columns) }

func (o *ellipsoidal) at(z []float64) float64 {
	o.apply(o.residual, z)
	return dense.Norm(o.residual)
}

func (o *ellipsoidal) gain() float64 { return o.stretch }

func (o *ellipsoidal) addGradient(gradient []float64, nu float64, z []float64) {
	o.apply(o.residual, z)
	g := o.g[:len(z)]
	kernel.MatVec(g, o.columns, o.residual)
	kernel.Axpy(gradient, nu, g)
}

func (o *ellipsoidal) cut(s *section) {
	n, count, rows := len(s.z)-1, len(s.slope), len(o.start)
	o.section = s
	o.pull, o.u, o.slope, o.g = o.pull[:count], o.u[:count], o.slope[:count], o.g[:count]
	for i := range count {
		kernel.VecMat(o.c[i*rows:][:rows], s.free[i*(n+1):][:n], o.columns)
	}
	kernel.VecMat(o.residual, s.tilt, o.c)
	kernel.AddOuter(o.c, s.shear, s.tilt, o.residual)
	for i := range count {
		kernel.MatVec(o.gram[i*count:][:i+1], o.c, o.c[i*rows:][:rows])
	}
	o.apply(o.start, s.z[:n])
	kernel.MatVec(o.pull, o.c, o.start)
}

func (o *ellipsoidal) try(m multipliers) trial {
	s, n := o.section, len(o.u)
	o.factorise(m.nu)
	for i, target := range s.target {
		o.u[i] = target + m.lambda*s.slope[i] - m.nu*o.pull[i]
	}
	if m.nu > 0 {
		dense.Solve(o.u, o.factor)
	}
	kernel.VecMat(o.residual, o.u, o.c)
	kernel.Add(o.residual, o.residual, o.start)
	kernel.MatVec(o.g, o.c, o.residual)
	copy(o.slope, s.slope)
	if m.nu > 0 {
		dense.Forward(o.slope, o.factor, n)
		dense.Forward(o.g, o.factor, n)
	}
	return trial{
		square: kernel.Dot(o.residual, o.residual), rise: kernel.Dot(s.slope, o.u),
		ss: kernel.Dot(o.slope, o.slope), sg: kernel.Dot(o.slope, o.g), gg: kernel.Dot(o.g, o.g),
	}
}

// factorise factors H. If M is so ill-conditioned that rounding has made H
// indefinite, it raises the diagonal until it is not.
func (o *ellipsoidal) factorise(nu float64) {
	n := len(o.u)
	h := o.factor[:n*n]
	for raise := 0.0; nu > 0 && raise < 1; raise = math.Max(64*raise, 16*dense.Epsilon) {
		kernel.Affine(h, nu, o.gram, 0)
		for i := range n {
			h[i*n+i] += 1 + raise*h[i*n+i]
		}
		if dense.Cholesky(h, n) {
			return
		}
	}
	dense.Identity(h, n)
}

func (o *ellipsoidal) extrapolate(s *section, change multipliers) {
	kernel.Affine(s.move, change.lambda, o.slope, 0)
	kernel.Axpy(s.move, -change.nu, o.g)
	dense.Backward(s.move, o.factor, len(s.move))
	kernel.Add(s.move, s.move, o.u)
}
