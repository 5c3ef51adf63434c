package npy_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/format/npy"
)

// file lays an array out as the format's description does. The Python tests read NumPy's own.
func file(descr, fortran, shape string, entries any) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }  \n", descr, fortran, shape)
	data := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	data, _ = binary.Append(append(data, header...), binary.LittleEndian, entries)
	return data
}

func numbers(data []byte) ([]float64, error) {
	a, err := npy.Parse(data)
	if err != nil {
		return nil, err
	}
	return a.Numbers()
}

func TestNumbers(t *testing.T) {
	want := []float64{1, -2, 3, 4, 5, -6}
	for _, data := range [][]byte{
		file("<f8", "False", "(6,)", want),
		file("<f4", "False", "(2, 3)", []float32{1, -2, 3, 4, 5, -6}),
		file("<i2", "True", "(2, 3)", []int16{1, 4, -2, 5, 3, -6}),
		file("|i1", "True", "(6,)", []int8{1, -2, 3, 4, 5, -6}),
	} {
		if got, err := numbers(data); err != nil || !slices.Equal(got, want) {
			t.Errorf("%.60q: got %v, %v", data, got, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for want, data := range map[string][]byte{
		"numpy.save":    []byte("1,2,3\n4,5,6\n"),
		"little-endian": file(">f8", "False", "(1,)", []float64{1}),
		"(1, 1, 1)":     file("<f8", "False", "(1, 1, 1)", []float64{1}),
		"needs 16":      file("<f8", "False", "(2,)", []float64{1}),
		"entry [1, 0]":  file("<f8", "False", "(2, 1)", []float64{1, math.NaN()}),
		"holds text":    file("<U1", "False", "(1,)", []rune("a")),
	} {
		if _, err := numbers(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(file("<U2", "False", "(2,)", []rune("é\x00ab")))
	f.Add(file("<i2", "True", "(2, 3)", []int16{1, 4, -2, 5, 3, -6}))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := npy.Parse(data)
		if err != nil {
			return
		}
		values, notNumbers := a.Numbers()
		names, notNames := a.Strings()
		if notNumbers == nil && len(values) != a.Len() || notNames == nil && len(names) != a.Len() {
			t.Errorf("%d numbers and %d names, of %d entries", len(values), len(names), a.Len())
		}
	})
}
