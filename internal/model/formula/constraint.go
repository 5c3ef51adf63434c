package formula

import (
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// A Row is the constraint Slopes·x ≤ Bound on a profile x, or the equation.
type Row struct {
	Slopes   []float64
	Bound    float64
	Equation bool
}

// Constraint reads a linear constraint. One on vectors has a row for each entry.
func (s *Scope) Constraint(text string) (rows []Row, err error) {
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
		rows = append(rows, s.rows(c, s.combine(c.offset, opSub, small, large))...)
	}
	return rows, nil
}

// rows returns the rows of a comparison of excess with 0.
func (s *Scope) rows(comparison *syntax, excess value) []Row {
	p, q := s.axis(entryDepth, excess.length(0)), s.axis(entryDepth+1, excess.length(1))
	n := s.entry(excess, p, q)
	if n.degree == nonlinear {
		fail(comparison.offset, "a shared constraint must be linear in the players' actions")
	}
	if err := memory.Check("this constraint", 24*float64(excess.length(0))*float64(excess.length(1))*float64(s.size)); err != nil {
		fail(comparison.offset, "%v", err)
	}
	origin := make([]float64, s.size)
	var rows []Row
	for _, constant := range s.evaluate(n, []*node{p, q}, origin) {
		rows = append(rows, Row{make([]float64, 0, s.size), 0 - constant, comparison.word[0] == '='})
	}
	for _, a := range s.families {
		own, size := s.axesOf(a), a.rows*a.columns
		slopes := s.evaluate(s.gradient(n, a), []*node{p, q, own[0], own[1]}, origin)
		for r := range rows {
			rows[r].Slopes = append(rows[r].Slopes, slopes[r*size:][:size]...)
		}
	}
	binds := false
	for _, row := range rows {
		if !kernel.Finite(row.Slopes) || !kernel.Finite([]float64{row.Bound}) {
			fail(comparison.offset, "a coefficient of this constraint is infinite or undefined")
		}
		binds = binds || slices.ContainsFunc(row.Slopes, func(slope float64) bool { return slope != 0 })
	}
	if !binds {
		fail(comparison.offset, "this constraint does not depend on any player's action")
	}
	return rows
}
