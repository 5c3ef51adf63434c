package lu

import (
	"context"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// factor eliminates the block's unknowns in order. Each supernode takes its terms from the
// later rows as soon as it is done.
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
	pivots, _, _ := b.split()
	kernel.Abs(w.terms[:len(pivots)], pivots)
	k := int32(0)
	for _, s := range b.supernodes {
		b.eliminate(k, s.lo, 0, w)
		b.eliminate(s.lo, s.hi, int32(len(b.row(s.hi-1))), w)
		if b.eliminateTogether(s, w); ctx.Err() != nil {
			return
		}
		k = s.hi
	}
	b.eliminate(k, int32(len(pivots)), 0, w)
}

// eliminate turns the pivots from lo up to hi into their reciprocals, one by one. It updates the
// rows that each reaches, but for the last so many.
func (b *block) eliminate(lo, hi, spared int32, w *workspace) {
	pivots, upper, lower := b.split()
	terms := w.terms
	for k := lo; k < hi; k++ {
		if math.IsInf(pivots[k], 0) {
			pivots[k] = 0
			continue
		}
		// A pivot that has cancelled is noise, and must not be smaller than noise.
		if noise := 8 * dense.Epsilon * terms[k]; math.Abs(pivots[k]) < noise {
			pivots[k] = math.Copysign(noise, pivots[k])
		}
		reciprocal, end := 1/pivots[k], b.start[k+1]
		pivots[k] = reciprocal
		for e := b.start[k]; e < end-spared; e++ {
			i, down, across := b.index[e], lower[e]*reciprocal, upper[e]*reciprocal
			loss := down * upper[e]
			if pivots[i], terms[i] = pivots[i]-loss, terms[i]+math.Abs(loss); e+1 < end {
				b.subtract(i, b.index[e+1:end], w.fromEnd, down, upper[e+1:], across, lower[e+1:])
			}
		}
	}
}

// subtract takes multiples of two vectors from row i of U and column i of L, at some of their places.
// It looks for each first as far from the row's end as it last was, since like rows come together.
func (b *block) subtract(i int32, places, fromEnd []int32, down float64, row []float64, across float64, column []float64) {
	_, upper, lower := b.split()
	index, lo := b.row(i), b.start[i]
	upper, lower, row, column = upper[lo:][:len(index)], lower[lo:][:len(index)], row[:len(places)], column[:len(places)]
	next := 0
	for k, place := range places {
		at := len(index) - int(fromEnd[place])
		if uint(at) >= uint(len(index)) || index[at] != place {
			if at = next; index[at] != place {
				skipped, _ := slices.BinarySearch(index[at:], place)
				at += skipped
			}
			fromEnd[place] = int32(len(index) - at)
		}
		if end := at + len(places); k == 0 && len(places) > longRow && index[end-1] == places[len(places)-1] { // so none is skipped
			kernel.Axpy(upper[at:end], -down, row)
			kernel.Axpy(lower[at:end], -across, column)
			return
		}
		upper[at] -= down * row[k]
		lower[at] -= across * column[k]
		next = at + 1
	}
}

// eliminateTogether updates the rows beyond a supernode. That is a product of matrices, which it
// takes a panel of columns at a time, so that they stay in the cache.
func (b *block) eliminateTogether(s supernode, w *workspace) {
	pivots, upper, lower := b.split()
	places, height := b.row(s.hi-1), int(s.hi-s.lo)
	// shared returns where the entries at those places begin, in the supernode's row r.
	shared := func(r int) int { return int(b.start[int(s.lo)+r+1]) - len(places) }
	for r, reciprocal := range pivots[s.lo:s.hi] {
		row, column := upper[shared(r):], lower[shared(r):]
		for k := range places {
			w.down[k*height+r], w.across[k*height+r] = column[k]*reciprocal, row[k]*reciprocal
		}
	}
	for first := 0; first < len(places); first += panel {
		width := min(panel, len(places)-first)
		for r := range height {
			copy(dense.Row(w.rows, r, width), upper[shared(r)+first:])
			copy(dense.Row(w.columns, r, width), lower[shared(r)+first:])
		}
		row, column := w.row[:width], w.column[:width]
		for k, i := range places[:first+width] {
			kernel.VecMat(row, dense.Row(w.down, k, height), w.rows)
			kernel.VecMat(column, dense.Row(w.across, k, height), w.columns)
			past := max(k+1-first, 0) // the diagonal
			if past > 0 {
				pivots[i], w.terms[i] = pivots[i]-row[past-1], w.terms[i]+math.Abs(row[past-1])
			}
			b.subtract(i, places[first+past:first+width], w.fromEnd, 1, row[past:], 1, column[past:])
		}
	}
}
