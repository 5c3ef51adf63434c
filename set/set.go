// Package set defines the closed convex sets from which players pick actions.
//
// A [Set] belongs to one player. A [Family] holds the sets of many like players
// in flat slices, and a [Product] those of a whole game.
package set

// A Set is a closed convex set, and bounded unless it is a [Box]. Its methods are safe for concurrent use, and
// change only the argument that they are said to write.
//
// Two more methods are optional. A set that embeds another inherits neither, since
// it may have replaced Project.
//
//	// The set as matrix·x ≤ upper. Limits can be put on a set that has it.
//	Rows() (matrix [][]float64, upper []float64)
//	// Writes to dst how z, the projection of y, moves when y moves along d. Without
//	// it the solver takes differences.
//	ProjectionDerivative(dst, d, y, z []float64)
type Set interface {
	// Size returns the number of coordinates of a point.
	Size() int
	// Project writes to x the point of the set nearest to y. They may be the
	// same slice.
	Project(x, y []float64)
	// Gap returns the largest ⟨v, z − x⟩ over the points z of the set.
	Gap(v, x []float64) float64
	// Middle writes to x a point well inside the set.
	Middle(x []float64)
	// Diameter returns a bound on the distance between two points of the set.
	Diameter() float64
}
