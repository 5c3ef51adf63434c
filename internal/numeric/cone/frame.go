package cone

import (
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A Frame gives actions coordinates z about a baseline, in which the known set
// has an interior: x = baseline + Bz, where B is an orthonormal basis of the flat
// that the set lies in. It never changes, so members can share one.
type Frame struct {
	LocalSet // the known set, in z

	known    set.Set
	baseline []float64
	size     int
	basis    []float64 // rows; unused if the set is not flat
	inner    set.Ball
}

// NewFrame returns the frame of a known set, which may be nil, about a baseline.
// It fails if the baseline lies outside the set.
func NewFrame(known set.Set, baseline []float64) (*Frame, error) {
	local, err := Localize(known, baseline)
	if err != nil {
		return nil, err
	}
	n := len(baseline)
	f := &Frame{LocalSet: local, known: known, baseline: slices.Clone(baseline), size: n}
	switch {
	case f.Center != nil:
		f.inner = set.Ball{Center: f.Center, Radius: f.Radius}
	case len(f.Upper) == 0:
		f.inner = set.Ball{Center: make([]float64, n), Radius: math.Inf(1)}
	default:
		hull, err := activeset.Over(f.Rows, f.Upper, make([]float64, n)).Hull()
		if err != nil {
			return nil, err
		}
		f.flatten(hull.Basis)
		f.inscribe(hull)
	}
	return f, nil
}

// Within returns the frame with the same coordinates and another known set. It fails
// if the baseline lies outside that, or if it reaches out of the frame's flat.
func (f *Frame) Within(known set.Set) (*Frame, error) {
	g, err := NewFrame(known, f.baseline)
	if err != nil || g.size == len(f.baseline) && f.size == g.size {
		return g, err
	} else if g.size > f.size {
		return nil, errors.New("frees a direction that the first set held fixed, and of which nothing was learned; create the agent anew")
	}
	g.LocalSet, _ = Localize(known, f.baseline) // NewFrame did so
	if g.size, g.basis = len(f.baseline), nil; f.basis != nil {
		g.flatten(f.basis)
	}
	g.size, g.inner = f.size, set.Ball{Center: make([]float64, f.size)}
	return g, nil
}

// flatten restates the rows in the basis, without those that are level there.
func (f *Frame) flatten(basis []float64) {
	n := len(f.baseline)
	if f.size = len(basis) / n; f.size == n {
		return
	}
	rows, uppers := f.Rows, f.Upper
	f.basis, f.Rows, f.Upper = basis, nil, nil
	for k, upper := range uppers {
		row := activeset.Restrict(rows[k*n:][:n], basis)
		if length := dense.Norm(row); length > activeset.Negligible {
			dense.Scale(row, 1/length)
			f.Rows, f.Upper = append(f.Rows, row...), append(f.Upper, upper/length)
		}
	}
}

// inscribe finds, among the balls in the set that are nearly the largest, the one
// nearest the baseline.
func (f *Frame) inscribe(hull activeset.Hull) {
	f.inner.Center = make([]float64, f.size)
	f.Reduce(f.inner.Center, hull.Center)
	shrunk := make([]float64, len(f.Upper))
	kernel.Affine(shrunk, 1, f.Upper, -0.9*hull.Radius)
	program := activeset.Over(f.Rows, shrunk, f.inner.Center)
	program.Run(activeset.NewNearest(f.size))
	f.inner = set.Ball{Center: program.X, Radius: max(f.Room(program.X), 0)}
}

// Size returns the number of coordinates of z. It is less than an action's if the
// known set is flat, and 0 if that is a point.
func (f *Frame) Size() int { return f.size }

// Action writes to x the action at z, clear of any rounding that would put it
// outside the known set. They may not be the same slice.
func (f *Frame) Action(x, z []float64) {
	f.Expand(x, z)
	kernel.Add(x, f.baseline, x)
	if f.known != nil {
		f.known.Project(x, x)
	}
}

// Expand writes to v the difference of actions whose coordinates are z. They may not
// be the same slice.
func (f *Frame) Expand(v, z []float64) {
	if f.size < len(f.baseline) {
		kernel.VecMat(v, z, f.basis)
		return
	}
	copy(v, z)
}

// Reduce writes to z the coordinates of v, a gradient or a difference of actions.
// They may not be the same slice.
func (f *Frame) Reduce(z, v []float64) {
	if f.size < len(f.baseline) {
		kernel.MatVec(z, f.basis, v)
		return
	}
	copy(z, v)
}

// Inner returns a large ball in the known set. It stays inside when its centre and
// radius shrink by one factor. The caller must not change the centre.
func (f *Frame) Inner() (center []float64, radius float64) { return f.inner.Center, f.inner.Radius }
