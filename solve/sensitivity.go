package solve

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/model/problem"
	"github.com/tatonne/tatonne/internal/numeric/dense"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/set"
)

// A Sensitivity holds the derivatives of an equilibrium in one param. Each array has the
// param's indices last. A derivative that does not exist is NaN.
type Sensitivity struct {
	Param    game.Quantity
	Actions  []float64 // by coordinate of the profile
	Outputs  []game.Quantity
	OneSided []OneSided
}

// Responds reports whether any action moves with the param.
func (s Sensitivity) Responds() bool {
	return slices.ContainsFunc(s.Actions, func(slope float64) bool { return slope != 0 })
}

// Entry returns the derivatives in entry k of the param, as those in a number with that entry's name.
func (s Sensitivity) Entry(k int) Sensitivity {
	size := len(s.Param.Values)
	pick := func(matrix []float64) (column []float64) {
		for j := k; j < len(matrix); j += size {
			column = append(column, matrix[j])
		}
		return column
	}
	entry := Sensitivity{Param: game.Quantity{Name: s.Param.Entry(k), Values: pick(s.Param.Values)}, Actions: pick(s.Actions)}
	for _, q := range s.Outputs {
		entry.Outputs = append(entry.Outputs, game.Quantity{Name: q.Name, Shape: q.Shape[:len(q.Shape)-len(s.Param.Shape)], Values: pick(q.Values)})
	}
	for _, o := range s.OneSided {
		if o.Entry == k {
			entry.OneSided = []OneSided{{0, o.Side}}
		}
	}
	return entry
}

// OneSided says that the derivatives in one entry of a param differ for a rise and a fall,
// as they do where something is just about to bind.
type OneSided struct {
	Entry int
	Side  Side // on which those given hold
}

// A Side is a direction in which a param may move.
type Side string

// The sides on which a derivative may hold.
const (
	Rise    Side = "rise"
	Fall    Side = "fall"
	Neither Side = "neither"
)

// Sensitivities differentiates an equilibrium of g in each param that its spec named in
// Vary. That takes one factorisation, unless the point may be on a kink: see docs/questions.md.
func Sensitivities(ctx context.Context, g *game.Formula, at Point) ([]Sensitivity, error) {
	if len(g.Params()) == 0 {
		return nil, errors.New("the game has no varied params; name some in its spec's Vary")
	}
	t, err := newStatics(ctx, g, at)
	if err != nil {
		return nil, err
	}
	sides, err := t.sides(ctx)
	if err != nil {
		return nil, err
	}
	var all []Sensitivity
	first := 0
	for _, p := range g.Varied() {
		s, size := Sensitivity{Param: p, Actions: make([]float64, len(at.Actions)*len(p.Values))}, len(p.Values)
		if s.Outputs, err = t.outputs(first, p, sides); err != nil {
			return nil, err
		}
		for k := range size {
			setColumn(s.Actions, size, k, t.move(first+k))
			if sides[first+k] != "" {
				s.OneSided = append(s.OneSided, OneSided{k, sides[first+k]})
			}
		}
		all, first = append(all, s), first+size
	}
	return all, nil
}

func setColumn(matrix []float64, width, k int, values []float64) {
	for j, value := range values {
		matrix[j*width+k] = value
	}
}

// outputs differentiates them in the param p, which begins at first among all. It adds to the
// sides where an output is on a kink.
func (t *statics) outputs(first int, p game.Quantity, sides []Side) ([]game.Quantity, error) {
	model, _ := t.game.Model()
	point, outputs := formula.Point{Profile: t.at.Actions, Params: t.params, Round: t.at.Round}, t.game.Outputs(t.at.Actions, t.at.Round)
	for o, output := range outputs {
		inActions, err := slopes(model.Outputs[o].Function, formula.Actions, point)
		if err != nil {
			return nil, err
		}
		inParams, err := slopes(model.Outputs[o].Function, formula.Params, point)
		if err = errors.Join(err, memory.Check("the derivatives of "+output.Name, 8*float64(len(output.Values))*float64(len(p.Values)))); err != nil {
			return nil, err
		}
		var piecewise *formula.Program
		if f := model.Outputs[o].Function; f.Piecewise() {
			if piecewise, err = f.Program(); err != nil {
				return nil, err
			}
		}
		values := make([]float64, len(output.Values)*len(p.Values))
		for k := range p.Values {
			inActions.Mul(output.Values, t.move(first+k))
			kernel.Add(output.Values, output.Values, column(inParams, first+k))
			if piecewise != nil {
				sides[first+k] = t.acrossKinks(output.Values, piecewise, first+k, sides[first+k])
			}
			setColumn(values, len(p.Values), k, output.Values)
		}
		outputs[o].Shape, outputs[o].Values = slices.Concat(output.Shape, p.Shape), values
	}
	return outputs, nil
}

// acrossKinks replaces an output's derivatives in param k, where a rise and a fall differ, by
// those on the side for which the actions' hold, or else for a rise. It returns that side.
func (t *statics) acrossKinks(derivatives []float64, output *formula.Program, k int, side Side) Side {
	along := func(step float64) []float64 {
		point := formula.Point{Profile: slices.Clone(t.at.Actions), Params: slices.Clone(t.params), Round: t.at.Round}
		point.Params[k] += step
		kernel.Axpy(point.Profile, step, t.move(k))
		values := make([]float64, len(derivatives))
		output.Run(values, point)
		return values
	}
	step := paramStep * t.size(k)
	if side == Fall {
		step = -step
	}
	here, ahead, behind, farAhead, farBehind := along(0), along(step), along(-step), along(10*step), along(-10*step)
	for j, y := range here {
		// A kink's change of slope is the same over a longer step, where a curve's is greater.
		slope, farSlope := (ahead[j]-y)/step, (farAhead[j]-y)/(10*step)
		change, farChange := slope-(y-behind[j])/step, farSlope-(y-farBehind[j])/(10*step)
		rounding := 1e-12*math.Abs(y/step) + 1e-4*math.Abs(slope)
		if math.Abs(change) > math.Abs(farChange)/2+rounding {
			if derivatives[j], side = slope, cmp.Or(side, Rise); math.Abs(slope-farSlope) > math.Abs(change)/2 {
				derivatives[j] = math.NaN() // it jumps
			}
		}
	}
	return side
}

// sides returns, for each param, the side on which its derivative holds, or "" for both.
func (t *statics) sides(ctx context.Context) ([]Side, error) {
	if t.response.kinked || !t.game.Smooth() && !t.confirmed(ctx) {
		return t.byDifferences(ctx)
	}
	sides := make([]Side, len(t.params))
	if len(t.response.Weak) == 0 {
		return sides, nil
	}
	slack, err := t.slackSlopes()
	for k := 0; k < len(sides) && err == nil; k++ {
		opens, closes := false, false
		for _, slope := range slack(k) {
			opens, closes = opens || slope > 0, closes || slope < 0
		}
		switch {
		case opens && closes:
			sides[k] = Neither
		case opens:
			sides[k] = Rise
		case closes:
			sides[k] = Fall
		}
	}
	return sides, err
}

// slackSlopes returns a function that says how fast a param opens each weak bound and constraint.
func (t *statics) slackSlopes() (func(k int) []float64, error) {
	n, weak := len(t.at.Actions), t.response.Weak
	system, err := problem.Of(t.game).Constraints()
	if err != nil {
		return nil, err
	}
	rows := system.Jacobian
	if system.Nonlinear != nil {
		rows.Values = slices.Clone(rows.Values)
		system.Nonlinear(make([]float64, system.Len()), rows.Values, t.at.Actions)
	}
	touched, lo := make([]int8, n), 0 // as [Response.Held]
	for _, family := range t.game.Sets() {
		boxes, ok := family.(set.Boxes)
		for j := 0; ok && j < len(boxes.Lower); j++ {
			if touched[lo+j] = 1; t.at.Actions[lo+j]-boxes.Lower[j] < boxes.Upper[j]-t.at.Actions[lo+j] {
				touched[lo+j] = -1
			}
		}
		lo += family.Layout().Size()
	}
	f, err := newForcing(t.game, t.at, touched)
	return func(k int) (opening []float64) {
		change, shift := f.of(k)
		move, unit := t.move(k), t.response.unit
		pace := 0.0 // of the fastest action, in its own units
		for j, slope := range move {
			pace = max(pace, math.Abs(slope/unit[j]))
		}
		for _, j := range weak {
			var slope, size float64
			if j >= n {
				index, values := rows.Row(j - n)
				slope = -change[j]
				for e, i := range index {
					slope, size = slope-values[e]*move[i], size+math.Abs(values[e])*unit[i]
				}
			} else {
				if slope, size = -move[j], unit[j]; shift != nil {
					slope += shift[j]
				}
				slope *= float64(touched[j])
			}
			if math.Abs(slope) > 1e-7*pace*size {
				opening = append(opening, slope)
			}
		}
		return opening
	}, err
}

// difference returns the slope of the actions over a short step along a direction of the
// params, or nil if there is no equilibrium nearby.
func (t *statics) difference(ctx context.Context, direction []float64, step float64) []float64 {
	params := slices.Clone(t.params)
	kernel.Axpy(params, step, direction)
	g, err := t.game.WithParams(params...)
	if err != nil {
		return nil
	}
	found, err := Equilibrium(ctx, g, Options{Round: t.at.Round, Start: t.at})
	if err != nil || !found.Settled(DefaultTolerance) {
		return nil
	}
	slope := make([]float64, len(t.at.Actions))
	kernel.Sub(slope, found.Actions, t.at.Actions)
	dense.Scale(slope, 1/step)
	return slope
}

// paramStep is relative to a param, or absolute for one that is 0.
const paramStep = 1e-6

func (t *statics) size(k int) float64 {
	if t.params[k] == 0 {
		return 1
	}
	return math.Abs(t.params[k])
}

// agree reports whether two slopes over a step are the same, as far as it can tell.
func (t *statics) agree(a, b []float64, step float64) bool {
	return a != nil && b != nil && separation(a, b) <= 1e-3*dense.Norm(a)+DefaultTolerance*dense.Norm(t.at.Actions)/step
}

// confirmed tests the derivatives by solving on both sides of one random direction. A point on a kink fails.
func (t *statics) confirmed(ctx context.Context) bool {
	random, direction, move := newRandom(), make([]float64, len(t.params)), make([]float64, len(t.at.Actions))
	for k := range direction {
		direction[k] = t.size(k) * (1 + random.Float64())
	}
	kernel.VecMat(move, direction, t.moves)
	return t.agree(move, t.difference(ctx, direction, paramStep), paramStep) &&
		t.agree(move, t.difference(ctx, direction, -paramStep), paramStep)
}

// byDifferences replaces the derivatives, at two solves for each param, and returns their sides.
func (t *statics) byDifferences(ctx context.Context) ([]Side, error) {
	sides, direction := make([]Side, len(t.params)), make([]float64, len(t.params))
	for k := 0; k < len(sides) && ctx.Err() == nil; k++ {
		direction[k] = 1
		step := paramStep * t.size(k)
		rise, fall := t.difference(ctx, direction, step), t.difference(ctx, direction, -step)
		switch direction[k] = 0; {
		case t.agree(rise, fall, step):
			kernel.Add(t.move(k), rise, fall)
			dense.Scale(t.move(k), 0.5)
		case rise != nil:
			copy(t.move(k), rise)
			sides[k] = Rise
		case fall != nil:
			copy(t.move(k), fall)
			sides[k] = Fall
		default:
			kernel.Fill(t.move(k), math.NaN())
		}
	}
	return sides, ctx.Err()
}
