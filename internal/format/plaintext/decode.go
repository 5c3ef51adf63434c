// Package plaintext holds what the readers of all file formats share: turning
// bytes into text, and text into numbers.
package plaintext

import (
	"bytes"
	"errors"
	"io"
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
