// Package activeset minimises convex functions over a polyhedron by the primal
// active-set method.
//
// A [Solver] stands at a point of the polyhedron and holds some rows tight; they
// span its face. An [Objective] names the best point of that face. The solver heads there,
// takes on the first row in its way, and lets go of a row that holds it back.
// Every point on the way is feasible, and the next run starts where this one ended.
package activeset

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
)

// An Objective is a convex function that can be minimised over a face.
type Objective interface {
	// Descend writes a move from x along the face, whose directions are the
	// orthonormal rows of free. The best point lies length such moves away.
	Descend(step, x, free []float64) (length float64)
	// Gradient writes the gradient at x, the point that Descend last named.
	Gradient(g, x []float64)
}

// An Outcome says why a run ended.
type Outcome int

// The outcomes of [Solver.Run].
const (
	Optimal   Outcome = iota
	Unbounded         // the objective improves without end
	Stalled           // rounding kept the solver from ending; its point is feasible
)

// A Solver moves within {x : rows·x ≤ upper}. After [New] it allocates nothing.
type Solver struct {
	X []float64 // the current point
	// Done, once it is closed, makes all work end at once, with results that mean nothing.
	Done <-chan struct{}

	rows, upper []float64 // each row has length 1 or 0
	face
	room        []float64 // upper − rows·X; infinite for the rows in active and implied
	implied     []int     // tight rows that depend on the active ones
	multipliers []float64 // of the active rows

	rate, step, gradient []float64
}

// New returns a solver at the origin of size coordinates, with rows that bar nothing yet.
func New(rows, size int) *Solver {
	w := &Solver{
		X: make([]float64, size), rows: make([]float64, rows*size), upper: make([]float64, rows),
		face: newFace(size), room: make([]float64, rows), implied: make([]int, 0, rows), multipliers: make([]float64, size),
		rate: make([]float64, rows), step: make([]float64, size), gradient: make([]float64, size),
	}
	return w
}

// Over returns a solver over {x : rows·x ≤ upper} that stands at its point start.
func Over(rows, upper, start []float64) *Solver {
	w := New(len(upper), len(start))
	for k, bound := range upper {
		w.SetRow(k, rows[k*len(start):][:len(start)], bound)
	}
	w.Restart(start)
	return w
}

// Fork returns a solver at the origin that shares the rows of w.
func (w *Solver) Fork() *Solver {
	fork := New(len(w.upper), w.size)
	fork.rows, fork.upper = w.rows, w.upper
	return fork
}

// SetRow makes row k say a·x ≤ upper. Call [Solver.Restart] before the next run.
func (w *Solver) SetRow(k int, a []float64, upper float64) {
	row, _ := w.Row(k)
	norm := dense.Norm(a)
	if norm < 0x1p-1000 {
		clear(row)
		w.upper[k] = math.Inf(1)
		return
	}
	kernel.Affine(row, 1/norm, a, 0)
	w.upper[k] = upper / norm
}

// Row returns row k, scaled to length 1.
func (w *Solver) Row(k int) (a []float64, upper float64) {
	return w.rows[k*w.size:][:w.size], w.upper[k]
}

// Restart lets go of all rows and moves to x, a point of the polyhedron.
func (w *Solver) Restart(x []float64) {
	copy(w.X, x)
	w.reset()
}

// Active returns the rows that are held tight and, after an optimal run, their
// multipliers: the gradient is −Σ multiplier·row, with rows as [Solver.Row] gives them.
func (w *Solver) Active() (rows []int, multipliers []float64) {
	return w.active, w.multipliers[:len(w.active)]
}

// Run moves to the point of the polyhedron at which the objective is least.
func (w *Solver) Run(objective Objective) Outcome {
	// A point carries the rounding errors of the largest point on the way to it,
	// so a run that ends much nearer the origin is repeated from there.
	for pass := 0; ; pass++ {
		w.remeasure()
		outcome, farthest := w.descend(objective)
		if outcome != Optimal || pass == 2 || 8*dense.Norm(w.X) >= farthest {
			return outcome
		}
	}
}

// EnsureFeasible makes sure of the solver's point. If that breaks a row by more than
// rounding, the solver restarts where the line to it from inside, a point of the
// polyhedron, leaves the polyhedron.
func (w *Solver) EnsureFeasible(inside []float64) {
	length := dense.Norm(w.X)
	if !(length <= math.MaxFloat64) {
		w.Restart(inside)
		return
	}
	w.measure(w.room, w.X)
	allowance := flat * length
	if !slices.ContainsFunc(w.room, func(room float64) bool { return room < -allowance }) {
		return
	}
	// The rows of a flat polyhedron may contradict each other by rounding.
	spare := w.rate
	w.measure(spare, inside)
	allowance += dense.Epsilon*dense.Epsilon*dense.Norm(inside) - 2*min(slices.Min(spare), 0)
	share := 1.0
	for k, room := range w.room {
		if room < -allowance {
			share = min(share, max(spare[k], 0)/(spare[k]-room))
		}
	}
	if share < 1 {
		dense.Scale(w.X, share)
		kernel.Axpy(w.X, 1-share, inside)
		w.reset()
	}
}

// remeasure takes the room of every row afresh, and undoes what rounding has
// done to the point and the face.
func (w *Solver) remeasure() {
	if w.updates > 1000*w.size {
		w.refactor(w.rows)
	}
	w.measure(w.room, w.X)
	noise := 4 * dense.Epsilon * dense.Norm(w.X)
	for k, room := range w.room {
		if room < -16*noise && !slices.Contains(w.active, k) {
			row, _ := w.Row(k)
			w.add(k, row)
		}
	}
	misses := w.multipliers[:len(w.active)]
	for j, k := range w.active {
		misses[j] = w.room[k]
	}
	if w.correct(w.X, misses, noise) {
		w.measure(w.room, w.X)
	}
	w.implied = w.implied[:0]
	for _, k := range w.active {
		w.room[k] = math.Inf(1)
	}
}

// measure writes the room that each row leaves at x.
func (w *Solver) measure(room, x []float64) {
	kernel.MatVec(room, w.rows, x)
	kernel.Sub(room, w.upper, room)
}

func (w *Solver) descend(objective Objective) (outcome Outcome, farthest float64) {
	farthest = dense.Norm(w.X)
	patience := 20 + 2*(len(w.upper)+w.size)
	dropped := -1
	for turn := 0; turn < 10*patience && !w.stopped(); turn++ {
		length := objective.Descend(w.step, w.X, w.free())
		// Bland's rule, always the first candidate, is slow but cannot cycle.
		bland := turn > 4*patience
		blocker, length := w.advance(length, farthest, bland)
		if math.IsInf(length, 1) {
			return Unbounded, farthest
		}
		farthest = max(farthest, dense.Norm(w.X))
		if blocker >= 0 {
			w.hold(blocker)
			if blocker != dropped || length > 0 {
				dropped = -1
				continue
			}
			// The row's multiplier was only rounding, and it was the worst.
			w.findMultipliers(objective)
			return Optimal, farthest
		}
		j := w.worst(w.findMultipliers(objective), bland)
		if j < 0 {
			return Optimal, farthest
		}
		dropped = w.active[j]
		w.release(j)
	}
	return Stalled, farthest
}

func (w *Solver) stopped() bool {
	if w.Done == nil {
		return false
	}
	select {
	case <-w.Done:
		return true
	default:
		return false
	}
}

// advance moves up to length steps. It returns the row that stopped it, or −1,
// and how far it went.
func (w *Solver) advance(length, magnitude float64, first bool) (blocker int, moved float64) {
	stride := dense.Norm(w.step)
	if !(stride > 0 && stride <= math.MaxFloat64) {
		return -1, 0
	}
	// The give below grows with the stride, and must stay too small to matter.
	if stride > 0x1p400 {
		dense.Scale(w.step, 1/stride)
		length, stride = length*stride, 1
	}
	kernel.MatVec(w.rate, w.rows, w.step)
	// A little give decides ties in favour of the row that is met most squarely.
	give, graze := dense.Epsilon*magnitude+0x1p-600*stride, 8*dense.Epsilon*stride
	if first {
		give = 0
	}
	blocker = -1
	rooms := w.room[:len(w.rate)]
	for k, rate := range w.rate {
		if room := rooms[k]; room < length*rate && rate > graze {
			if reach := (max(room, 0) + give) / rate; reach < length {
				blocker, length = k, reach
			}
		}
	}
	if blocker >= 0 {
		length = max(w.room[blocker], 0) / w.rate[blocker]
	}
	if length > 0 && !math.IsInf(length, 1) {
		kernel.Axpy(w.X, length, w.step)
		kernel.Axpy(w.room, -length, w.rate)
	}
	return blocker, length
}

func (w *Solver) hold(k int) {
	w.room[k] = math.Inf(1)
	if row, _ := w.Row(k); !w.add(k, row) {
		w.implied = append(w.implied, k)
	}
}

func (w *Solver) release(j int) {
	w.room[w.active[j]] = 0
	for _, k := range w.implied {
		w.room[k] = 0
	}
	w.implied = w.implied[:0]
	w.remove(j)
}

// findMultipliers also returns the size below which they are rounding.
func (w *Solver) findMultipliers(objective Objective) (noise float64) {
	objective.Gradient(w.gradient, w.X)
	dense.Scale(w.gradient, -1)
	w.express(w.multipliers[:len(w.active)], w.gradient)
	return 8 * dense.Epsilon * dense.Norm(w.gradient)
}

// worst returns the place of the active row that most holds the objective back, or −1.
func (w *Solver) worst(noise float64, first bool) int {
	found := -1
	for j, findMultipliers := range w.multipliers[:len(w.active)] {
		switch {
		case !(findMultipliers < -noise):
		case found < 0, first && w.active[j] < w.active[found], !first && findMultipliers < w.multipliers[found]:
			found = j
		}
	}
	return found
}
