package constraint

import (
	"fmt"

	"github.com/tatonne/tatonne/internal/system/optional"
)

// Of returns the rows that a set supplies: as a system, or else as a dense matrix
// and its upper bounds.
func Of(set Domain) (*System, error) {
	if s, ok := optional.Own[interface{ Constraints() *System }](set); ok {
		return s.Constraints(), nil
	}
	s, ok := optional.Own[interface {
		Rows() ([][]float64, []float64)
	}](set)
	if !ok {
		return nil, fmt.Errorf("a set of type %T does not give its rows; use a box, simplex, budget, ball or polytope, "+
			"or give it the method Rows() (matrix [][]float64, upper []float64)", set)
	}
	matrix, upper := s.Rows()
	system, err := FromDense(matrix, upper, set.Size())
	if err != nil {
		return nil, fmt.Errorf("the Rows of the set: %w", err)
	}
	return system, nil
}

// DenseOf returns the rows of a polyhedral set, in full.
func DenseOf(set Domain) (matrix [][]float64, upper []float64, err error) {
	system, err := Of(set)
	if err != nil {
		return nil, nil, err
	}
	if system.Nonlinear != nil {
		return nil, nil, fmt.Errorf("a set of type %T is not a polyhedron", set)
	}
	return system.Jacobian.Dense(), system.Upper, nil
}
