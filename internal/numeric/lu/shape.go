package lu

import (
	"context"
	"slices"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// A shape is the pattern of a block's factors. Row k of U and column k of L have
// the same one. Like players have like blocks, which share a shape.
type shape struct {
	order []int32 // the block's unknowns, as they are eliminated
	place []int32 // its inverse
	start []int32 // row k is entries start[k] to start[k+1] − 1
	index []int32 // each entry's column, ascending and past the diagonal

	supernodes []supernode
	longest    int     // of their rows, beyond them
	work       float64 // multiplications in one factorisation
}

// A supernode is a run of rows that have the same columns beyond it, and many of them.
type supernode struct{ lo, hi int32 }

// bytesPerEntry is what an entry of a shape takes in a block: its column, and for
// each of L and U a value and its source.
const bytesPerEntry = 4 + 2*(8+4)

func newShape(ctx context.Context, g *graph, limit float64) (*shape, error) {
	order, err := minimumDegree(ctx, g, limit)
	if err != nil {
		return nil, err
	}
	order, parent := postorder(g, order)
	if len(order) <= 2*smallBlock && len(g.edges) <= longRow*len(order) {
		order, parent = interleave(order, parent)
	}
	n := len(order)
	s := &shape{order: order, place: inverse(order), start: make([]int32, n+1)}

	if err := s.eachEntry(ctx, g, parent, func(row, _ int32) { s.start[row+1]++ }); err != nil {
		return nil, err
	}
	padded, entries := pad(s.start[1:], parent), 0.0
	for _, length := range s.start {
		entries += float64(length)
	}
	if entries > maxEntries {
		return nil, ErrFill
	}
	if err := memory.Check(task, bytesPerEntry*entries); err != nil {
		return nil, err
	}
	for k := range n {
		s.work += float64(s.start[k+1]) * float64(s.start[k+1])
		s.start[k+1] += s.start[k]
	}
	s.index = make([]int32, s.start[n])
	next := slices.Clone(s.start)
	if err := s.eachEntry(ctx, g, parent, func(row, column int32) { s.index[next[row]] = column; next[row]++ }); err != nil {
		return nil, err
	}

	for _, k := range padded {
		s.row(k)[0] = k + 1
		copy(s.row(k)[1:], s.row(k+1))
	}
	s.findSupernodes(parent)
	return s, nil
}

// pad lengthens each row that has most of the next one's columns to have them all, which joins the
// two in a supernode. Vector loops repay the zeros. It returns those rows, the last first.
func pad(lengths, parent []int32) (padded []int32) {
	for k := int32(len(lengths)) - 2; k >= 0; k-- {
		if full := lengths[k+1] + 1; parent[k] == k+1 && lengths[k] > longRow && 5*lengths[k] >= 4*full {
			lengths[k], padded = full, append(padded, k)
		}
	}
	return padded
}

func (s *shape) size() int { return len(s.order) }

func (s *shape) row(k int32) []int32 { return s.index[s.start[k]:s.start[k+1]] }

// eachEntry visits the entries of U, column by column. Those of a column lie on the
// paths up the elimination tree from the matrix's own.
func (s *shape) eachEntry(ctx context.Context, g *graph, parent []int32, visit func(row, column int32)) error {
	seen := slices.Repeat([]int32{none}, s.size())
	for k, i := range s.order {
		if k%256 == 255 && ctx.Err() != nil {
			return ctx.Err()
		}
		column := int32(k)
		for _, j := range g.neighbours(i) {
			for row := s.place[j]; row < column && seen[row] != column; row = parent[row] {
				seen[row] = column
				visit(row, column)
			}
		}
	}
	return nil
}

// findSupernodes joins each row to the next, if it has that and its columns or only its columns.
func (s *shape) findSupernodes(parent []int32) {
	for lo, k := int32(0), int32(0); int(k) < s.size(); k++ {
		row := s.row(k)
		if int(k)+1 < s.size() && k+1-lo < mostRows && (parent[k] == k+1 && len(row) == len(s.row(k+1))+1 || slices.Equal(row, s.row(k+1))) {
			continue
		}
		if k > lo && len(row) > longRow {
			s.supernodes, s.longest = append(s.supernodes, supernode{lo, k + 1}), max(s.longest, len(row))
		}
		lo = k + 1
	}
}
