package problem

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/game"
	"github.com/tatonne/tatonne/internal/model/formula"
	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/set"
)

// Region returns where a game's formulas are to hold, given the bounds of its sets.
func (p *Problem) Region(bounds set.Box) formula.Region {
	return formula.Region{Lower: bounds.Lower, Upper: bounds.Upper, Params: p.Params}
}

// OwnRows reports whether the constraints are those that the formulas state.
func (p *Problem) OwnRows() bool {
	stated, _ := p.Constraints()
	written, _ := carried(p.Sets())
	return p.Formulas != nil && stated != nil && written != nil && (stated == written || stated.Len()+written.Len() == 0)
}

// Lift returns the game with weights in place of its kinks, as in [formula.Lifted], or
// nil if it has no formulas to lift. The weights follow the actions in a profile.
func (p *Problem) Lift(bounds set.Box) *Problem {
	if !p.OwnRows() || !p.Kinked && !p.Formulas.KinkedConstraints() {
		return nil
	}
	model := p.Formulas.Lift(p.Region(bounds))
	if model == nil {
		return nil
	}
	field, err := model.Field.Program()
	if err != nil {
		return nil
	}
	system, err := model.System(p.Params)
	if err != nil {
		return nil
	}
	g, families := liftedGame{slices.Clone(p.Sets()), field, p.Params}, len(p.Sets())
	for _, w := range model.Weights {
		var s set.Set = set.Simplex{N: w.Columns, Total: 1}
		if w.Columns == 1 {
			s = set.Box{Lower: []float64{0}, Upper: []float64{1}}
		}
		g.sets = append(g.sets, set.Repeat(s, w.Rows))
	}
	l := p.alike(g)
	l.Constraints = func() (*constraint.System, error) { return system, nil }
	l.Start = func(family int) []float64 {
		if family < families {
			return p.Start(family)
		}
		return nil
	}
	l.Formulas, l.Kinked, l.Affine, l.Separable = model.Model, !model.Smooth, model.Affine, p.Separable && model.Weights == nil
	l.Jacobian, l.Owners, l.Payoffs = l.formulaJacobian, nil, nil
	return l
}

type liftedGame struct {
	sets   set.Product
	field  *formula.Program
	params []float64
}

func (g liftedGame) Sets() set.Product { return g.sets }

func (g liftedGame) Gradient(v, x []float64, t int) {
	g.field.Run(v, formula.Point{Profile: x, Params: g.params, Round: t})
}

// Overstatement returns by how much the payoffs of a lifted game, at the profile x with
// its weights, differ in all from those of the original.
func (p *Problem) Overstatement(original *Problem, x []float64, t int) float64 {
	at := formula.Point{Profile: x, Params: p.Params, Round: t}
	lifted, err := p.Formulas.Payoffs.Values(at)
	if err != nil {
		return math.NaN()
	}
	payoffs, err := original.Formulas.Payoffs.Values(at)
	if err != nil {
		return math.NaN()
	}
	total := 0.0
	for i, payoff := range payoffs {
		total += math.Abs(lifted[i] - payoff)
	}
	return total
}

// Within returns the game with other bounds for the boxes among its first coordinates, and
// with other sets in place of those of some of their rows.
func (p *Problem) Within(bounds set.Box, narrowed map[int]set.Set) *Problem {
	sets := slices.Clone(p.Sets())
	for _, b := range sets.Blocks(math.MaxInt) {
		boxes, ok := b.Sets.(set.Boxes)
		if !ok || b.Hi > bounds.Size() {
			continue
		}
		boxes.Lower, boxes.Upper = bounds.Lower[b.Lo:b.Hi], bounds.Upper[b.Lo:b.Hi]
		var list set.List
		for row, s := range narrowed {
			if row -= b.Player; 0 <= row && row < boxes.Shape.Players() {
				for i := len(list); i < boxes.Shape.Players(); i++ {
					list = append(list, boxes.Member(i))
				}
				list[row] = s
			}
		}
		if sets[b.Family] = boxes; list != nil && boxes.Shape.Width() > 0 {
			sets[b.Family] = list
		}
	}
	return p.alike(confined{p, sets})
}

type confined struct {
	*Problem
	sets set.Product
}

func (c confined) Sets() set.Product { return c.sets }

// alike returns a copy of p that plays g, and so has none of p's shortcuts.
func (p *Problem) alike(g game.Game) *Problem {
	q := *p
	q.Game, q.Shortcuts, q.splitter = g, Shortcuts{}, nil
	return &q
}
