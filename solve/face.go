package solve

import (
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/optional"
	"github.com/tatonne/tatonne/set"
)

// A face is the derivative of the projection onto a problem's sets, at a point
// y whose projection is z. Where the sets are flat it is the projection onto
// the face that holds z.
type face struct {
	*inequality
	y, z []float64

	members [][]member  // by block, unless it is of boxes
	slopes  [][]float64 // by block, a square matrix for each opaque member
	scratch []float64
}

// A member is one player's set, with the derivative of its projection if it gives one.
type member struct {
	set.Set
	exact differentiable
}

type differentiable interface {
	ProjectionDerivative(dst, d, y, z []float64)
}

// opaque reports whether the set's projection is all that we know of it.
func (m member) opaque() bool { return m.exact == nil }

func newFace(p *inequality) *face {
	f := &face{inequality: p, members: make([][]member, len(p.blocks))}
	for k, b := range p.blocks {
		if _, ok := b.Sets.(set.Boxes); !ok {
			for i := range b.Sets.Layout().Players() {
				s := b.Sets.Member(i)
				exact, _ := optional.Own[differentiable](s)
				f.members[k] = append(f.members[k], member{s, exact})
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
		if slices.ContainsFunc(members, member.opaque) {
			f.difference(k, unit)
		}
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
		if !s.opaque() {
			continue
		}
		y, z := shape.Of(f.y[b.Lo:], i), shape.Of(f.z[b.Lo:], i)
		size := max(unit[b.Lo+shape.Offset(i)], dense.Norm(y))
		for j := range y {
			f.slopes[k] = append(f.slopes[k], y...)
			column, check := f.slopes[k][len(f.slopes[k])-len(y):], f.scratch[:len(y)]
			// A long step has less rounding, but must not cross into another face.
			for step := 1e-6; step > 1e-14; step /= 64 {
				projectionSlope(column, s.Set, y, z, j, step*size)
				projectionSlope(check, s.Set, y, z, j, step*size/8)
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
			set.Box{}.ProjectionDerivative(dst, d, y, z)
			continue
		}
		shape, used := b.Sets.Layout(), 0
		for i, s := range f.members[k] {
			dst, d, y, z := shape.Of(dst, i), shape.Of(d, i), shape.Of(y, i), shape.Of(z, i)
			if !s.opaque() {
				s.exact.ProjectionDerivative(dst, d, y, z)
				continue
			}
			kernel.VecMat(dst, d, f.slopes[k][used:])
			used += len(d) * len(d)
		}
	}
}
