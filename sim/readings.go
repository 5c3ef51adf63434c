package sim

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// Readings are the true readings of limits that may bend and drift. They are safe for
// concurrent use.
type Readings struct {
	read   func(y, x []float64, t int)
	varies bool

	// Only formulas have the rest.
	forms   []formula.Reading
	size    int           // of x
	pattern sparse.Matrix // of the slopes
	slopes  func(values, x []float64, t int)
}

// ReadingsOf returns the readings that f writes to y, one for each limit, for the action
// x in round t. It is called concurrently, and also for actions that are never played.
func ReadingsOf(f func(y, x []float64, t int)) *Readings { return &Readings{read: f, varies: true} }

// ParseReadings returns readings that are written as formulas of the action x, which has
// size coordinates, of the round t and of the params. A formula gives one reading, or a
// vector of them. Errors are [param.Error]s, with keys under readings and params.
func ParseReadings(formulas []string, params map[string]param.Array, size int) (*Readings, error) {
	if size < 1 || size > param.MaxCoordinates {
		return nil, param.Errorf("size", "must be from 1 to %d, not %d", param.MaxCoordinates, size)
	}
	scope, err := formula.NewScope(params)
	if err != nil {
		return nil, param.At("params", err)
	}
	if scope.Family("x", 0, size) != nil {
		return nil, param.Errorf("params.x", "x is the action; give this another name")
	}
	model := formula.NewModel(scope, nil, nil, nil)
	forms, err := parseReadings(model, formulas, formula.Shared)
	if err != nil {
		return nil, err
	}
	r, err := compileReadings(model, forms, nil, size)
	return r, param.At("readings", err)
}

// CountReadings returns how many readings some formulas give each player of a family of g.
// Errors are [param.Error]s, with keys under readings.
func CountReadings(g *game.Formula, family int, formulas []string) (int, error) {
	model, _ := g.Model()
	forms, err := parseReadings(model, formulas, family)
	return len(forms), err
}

func parseReadings(model *formula.Model, formulas []string, family int) (forms []formula.Reading, err error) {
	if len(formulas) == 0 {
		return nil, param.Errorf("readings", "is empty; give a formula for each limit")
	}
	for k, text := range formulas {
		more, err := model.Readings(text, family)
		if err != nil {
			return nil, param.At("readings."+strconv.Itoa(k), err)
		}
		forms = append(forms, more...)
	}
	return forms, nil
}

// compileReadings returns readings that list each form's values in turn.
func compileReadings(model *formula.Model, forms []formula.Reading, params []float64, size int) (*Readings, error) {
	r, exprs := &Readings{forms: forms, size: size}, make([]formula.Expr, len(forms))
	for k, form := range forms {
		exprs[k], r.varies = form.Expr, r.varies || form.Varies()
	}
	f := model.Function(exprs...)
	program, err := f.Program()
	if err != nil {
		return nil, err
	}
	jacobian, err := f.Jacobian(formula.Actions, formula.NoLimit)
	if err != nil {
		return nil, err
	}
	at := func(x []float64, t int) formula.Point { return formula.Point{Profile: x, Params: params, Round: t} }
	first := jacobian.Evaluator(nil)(at(make([]float64, size), 0))
	if err := memory.Check("the readings' slopes", 64*first.FlatEntries(nil)); err != nil {
		return nil, err
	}
	evaluators := sync.Pool{New: func() any { return jacobian.Evaluator(nil) }}
	r.pattern = first.Flatten()
	r.read = func(y, x []float64, t int) { program.Run(y, at(x, t)) }
	r.slopes = func(values, x []float64, t int) {
		evaluate := evaluators.Get().(func(formula.Point) *sparse.Aggregated)
		defer evaluators.Put(evaluate)
		if a := evaluate(at(x, t)); a.Aggregates.Rows() == 0 && len(a.Direct.Values) == len(values) {
			copy(values, a.Direct.Values)
		} else {
			copy(values, a.Flatten().Values)
		}
	}
	return r, nil
}

// Len returns the number of readings that formulas give, or 0 for those of a function.
func (r *Readings) Len() int { return len(r.forms) }

// linear reports whether the readings are known to be linear and constant.
func (r *Readings) linear() bool {
	return !r.varies && !slices.ContainsFunc(r.forms, func(f formula.Reading) bool { return !f.Affine() })
}

// differenced returns so many readings of a function, with slopes by central differences
// about an action of the given size and reach.
func (r *Readings) differenced(count, size int, reach float64) *Readings {
	d := *r
	d.size, d.pattern = size, sparse.Matrix{Columns: size}
	for range count {
		d.pattern.AppendDense(slices.Repeat([]float64{1}, size))
	}
	d.slopes = func(values, x []float64, t int) {
		moved, ahead, behind := slices.Clone(x), make([]float64, count), make([]float64, count)
		for j := range x {
			// One coordinate's range may be far below the reach of all.
			width := 1e-6*math.Abs(x[j]) + 1e-7*reach
			moved[j] = x[j] + width
			r.read(ahead, moved, t)
			moved[j] = x[j] - width
			r.read(behind, moved, t)
			if moved[j], width = x[j], 2*width; !kernel.Finite(behind) {
				r.read(behind, x, t)
				width /= 2
			} else if !kernel.Finite(ahead) {
				r.read(ahead, x, t)
				width /= 2
			}
			for k := range count {
				values[k*size+j] = (ahead[k] - behind[k]) / width
			}
		}
	}
	return &d
}
