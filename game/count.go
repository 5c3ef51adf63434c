package game

import "github.com/tatonne/tatonne/param"

// count returns the setting key, or if that was left out the first of the lists'
// lengths that is not 0.
func count(key string, given int, lengths ...int) (int, error) {
	n := given
	for _, length := range lengths {
		if n == 0 {
			n = length
		}
	}
	switch {
	case n == 0:
		return 0, param.Errorf(key, "missing or 0; give it, or a list with an entry for each")
	case n < 0:
		return 0, param.Errorf(key, "must be 1 or more, not %d", n)
	case n > param.MaxCoordinates:
		return 0, param.Errorf(key, "%d is past the limit of %d action coordinates", n, param.MaxCoordinates)
	}
	return n, nil
}

// expander expands vectors, and keeps the first error.
type expander struct{ err error }

func (e *expander) expand(key string, v param.Vector, n int, bound param.Bound) (values []float64) {
	if e.err == nil {
		values, e.err = v.Expand(key, n, bound)
	}
	return values
}
