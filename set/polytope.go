package set

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/activeset"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// A Polytope is the set matrix·x ≤ upper. It may be flat: two opposite rows make
// an equality. Its results are exact to rounding, and depend only on the arguments.
type Polytope struct {
	rows, upper []float64
	bounds      Box // what the rows with a single entry say
	extent      Box // holds the polytope, if that is bounded; else it is open on a side where the polytope is
	middle      []float64
	workspaces  sync.Pool
}

// A workspace serves one call.
type workspace struct {
	*activeset.Solver
	nearest  *activeset.Nearest
	farthest *activeset.Farthest
}

// NewPolytope returns the set matrix·x ≤ upper, or an error if it is empty or unbounded.
func NewPolytope(matrix [][]float64, upper []float64) (*Polytope, error) {
	return newPolytope(context.Background(), matrix, upper)
}

func newPolytope(ctx context.Context, matrix [][]float64, upper []float64) (*Polytope, error) {
	p, err := newPolyhedron(ctx, matrix, upper)
	if err != nil {
		return nil, err
	}
	for k := range p.middle {
		if lower, upper := p.extent.Lower[k], p.extent.Upper[k]; math.IsInf(upper-lower, 1) {
			side := "above"
			if math.IsInf(lower, -1) {
				side = "below"
			}
			return nil, param.Errorf("matrix", "the polytope is unbounded: nothing limits coordinate %d from %s; add a row that does", k, side)
		}
	}
	return p, nil
}

// NewPolyhedron is like [NewPolytope] but accepts an unbounded set, whose Diameter
// is infinite and whose Gap may be. It serves where something else bounds the
// actions, as the limits of a fleet do.
func NewPolyhedron(matrix [][]float64, upper []float64) (*Polytope, error) {
	return newPolyhedron(context.Background(), matrix, upper)
}

func newPolyhedron(ctx context.Context, matrix [][]float64, upper []float64) (*Polytope, error) {
	if err := checkRows(matrix, upper); err != nil {
		return nil, err
	}
	size := len(matrix[0])
	p := &Polytope{rows: slices.Concat(matrix...), upper: slices.Clone(upper), bounds: boundsOf(matrix, upper)}
	program := activeset.Over(p.rows, p.upper, make([]float64, size))
	program.Done = ctx.Done()
	hull, err := program.Hull()
	if err == nil {
		p.measure(program, hull)
	}
	if program.Done = nil; ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if empty, ok := errors.AsType[*activeset.EmptyError](err); ok {
		return nil, param.Errorf("upper", "the polytope is empty: %w (counting from 0)", empty)
	}
	p.bounds.Project(p.middle, p.middle)
	p.workspaces.New = func() any {
		return &workspace{program.Fork(), activeset.NewNearest(size), activeset.NewFarthest(size)}
	}
	return p, nil
}

// mostExactWork bounds size³ × rows, as which the cost of an exact extent grows. It takes about 0.3 s.
const mostExactWork = 1e8

// measure finds the middle and the extent.
func (p *Polytope) measure(program *activeset.Solver, hull activeset.Hull) {
	size := len(hull.Center)
	p.middle, p.extent = hull.Center, Box{make([]float64, size), make([]float64, size)}
	program.Restart(p.middle)
	if math.Pow(float64(size), 3)*float64(len(p.upper)) > mostExactWork {
		if ray := program.Ray(); ray != nil {
			k := slices.IndexFunc(ray, func(a float64) bool { return math.Abs(a) > 1e-6 })
			if p.extent.Upper[k] = math.Inf(1); ray[k] < 0 {
				p.extent.Lower[k], p.extent.Upper[k] = math.Inf(-1), 0
			}
			return
		}
		program.Center(p.middle, hull.Basis)
		copy(p.extent.Lower, p.bounds.Lower)
		copy(p.extent.Upper, p.bounds.Upper)
		if program.Enclose(p.extent.Lower, p.extent.Upper, p.middle, hull.Basis) {
			return
		}
	}
	program.Extent(p.extent.Lower, p.extent.Upper)
	if !math.IsInf(p.Diameter(), 1) {
		program.Center(p.middle, hull.Basis)
	}
}

func checkRows(matrix [][]float64, upper []float64) error {
	if len(matrix) == 0 || len(matrix[0]) == 0 {
		return param.Errorf("matrix", "has no entries")
	}
	if len(upper) != len(matrix) {
		return param.Errorf("upper", "has %d entries; give %d, one for each row of the matrix", len(upper), len(matrix))
	}
	size := len(matrix[0])
	for k, row := range matrix {
		key := strconv.Itoa(k)
		if len(row) != size {
			return param.Errorf("matrix."+key, "has %d entries, but the first row has %d", len(row), size)
		}
		if err := param.Finite.Check(key, row...); err != nil {
			return param.At("matrix", err)
		}
		if upper[k] < 0 && dense.Norm(row) == 0 {
			return param.Errorf("upper."+key, "the polytope is empty: a row of zeros cannot be at most %v", upper[k])
		}
	}
	if err := memory.Check("the polytope", 8*float64(size)*float64(4*len(matrix)+8*size)); err != nil {
		return param.At("matrix", err)
	}
	return param.Finite.Check("upper", upper...)
}

func boundsOf(matrix [][]float64, upper []float64) Box {
	size := len(matrix[0])
	box := Box{slices.Repeat([]float64{math.Inf(-1)}, size), slices.Repeat([]float64{math.Inf(1)}, size)}
	nonzero := func(a float64) bool { return a != 0 }
	for i, row := range matrix {
		k := slices.IndexFunc(row, nonzero)
		switch {
		case k < 0 || slices.ContainsFunc(row[k+1:], nonzero):
		case row[k] > 0:
			box.Upper[k] = min(box.Upper[k], upper[i]/row[k])
		default:
			box.Lower[k] = max(box.Lower[k], upper[i]/row[k]+0) // adding 0 turns −0 into 0
		}
	}
	return box
}

// Size implements [Set].
func (p *Polytope) Size() int { return len(p.middle) }

// Rows returns a copy of the matrix and of its upper bounds.
func (p *Polytope) Rows() (matrix [][]float64, upper []float64) {
	return slices.Collect(slices.Chunk(slices.Clone(p.rows), p.Size())), slices.Clone(p.upper)
}

// Project implements [Set]. Bounds on single coordinates hold exactly, and the
// other rows to rounding, however the search for the nearest point fares.
func (p *Polytope) Project(x, y []float64) {
	switch {
	case !kernel.Finite(y):
		kernel.Fill(x, math.NaN())
		return
	case p.holds(y):
		p.bounds.Project(x, y)
		return
	}
	w := p.workspace()
	defer p.workspaces.Put(w)
	copy(w.nearest.Target, y)
	// From this far only the direction counts, and multipliers would overflow.
	if dense.Norm(y) > 1e280 && p.Diameter() < 1e200 {
		dense.Scale(w.nearest.Target, 0x1p-100)
	}
	w.Run(w.nearest)
	w.EnsureFeasible(p.middle)
	p.bounds.Project(x, w.X)
}

// holds reports whether x satisfies every row, to within the rounding of its terms.
func (p *Polytope) holds(x []float64) bool {
	for k, upper := range p.upper {
		row := p.rows[k*len(x):][:len(x)]
		excess := kernel.Dot(row, x) - upper
		if excess <= 0 {
			continue
		}
		for i, a := range row {
			excess -= 2 * dense.Epsilon * math.Abs(a*x[i])
		}
		if !(excess <= 0) {
			return false
		}
	}
	return true
}

// Gap implements [Set].
func (p *Polytope) Gap(v, x []float64) float64 {
	if !kernel.Finite(v) {
		return math.NaN()
	}
	w := p.workspace()
	defer p.workspaces.Put(w)
	copy(w.farthest.Direction, v)
	if w.Run(w.farthest) == activeset.Unbounded {
		return math.Inf(1)
	}
	kernel.Sub(w.X, w.X, x)
	return max(kernel.Dot(v, w.X), 0)
}

// workspace returns one whose solver stands in the middle. A warm start would make a
// result depend on the calls before it.
func (p *Polytope) workspace() *workspace {
	w, _ := p.workspaces.Get().(*workspace)
	w.Restart(p.middle)
	return w
}

// Middle implements [Set].
func (p *Polytope) Middle(x []float64) { copy(x, p.middle) }

// Diameter implements [Set]. It is that of the least box about the polytope or, past about
// 70 coordinates, of a box that may be a few times wider.
func (p *Polytope) Diameter() float64 { return p.extent.Diameter() }
