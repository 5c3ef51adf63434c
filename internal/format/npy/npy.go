// Package npy reads the arrays that numpy.save writes: vectors and matrices of numbers,
// and vectors of text. Nothing in them is open to interpretation, and they read fast.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// An Array is a vector or a matrix.
type Array struct {
	Shape []int

	kind     byte // NumPy's letter for the type
	width    int  // the bytes of an entry
	byColumn bool
	data     []byte
}

// header matches the dictionary as NumPy writes it, with its keys in order.
var header = regexp.MustCompile(`^\{'descr': '[<|](f[48]|[iu][1248]|b1|U[1-9]\d{0,5})', 'fortran_order': (True|False), ` +
	`'shape': \(([1-9]\d{0,8}),(?: ([1-9]\d{0,8}))?\)`)

// Parse reads the header of a file, and keeps data.
func Parse(data []byte) (*Array, error) {
	rest, ok := bytes.CutPrefix(data, []byte("\x93NUMPY"))
	if !ok || len(rest) < 6 {
		return nil, errors.New("is not a NumPy array; write it with numpy.save")
	}
	length, start := uint64(binary.LittleEndian.Uint32(rest[2:])), 6
	if rest[0] == 1 {
		length, start = length&math.MaxUint16, 4
	}
	rest = rest[start:]
	length = min(length, uint64(len(rest)))
	match := header.FindStringSubmatch(string(rest[:length]))
	if match == nil {
		return nil, fmt.Errorf("must hold a vector or matrix of little-endian numbers or text, and not be empty; its header reads %.100q", bytes.TrimSpace(rest[:length]))
	}
	a := &Array{kind: match[1][0], byColumn: match[2] == "True", data: rest[length:]}
	if a.width, _ = strconv.Atoi(match[1][1:]); a.kind == 'U' {
		a.width *= 4
	}
	size := float64(a.width)
	for _, digits := range match[3:] {
		if n, err := strconv.Atoi(digits); err == nil {
			a.Shape, size = append(a.Shape, n), size*float64(n)
		}
	}
	if size != float64(len(a.data)) {
		return nil, fmt.Errorf("has %d bytes of data, but its shape needs %.0f", len(a.data), size)
	}
	return a, nil
}

// Len returns the number of entries.
func (a *Array) Len() int { return len(a.data) / a.width }

// entry returns the bytes of entry i, counted row after row.
func (a *Array) entry(i int) []byte {
	if a.byColumn && len(a.Shape) == 2 {
		i = i%a.Shape[1]*a.Shape[0] + i/a.Shape[1]
	}
	return a.data[i*a.width:][:a.width]
}

// bits returns a number's bytes as an integer, with the sign extended if it has one.
func (a *Array) bits(i int) uint64 {
	var word [8]byte
	copy(word[:], a.entry(i))
	bits, unused := binary.LittleEndian.Uint64(word[:]), 64-8*a.width
	if a.kind == 'i' {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits
}

func (a *Array) number(i int) float64 {
	switch bits := a.bits(i); {
	case a.kind == 'f' && a.width == 8:
		return math.Float64frombits(bits)
	case a.kind == 'f':
		return float64(math.Float32frombits(uint32(bits)))
	case a.kind == 'i':
		return float64(int64(bits))
	default:
		return float64(bits)
	}
}

// Numbers returns the entries, row after row. All are finite.
func (a *Array) Numbers() ([]float64, error) {
	if a.kind == 'U' {
		return nil, errors.New("holds text, not numbers")
	}
	values := make([]float64, a.Len())
	for i := range values {
		if values[i] = a.number(i); math.IsNaN(values[i]) || math.IsInf(values[i], 0) {
			return nil, fmt.Errorf("%s must be a finite number, not %v", a.place(i), values[i])
		}
	}
	return values, nil
}

// Strings returns the entries as names, which may be text or integers.
func (a *Array) Strings() ([]string, error) {
	names := make([]string, a.Len())
	for i := range names {
		switch a.kind {
		case 'i':
			names[i] = strconv.FormatInt(int64(a.bits(i)), 10)
		case 'u':
			names[i] = strconv.FormatUint(a.bits(i), 10)
		case 'U':
			names[i] = text(a.entry(i))
		default:
			return nil, errors.New("must hold text or integers, to serve as names")
		}
	}
	return names, nil
}

// text decodes UTF-32 that is padded with zeros.
func text(entry []byte) string {
	runes := make([]rune, 0, 32)
	for ; len(entry) > 0; entry = entry[4:] {
		runes = append(runes, rune(binary.LittleEndian.Uint32(entry)))
	}
	return strings.TrimRight(string(runes), "\x00")
}

func (a *Array) place(i int) string {
	if len(a.Shape) == 2 {
		return fmt.Sprintf("entry [%d, %d]", i/a.Shape[1], i%a.Shape[1])
	}
	return fmt.Sprint("entry ", i)
}
