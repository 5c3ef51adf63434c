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

	firstUpdate []int32 // row k needs updates[firstUpdate[k]:firstUpdate[k+1]]
	updates     []update
	work        float64 // multiplications in one factorisation
}

// An update is a run of earlier rows, a supernode, whose last entries lie in the
// same columns. The first of those columns is the diagonal of the row that they change.
type update struct{ lo, hi, entries int32 }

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

	entries := 0.0
	if err := s.eachEntry(ctx, g, parent, func(row, _ int32) { s.start[row+1]++; entries++ }); err != nil {
		return nil, err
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

	s.firstUpdate = make([]int32, n+1)
	s.eachUpdate(parent, func(row int32, _ update) { s.firstUpdate[row+1]++ })
	for k := range n {
		s.firstUpdate[k+1] += s.firstUpdate[k]
	}
	s.updates = make([]update, s.firstUpdate[n])
	copy(next, s.firstUpdate)
	s.eachUpdate(parent, func(row int32, u update) { s.updates[next[row]] = u; next[row]++ })
	return s, nil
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

// eachUpdate visits the updates of all rows, supernode by supernode.
func (s *shape) eachUpdate(parent []int32, visit func(row int32, u update)) {
	for lo, k := int32(0), int32(0); int(k) < s.size(); k++ {
		row := s.row(k)
		if parent[k] == k+1 && len(row) == len(s.row(k+1))+1 {
			visit(k+1, update{lo, k + 1, int32(len(row))})
			continue
		}
		if int(k)+1 < s.size() && slices.Equal(row, s.row(k+1)) {
			continue // like rows that do not meet
		}
		for e, column := range row {
			visit(column, update{lo, k + 1, int32(len(row) - e)})
		}
		lo = k + 1
	}
}
