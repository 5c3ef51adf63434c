package formula

import (
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/param"
)

// A Constraint says that each value of Excess is at most 0, or that it is 0.
type Constraint struct {
	Excess   Expr
	Equation bool

	key, text string
	offset    int // of the comparison
}

// Constraints reads a list of formulas, and returns a constraint for each
// comparison in them. Its errors, and later ones, are keyed by position in the list.
func (s *Scope) Constraints(texts []string) ([]Constraint, error) {
	var all []Constraint
	for k, text := range texts {
		key := strconv.Itoa(k)
		more, err := s.comparisons(key, text)
		if err != nil {
			return nil, param.At(key, err)
		}
		all = append(all, more...)
	}
	return all, nil
}

func (s *Scope) comparisons(key, text string) (constraints []Constraint, err error) {
	defer catch(&err, text)
	sides, comparisons := parse(text)
	if len(comparisons) == 0 {
		fail(len(text), "a constraint needs <=, >= or ==, as in sum(q) <= 60")
	}
	b := binder{Scope: s, locals: map[string]value{}, subject: "a shared constraint"}
	for k, c := range comparisons {
		small, large := b.bind(sides[k]), b.bind(sides[k+1])
		switch c.word {
		case "<", ">":
			fail(c.offset, "write %s=, since play may end on the limit", c.word)
		case ">=":
			small, large = large, small
		}
		excess := s.entries(s.combine(c.offset, opSub, small, large))
		constraints = append(constraints, Constraint{excess, c.word[0] == '=', key, text, c.offset})
	}
	return constraints, nil
}

// refuse returns an error that points at the comparison.
func (c Constraint) refuse(reason string) error {
	return param.At(c.key, &Error{c.text, c.offset, reason})
}

// Linear constraints are the rows Slopes·x ≤ Upper, some of which are equations.
type Linear struct {
	Slopes   sparse.Matrix
	Upper    []float64
	Equation []bool
}

// Linear returns the model's constraints as rows, one for each value of Excess, given
// the varied params. It fails unless they are all linear in the actions.
func (m *Model) Linear(params []float64) (*Linear, error) {
	if len(m.constraints) == 0 {
		return &Linear{Slopes: sparse.Matrix{Columns: m.scope.size}}, nil
	}
	for _, c := range m.constraints {
		if !c.Excess.Affine() {
			return nil, c.refuse("a shared constraint must be linear in the players' actions")
		}
	}
	jacobian, err := m.Excess.Jacobian(Actions, NoLimit)
	if err != nil {
		return nil, err
	}
	excess, err := m.Excess.Program()
	if err != nil {
		return nil, err
	}
	origin := Point{Profile: make([]float64, m.scope.size), Params: params}
	slopes := jacobian.Evaluator(nil)(origin)
	if err := memory.Check("writing out these constraints", bytesPerEntry*slopes.FlatEntries()); err != nil {
		return nil, err
	}
	l := &Linear{Slopes: slopes.Flatten(), Upper: make([]float64, excess.Size())}
	excess.Run(l.Upper, origin)
	kernel.Affine(l.Upper, -1, l.Upper, 0)
	for _, c := range m.constraints {
		lo, hi := len(l.Equation), len(l.Equation)+c.Excess.Size()
		switch values := l.Slopes.Values[l.Slopes.Start[lo]:l.Slopes.Start[hi]]; {
		case !kernel.Finite(values) || !kernel.Finite(l.Upper[lo:hi]):
			return nil, c.refuse("a coefficient of this constraint is infinite or undefined")
		case !slices.ContainsFunc(values, func(slope float64) bool { return slope != 0 }):
			return nil, c.refuse("this constraint does not depend on any player's action")
		}
		l.Equation = append(l.Equation, slices.Repeat([]bool{c.Equation}, hi-lo)...)
	}
	return l, nil
}
