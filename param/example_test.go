package param_test

import (
	"fmt"

	"github.com/tatonne/tatonne/param"
)

func ExampleVector() {
	fmt.Println(param.Range(10, 20).Expand("cost", 3, param.Positive))

	_, err := param.List(1, -2, 3).Expand("cost", 3, param.Positive)
	fmt.Println(param.At("game", err))
	// Output:
	// [10 15 20] <nil>
	// game.cost.1: must be a finite number above 0, not -2
}

func ExampleOneOf() {
	fmt.Println(param.OneOf("type", "simplx", "box", "simplex"))
	// Output: type: unknown value "simplx" (did you mean "simplex"?); use one of box, simplex
}
