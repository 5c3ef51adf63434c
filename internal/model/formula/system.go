package formula

import (
	"math"
	"slices"

	"github.com/tatonne/tatonne/internal/numeric/constraint"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// Constraints returns the model's constraints, in the order of its excesses.
func (m *Model) Constraints() []Constraint { return m.constraints }

// Rows returns the number of a system's rows that stand for c. Each value of an
// equation has two, the second minus the first.
func (c Constraint) Rows() int {
	if c.Equation {
		return 2 * c.Excess.Size()
	}
	return c.Excess.Size()
}

// System returns the model's constraints as rows, given the varied params.
func (m *Model) System(params []float64) (*constraint.System, error) {
	s := &constraint.System{Jacobian: sparse.Matrix{Columns: m.scope.size}}
	if len(m.constraints) == 0 {
		return s, nil
	}
	jacobian, err := m.distinct.Jacobian(Actions, NoLimit)
	if err != nil {
		return nil, err
	}
	program, err := m.Excess.Program()
	if err != nil {
		return nil, err
	}
	f := rowFunction{program: program, jacobian: jacobian, rows: m.layOut(s)}
	origin, excess := Point{Profile: make([]float64, m.scope.size), Params: params}, make([]float64, program.Size())
	aggregated := jacobian.Evaluator(nil)(origin)
	f.windows = ownWindows(s, f.rows, aggregated)
	if err := memory.Check("writing out the constraints", bytesPerEntry*aggregated.FlatEntries(f.windows)); err != nil {
		return nil, err
	}
	program.Run(excess, origin)
	slopes, partial := aggregated.Flattener(f.windows)(), aggregated.Beyond(f.windows)
	if err := m.checkRows(f.rows, &slopes, partial, excess); err != nil {
		return nil, err
	}
	s.Upper = make([]float64, len(f.rows))
	entries := 0
	for k, r := range f.rows {
		entries += len(slopes.Vector(int(r.slopes)).Index)
		s.Upper[k] = 0 - float64(r.sign)*excess[r.excess]
	}
	s.Jacobian.Start, s.Jacobian.Index, s.Jacobian.Values = make([]int, 1, len(f.rows)+1), make([]int32, 0, entries), make([]float64, 0, entries)
	affine := !slices.ContainsFunc(m.constraints, func(c Constraint) bool { return !c.Excess.Affine() })
	if affine && f.windows == nil {
		for _, r := range f.rows {
			s.Jacobian.AppendScaled(float64(r.slopeSign), slopes.Vector(int(r.slopes)))
		}
		return s, nil
	}
	for _, c := range m.constraints {
		s.Linear = append(s.Linear, slices.Repeat([]bool{c.Excess.Affine()}, c.Rows())...)
	}
	for k, upper := range s.Upper { // any bound serves a nonlinear row, and that at the origin gives its scale
		if s.Linear[k] = s.Linear[k] && !partial[f.rows[k].slopes]; math.IsNaN(upper - upper) {
			s.Upper[k] = 0
		}
	}
	f.define(s, origin)
	s.Curvature, s.Alone, s.Affine = m.curvature(params), m.aloneRows(params), affine
	return s, nil
}

// NetPrices turns the prices of a system's rows into one for each excess.
func (m *Model) NetPrices(net, prices []float64) []float64 {
	net = slices.Grow(net[:0], len(prices))
	for _, c := range m.constraints {
		rows := prices[:c.Rows()]
		if prices = prices[len(rows):]; !c.Equation {
			net = append(net, rows...)
			continue
		}
		for sides := range slices.Chunk(rows, 2) {
			net = append(net, sides[0]-sides[1])
		}
	}
	return net
}

func (m *Model) curvature(params []float64) func() (constraint.Hessian, error) {
	return func() (constraint.Hessian, error) {
		jacobian, err := m.Charges.Jacobian(Actions, NoLimit)
		if err != nil {
			return nil, err
		}
		evaluate, at := jacobian.Evaluator(nil), Point{Params: params}
		return func(x, prices []float64) *sparse.Aggregated {
			at.Profile, at.Weights = x, m.NetPrices(at.Weights, prices)
			return evaluate(at)
		}, nil
	}
}

// layOut lists the system's rows, and gives it their owners and opposites.
func (m *Model) layOut(s *constraint.System) []systemRow {
	count, owned := 0, false
	for _, c := range m.constraints {
		count, owned = count+c.Rows(), owned || c.Family != Shared
	}
	rows := make([]systemRow, 0, count)
	s.Opposite = slices.Repeat([]int32{-1}, count)
	oppose := func(distance int) {
		k := len(rows) - 1
		s.Opposite[k], s.Opposite[k-distance] = int32(k-distance), int32(k)
	}
	var excess, slopes int32
	for _, c := range m.constraints {
		size := c.Excess.Size()
		for range size {
			if c.mirrors {
				rows = append(rows, systemRow{excess, rows[len(rows)-size].slopes, 1, -1})
				oppose(size)
			} else {
				rows, slopes = append(rows, systemRow{excess, slopes, 1, 1}), slopes+1
			}
			if c.Equation {
				rows = append(rows, systemRow{excess, slopes - 1, -1, -1})
				oppose(1)
			}
			excess++
		}
	}
	if owned || m.scope.unpriced > 0 {
		s.Owners, s.Players = m.owners(count), m.scope.players()
	}
	return rows
}

func (m *Model) owners(count int) []constraint.Owner {
	owners := make([]constraint.Owner, 0, count)
	for _, c := range m.constraints {
		a := &array{rows: 1, columns: m.scope.size - m.scope.unpriced}
		if c.Family != Shared {
			a = m.scope.families[c.Family]
		}
		for row := range a.rows {
			for range c.Rows() / a.rows {
				owners = append(owners, constraint.Owner{Lo: a.offset + row*a.columns, Hi: a.offset + (row+1)*a.columns})
			}
		}
	}
	return owners
}

// players numbers each coordinate's player, or returns nil if no rows have owners.
func (s *Scope) players() []int32 {
	if !slices.ContainsFunc(s.families, func(a *array) bool { return a.owners != nil }) {
		return nil
	}
	players := make([]int32, 0, s.size)
	for _, a := range s.families {
		for row := range a.rows {
			player := int32(-1 - len(players))
			if a.owners != nil {
				player = int32(a.owners.values[row])
			}
			for range a.columns {
				players = append(players, player)
			}
		}
	}
	return players
}

// checkRows refuses a constraint that is undefined, or that no action bears on.
func (m *Model) checkRows(rows []systemRow, slopes *sparse.Matrix, partial []bool, excess []float64) error {
	for _, c := range m.constraints {
		first, last := rows[0], rows[c.Rows()-1]
		values := slopes.Values[slopes.Start[first.slopes]:slopes.Start[last.slopes+1]]
		switch rows = rows[c.Rows():]; {
		case !c.Excess.Affine():
		case !kernel.Finite(values) || !kernel.Finite(excess[first.excess:last.excess+1]):
			return c.refuse("a coefficient of this constraint is infinite or undefined")
		case !slices.ContainsFunc(values, func(slope float64) bool { return slope != 0 }) && !slices.Contains(partial[first.slopes:last.slopes+1], true):
			return c.refuse("this constraint does not depend on any player's action")
		}
	}
	return nil
}
