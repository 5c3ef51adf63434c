package param

// An Array is a number, a vector or a matrix that formulas refer to by name.
type Array struct {
	Values  []float64 // row after row
	Columns int       // of a matrix; 0 for a number or a vector
}
