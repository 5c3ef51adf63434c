package set

import (
	"errors"
	"fmt"
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/param"
)

// Contains reports whether x lies in s, but for rounding.
func Contains(s Set, x []float64) bool {
	if len(x) != s.Size() || !kernel.Finite(x) {
		return false
	}
	nearest := make([]float64, len(x))
	s.Project(nearest, x)
	miss, size := 0.0, 0.0
	for k := range x {
		miss, size = max(miss, math.Abs(x[k]-nearest[k])), max(size, math.Abs(nearest[k]))
	}
	return miss <= 1e-9*size
}

// Check returns an error unless every player of the product has a set that is
// well formed and not empty, and bounded unless it is a box.
func (p Product) Check() error {
	if p.Players() == 0 {
		return errors.New("there are no players")
	}
	if p.Size() > param.MaxCoordinates {
		return fmt.Errorf("%d action coordinates are past the limit of %d", p.Size(), param.MaxCoordinates)
	}
	for k, f := range p {
		if err := checkFamily(f); err != nil {
			return fmt.Errorf("family %d of the sets: %w", k, err)
		}
	}
	return nil
}

func checkFamily(f Family) error {
	shape := f.Layout()
	for i := range shape.Players() {
		if shape.Offset(i+1) <= shape.Offset(i) {
			return fmt.Errorf("player %d has no coordinates", i)
		}
	}
	totals := func(total []float64) error {
		if len(total) != shape.Players() {
			return fmt.Errorf("%d totals for %d players", len(total), shape.Players())
		}
		return param.NonNegative.Check("total", total...)
	}
	switch f := f.(type) {
	case Boxes:
		if len(f.Lower) != shape.Size() || len(f.Upper) != shape.Size() {
			return fmt.Errorf("%d lower and %d upper bounds for %d coordinates", len(f.Lower), len(f.Upper), shape.Size())
		}
		for k, lo := range f.Lower {
			hi := f.Upper[k]
			if width := hi - lo; !(width >= 0) || math.IsInf(width, 1) && !math.IsInf(lo, -1) && !math.IsInf(hi, 1) {
				return fmt.Errorf("coordinate %d runs from %v to %v; give the lower bound first, and make a very distant one infinite", k, lo, hi)
			}
		}
	case Simplices:
		return totals(f.Total)
	case Budgets:
		return totals(f.Total)
	case copies:
		return param.NonNegative.Check("diameter", f.set.Diameter())
	}
	return nil
}
