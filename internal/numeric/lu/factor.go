package lu

import (
	"context"
	"errors"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/numeric/team"
)

// ErrSingular says that a matrix has no factors, or none without pivoting.
var ErrSingular = errors.New("the matrix is singular")

const (
	panel   = 64 // the border's columns that are eliminated together
	longRow = 8  // entries, from which the vector kernels pay
)

// A workspace serves the blocks of one part.
type workspace struct {
	position     []int32   // of each column in the row being made
	upper, lower []float64 // an update's sums
	x            []float64
	panel        []float64
}

func newWorkspace(size, border int) workspace {
	w := workspace{position: make([]int32, size)}
	dense.Allocate(dense.Of(&w.upper, size), dense.Of(&w.lower, size), dense.Of(&w.x, size), dense.Of(&w.panel, size*min(border, panel)))
	return w
}

// Factor factorises the matrix with these values. An infinite diagonal entry
// removes its equation, and holds its unknown at 0.
func (f *LU) Factor(ctx context.Context, crew *team.Team, values []float64) error {
	crew.Do(len(f.parts), func(k int) {
		p := &f.parts[k]
		clear(p.schur)
		for b := 0; b < len(p.blocks) && (b%64 != 0 || ctx.Err() == nil); b++ {
			p.blocks[b].factor(ctx, values, &p.workspace)
			p.blocks[b].complement(ctx, p.schur, len(f.border), p.panel)
		}
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s, n := f.schur.Matrix, len(f.border)
	clear(s)
	for _, p := range f.parts {
		kernel.Add(s, s, p.schur)
	}
	for _, l := range f.corner {
		s[int(l.outer)*n+int(l.inner)] += values[l.source]
	}
	if !f.schur.Factor() {
		return ErrSingular
	}
	return nil
}

func (b *block) split() (reciprocal, upper, lower []float64) {
	n, entries := b.size(), len(b.index)
	return b.factors[:n], b.factors[n : n+entries], b.factors[n+entries:]
}

// factor makes row k of U and column k of L together, from the earlier ones.
func (b *block) factor(ctx context.Context, values []float64, w *workspace) {
	for k, e := range b.source {
		if b.factors[k] = 0; e != none {
			b.factors[k] = values[e]
		}
	}
	for _, links := range [...][]link{b.right, b.below} {
		for k := range links {
			links[k].value = values[links[k].source]
		}
	}
	reciprocal, upper, lower := b.split()
	start, index, position := b.start, b.index, w.position
	for k, pivot := range reciprocal {
		if math.IsInf(pivot, 0) {
			reciprocal[k] = 0
			continue
		}
		lo, hi := start[k], start[k+1]
		if hi-lo > panel && ctx.Err() != nil {
			return
		}
		for e := lo; e < hi; e++ {
			position[index[e]] = e
		}
		terms := math.Abs(pivot)
		for _, u := range b.updates[b.firstUpdate[k]:b.firstUpdate[k+1]] {
			if u.entries > longRow && u.hi-u.lo > 1 {
				loss := b.applySupernode(u, w)
				pivot, terms = pivot-loss, terms+math.Abs(loss)
				continue
			}
			for r := u.lo; r < u.hi; r++ {
				end := start[r+1]
				first := end - u.entries
				down, across := lower[first]*reciprocal[r], upper[first]*reciprocal[r]
				loss := down * upper[first]
				pivot, terms = pivot-loss, terms+math.Abs(loss)
				for e := first + 1; e < end; e++ {
					at := position[index[e]]
					upper[at] -= down * upper[e]
					lower[at] -= across * lower[e]
				}
			}
		}
		// A pivot that has cancelled is noise, and must not be smaller than noise.
		reciprocal[k] = 1 / math.Copysign(max(math.Abs(pivot), 8*dense.Epsilon*terms), pivot)
	}
}

// applySupernode sums an update's rows with the vector kernels and scatters them
// once. It returns what the pivot loses.
func (b *block) applySupernode(u update, w *workspace) float64 {
	reciprocal, upper, lower := b.split()
	sumUpper, sumLower := w.upper[:u.entries], w.lower[:u.entries]
	clear(sumUpper)
	clear(sumLower)
	for r := u.lo; r < u.hi; r++ {
		if first := b.start[r+1] - u.entries; reciprocal[r] != 0 {
			kernel.Axpy(sumUpper, lower[first]*reciprocal[r], upper[first:])
			kernel.Axpy(sumLower, upper[first]*reciprocal[r], lower[first:])
		}
	}
	for e, column := range b.index[b.start[u.hi]-u.entries+1 : b.start[u.hi]] {
		at := w.position[column]
		upper[at] -= sumUpper[e+1]
		lower[at] -= sumLower[e+1]
	}
	return sumUpper[0]
}

// complement subtracts below·block⁻¹·right from the border's matrix, whose rows have
// the given length. It solves for a panel of columns at once, so that each entry of the
// factors costs one vector operation.
func (b *block) complement(ctx context.Context, schur []float64, stride int, room []float64) {
	reciprocal, upper, lower := b.split()
	for first := 0; first < len(b.columns) && (first == 0 || ctx.Err() == nil); first += panel {
		width := min(panel, len(b.columns)-first)
		x := room[:b.size()*width]
		clear(x)
		for _, l := range b.right {
			if column := int(l.local) - first; 0 <= column && column < width {
				x[int(l.inner)*width+column] = l.value
			}
		}
		row := func(k int32) []float64 { return x[int(k)*width:][:width] }
		for k := range int32(len(reciprocal)) {
			for e := b.start[k]; e < b.start[k+1] && reciprocal[k] != 0; e++ {
				kernel.Axpy(row(b.index[e]), -lower[e]*reciprocal[k], row(k))
			}
		}
		// The rows stay multiplied by their pivots.
		for k := int32(len(reciprocal)) - 1; k >= 0; k-- {
			for e := b.start[k]; e < b.start[k+1] && reciprocal[k] != 0; e++ {
				kernel.Axpy(row(k), -upper[e]*reciprocal[b.index[e]], row(b.index[e]))
			}
		}
		solved := sparse.Vector{Index: b.columns[first : first+width]}
		for _, l := range b.below {
			if scale := l.value * reciprocal[l.inner]; scale != 0 {
				solved.Values = row(l.inner)
				solved.AddTo(schur[int(l.outer)*stride:], 0, -scale)
			}
		}
	}
}

// Solve replaces x by A⁻¹x, or by A⁻ᵀx if transposed. Where A was singular the
// result may not be finite.
func (f *LU) Solve(crew *team.Team, x []float64, transposed bool) {
	if len(f.border) > 0 {
		crew.Do(len(f.parts), func(k int) {
			p := &f.parts[k]
			clear(p.sum)
			for b := range p.blocks {
				p.blocks[b].reduce(p.sum, x, p.x, transposed)
			}
		})
		for k, i := range f.border {
			f.x[k] = x[i]
		}
		for _, p := range f.parts {
			kernel.Sub(f.x, f.x, p.sum)
		}
		f.schur.Solve(f.x, transposed)
		for k, i := range f.border {
			x[i] = f.x[k]
		}
	}
	crew.Do(len(f.parts), func(k int) {
		p := &f.parts[k]
		for b := range p.blocks {
			p.blocks[b].finish(x, f.x, p.x, transposed)
		}
	})
}

// reduce adds to sum what the block's part of x contributes to the border's equations.
func (b *block) reduce(sum, x, local []float64, transposed bool) {
	links := b.below
	if transposed {
		links = b.right
	}
	for k, i := range b.unknowns {
		local[k] = x[i]
	}
	b.substitute(local, transposed)
	for _, l := range links {
		sum[l.outer] += l.value * local[l.inner]
	}
}

// finish solves for the block's part of x, given the border's.
func (b *block) finish(x, border, local []float64, transposed bool) {
	links := b.right
	if transposed {
		links = b.below
	}
	for k, i := range b.unknowns {
		local[k] = x[i]
	}
	for _, l := range links {
		local[l.inner] -= l.value * border[l.outer]
	}
	b.substitute(local, transposed)
	for k, i := range b.unknowns {
		x[i] = local[k]
	}
}

// substitute solves with the block's own factors, in place.
func (b *block) substitute(x []float64, transposed bool) {
	reciprocal, upper, lower := b.split()
	if transposed {
		upper, lower = lower, upper
	}
	start, index := b.start[:len(reciprocal)+1], b.index
	upper, lower, x = upper[:len(index)], lower[:len(index)], x[:len(reciprocal)]
	for k, r := range reciprocal {
		scaled := x[k] * r
		for e := start[k]; e < start[k+1]; e++ {
			x[index[e]] -= lower[e] * scaled
		}
	}
	for rest := len(reciprocal); rest > 0; rest-- {
		k := rest - 1
		sum := x[k]
		for e := start[k+1] - 1; e >= start[k]; e-- {
			sum -= upper[e] * x[index[e]]
		}
		x[k] = sum * reciprocal[k]
	}
}
