// Package spelling finds the name that a user meant to type.
package spelling

import (
	"fmt"
	"strings"
)

// Suggest returns ` (did you mean "name"?)` for the name that word most likely
// misspells, or nothing if none is close.
func Suggest(word string, names []string) string {
	best, least := "", min(len(word)/3+1, 3)+1
	for _, name := range names {
		if len(word) > len(name)+least {
			continue
		}
		if d := editDistance(strings.ToLower(word), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
