package lu

import (
	"context"
	"errors"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/numeric/team"
)

// ErrSingular says that a matrix has no factors, or none without pivoting.
var ErrSingular = errors.New("the matrix is singular")

const (
	panel    = 64 // columns that are eliminated together
	mostRows = 32 // of a supernode
	longRow  = 8  // entries, from which the vector kernels pay
)

// A workspace serves the blocks of one part.
type workspace struct {
	x       []float64
	terms   []float64 // the total size of what makes up each pivot
	fromEnd []int32   // see [block.subtract]
	solved  []float64 // a panel of the border's columns

	// For a supernode: its multipliers, a panel of its rows of U and columns of L, and one product with each.
	down, across, rows, columns, row, column []float64
}

// newWorkspace has room for blocks of a size, and for supernodes whose rows have a length.
func newWorkspace(size, length, border int) (w workspace) {
	width := min(length, panel)
	w.fromEnd = make([]int32, size)
	dense.Allocate(dense.Of(&w.x, size), dense.Of(&w.terms, size), dense.Of(&w.solved, size*min(border, panel)),
		dense.Of(&w.down, length*mostRows), dense.Of(&w.across, length*mostRows),
		dense.Of(&w.rows, width*mostRows), dense.Of(&w.columns, width*mostRows), dense.Of(&w.row, width), dense.Of(&w.column, width))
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
			p.blocks[b].complement(ctx, p.schur, len(f.border), p.solved)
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
