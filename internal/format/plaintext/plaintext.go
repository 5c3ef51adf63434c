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
		return "", errors.New("not a text file; save it in UTF-8, and a spreadsheet as CSV or as .xlsx without a password")
	}
	return strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n"), nil
}

// Number reads a finite decimal number such as -12, 0.5 or 1e-3.
func Number(text string) (float64, bool) {
	for i := range len(text) {
		if c := text[i]; c > '9' && c != 'e' && c != 'E' || c == ',' {
			return 0, false // strconv would take NaN, Inf, 0x1p4 and 1_2, and is slow to refuse
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}

// Fraction reads a ratio of whole numbers, such as -2/25. Leading zeros show a
// date, and are refused.
func Fraction(text string) (float64, bool) {
	over, under, _ := strings.Cut(text, "/")
	p, errP := strconv.ParseInt(over, 10, 64)
	q, errQ := strconv.ParseUint(under, 10, 64)
	if errP != nil || errQ != nil || under[0] == '0' || over[0] == '0' && len(over) > 1 {
		return 0, false
	}
	return float64(p) / float64(q), true
}

// Percent reads the number before a percent sign. It moves the decimal point, since
// dividing would round twice.
func Percent(text string) (float64, bool) {
	if x, ok := Number(text + "e-2"); ok {
		return x, true
	}
	x, ok := Number(text)
	return x / 100, ok
}
