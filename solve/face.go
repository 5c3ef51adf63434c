package solve

import (
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A face is the derivative of the projection onto a problem's sets, at a point
// y whose projection is z. Where the sets are flat it is the projection onto
// the face that holds z.
type face struct {
	*inequality
	y, z []float64

	members [][]set.Set // by block, unless it is of boxes
	slopes  [][]float64 // by block, a square matrix for each opaque member
	scratch []float64
}

func newFace(p *inequality) *face {
	f := &face{inequality: p, members: make([][]set.Set, len(p.blocks))}
	for k, b := range p.blocks {
		if _, ok := b.Sets.(set.Boxes); !ok {
			for i := range b.Sets.Layout().Players() {
				f.members[k] = append(f.members[k], b.Sets.Member(i))
			}
		}
	}
	return f
}

// moveTo takes the derivative at y, and keeps y and z. A change of unit[j] in
// coordinate j is a large one.
func (f *face) moveTo(y, z, unit []float64) {
	f.y, f.z = y, z
	for k, members := range f.members {
		if slices.ContainsFunc(members, opaque) {
			f.difference(k, unit)
		}
	}
}

// opaque reports whether a set's projection is all that we know of it.
func opaque(s set.Set) bool {
	switch s.(type) {
	case set.Box, set.Simplex, set.Budget, set.Ball:
		return false
	default:
		return true
	}
}

// difference fills in the slopes of block k.
func (f *face) difference(k int, unit []float64) {
	if f.slopes == nil {
		f.slopes, f.scratch = make([][]float64, len(f.blocks)), f.vector()
	}
	b := f.blocks[k]
	shape := b.Sets.Layout()
	f.slopes[k] = f.slopes[k][:0]
	for i, s := range f.members[k] {
		if !opaque(s) {
			continue
		}
		y, z := shape.Of(f.y[b.Lo:], i), shape.Of(f.z[b.Lo:], i)
		size := max(unit[b.Lo+shape.Offset(i)], dense.Norm(y))
		for j := range y {
			f.slopes[k] = append(f.slopes[k], y...)
			column, check := f.slopes[k][len(f.slopes[k])-len(y):], f.scratch[:len(y)]
			// A long step has less rounding, but must not cross into another face.
			for step := 1e-6; step > 1e-14; step /= 64 {
				projectionSlope(column, s, y, z, j, step*size)
				projectionSlope(check, s, y, z, j, step*size/8)
				if separation(column, check) <= 1e-5+100*epsilon/step {
					break
				}
			}
		}
	}
}

// projectionSlope writes to dst the slope of the projection z of y onto s, over
// a step of h in coordinate j.
func projectionSlope(dst []float64, s set.Set, y, z []float64, j int, h float64) {
	copy(dst, y)
	dst[j] += h
	h = dst[j] - y[j]
	s.Project(dst, dst)
	kernel.Sub(dst, dst, z)
	kernel.Affine(dst, 1/h, dst, 0)
}

// apply writes to dst how z moves when y moves by d. They must not overlap.
func (f *face) apply(dst, d []float64) {
	for k, b := range f.blocks {
		dst, d, y, z := dst[b.Lo:b.Hi], d[b.Lo:b.Hi], f.y[b.Lo:b.Hi], f.z[b.Lo:b.Hi]
		if _, ok := b.Sets.(set.Boxes); ok {
			alongBox(dst, d, y, z)
			continue
		}
		shape, used := b.Sets.Layout(), 0
		for i, member := range f.members[k] {
			dst, d, y, z := shape.Of(dst, i), shape.Of(d, i), shape.Of(y, i), shape.Of(z, i)
			switch s := member.(type) {
			case set.Box:
				alongBox(dst, d, y, z)
			case set.Simplex:
				alongSupport(dst, d, z, true)
			case set.Budget:
				alongSupport(dst, d, z, positivePart(y) > s.Total)
			case set.Ball:
				alongBall(dst, d, y, s)
			default:
				kernel.VecMat(dst, d, f.slopes[k][used:])
				used += len(d) * len(d)
			}
		}
	}
}

func alongBox(dst, d, y, z []float64) {
	for j, move := range d {
		if y[j] != z[j] {
			move = 0
		}
		dst[j] = move
	}
}

// alongSupport keeps the part of d where z is positive, less its mean if the
// total is fixed.
func alongSupport(dst, d, z []float64, fixed bool) {
	sum, count := 0.0, 0.0
	for j := range d {
		if fixed && z[j] > 0 {
			sum, count = sum+d[j], count+1
		}
	}
	mean := ratio(sum, count)
	for j := range d {
		dst[j] = 0
		if z[j] > 0 {
			dst[j] = d[j] - mean
		}
	}
}

func alongBall(dst, d, y []float64, ball set.Ball) {
	kernel.Sub(dst, y, ball.Center)
	distance := dense.Norm(dst)
	if distance <= ball.Radius {
		copy(dst, d)
		return
	}
	shrink, outward := ball.Radius/distance, kernel.Dot(dst, d)/distance/distance
	for j := range d {
		dst[j] = shrink * (d[j] - outward*dst[j])
	}
}

func positivePart(y []float64) float64 {
	sum := 0.0
	for _, entry := range y {
		sum += max(entry, 0)
	}
	return sum
}
