package plaintext

import (
	"math"
	"strconv"
)

// Number reads a finite number such as -12, 0.5 or 1e-3. Unlike
// [strconv.ParseFloat], it refuses NaN, Inf, hexadecimal and underscores.
func Number(text string) (float64, bool) {
	const exactDigits = 15
	var (
		whole         uint64
		digits, point = 0, -1
		plain         = true
	)
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' < 10:
			whole, digits = 10*whole+uint64(c-'0'), digits+1
		case c == '.' && point < 0:
			point = digits
		case c == '-' || c == '+':
			plain = plain && i == 0
		case c == 'e' || c == 'E':
			plain = false
		default:
			return 0, false
		}
	}
	if !plain || digits == 0 || digits > exactDigits {
		x, err := strconv.ParseFloat(text, 64)
		return x, err == nil
	}
	// Both operands are exact, so the one rounding gives the nearest float.
	x := float64(int64(whole))
	if point >= 0 {
		x /= math.Pow10(digits - point)
	}
	if text[0] == '-' {
		x = -x
	}
	return x, true
}
