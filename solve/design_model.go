package solve

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/minimize"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/param"
)

// An objective is a design's formula, times a sign that makes it one to minimise.
type objective struct {
	sign                float64
	floor               float64 // no value is lower, as its form shows
	program             *formula.Program
	inActions, inParams func(formula.Point) *sparse.Aggregated
}

func newObjective(g *game.Formula, spec DesignSpec) (*objective, error) {
	o, key := &objective{sign: 1}, "minimize"
	switch {
	case (spec.Maximize == "") == (spec.Minimize == ""):
		return nil, param.Errorf("maximize", "give either maximize or minimize: a formula of the params, actions and outputs")
	case spec.Minimize == "":
		o.sign, key = -1, "maximize"
	}
	model, _ := g.Model()
	f, rows, columns, err := model.Output(spec.Maximize + spec.Minimize)
	if err != nil {
		return nil, param.At(key, err)
	} else if rows*columns != 1 {
		return nil, param.Errorf(key, "must come to one number, but has %d; pick an entry, or add them with sum", rows*columns)
	}
	low, high := f.Bounds()
	o.floor = min(o.sign*low, o.sign*high)
	inActions, inActionsErr := f.Jacobian(formula.Actions, formula.NoLimit)
	inParams, inParamsErr := f.Jacobian(formula.Params, formula.NoLimit)
	o.program, err = f.Program()
	if err = cmp.Or(err, inActionsErr, inParamsErr); err != nil {
		return nil, param.At(key, err)
	}
	o.inActions, o.inParams = inActions.Evaluator(nil), inParams.Evaluator(nil)
	return o, nil
}

func (o *objective) at(point formula.Point) float64 {
	var value [1]float64
	o.program.Run(value[:], point)
	return o.sign * value[0]
}

// atFloor reports a value that is no further from the floor than a change in the eighth digit
// of the actions and params would move it, as where a sum of squares is 0.
func (o *objective) atFloor(value float64, point formula.Point) bool {
	if math.IsInf(o.floor, 0) {
		return false
	}
	random := newRandom()
	point.Profile, point.Params = slices.Clone(point.Profile), slices.Clone(point.Params)
	for _, x := range [][]float64{point.Profile, point.Params} {
		for k := range x {
			x[k] *= 1 + 1e-8*random.NormFloat64()
		}
	}
	return value <= o.floor || value-o.floor <= math.Abs(o.at(point)-value)
}

// A candidate is a choice of the free entries, with its equilibrium.
type candidate struct {
	designer  *designer
	x         []float64
	value     float64
	game      *game.Formula
	solution  *Solution
	statics   *statics  // made by Model
	idle      []int     // the free entries that move neither the equilibrium nor the objective; likewise
	plateau   []float64 // likewise
	converged bool
	// unbeatable says that the value is at the objective's floor.
	unbeatable bool
}

// evaluate solves the game at a choice, starting from another's equilibrium unless that is nil.
func (d *designer) evaluate(x []float64, from *candidate) (*candidate, bool) {
	c, o := &candidate{designer: d, x: x}, d.options
	if from != nil {
		o.Start = from.solution.Point
	}
	params := d.whole(x)
	var err error
	if c.game, err = d.game.WithParams(params...); err == nil {
		d.solves++
		c.solution, err = Equilibrium(d.ctx, c.game, o)
	}
	if err == nil && !c.solution.Settled(cmp.Or(o.Tolerance, DefaultTolerance)) {
		err = cmp.Or(c.solution.Obstacle, errors.New("the solver missed its tolerance"))
	}
	if err == nil {
		point := formula.Point{Profile: c.solution.Actions, Params: params, Round: o.Round}
		if c.value = d.at(point); math.IsNaN(c.value - c.value) {
			err = errors.New("the objective is not finite")
		}
		c.unbeatable = d.atFloor(c.value, point)
	}
	if err != nil {
		d.failure = cmp.Or(d.failure, err)
		return nil, false
	}
	d.lowest, d.highest = min(d.lowest, c.value), max(d.highest, c.value)
	return c, true
}

// whole returns all the params, given the free entries.
func (d *designer) whole(x []float64) []float64 {
	params := slices.Clone(d.params)
	for k, entry := range d.free {
		params[entry] = x[k]
	}
	return params
}

// same reports whether c is as good as an earlier end of the search, and next to it.
func (c *candidate) same(end *candidate) bool {
	for k, x := range c.x {
		if math.Abs(x-end.x[k]) > 1e-3*min(c.designer.Upper[k]-c.designer.Lower[k], math.Abs(x)+math.Abs(end.x[k])) {
			return false
		}
	}
	return end.converged && c.value >= end.value-1e-11*math.Abs(end.value)
}

// At implements trust.Point.
func (c *candidate) At() ([]float64, float64) { return c.x, c.value }

// Model implements trust.Point with the objective itself, at actions that follow their
// tangent. For a sum of squares that is the model of Gauss and Newton. In a game with
// quadratic payoffs and linear constraints it is exact for as long as the same ones bind.
func (c *candidate) Model() minimize.Func {
	d := c.designer
	if c.statics == nil && !c.differentiate() {
		return nil
	}
	t := c.statics
	actions, step := make([]float64, len(t.at.Actions)), make([]float64, len(t.params))
	inActions, through := slices.Clone(actions), slices.Clone(step)
	return func(gradient, x []float64) float64 {
		point := formula.Point{Profile: actions, Params: d.whole(x), Round: t.at.Round}
		kernel.Sub(step, point.Params, t.params)
		kernel.VecMat(actions, step, t.moves)
		kernel.Add(actions, actions, t.at.Actions)
		if gradient != nil {
			d.inActions(point).MulT(inActions, []float64{d.sign})
			d.inParams(point).MulT(step, []float64{d.sign})
			kernel.MatVec(through, t.moves, inActions)
			for k, entry := range d.free {
				gradient[k] = step[entry] + through[entry]
			}
		}
		return d.at(point)
	}
}

// differentiate makes the statics, and reports whether there are any.
func (c *candidate) differentiate() bool {
	ctx := c.designer.ctx
	t, err := newStatics(ctx, c.game, c.solution.Point)
	if err == nil && (!kernel.Finite(t.moves) || !c.game.Smooth() && !t.confirmed(ctx)) {
		_, err = t.byDifferences(ctx)
	}
	if err != nil || !kernel.Finite(t.moves) {
		return false
	}
	c.findPlateau(t)
	c.statics, t.response, t.forcing = t, nil, nil // the factors are large
	return true
}

// Plateau implements trust.Point.
func (c *candidate) Plateau() []float64 { return c.plateau }

// findPlateau lists the idle entries, such as the cost of a plant that never runs. No gradient
// leads off their plateau, so it asks which way they would help if nothing held the actions.
func (c *candidate) findPlateau(t *statics) {
	d, r := c.designer, t.response
	point := formula.Point{Profile: t.at.Actions, Params: t.params, Round: t.at.Round}
	wish, direct := make([]float64, len(r.unit)), make([]float64, len(t.params))
	d.inActions(point).MulT(wish[:r.actions], []float64{-d.sign})
	d.inParams(point).MulT(direct, []float64{1})
	for j, held := range r.Held {
		if wish[j] *= r.rate[j]; wish[j]*float64(held) > 0 {
			wish[j] = 0
		}
	}
	help, way, most := t.forcing.adjoint(wish, make([]float64, len(wish))), make([]float64, len(c.x)), 0.0
	for k, entry := range d.free {
		if direct[entry] == 0 && !slices.ContainsFunc(t.move(entry), func(slope float64) bool { return slope != 0 }) {
			c.idle, way[k] = append(c.idle, k), help[entry]*(d.Upper[k]-d.Lower[k])
			most = max(most, math.Abs(way[k]))
		}
	}
	for k := 0; k < len(way) && most > 0; k++ {
		if c.plateau = way; math.Abs(way[k]) < most/100 {
			way[k] = 0
		} else {
			way[k] = math.Copysign(1, way[k])
		}
	}
}
