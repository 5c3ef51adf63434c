package game

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/set"
)

// broadcast returns a setting's number for every coordinate of every player.
func (p FormulaPlayer) broadcast(key string, v param.Vector, bound param.Bound) ([]float64, error) {
	shape := p.shape()
	players, width, n := shape.Players(), shape.Width(), v.Len()
	switch {
	case n == shape.Size(), n == 0 && width == 1:
		return v.Expand(key, shape.Size(), bound)
	case n == width, n == 0, players == 1:
		action, err := v.Expand(key, width, bound)
		if err == nil && n == players && slices.Min(action) != slices.Max(action) {
			return nil, param.Errorf(key, "has %d entries, which may be one for each player or one for each coordinate; "+
				"write a row for each player, [[a], [b], …], or one row for them all, [[a, b, …]], or list all %d", n, shape.Size())
		}
		return slices.Repeat(action, players), err
	case n == players, n == 1:
		each, err := v.Expand(key, n, bound)
		values := make([]float64, 0, shape.Size())
		for _, value := range each {
			values = append(values, slices.Repeat([]float64{value}, shape.Size()/n)...)
		}
		return values, err
	}
	return nil, param.Errorf(key, "has %d entries; give one number, %d for the coordinates of an action, or %d for the players", n, width, players)
}

// readSet reads the formulas of family f's set.
func (p FormulaPlayer) readSet(scope *formula.Scope, model *formula.Model, f int) (formula.SetFunctions, error) {
	var functions formula.SetFunctions
	for _, s := range [...]struct {
		key, text string
		fits      bool
		read      func(string, int) (formula.Expr, error)
		dst       **formula.Function
	}{
		{"lower", p.SetFormulas.Lower, p.Set.Type == "box", scope.Bound, &functions.Lower},
		{"upper", p.SetFormulas.Upper, p.Set.Type == "box", scope.Bound, &functions.Upper},
		{"total", p.SetFormulas.Total, p.Set.Type == "simplex" || p.Set.Type == "budget", scope.Total, &functions.Total},
	} {
		if s.text == "" {
			continue
		}
		if !s.fits {
			return functions, param.Errorf(s.key, "must be numbers for type %s, not %.40q; formulas can go under constraints", p.Set.Type, s.text)
		}
		e, err := s.read(s.text, f)
		if err != nil {
			return functions, param.At(s.key, err)
		}
		*s.dst = model.Function(e)
	}
	return functions, nil
}

// sets returns the family's sets at the varied params.
func (p FormulaPlayer) sets(formulas formula.SetFunctions, params []float64) (set.Family, error) {
	switch {
	case p.Totals != nil || formulas.Total != nil:
		return p.ownTotals(formulas.Total, params)
	case p.Set.Type == "box":
		return p.boxes(formulas, params)
	}
	s, err := p.Set.Build(p.shape().Width())
	if err != nil {
		return nil, err
	}
	return set.Repeat(s, p.shape().Players()), nil
}

func (p FormulaPlayer) boxes(formulas formula.SetFunctions, params []float64) (set.Family, error) {
	bound := func(key string, given param.Vector, f *formula.Function) ([]float64, error) {
		if f == nil {
			return p.broadcast(key, given, param.Extended)
		}
		values, err := f.Values(formula.Point{Params: params})
		return values, param.At(key, err)
	}
	lower, err := bound("lower", p.Set.Lower, formulas.Lower)
	if err != nil {
		return nil, err
	}
	upper, err := bound("upper", p.Set.Upper, formulas.Upper)
	if err != nil {
		return nil, err
	}
	shape := p.shape()
	for k, lo := range lower {
		key, hi := "upper", upper[k]
		if math.IsNaN(lo) || math.IsInf(lo, 1) {
			key = "lower"
		} else if lo <= hi && !math.IsInf(hi, -1) {
			continue
		}
		return nil, param.Errorf(key, "coordinate %d of %s has upper bound %v and lower bound %v, with no number between them",
			k%shape.Width(), p.appendName(nil, k/shape.Width()), hi, lo)
	}
	return set.Boxes{Shape: shape, Lower: lower, Upper: upper}, nil
}

func (p FormulaPlayer) ownTotals(f *formula.Function, params []float64) (set.Family, error) {
	shape := p.shape()
	totals, err := param.List(p.Totals...).Expand("total", shape.Players(), param.Positive)
	if f != nil {
		if totals, err = f.Values(formula.Point{Params: params}); err != nil {
			return nil, param.At("total", err)
		}
		if i := slices.IndexFunc(totals, func(x float64) bool { return param.Positive.Check("", x) != nil }); i >= 0 {
			return nil, param.Errorf("total", "comes to %v for %s, but must be %v", totals[i], p.appendName(nil, i), param.Positive)
		}
	}
	switch p.Set.Type {
	case "simplex":
		return set.Simplices{Shape: shape, Total: totals}, err
	case "budget":
		return set.Budgets{Shape: shape, Total: totals}, err
	default:
		return nil, param.Errorf("total", "belongs to type simplex or budget, not %s", p.Set.Type)
	}
}

// start returns the players' first actions, or nil if none were given.
func (p FormulaPlayer) start(sets set.Family) ([]float64, error) {
	if p.Start.IsZero() {
		return nil, nil
	}
	x, err := p.broadcast("start", p.Start, param.Finite)
	if err != nil {
		return nil, err
	}
	shape, nearest := p.shape(), make([]float64, len(x))
	sets.Project(nearest, x)
	for i := range shape.Players() {
		given, near := shape.Of(x, i), shape.Of(nearest, i)
		if !slices.Equal(given, near) && !set.Contains(sets.Member(i), given) {
			return nil, param.Errorf("start", "%s would start at %.6g, outside its set; the nearest point inside is %.6g",
				p.appendName(nil, i), given[:min(len(given), 8)], near[:min(len(near), 8)])
		}
	}
	return nearest, nil
}
