package set_test

import (
	"fmt"

	"github.com/tatonne/tatonne/set"
)

func ExampleSimplex() {
	shares := []float64{0.9, 0.5, -0.3}
	set.Simplex{N: 3, Total: 1}.Project(shares, shares)
	fmt.Printf("%.1f\n", shares)
	// Output: [0.7 0.3 0.0]
}
