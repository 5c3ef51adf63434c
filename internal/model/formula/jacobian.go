package formula

import (
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// Variables are what a Jacobian has columns for.
type Variables inputs

// The vectors of a [Point] in which expressions can be differentiated.
const (
	Actions = Variables(readsAction)
	Params  = Variables(readsParam)
)

// NoLimit is the most terms that any Jacobian may have, whose places are int32.
const NoLimit = 1 << 30

// A Jacobian is the exact derivative of some expressions, with a row for each of
// their values in turn. Its pattern is the same at every point, and its size is in
// proportion to the terms that computing the expressions takes: a sum that several
// rows share is one aggregate, and not a dense block.
//
// It never changes, and is safe for concurrent use.
type Jacobian struct {
	matrix     sparse.Matrix // the aggregates' rows and then the others, with the constant slopes in place
	aggregates int
	program    *Program // leaves the other slopes in its tables
	scatters   []scatter
}

// A scatter adds entries of one of a program's tables to those of a matrix.
type scatter struct {
	table    int
	from, to []int32
}

// Jacobian differentiates the expressions. At a kink it takes the mean of the two
// slopes, and at a step 0. It gives up as soon as it meets more terms than the limit.
func (s *Scope) Jacobian(in Variables, limit int, exprs ...Expr) (*Jacobian, error) {
	columns := s.size
	if in == Params {
		columns = len(s.varied)
	}
	return s.jacobian(inputs(in), columns, limit, exprs)
}

func (s *Scope) jacobian(in inputs, columns, limit int, exprs []Expr) (_ *Jacobian, err error) {
	defer catch(&err, "")
	a := newAssembler(s.graph, in, columns, min(limit, NoLimit))
	for _, n := range aggregates(exprs, a.in) {
		a.addAggregate(n)
	}
	j := &Jacobian{aggregates: a.height}
	for _, e := range exprs {
		a.addRows(e)
	}

	matrix, places := sparse.Assemble(a.height, columns+j.aggregates, slices.Concat(a.rows...), slices.Concat(a.columns...))
	c, roots := s.newCompiler(), make([]*node, len(a.slopes))
	for k, slope := range a.slopes {
		roots[k] = slope.node
	}
	c.findCommon(roots)
	for _, slope := range a.slopes {
		to := places[:len(slope.places)]
		if places = places[len(to):]; slope.constant() {
			scatter{from: slope.places, to: to}.add(matrix.Values, s.table(slope.node))
		} else {
			j.scatters = append(j.scatters, scatter{c.store(slope.node), slope.places, to})
		}
	}
	j.matrix, j.program = matrix, c.Program
	return j, nil
}

func (s scatter) add(dst, table []float64) {
	for k, place := range s.to {
		dst[place] += table[s.from[k]]
	}
}

// Constant reports whether the Jacobian is the same at every point.
func (j *Jacobian) Constant() bool { return len(j.scatters) == 0 }

// Evaluator returns a function that computes the Jacobian at one point after
// another, without allocating. It serves one goroutine, and shares large sums among
// the team, which may be nil. Each result overwrites the last, and must not be changed.
func (j *Jacobian) Evaluator(team Team) func(Point) *sparse.Aggregated {
	m, values := j.matrix, j.matrix.Values
	if !j.Constant() {
		m.Values = slices.Clone(values)
	}
	result, machine := sparse.Split(m, j.aggregates), j.program.NewMachine(team)
	return func(at Point) *sparse.Aggregated {
		if !j.Constant() {
			machine.Prepare(at)
			copy(m.Values, values)
			for _, s := range j.scatters {
				s.add(m.Values, machine.tables[s.table])
			}
		}
		return result
	}
}
