// Package plaintext holds what the readers of all file formats share: turning
// bytes into text, and text into numbers.
package plaintext

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// Decode returns the text of a file in UTF-8, or in UTF-16 with a byte-order
// mark. Every line of it ends in "\n" alone.
func Decode(data []byte) (string, error) {
	if err := memory.Check("reading it", 2*float64(len(data))); err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(len(data))
	if _, err := io.Copy(&text, transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))); err != nil {
		return "", err
	}
	if strings.Contains(text.String(), "\x00") {
		return "", errors.New("not a text file; save it in UTF-8, and a spreadsheet as CSV")
	}
	return strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n"), nil
}

// Number reads a finite decimal number such as -12, 0.5 or 1e-3.
func Number(text string) (float64, bool) {
	for i := range len(text) {
		if c := text[i]; c > '9' && c != 'e' && c != 'E' {
			return 0, false // strconv would take NaN, Inf, 0x1p4 and 1_2
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}
