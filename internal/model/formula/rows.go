package formula

import (
	"sync"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// A systemRow is a multiple of one of the excesses, and of a row of the Jacobian of
// the distinct ones.
type systemRow struct {
	excess, slopes  int32
	sign, slopeSign float32
}

// A rowFunction is the code for a system's rows.
type rowFunction struct {
	program  *Program
	jacobian *Jacobian
	rows     []systemRow
	windows  sparse.Windows // of the Jacobian's rows, or nil to write all their slopes out
}

// ownWindows returns, for each row of the Jacobian, the coordinates of whoever pays its
// price. It returns nil unless the rivals' slopes would take most of the memory, and much.
func ownWindows(s *constraint.System, rows []systemRow, jacobian *sparse.Aggregated) sparse.Windows {
	const much = 1 << 16
	all := jacobian.FlatEntries(nil)
	if s.Owners == nil || all < much {
		return nil
	}
	players := map[int32]sparse.Window{}
	for j, player := range s.Players {
		w, seen := players[player]
		if !seen {
			w.Lo = j
		}
		players[player] = sparse.Window{Lo: w.Lo, Hi: j + 1}
	}
	windows := make(sparse.Windows, jacobian.Rows())
	for k, owner := range s.Owners {
		if windows[rows[k].slopes] = sparse.Window(owner); owner.Hi-owner.Lo < len(s.Players) {
			windows[rows[k].slopes] = players[s.Players[owner.Lo]]
		}
	}
	if all < 8*jacobian.FlatEntries(windows) {
		return nil
	}
	return windows
}

// define gives s, which has its bounds, the rows' pattern and function. They are
// computed at points like the given one, whose profile is zero.
func (f rowFunction) define(s *constraint.System, origin Point) {
	type workspace struct {
		excess []float64
		slopes func(Point) *sparse.Aggregated
		flat   func() sparse.Matrix // of the last slopes
	}
	pool := sync.Pool{New: func() any {
		slopes := f.jacobian.Evaluator(nil)
		return &workspace{make([]float64, f.program.Size()), slopes, slopes(origin).Flattener(f.windows)}
	}}
	s.Nonlinear = func(value, slopes, x []float64) {
		w, at := pool.Get().(*workspace), origin
		defer pool.Put(w)
		at.Profile = x
		f.program.Run(w.excess, at)
		for k, r := range f.rows {
			value[k] = float64(r.sign)*w.excess[r.excess] + s.Upper[k]
		}
		w.slopes(at)
		f.fill(slopes, w.flat())
	}
	w := pool.Get().(*workspace)
	f.lay(&s.Jacobian, w.flat())
	pool.Put(w)
	if f.windows == nil {
		return
	}
	s.Whole = func() func([]float64) *sparse.Aggregated {
		evaluate, at := f.jacobian.Evaluator(nil), origin
		distinct := evaluate(at)
		whole := &sparse.Aggregated{Direct: sparse.Matrix{Columns: distinct.Direct.Columns}, Aggregates: distinct.Aggregates}
		f.lay(&whole.Direct, distinct.Direct)
		return func(x []float64) *sparse.Aggregated {
			at.Profile = x
			f.fill(whole.Direct.Values, evaluate(at).Direct)
			return whole
		}
	}
}

// lay appends the system's rows to dst, given the distinct ones.
func (f rowFunction) lay(dst *sparse.Matrix, distinct sparse.Matrix) {
	for _, r := range f.rows {
		dst.Append(distinct.Row(int(r.slopes)))
	}
	f.fill(dst.Values, distinct)
}

// fill writes the entries of the system's rows, given the distinct ones.
func (f rowFunction) fill(entries []float64, distinct sparse.Matrix) {
	for _, r := range f.rows {
		_, row := distinct.Row(int(r.slopes))
		kernel.Affine(entries[:len(row)], float64(r.slopeSign), row, 0)
		entries = entries[len(row):]
	}
}
