package game

import (
	"slices"

	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/param"
)

// Params returns the values of the params that [FormulaSpec] named in Vary, one
// param after another, and a matrix row by row.
func (g *Formula) Params() []float64 { return slices.Clone(g.params) }

// Varied returns those params one by one, with their names and shapes.
func (g *Formula) Varied() []Quantity {
	varied, values := slices.Clone(g.varied), g.Params()
	for k, p := range varied {
		size := len(p.Values)
		varied[k].Values, values = values[:size:size], values[size:]
	}
	return varied
}

// WithParams returns the game with other values in place of [Formula.Params]. It
// shares g's compiled formulas, and leaves g as it is.
func (g *Formula) WithParams(values ...float64) (*Formula, error) {
	if len(values) != len(g.params) {
		return nil, param.Errorf("params", "those named in Vary hold %d numbers, not %d", len(g.params), len(values))
	}
	if err := param.Finite.Check("params", values...); err != nil {
		return nil, err
	}
	changed := *g
	changed.params = slices.Clone(values)
	if err := changed.applyParams(); err != nil {
		return nil, err
	}
	return &changed, nil
}

// Model gives Tatonne's solvers the formulas to differentiate, and the values of
// their varied params, which must not be changed.
func (g *Formula) Model() (*formula.Model, []float64) { return g.model, g.params }

func (g *Formula) at(x []float64, t int) formula.Point {
	return formula.Point{Profile: x, Params: g.params, Round: t}
}
