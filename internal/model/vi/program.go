// Package vi solves a game as a variational inequality, through its sparse
// derivatives. The game needs no potential, and its constraints may have owners.
//
// A [Program] is the game as a mixed complementarity problem. An interior-point
// method finds which constraints bind, and a [Face] solves the linear equations that
// hold once that is known: for the last Newton steps, and for sensitivities.
//
// A point is a profile followed by a price for each row of the game's constraints.
package vi

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/kkt"
	"github.com/tatonne/tatonne/internal/numeric/lu"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/numeric/team"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// ErrNoDerivative says that a game's derivatives are not known, or not finite.
var ErrNoDerivative = errors.New("the game's derivatives are not to be had")

// A Program is one round of a game in standard form: bounds on each coordinate, and
// ranges for the values of some rows. It holds workspace, so it serves one goroutine.
type Program struct {
	game     *problem.Problem
	round    int
	actions  int
	gradient func(v, x []float64, t int)
	system   *constraint.System
	tangent  *constraint.Linearization

	lower, upper []float64     // of the coordinates, and then of the rows
	rows         sparse.Matrix // the sets' and then the game's, at the last point moved to
	paid         []float64     // the slopes on which the prices are paid, in the rows' pattern
	charges      sparse.Matrix // their transpose
	sides        []sides       // of each row
	balls        []ball
	setRows      int
	elastic      bool // the game's rows may be broken, at a quadratic cost

	// Long rows that outweigh all else wait until they are seen to bind.
	waiting []sides

	derivatives
	equations *kkt.System // nil until it is needed, and when rows have been added
	failure   error       // why there can be none
	face      Face
	diagonal  []float64 // of the face's equations
}

// sides are the rows of the game's system that bound a row from above and below, or none.
type sides struct{ above, below int32 }

const none = -1

// New returns the program of a round of g under a system of constraints, with gradients
// that the function computes. The constraints and the gradients must be finite at the profile x. It fails if a set does
// not give its rows.
func New(g *problem.Problem, system *constraint.System, round int, gradient func(v, x []float64, t int), x []float64) (*Program, error) {
	n := g.Sets().Size()
	if err := memory.Check("solving this game", 200*float64(n+system.Len())+40*float64(len(system.Jacobian.Index))); err != nil {
		return nil, err
	}
	p := &Program{
		game: g, round: round, actions: n, gradient: gradient, system: system, tangent: system.Linearize(),
		rows: sparse.Matrix{Columns: n, Start: append(make([]int, 0, system.Len()+1), 0)},
	}
	p.lower = append(make([]float64, 0, n+system.Len()), slices.Repeat([]float64{math.Inf(-1)}, n)...)
	p.upper = append(make([]float64, 0, n+system.Len()), slices.Repeat([]float64{math.Inf(1)}, n)...)
	if err := p.addSets(); err != nil {
		return nil, err
	}
	p.addConstraints(x)
	return p, nil
}

// Refused reports whether the program has turned out to have no factorisation: for
// want of derivatives, of memory, or because the factors would be too dense.
func (p *Program) Refused() bool { return p.failure != nil }

// linear reports whether the rows' slopes are the same at every point.
func (p *Program) linear() bool { return p.tangent.Exact() && len(p.balls) == 0 }

// addConstraints adds the game's rows, two opposite ones as one.
func (p *Program) addConstraints(x []float64) {
	p.tangent.MoveTo(x)
	all, idle, long, entries := make([]sides, 0, p.system.Len()), make([]bool, p.system.Len()), 0, 0
	for k := range p.system.Len() {
		s := sides{int32(k), int32(p.tangent.Opposite(k))}
		if s.below != none {
			if lower, upper := p.rangeOf(s); !(lower <= upper) {
				s.below = none
			} else if s.below < s.above {
				continue
			}
		}
		idle[k] = p.mayWait(s) && (len(all) == 0 || p.partial(s) || !kkt.Continues(p.tangent.Vector(k), p.tangent.Vector(int(all[len(all)-1].above))))
		if all = append(all, s); idle[k] {
			long += p.length(s)
		} else {
			entries += p.length(s)
		}
	}
	wait := long > 2*(entries+len(p.rows.Index)+p.actions) || p.system.Whole != nil
	if !wait {
		entries += long
	}
	p.rows.Index, p.rows.Values = slices.Grow(p.rows.Index, entries), slices.Grow(p.rows.Values, entries)
	p.paid, p.sides = slices.Grow(p.paid, entries), slices.Grow(p.sides, len(all))
	for _, s := range all {
		if wait && idle[s.above] {
			p.waiting = append(p.waiting, s)
		} else {
			p.addRow(s)
		}
	}
	p.transpose()
}

// rangeOf returns the bounds on the value of a row's upper side.
func (p *Program) rangeOf(s sides) (lower, upper float64) {
	upper = p.system.Upper[s.above]
	if s.below == none {
		return math.Inf(-1), upper
	}
	// The tangents' bounds are as far apart as the rows' own.
	above, below := p.tangent.Upper[s.above], p.tangent.Upper[s.below]
	if width := above + below; math.Abs(width) > 1e-14*math.Abs(above) {
		return upper - width, upper
	}
	return upper, upper
}

func (p *Program) length(s sides) int { return p.tangent.Start[s.above+1] - p.tangent.Start[s.above] }

func (p *Program) mayWait(s sides) bool {
	if (p.length(s) <= kkt.ShortRow || !p.system.IsLinear(int(s.above))) && !p.partial(s) {
		return false
	}
	lower, upper := p.rangeOf(s)
	return lower < upper
}

// partial reports whether the tangent may lack some of a row's slopes.
func (p *Program) partial(s sides) bool {
	return p.system.Whole != nil && s.above != none && !p.system.IsLinear(int(s.above))
}

// addRow adds a row of the game's, without the zeros that it is sure to keep.
func (p *Program) addRow(s sides) {
	row, paid := p.tangent.Vector(int(s.above)), p.tangent.Paid(int(s.above))
	for e, j := range row.Index {
		share := 0.0
		if len(paid.Index) > 0 && paid.Index[0] == j {
			share, paid = paid.Values[0], sparse.Vector{Index: paid.Index[1:], Values: paid.Values[1:]}
		}
		if row.Values[e] != 0 || !p.tangent.Exact() {
			p.rows.Index, p.rows.Values, p.paid = append(p.rows.Index, j), append(p.rows.Values, row.Values[e]), append(p.paid, share)
		}
	}
	lower, upper := p.rangeOf(s)
	p.endRow(s, lower, upper)
}

func (p *Program) endRow(s sides, lower, upper float64) {
	p.rows.Start, p.sides = append(p.rows.Start, len(p.rows.Index)), append(p.sides, s)
	p.lower, p.upper = append(p.lower, lower), append(p.upper, upper)
}

func (p *Program) transpose() {
	paid := p.rows
	paid.Values = p.paid
	paid.Transpose(&p.charges)
}

// admit adds the waiting rows of which a side is wanted, and reports whether there were any.
func (p *Program) admit(wanted func(side int) bool) bool {
	before := len(p.waiting)
	p.waiting = slices.DeleteFunc(p.waiting, func(s sides) bool {
		take := wanted(int(s.above)) || s.below != none && wanted(int(s.below))
		if take {
			p.addRow(s)
		}
		return take
	})
	if len(p.waiting) == before {
		return false
	}
	p.equations = nil
	p.transpose()
	return true
}

// moveTo takes the rows' slopes at the profile x, and writes their values. It
// reports whether all are finite.
func (p *Program) moveTo(crew *team.Team, values, x []float64) bool {
	if !p.tangent.Exact() {
		p.tangent.MoveTo(x)
		for k := p.setRows; k < len(p.sides); k++ {
			above, lo := int(p.sides[k].above), p.rows.Start[k]
			row, paid := p.tangent.Vector(above), p.tangent.Paid(above)
			copy(p.rows.Values[lo:], row.Values)
			if len(paid.Index) > 0 {
				copy(p.paid[lo+slices.Index(row.Index, paid.Index[0]):], paid.Values)
			}
		}
	}
	crew.Runs(len(p.sides), func(_, lo, hi int) { p.rows.MulRows(values, x, lo, hi) })
	if p.linear() {
		return true
	}
	for k := p.setRows; k < len(p.sides); k++ {
		values[k] += p.system.Upper[p.sides[k].above] - p.tangent.Upper[p.sides[k].above]
	}
	for _, b := range p.balls {
		values[b.row] = b.moveTo(p, x)
	}
	p.transpose()
	return kernel.Finite(values[:len(p.sides)]) && kernel.Finite(p.rows.Values)
}

// newCrew returns the threads for one piece of work, which must close them.
func (p *Program) newCrew() *team.Team {
	return team.New(0, 1+(p.actions+len(p.rows.Index))/(4*team.RunLength))
}

// factor factorises the equations at the last point differentiated at.
func (p *Program) factor(ctx context.Context, crew *team.Team, diagonal []float64, response func(row int) float64) error {
	p.face.factored = p.face.factored[:0]
	if p.equations == nil && p.failure == nil {
		var err error
		if p.equations, err = kkt.New(ctx, crew, p.blocks(), p.workLimit()); ctx.Err() != nil {
			return ctx.Err()
		}
		p.failure, p.stale = err, true
	}
	if p.failure != nil {
		return p.failure
	}
	if p.stale {
		p.equations.Load()
		p.stale = false
	}
	err := p.equations.Factor(ctx, crew, diagonal[:p.actions], diagonal[p.actions:], response)
	if errors.Is(err, lu.ErrFill) {
		p.failure = err
	}
	return err
}

// workLimit returns the multiplications that a factorisation may take. Steps without
// one cope far better with bounds than with many rows.
func (p *Program) workLimit() float64 {
	return 3e9 + 1e4*float64(p.actions) + 1e6*float64(len(p.sides))
}
