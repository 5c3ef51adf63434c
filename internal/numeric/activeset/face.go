package activeset

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// dependent is the distance from the span of other rows within which a row of
// length 1 counts as one of their combinations.
const dependent = 1e-13

// A face factors k independent rows as LQ, and keeps the factors up to date at a
// cost of O(size²) for each row that comes or goes.
type face struct {
	size    int
	active  []int
	q       []float64 // orthonormal rows: k that span the active rows, then the rest
	l       []float64 // lower triangular; row j holds active row j in the basis q
	updates int       // since q was last the identity
	scratch []float64
}

func newFace(size int) face {
	f := face{
		size: size, active: make([]int, 0, size),
		q: make([]float64, size*size), l: make([]float64, size*size), scratch: make([]float64, size),
	}
	f.reset()
	return f
}

func (f *face) reset() {
	f.active, f.updates = f.active[:0], 0
	dense.Identity(f.q, f.size)
}

// refactor factors the active rows anew.
func (f *face) refactor(rows []float64) {
	held := f.active
	f.reset()
	for _, k := range held {
		f.add(k, rows[k*f.size:][:f.size])
	}
}

// free returns an orthonormal basis of the directions that keep the rows tight.
func (f *face) free() []float64 { return f.q[len(f.active)*f.size:] }

// add makes the row active under the name id, unless it depends on those that are.
func (f *face) add(id int, row []float64) bool {
	n, k := f.size, len(f.active)
	if k == n {
		return false
	}
	coordinates := f.l[k*n:][:n]
	kernel.MatVec(coordinates, f.q, row)
	mirror, free := coordinates[k:], f.free()
	length := dense.Norm(mirror)
	if !(length > dependent) {
		return false
	}
	// A Householder reflection turns the first free direction toward the row.
	length = math.Copysign(length, mirror[0])
	mirror[0] += length
	kernel.VecMat(f.scratch, mirror, free)
	kernel.AddOuter(free, -1/(length*mirror[0]), mirror, f.scratch)
	mirror[0] = -length
	f.active = append(f.active, id)
	f.updates++
	return true
}

// remove lets go of the active row in place j.
func (f *face) remove(j int) {
	n := f.size
	f.active = slices.Delete(f.active, j, j+1)
	k := len(f.active)
	copy(f.l[j*n:], f.l[(j+1)*n:(k+1)*n])
	// Givens rotations clear the entries that now stand above the diagonal.
	for i := j; i < k; i++ {
		a, b := f.l[i*n+i], f.l[i*n+i+1]
		inverse := 1 / math.Sqrt(a*a+b*b)
		c, s := a*inverse, b*inverse
		for at := i*n + i; at < k*n; at += n {
			u, v := f.l[at], f.l[at+1]
			f.l[at], f.l[at+1] = c*u+s*v, c*v-s*u
		}
		kernel.Rotate(f.q[i*n:][:n], f.q[(i+1)*n:], c, s)
	}
	f.updates++
}

// express writes the weights of the active rows whose sum is nearest to v.
func (f *face) express(weights, v []float64) {
	kernel.MatVec(weights, f.q, v)
	dense.Backward(weights, f.l, f.size)
}

// correct moves x by the least that raises each active row by its miss, and
// reports whether it moved. It leaves misses within noise, and those of nearly
// dependent rows, which would take a long move to mend. It overwrites misses.
func (f *face) correct(x, misses []float64, noise float64) bool {
	if !slices.ContainsFunc(misses, func(miss float64) bool { return math.Abs(miss) > noise }) {
		return false
	}
	for j, miss := range misses {
		row := f.l[j*f.size:][:j+1]
		miss -= kernel.Dot(row[:j], misses)
		misses[j] = 0
		if math.Abs(miss) > noise/4 && math.Abs(row[j]) > 1e-4 {
			misses[j] = miss / row[j]
		}
	}
	kernel.VecMat(f.scratch, misses, f.q)
	kernel.Add(x, x, f.scratch)
	return true
}
