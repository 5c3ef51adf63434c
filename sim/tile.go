package sim

import (
	"slices"

	"github.com/tatonne/tatonne/set"
)

// tile returns the family of count copies of f's players, one copy after another,
// or nil if f is a user's own, whose players a learner might not treat one by one.
func tile(f set.Family, count int) set.Family {
	shape := f.Layout()
	sizes := make([]int, shape.Players())
	for i := range sizes {
		sizes[i] = shape.Offset(i+1) - shape.Offset(i)
	}
	shape = set.Ragged(slices.Repeat(sizes, count))
	switch f := f.(type) {
	case set.Boxes:
		return set.Boxes{Shape: shape, Lower: slices.Repeat(f.Lower, count), Upper: slices.Repeat(f.Upper, count)}
	case set.Simplices:
		return set.Simplices{Shape: shape, Total: slices.Repeat(f.Total, count)}
	case set.Budgets:
		return set.Budgets{Shape: shape, Total: slices.Repeat(f.Total, count)}
	case interface{ Repeated() set.Set }:
		return set.Repeat(f.Repeated(), shape.Players())
	default:
		return nil
	}
}
