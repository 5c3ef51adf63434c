package param

import (
	"math"
	"strconv"
)

// MaxCoordinates is the most action coordinates that a game or a fleet may have.
const MaxCoordinates = 100_000_000

// A Bound is a condition on a number. None admits NaN, and only Extended an infinity.
type Bound int

// The conditions that settings place on numbers.
const (
	Finite Bound = iota
	NonNegative
	Positive
	Probability
	Extended // a number, or an infinity
)

func (b Bound) String() string {
	return [...]string{"a finite number", "a finite number, 0 or more", "a finite number above 0", "a number from 0 to 1", "a number"}[b]
}

func (b Bound) admits(x float64) bool {
	switch b {
	case NonNegative:
		return x >= 0 && x <= math.MaxFloat64
	case Positive:
		return x > 0 && x <= math.MaxFloat64
	case Probability:
		return x >= 0 && x <= 1
	case Extended:
		return !math.IsNaN(x)
	default:
		return math.Abs(x) <= math.MaxFloat64
	}
}

// Check returns an [Error] for key, or for its first entry, that breaks the bound.
func (b Bound) Check(key string, values ...float64) error {
	for i, x := range values {
		if b.admits(x) {
			continue
		}
		if len(values) > 1 {
			key += "." + strconv.Itoa(i)
		}
		return Errorf(key, "must be %v, not %v", b, x)
	}
	return nil
}
