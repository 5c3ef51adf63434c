// Package libsvm reads samples in the LIBSVM format: on each line a target, then
// index:value pairs for the features that are not zero.
package libsvm

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tatonne/tatonne/internal/format/plaintext"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// Data holds the samples of a file.
type Data struct {
	Features [][]float64 // a row for each sample
	Targets  []float64
	Lines    []int // where each sample stands, counted from 1
}

// Matches reports whether data looks like this format rather than a table: one of
// its first lines starts with a target and a pair.
func Matches(data []byte) bool {
	text, _ := plaintext.Decode(data[:min(len(data), 1<<16)])
	for _, fields := range records(text) {
		if len(fields) < 2 {
			continue
		}
		index, _, paired := strings.Cut(fields[1], ":")
		if _, err := number(fields[0]); err == nil && paired && (index == "qid" || strings.Trim(index, "0123456789") == "") {
			return true
		}
	}
	return false
}

// records yields the number and the fields of each line that has any. The fields
// last until the next line.
func records(text string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var fields []string
		count := 0
		for line := range strings.Lines(text) {
			count++
			line, _, _ = strings.Cut(line, "#")
			fields = fields[:0]
			for field := range strings.FieldsSeq(line) {
				fields = append(fields, field)
			}
			if len(fields) > 0 && !yield(count, fields) {
				return
			}
		}
	}
}

// Parse reads samples that have size features. Indices count from 1, or from 0 if
// the file uses the index 0. The name is for messages.
func Parse(name string, data []byte, size int) (*Data, error) {
	text, err := plaintext.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	lines := float64(strings.Count(text, "\n") + 1)
	if err := memory.Check("reading "+name, lines*(16*float64(size)+100)); err != nil {
		return nil, err
	}
	d := new(Data)
	r := reader{seen: make([]int, size+1)}
	for line, fields := range records(text) {
		row := make([]float64, size+1)
		target, err := r.sample(row, fields, line)
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, line, err)
		}
		d.Features, d.Targets, d.Lines = append(d.Features, row), append(d.Targets, target), append(d.Lines, line)
	}
	first := 1
	switch {
	case len(d.Targets) == 0:
		return nil, errors.New(name + " has no samples")
	case r.seen[0] > 0 && r.seen[size] > 0:
		return nil, fmt.Errorf("%s has the indices 0 (line %d) and %d (line %d): that is %d features, but the size is %d", name, r.seen[0], size, r.seen[size], size+1, size)
	case r.seen[0] > 0:
		first = 0
	}
	for i, row := range d.Features {
		d.Features[i] = row[first:][:size]
	}
	return d, nil
}

type reader struct {
	seen []int // for each index, the last line that had it
}

// sample writes a line's features to row, by index, and returns its target.
func (r *reader) sample(row []float64, fields []string, line int) (float64, error) {
	target, err := number(fields[0])
	if err != nil {
		return 0, fmt.Errorf("a line starts with its target, but %w", err)
	}
	for _, field := range fields[1:] {
		key, value, paired := strings.Cut(field, ":")
		if paired && key == "qid" {
			continue
		}
		index, err := strconv.Atoi(key)
		switch {
		case !paired || err != nil || index < 0:
			return 0, fmt.Errorf("%.40q is not a pair such as 3:0.5", field)
		case index >= len(row):
			return 0, fmt.Errorf("has feature %d, but the size is %d; the size is the number of features", index, len(row)-1)
		case r.seen[index] == line:
			return 0, fmt.Errorf("has feature %d twice", index)
		}
		r.seen[index] = line
		if row[index], err = number(value); err != nil {
			return 0, fmt.Errorf("feature %d: %w", index, err)
		}
	}
	return target, nil
}

func number(text string) (float64, error) {
	x, ok := plaintext.Number(text)
	if !ok {
		return 0, fmt.Errorf("%.40q is not a finite number", text)
	}
	return x, nil
}
