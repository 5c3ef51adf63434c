// Package lu solves sparse linear systems by LU factorisation.
//
// It is made for the systems of games, in which many small blocks meet through a
// few long rows and columns. Those are set aside as a border. What is left falls into
// independent blocks, each ordered by minimum degree and factorised by supernodes, in
// parallel. The border's Schur complement is dense, and is formed without storing the
// fill that the border would cause. Threads change no bit of a result.
//
// Only the border, which is all of a small matrix, has pivoting. So a matrix should
// be regularised to a strong diagonal, as a quasi-definite one is, and a solution
// that must be accurate should be refined.
package lu

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// ErrFill says that a factorisation would take more work than was allowed.
var ErrFill = errors.New("the factors of the matrix are too dense")

const (
	task       = "factorising the equations"
	maxEntries = 1 << 30

	smallMatrix = 48   // unknowns, up to which all are in the border
	smallBlock  = 80   // unknowns, below which a block takes in the next
	smallPart   = 1024 // unknowns, below which a part is not worth a thread
	mostParts   = 32
)

// An LU holds the factors of one matrix after another, all of one pattern. It
// serves one goroutine.
type LU struct {
	parts  []part
	border []int32 // its unknowns
	corner []link  // the entries that lie within the border
	schur  *dense.LU
	x      []float64 // the border's part of a solution
}

// A part is the blocks that one thread takes at a time. The division into parts
// depends on the matrix alone, and sums are taken part by part.
type part struct {
	blocks     []block
	schur, sum []float64 // its terms of the border's matrix, and of its right side
	workspace
}

// A block is a set of unknowns that meets others only through the border.
type block struct {
	*shape
	unknowns []int32 // in the order of elimination

	// The factors are the pivots' reciprocals, the rows of U and the columns of L,
	// neither divided by its pivot. Source has the entry of the matrix that each
	// begins as, or none.
	factors []float64
	source  []int32

	right, below []link  // the entries in the border's columns, and in its rows
	columns      []int32 // the border's columns that have entries here
}

// A link is an entry of the matrix in a row or a column of the border.
type link struct {
	inner, outer int32 // its places in the block, and in the border
	source       int32
	local        int32 // the place of outer among the block's columns
	value        float64
}

// Analyze prepares to factorise square matrices with the pattern of m. It fails with
// [ErrFill] if each factorisation would take more multiplications than the limit.
func Analyze(ctx context.Context, crew *team.Team, m *sparse.Matrix, limit float64) (*LU, error) {
	n := m.Rows()
	if err := memory.Check(task, 200*float64(n)+48*float64(len(m.Index))); err != nil {
		return nil, err
	}
	a := &analysis{Matrix: m, limit: limit, local: make([]int32, n), blockOf: make([]int32, n)}
	f := &LU{border: borderOf(m)}
	k := len(f.border)
	a.divide(f.border)

	count := max(min(n/smallPart, mostParts, len(m.Index)/max(k*k/4, 1)), 1)
	if err := memory.Check(task, 8*float64(count+1)*float64(k*k)); err != nil {
		return nil, err
	}
	f.schur, f.x = dense.NewLU(k), make([]float64, k)
	for lo, hi, taken := 0, 0, 0; hi < len(a.blocks); {
		taken, hi = taken+len(a.blocks[hi].unknowns), hi+1
		if taken*count >= (len(f.parts)+1)*(n-k) {
			f.parts, lo = append(f.parts, part{blocks: a.blocks[lo:hi], schur: make([]float64, k*k), sum: make([]float64, k)}), hi
		}
	}
	f.corner = a.linkBorder(f.border)
	errs := make([]error, len(f.parts))
	crew.Do(len(f.parts), func(p int) { errs[p] = a.prepare(ctx, &f.parts[p], k) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return f, nil
}

// borderOf returns the unknowns whose row or column is far longer than most, as many
// of the longest as a dense factorisation can afford.
func borderOf(m *sparse.Matrix) []int32 {
	n := m.Rows()
	length := make([]int, n)
	for _, j := range m.Index {
		length[j]++
	}
	for i := range length {
		length[i] = max(length[i], m.Start[i+1]-m.Start[i])
	}
	long := max(8*len(m.Index)/max(n, 1), smallMatrix)
	if n <= smallMatrix {
		long = -1
	}
	for ; ; long *= 2 {
		var border []int32
		for i, l := range length {
			if l > long {
				border = append(border, int32(i))
			}
		}
		if k := float64(len(border)); k <= smallMatrix || k*k*k <= 400*float64(len(m.Index)) {
			return border
		}
	}
}

// An analysis is the work of [Analyze].
type analysis struct {
	*sparse.Matrix
	limit   float64
	blocks  []block
	blockOf []int32 // none for the border
	local   []int32 // each unknown's place in its block, before ordering, or in the border
}

// divide finds the blocks: the components that are left without the border, small
// ones joined.
func (a *analysis) divide(border []int32) {
	for k, i := range border {
		a.blockOf[i], a.local[i] = none, int32(k)
	}
	root := a.components()
	size := make([]int32, len(root))
	for i, r := range root {
		if a.blockOf[i] != none {
			size[r]++
		}
	}
	var sizes []int32
	for i, r := range root {
		switch last := len(sizes) - 1; {
		case a.blockOf[i] == none:
		case int(r) != i:
			a.blockOf[i] = a.blockOf[r]
		case last >= 0 && sizes[last] < smallBlock:
			a.blockOf[i], sizes[last] = int32(last), sizes[last]+size[i]
		default:
			a.blockOf[i], sizes = int32(last+1), append(sizes, size[i])
		}
	}
	a.blocks = make([]block, len(sizes))
	room := size // no longer needed
	for b, n := range sizes {
		a.blocks[b].unknowns, room = room[:0:n], room[n:]
	}
	for i, b := range a.blockOf {
		if b != none {
			a.local[i] = int32(len(a.blocks[b].unknowns))
			a.blocks[b].unknowns = append(a.blocks[b].unknowns, int32(i))
		}
	}
}

// components returns the first unknown of the component of each.
func (a *analysis) components() []int32 {
	sets := sparse.NewPartition(a.Rows())
	for i := range sets {
		if a.blockOf[i] == none {
			continue
		}
		for _, j := range a.Index[a.Start[i]:a.Start[i+1]] {
			if a.blockOf[j] != none {
				sets.Join(int32(i), j)
			}
		}
	}
	for i := range sets {
		sets[i] = sets.First(int32(i))
	}
	return sets
}

// linkBorder hands the entries of the border's rows to the blocks, and returns the rest.
func (a *analysis) linkBorder(border []int32) (corner []link) {
	counts, total := make([]int, len(a.blocks)), 0
	for _, i := range border {
		for _, j := range a.Index[a.Start[i]:a.Start[i+1]] {
			if b := a.blockOf[j]; b != none {
				counts[b]++
				total++
			}
		}
	}
	room := make([]link, total)
	for b, n := range counts {
		a.blocks[b].below, room = room[:0:n], room[n:]
	}
	for k, i := range border {
		for e := a.Start[i]; e < a.Start[i+1]; e++ {
			j := a.Index[e]
			l := link{inner: a.local[j], outer: int32(k), source: int32(e)}
			if b := a.blockOf[j]; b != none {
				a.blocks[b].below = append(a.blocks[b].below, l)
			} else {
				corner = append(corner, l)
			}
		}
	}
	return corner
}

// prepare orders the blocks of a part, and makes room for their factors.
func (a *analysis) prepare(ctx context.Context, p *part, border int) (err error) {
	var (
		g, previous               graph
		s                         *shape
		numbers, largest, longest int
		work                      float64
	)
	for k := range p.blocks {
		b := &p.blocks[k]
		if a.pattern(&g, b.unknowns); !g.equal(&previous) {
			if s, err = newShape(ctx, symmetric(&g), a.limit-work); err != nil {
				return err
			}
			g, previous = previous, g
		}
		b.shape, numbers, largest, work = s, numbers+s.size()+2*len(s.index), max(largest, s.size()), work+s.work
		longest = max(longest, s.longest)
	}
	if err := memory.Check(task, 12*float64(numbers)+8*float64(largest*min(border, panel))); err != nil {
		return err
	}
	p.workspace = newWorkspace(largest, longest, border)
	factors, source := make([]float64, numbers), slices.Repeat([]int32{none}, numbers)
	columnAt, scratch := make([]int32, border), make([]int32, largest)
	for k := range p.blocks {
		b := &p.blocks[k]
		n := b.size() + 2*len(b.index)
		b.factors, b.source, factors, source = factors[:n], source[:n], factors[n:], source[n:]
		a.place(b, scratch)
		b.listColumns(columnAt)
	}
	return nil
}

// pattern writes to g the entries among some unknowns, apart from the diagonal.
func (a *analysis) pattern(g *graph, unknowns []int32) {
	g.start, g.edges = append(g.start[:0], 0), g.edges[:0]
	for _, i := range unknowns {
		for _, j := range a.Index[a.Start[i]:a.Start[i+1]] {
			if j != i && a.blockOf[j] != none {
				g.edges = append(g.edges, a.local[j])
			}
		}
		g.start = append(g.start, len(g.edges))
	}
}

// symmetric returns the union of a pattern and its transpose.
func symmetric(g *graph) *graph {
	rows := make([]int32, 0, 2*len(g.edges))
	for i := range int32(g.nodes()) {
		for range g.neighbours(i) {
			rows = append(rows, i)
		}
	}
	m, _ := sparse.Assemble(g.nodes(), g.nodes(), append(rows, g.edges...), slices.Concat(g.edges, rows))
	return &graph{m.Start, m.Index}
}

// place finds where each entry of a block's rows goes, and puts its unknowns in order.
func (a *analysis) place(b *block, scratch []int32) {
	n, entries := int32(b.size()), int32(len(b.index))
	b.right = make([]link, 0, len(b.below))
	for k, i := range b.unknowns {
		row := b.place[k]
		scratch[row] = i
		for e := a.Start[i]; e < a.Start[i+1]; e++ {
			j := a.Index[e]
			if a.blockOf[j] == none {
				b.right = append(b.right, link{inner: row, outer: a.local[j], source: int32(e)})
				continue
			}
			column := b.place[a.local[j]]
			lo := min(row, column)
			at, _ := slices.BinarySearch(b.row(lo), max(row, column))
			switch at := n + b.start[lo] + int32(at); {
			case column == row:
				b.source[row] = int32(e)
			case column > row:
				b.source[at] = int32(e)
			default:
				b.source[at+entries] = int32(e)
			}
		}
	}
	copy(b.unknowns, scratch)
	for k := range b.below {
		b.below[k].inner = b.place[b.below[k].inner]
	}
}

// listColumns finds the border's columns that reach the block. The scratch, which
// has a zero for each, is left so.
func (b *block) listColumns(at []int32) {
	b.columns = make([]int32, 0, min(len(b.right), len(at)))
	for _, l := range b.right {
		if at[l.outer] == 0 {
			at[l.outer], b.columns = 1, append(b.columns, l.outer)
		}
	}
	slices.Sort(b.columns)
	for k, column := range b.columns {
		at[column] = int32(k)
	}
	for k := range b.right {
		b.right[k].local = at[b.right[k].outer]
	}
	for _, column := range b.columns {
		at[column] = 0
	}
}
