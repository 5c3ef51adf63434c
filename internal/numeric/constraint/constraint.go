// Package constraint holds the one form of constraints: those that tie players
// together, in the solvers and the simulator alike, and those that make up a set.
package constraint

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/numeric/sparse"
)

// A System is the constraints g(x) ≤ Upper. It never changes, and is safe for
// concurrent use. Its zero value has no rows.
type System struct {
	// Jacobian is that of g. If g is nonlinear, only its pattern counts.
	Jacobian sparse.Matrix
	Upper    []float64
	// Nonlinear writes g(x), and the entries of its Jacobian in the pattern's order.
	// It is nil if g(x) is Jacobian·x.
	Nonlinear func(value, slopes, x []float64)
	// Owners says who pays each row's price. It is nil if all players do, which
	// makes an equilibrium the variational one.
	Owners []Owner
	// Players, unless it is nil, numbers the player of each coordinate. An owner short
	// of the whole profile then stands for all coordinates of its first one's player.
	Players []int32
	// Opposite, unless it is nil, has for each row the one whose slopes are minus its
	// own, or −1. Such a pair is an equation, or the two sides of a range.
	Opposite []int32
	// Name, unless it is nil, says which of the written constraints a row is.
	Name func(row int) string

	// The rest go with Nonlinear, and each may be nil.

	// Linear says which rows are linear all the same. Jacobian has their values.
	Linear []bool
	// Curvature returns a new evaluator.
	Curvature func() (Hessian, error)
	// Alone returns some rows from the given one on, as a system in the coordinates of
	// their owner's run. It returns nil if they cannot be computed from those alone.
	Alone func(row int) *System
	// Whole returns a new evaluator of g's Jacobian, which reuses its matrix. With it,
	// rows that are not Linear may lack slopes on which their price is not paid: those
	// of n players' own constraints on one total would be n².
	Whole func() func(x []float64) *sparse.Aggregated
	// Affine says that g is so, and has a function only because it lacks those slopes.
	Affine bool
}

// A Hessian returns the Jacobian in x of the sum of the rows' paid slopes, each times
// its price. Its pattern is fixed. It reuses the matrix, and so serves one goroutine.
type Hessian = func(x, prices []float64) *sparse.Aggregated

// An Owner is the run of players whose actions are profile[Lo:Hi].
type Owner struct{ Lo, Hi int }

// FromDense returns the system matrix·x ≤ upper on so many coordinates.
func FromDense(matrix [][]float64, upper []float64, size int) (*System, error) {
	if len(matrix) != len(upper) {
		return nil, fmt.Errorf("there are %d rows and %d bounds", len(matrix), len(upper))
	}
	s := &System{Jacobian: sparse.Matrix{Columns: size}, Upper: upper}
	for k, row := range matrix {
		if len(row) != size {
			return nil, fmt.Errorf("row %d has %d entries; give %d, one for each coordinate", k, len(row), size)
		}
		s.Jacobian.AppendDense(row)
	}
	return s, nil
}

// Len returns the number of rows.
func (s *System) Len() int { return len(s.Upper) }

// RowName names a row: by its number, unless the system has names.
func (s *System) RowName(k int) string {
	if s.Name == nil {
		return "shared." + strconv.Itoa(k)
	}
	return s.Name(k)
}

// Dense returns the slopes in full, at the origin if they vary.
func (s *System) Dense() [][]float64 {
	if s.Whole == nil {
		return s.Jacobian.Dense()
	}
	flat := s.Whole()(make([]float64, s.Jacobian.Columns)).Flatten()
	return flat.Dense()
}

// Append adds the row ⟨slopes, x⟩ ≤ upper to a linear system that is being built.
func (s *System) Append(slopes sparse.Vector, upper float64) {
	s.Jacobian.Append(slopes.Index, slopes.Values)
	s.Upper = append(s.Upper, upper)
}

// A Linearization is a system's tangent at a point: the rows Matrix·x ≤ Upper.
// There it has the system's values and slopes, so code that is written for linear
// rows serves any. It holds workspace, and [Linearization.MoveTo] must run alone.
type Linearization struct {
	sparse.Matrix
	Upper  []float64
	system *System
	at     []float64 // the profile that it was last moved to
	paid   []float64 // Values, with 0 for what a row's owner does not pay; nil unless Players is needed
}

// Linearize returns a linearization, which is of no use until it is moved to a
// point, unless the system is linear.
func (s *System) Linearize() *Linearization {
	l := &Linearization{Matrix: s.Jacobian, Upper: s.Upper, system: s}
	if s.Nonlinear != nil {
		l.Values, l.Upper = make([]float64, len(l.Index)), slices.Clone(s.Upper)
	}
	if s.Players != nil && s.scattered() {
		l.paid = make([]float64, len(l.Index))
		l.keepPaid()
	}
	return l
}

// pays reports whether row k's price is paid on coordinate j.
func (s *System) pays(k int, j int32) bool {
	owner := s.Owners[k]
	return owner.Lo <= int(j) && int(j) < owner.Hi || s.Players[j] == s.Players[owner.Lo]
}

// scattered reports whether some row is paid for outside its owner's run.
func (s *System) scattered() bool {
	for k, owner := range s.Owners {
		index := s.Jacobian.Index[s.Jacobian.Start[k]:s.Jacobian.Start[k+1]]
		if slices.ContainsFunc(index, func(j int32) bool { return (int(j) < owner.Lo || int(j) >= owner.Hi) && s.pays(k, j) }) {
			return true
		}
	}
	return false
}

func (l *Linearization) keepPaid() {
	for k := range l.Rows() {
		for e := l.Start[k]; e < l.Start[k+1]; e++ {
			if l.system.pays(k, l.Index[e]) {
				l.paid[e] = l.Values[e]
			}
		}
	}
}

// Exact reports whether the system is linear, so that the rows hold everywhere.
func (l *Linearization) Exact() bool { return l.system.Nonlinear == nil }

// Affine reports whether the system is linear, if not written out: the slopes are the
// same everywhere, but the bounds may move with the rivals of each row's owner.
func (l *Linearization) Affine() bool { return l.Exact() || l.system.Affine }

// MoveTo takes the tangent at the profile that x begins with.
func (l *Linearization) MoveTo(x []float64) {
	if l.Exact() || slices.Equal(l.at, x[:l.Columns]) {
		return
	}
	l.at = append(l.at[:0], x[:l.Columns]...)
	l.system.Nonlinear(l.Upper, l.Values, x[:l.Columns])
	for k, value := range l.Upper {
		l.Upper[k] = l.system.Upper[k] - value + l.Dot(k, x)
	}
	if l.paid != nil {
		l.keepPaid()
	}
}

// Excess returns by how much x exceeds row k.
func (l *Linearization) Excess(k int, x []float64) float64 { return l.Dot(k, x) - l.Upper[k] }

// Excesses writes by how much x exceeds each row.
func (l *Linearization) Excesses(dst, x []float64) {
	const worthSharing = 8 // entries in the mean row
	opposite := l.system.Opposite
	if opposite == nil || len(l.Index) < worthSharing*l.Rows() {
		l.Mul(dst, x)
	} else {
		for k, other := range opposite {
			if 0 <= other && int(other) < k {
				dst[k] = -dst[other]
			} else {
				dst[k] = l.Dot(k, x)
			}
		}
	}
	kernel.Sub(dst[:l.Rows()], dst, l.Upper)
}

// Opposite returns the row whose slopes are minus those of row k, or −1. Unless the
// system says, it looks only at the rows beside it.
func (l *Linearization) Opposite(k int) int {
	if l.system.Opposite != nil {
		return int(l.system.Opposite[k])
	}
	mirrors := func(i int) bool {
		if i < 0 || i+1 >= l.Rows() || !l.Exact() || l.Owner(i) != l.Owner(i+1) {
			return false
		}
		a, b := l.Vector(i), l.Vector(i+1)
		return slices.EqualFunc(a.Values, b.Values, func(u, v float64) bool { return u == -v }) && slices.Equal(a.Index, b.Index)
	}
	switch {
	case mirrors(k) && !mirrors(k-1):
		return k + 1
	case mirrors(k-1) && !mirrors(k-2):
		return k - 1
	}
	return -1
}

// Owner returns the players who pay row k's price.
func (l *Linearization) Owner(k int) Owner {
	if l.system.Owners == nil {
		return Owner{0, l.Columns}
	}
	return l.system.Owners[k]
}

// Paid returns the part of row k that its owners pay for.
func (l *Linearization) Paid(k int) sparse.Vector {
	row := l.Vector(k)
	if l.system.Owners == nil {
		return row
	}
	if l.paid != nil {
		return sparse.Vector{Index: row.Index, Values: l.paid[l.Start[k]:l.Start[k+1]]}
	}
	return row.Within(l.system.Owners[k].Lo, l.system.Owners[k].Hi)
}

// Charge turns the gradients v into those net of prices.
func (l *Linearization) Charge(v, prices []float64) {
	for k, price := range prices {
		if price != 0 {
			row := l.Paid(k)
			row.AddTo(v, 0, -price)
		}
	}
}
