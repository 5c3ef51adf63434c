package solve

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// A statics holds comparative statics: the derivative of an equilibrium's actions in its game's varied params.
type statics struct {
	game     *game.Formula
	at       Point
	params   []float64
	response *Response
	forcing  *forcing
	// moves has a row for each param, which is NaN where there is no derivative.
	moves []float64
}

func (t *statics) move(k int) []float64 { return t.moves[k*len(t.at.Actions):][:len(t.at.Actions)] }

// newStatics factorises once. Then it solves for each param that bears on the equilibrium,
// or for each action that is free to move, whichever are fewer.
func newStatics(ctx context.Context, g *game.Formula, at Point) (t *statics, err error) {
	t = &statics{game: g, at: at, params: g.Params()}
	if err := memory.Check("the derivatives of every action in every param", 2*8*float64(len(at.Actions))*float64(len(t.params))); err != nil {
		return nil, err
	}
	t.moves = make([]float64, len(at.Actions)*len(t.params))
	if t.response, err = Linearize(ctx, g, at); err != nil {
		return nil, err
	}
	if t.forcing, err = newForcing(g, at, t.response.Held); err != nil {
		return nil, err
	}
	bearing, moving := t.bearing(), t.moving()
	if len(moving) < len(bearing) && t.pull(ctx, moving) == nil {
		return t, nil
	}
	clear(t.moves)
	for _, k := range bearing {
		move, err := t.response.Move(t.forcing.of(k))
		if err != nil {
			kernel.Fill(t.move(k), math.NaN())
		}
		if copy(t.move(k), move); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return t, nil
}

// bearing lists the params that enter a free action's gradient, a binding constraint or a
// binding bound. Random weights keep their terms from cancelling.
func (t *statics) bearing() (params []int) {
	random, change, shift := newRandom(), make([]float64, len(t.response.unit)), make([]float64, len(t.response.unit))
	for j := range change {
		if shift[j] = 1 + random.Float64(); t.response.active(j) {
			change[j] = 1 + random.Float64()
		}
	}
	for k, weight := range t.forcing.adjoint(change, shift) {
		if weight != 0 {
			params = append(params, k)
		}
	}
	return params
}

// moving lists the coordinates that are free, or held by a bound that has a param in it.
func (t *statics) moving() (coordinates []int) {
	for j := range t.at.Actions {
		if t.response.active(j) || t.forcing.carries(j) {
			coordinates = append(coordinates, j)
		}
	}
	return coordinates
}

// pull finds the derivatives of some coordinates, one by one, in all params at once.
func (t *statics) pull(ctx context.Context, coordinates []int) error {
	unit := make([]float64, len(t.at.Actions))
	for _, j := range coordinates {
		unit[j] = 1
		change, shift, err := t.response.Pull(unit)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		unit[j] = 0
		for k, slope := range t.forcing.adjoint(change, shift) {
			t.move(k)[j] = slope
		}
	}
	return nil
}

// A forcing is the linear map from params to the change and the shift of a [Response].
type forcing struct {
	model                  *formula.Model
	params, actions, rows  int
	field, charges, excess *sparse.Aggregated // the last two are nil without constraints
	bounds                 []carrier
}

// A carrier moves a family's coordinates with a bound or a total: coordinate lo+j by
// share[j] of the bound's entry j/width.
type carrier struct {
	slopes    *sparse.Aggregated
	lo, width int
	share     []float64
}

// slopes evaluates a function's Jacobian.
func slopes(f *formula.Function, in formula.Variables, at formula.Point) (*sparse.Aggregated, error) {
	jacobian, err := f.Jacobian(in, formula.NoLimit)
	if err != nil {
		return nil, err
	}
	return jacobian.Evaluator(nil)(at), nil
}

func newForcing(g *game.Formula, at Point, held []int8) (_ *forcing, err error) {
	model, params := g.Model()
	point := formula.Point{Profile: at.Actions, Params: params, Round: at.Round, Weights: model.NetPrices(nil, at.Prices)}
	in := func(f *formula.Function) (a *sparse.Aggregated) {
		if err == nil {
			a, err = slopes(f, formula.Params, point)
		}
		return a
	}
	f := &forcing{model: model, params: len(params), actions: len(at.Actions), rows: len(at.Prices), field: in(model.Field)}
	if f.rows > 0 {
		f.charges, f.excess = in(model.Charges), in(model.Excess)
	}
	lo := 0
	for family, sets := range model.Sets {
		shape := g.Sets()[family].Layout()
		carry := func(bound *formula.Function, width int, share func(j int) float64) {
			if bound == nil {
				return
			}
			c := carrier{in(bound), lo, width, make([]float64, shape.Size())}
			if err == nil && len(c.slopes.Direct.Index) > 0 {
				for j := range c.share {
					c.share[j] = share(j)
				}
				f.bounds = append(f.bounds, c)
			}
		}
		carry(sets.Lower, 1, func(j int) float64 { return float64(max(-held[lo+j], 0)) })
		carry(sets.Upper, 1, func(j int) float64 { return float64(max(held[lo+j], 0)) })
		if sets.Total != nil {
			totals, _ := sets.Total.Values(point) // the game was built from them
			carry(sets.Total, shape.Width(), func(j int) float64 { return at.Actions[lo+j] / totals[j/shape.Width()] })
		}
		lo += shape.Size()
	}
	return f, err
}

func (f *forcing) carries(j int) bool {
	return slices.ContainsFunc(f.bounds, func(c carrier) bool { return j >= c.lo && j < c.lo+len(c.share) && c.share[j-c.lo] != 0 })
}

// column returns column k of a matrix.
func column(a *sparse.Aggregated, k int) []float64 {
	unit, values := make([]float64, a.Columns()), make([]float64, a.Rows())
	unit[k] = 1
	a.Mul(values, unit)
	return values
}

// of returns what a unit more of param k does. The shift is nil if no set has a param in it.
func (f *forcing) of(k int) (change, shift []float64) {
	change = slices.Grow(column(f.field, k), f.rows)
	if f.rows > 0 {
		kernel.Sub(change, change, column(f.charges, k))
		excess := column(f.excess, k)
		for _, c := range f.model.Constraints() {
			for _, slope := range excess[:c.Excess.Size()] {
				if change = append(change, slope); c.Equation {
					change = append(change, -slope)
				}
			}
			excess = excess[c.Excess.Size():]
		}
	}
	if f.bounds != nil {
		shift = make([]float64, len(change))
	}
	for _, c := range f.bounds {
		bound := column(c.slopes, k)
		for j, share := range c.share {
			if share != 0 { // an infinite bound may have no slope
				shift[c.lo+j] += share * bound[j/c.width]
			}
		}
	}
	return change, shift
}

// adjoint turns gradients in the change and the shift into one in the params.
func (f *forcing) adjoint(change, shift []float64) []float64 {
	sum, term := make([]float64, f.params), make([]float64, f.params)
	add := func(sign float64, a *sparse.Aggregated, y []float64) {
		a.MulT(term, y)
		kernel.Axpy(sum, sign, term)
	}
	if add(1, f.field, change[:f.actions]); f.rows > 0 {
		add(-1, f.charges, change[:f.actions])
		add(1, f.excess, f.model.NetPrices(nil, change[f.actions:]))
	}
	for _, c := range f.bounds {
		bound := make([]float64, c.slopes.Rows())
		for j, share := range c.share {
			bound[j/c.width] += share * shift[c.lo+j]
		}
		add(1, c.slopes, bound)
	}
	return sum
}
