package activeset

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// AppendState appends all that the solver's later runs depend on, apart from its
// rows. The length depends only on the number of coordinates.
func (w *Solver) AppendState(b []byte) []byte {
	b = binary.LittleEndian.AppendUint64(b, uint64(w.updates))
	b = binary.LittleEndian.AppendUint64(b, uint64(len(w.active)))
	for j := range w.size {
		row := 0
		if j < len(w.active) {
			row = w.active[j]
		}
		b = binary.LittleEndian.AppendUint64(b, uint64(row))
	}
	for _, part := range [...][]float64{w.X, w.q, w.l} {
		for _, v := range part {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
		}
	}
	return b
}

var errState = errors.New("the projection's saved state is damaged or belongs to other limits")

// LoadState restores what AppendState wrote. An error changes nothing.
func (w *Solver) LoadState(b []byte) error {
	n := w.size
	counts, values := make([]uint64, 2+n), make([]float64, n+2*n*n)
	if len(b) != 8*(len(counts)+len(values)) {
		return errState
	}
	for i := range counts {
		counts[i] = binary.LittleEndian.Uint64(b[8*i:])
	}
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8*(len(counts)+i):]))
	}
	if counts[0] > math.MaxInt32 || counts[1] > uint64(n) || !kernel.Finite(values) {
		return errState
	}
	active := counts[2:][:counts[1]]
	if len(active) > 0 && slices.Max(active) >= uint64(len(w.upper)) {
		return errState
	}
	w.updates, w.active = int(counts[0]), w.active[:0]
	for _, row := range active {
		w.active = append(w.active, int(row))
	}
	for _, part := range [...][]float64{w.X, w.q, w.l} {
		values = values[copy(part, values):]
	}
	return nil
}
