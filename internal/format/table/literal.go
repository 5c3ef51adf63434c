package table

import (
	"strconv"
	"strings"
)

// Literal returns a cell that a spreadsheet shows as this text, and does not run
// as a formula. Numbers stay as they are.
func Literal(text string) string {
	if trimmed := strings.TrimSpace(text); trimmed == "" || !strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return "'" + text
}
