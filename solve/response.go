package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/vi"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// ErrNoResponse says that an equilibrium has no derivative in some direction.
var ErrNoResponse = errors.New("the equilibrium has no derivative here: it is not isolated, or it jumps")

// A Response says how an equilibrium moves when its game changes a little, by implicit
// differentiation with what binds held tight. It keeps one factorisation for all questions,
// and serves one goroutine.
//
// Its vectors have an entry for each coordinate of the profile, and then for each price.
// A change is that of the gradients net of prices, and then of the constraints' excesses,
// were the point to stay put. A shift is how the sets carry the actions that they hold, as a
// bound does that moves; its entries for prices are 0.
type Response struct {
	// Held is −1 for each coordinate that a box's lower bound holds, 1 for each that an
	// upper bound does, and else 0.
	Held []int8
	// Weak lists the entries that are on a bound with no force, or are the price of a
	// tight constraint and yet 0. They count as free to leave, so if they move outward,
	// the derivative holds on one side only.
	Weak []int

	face       *vi.Face
	actions    int
	unit, rate []float64
	scratch    []float64
	pressed    []float64 // see press
	kinked     bool      // a set that is no box is on the point of holding an action, or of letting it go
}

// Linearize returns the response of an equilibrium of g.
func Linearize(ctx context.Context, g game.Game, at Point) (*Response, error) {
	problem, err := read(g)
	if err != nil {
		return nil, err
	}
	p, err := newInequality(problem, at.Round)
	if err != nil {
		return nil, err
	}
	z, err := p.point(at)
	if err != nil {
		return nil, err
	}
	v := p.vector()
	if !p.field(v, z) {
		return nil, p.undefined(v)
	}
	n := newNewton(p, z, v)
	n.rescale()
	r := &Response{Held: make([]int8, p.actions), actions: p.actions, unit: n.unit, rate: n.rate, scratch: p.vector()}
	r.pressed = r.press(n)
	r.kinked = p.projectionKinked(r.pressed, n.unit)
	program, err := vi.New(p.game, p.system, p.round, p.gradient, z)
	if err == nil {
		r.face, err = program.Face(ctx, slices.Clone(r.pressed), z, n.unit, n.rate, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("differentiating the equilibrium: %w", err)
	}
	return r, nil
}

// point returns a point as one vector, unless it does not fit the game.
func (p *inequality) point(at Point) ([]float64, error) {
	if err := at.check(p.actions, p.prices()); err != nil {
		return nil, err
	}
	x := p.vector()
	copy(x, at.Actions)
	copy(x[p.actions:], at.Prices)
	return x, nil
}

// press returns the point, on which n is centered, plus the forces that hold it. It
// notes which are firm and which are weak.
func (r *Response) press(n *newton) []float64 {
	const weak = 1e-8
	z, y := n.center, n.vector()
	kernel.MulAdd(y, n.rate, n.slope, z)
	for _, b := range n.families {
		boxes, ok := b.Sets.(set.Boxes)
		for j := b.Lo; ok && j < b.Hi; j++ {
			lower, upper, slight := boxes.Lower[j-b.Lo], boxes.Upper[j-b.Lo], weak*n.unit[j]
			switch {
			case y[j] < lower-slight, y[j] <= lower && lower == upper:
				r.Held[j], y[j] = -1, lower-n.unit[j]
			case y[j] > upper+slight, lower == upper:
				r.Held[j], y[j] = 1, upper+n.unit[j]
			default:
				if y[j] = z[j]; min(z[j]-lower, upper-z[j]) <= slight {
					r.Weak = append(r.Weak, j)
				}
			}
		}
	}
	for k := range n.prices() {
		j, other := n.actions+k, n.rows.Opposite(k)
		tight := func(j int) bool { return z[j]+n.rate[j]*n.slope[j] >= -weak*n.unit[j] }
		switch y[j] = -n.unit[j]; {
		case other >= 0 && tight(j) && tight(n.actions+other): // an equation, of which one side takes the price
			if twin := z[n.actions+other]; z[j] > twin || z[j] == twin && k < other {
				y[j] = z[j]
			}
		case z[j] > weak*n.unit[j]:
			y[j] = z[j]
		case tight(j):
			r.Weak = append(r.Weak, j)
		}
	}
	return y
}

// projectionKinked reports whether the projection on a set that is no box bends at y.
func (p *inequality) projectionKinked(y, unit []float64) bool {
	const weak = 1e-8
	random := newRandom()
	for _, b := range p.families {
		if _, box := b.Sets.(set.Boxes); box || b.Lo >= p.actions {
			continue
		}
		y, unit := y[b.Lo:b.Hi], unit[b.Lo:b.Hi]
		step, moved, bend := make([]float64, len(y)), make([]float64, len(y)), make([]float64, len(y))
		for j := range step {
			step[j] = weak * unit[j] * random.NormFloat64()
		}
		for _, side := range [...]struct{ along, weight float64 }{{-1, 1}, {0, -2}, {1, 1}} {
			copy(moved, y)
			kernel.Axpy(moved, side.along, step)
			b.Sets.Project(moved, moved)
			kernel.Axpy(bend, side.weight, moved)
		}
		for j := range bend {
			if math.Abs(bend[j]) > 1e-3*weak*unit[j] {
				return true
			}
		}
	}
	return false
}

// active reports whether entry j is an action that no bound holds, or the price of a row that binds.
func (r *Response) active(j int) bool {
	if j < r.actions {
		return r.Held[j] == 0
	}
	return r.pressed[j] >= 0
}

// Move returns how the point moves under a change and a shift. Either may be nil.
func (r *Response) Move(change, shift []float64) ([]float64, error) {
	b := make([]float64, len(r.unit))
	if copy(b, change); shift != nil {
		r.face.Slope(r.scratch, shift, false)
		kernel.Add(b, b, r.scratch)
	}
	move, err := r.solve(b, false)
	if err == nil && shift != nil {
		kernel.Add(move, move, shift)
	}
	return move, err
}

// Pull is the adjoint of [Response.Move]. Given a function's gradient in the point,
// it returns that function's gradients in the change and in the shift.
func (r *Response) Pull(gradient []float64) (change, shift []float64, err error) {
	b := make([]float64, len(r.unit))
	copy(b, gradient)
	if change, err = r.solve(b, true); err != nil {
		return nil, nil, err
	}
	r.face.Slope(r.scratch, change, true)
	kernel.Add(b, b, r.scratch)
	return change, b, nil
}

// solve refines the factors' solution until their damping has left it. Only the actions
// must come to rest, since constraints that bind together may not determine their prices.
func (r *Response) solve(b []float64, transposed bool) ([]float64, error) {
	d, step := make([]float64, len(b)), slices.Clone(b)
	length := func(x []float64) float64 {
		kernel.Div(r.scratch, x, r.unit)
		return dense.Norm(r.scratch[:r.actions])
	}
	for j, held := range r.Held {
		r.scratch[j] = r.rate[j] * b[j] * float64(1-held*held)
	}
	unheld := length(r.scratch) // the move if only bounds held the actions, of which the damping leaves a trace
	for before := math.Inf(1); ; {
		r.face.Solve(step, transposed)
		kernel.Add(d, d, step)
		moved := length(step)
		whole := max(length(d), 1e-6*dense.Norm(r.scratch), unheld/10)
		switch slow := !(moved < before/2); {
		case moved <= 1e-12*whole && !math.IsInf(before, 1), slow && moved <= 1e-5*whole:
			for j, unit := range r.unit[:r.actions] {
				if math.Abs(d[j]) <= max(4*moved, 1e-12*whole)*unit {
					d[j] = 0 // it is lost in what the refinement leaves
				}
			}
			return d, nil
		case slow:
			return nil, ErrNoResponse
		}
		before = moved
		r.face.Residual(step, d, b, transposed)
	}
}
