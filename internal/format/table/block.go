package table

import (
	"fmt"
	"slices"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// A role is what a column is for.
type role uint8

const (
	numbers role = iota
	flags        // yes and no
	ignored      // labels or totals
	notes        // text beside the numbers
)

// A block is the part of a table that holds its numbers.
type block struct {
	frame
	table *Table
	rows  []int32
	roles []role // by column; any beyond them have the role of the last, if that is notes, and else numbers
}

func (b *block) role(k int) role {
	switch n := len(b.roles); {
	case k < n:
		return b.roles[k]
	case n > 0 && b.roles[n-1] == notes:
		return notes
	default:
		return numbers
	}
}

// columns returns the table's first n columns that hold values.
func (b *block) columns(n int) []int {
	columns := make([]int, n)
	for i, k := 0, 0; i < n; k++ {
		if k >= len(b.roles) || b.roles[k] <= flags {
			columns[i], i = k, i+1
		}
	}
	return columns
}

// width returns the count of values in the first row.
func (b *block) width() (n int) {
	for k := range b.table.filled(int(b.rows[0])) {
		if b.role(k) <= flags {
			n++
		}
	}
	return n
}

// place names the file, row and column of value k in row i.
func (b *block) place(i, k int) string {
	return b.table.place(int(b.rows[i]), b.table.columnName(b.columns(k + 1)[k]))
}

// headingsOf returns the headings of the first n values, or nil if there are none.
func (b *block) headingsOf(n int) (headings []string) {
	if b.header < 0 {
		return nil
	}
	for _, k := range b.columns(n) {
		headings = append(headings, b.heading(k))
	}
	return headings
}

// read returns the values, in rows of any lengths.
func (b *block) read() ([][]float64, error) {
	t := b.table
	if err := memory.Check("reading "+t.name, float64(8*len(t.cells)+24*len(t.rows))); err != nil {
		return nil, err
	}
	reader := t.numberReader(func(yield func(string) bool) {
		for _, r := range b.rows {
			for k, s := range t.row(int(r)) {
				if b.role(k) == numbers && !yield(t.cell(s)) {
					return
				}
			}
		}
	})
	rows, values := make([][]float64, len(b.rows)), make([]float64, len(t.cells))
	if err := inBatches(len(rows), len(values), func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			r := int(b.rows[i])
			end := int(t.rows[r].end) // each row has its own part of values
			rows[i], err = b.readRow(values[end-len(t.row(r)) : end : end][:0], r, reader)
		}
		return err
	}); err != nil {
		return nil, err
	}
	return rows, nil
}

// readRow appends the values of row r.
func (b *block) readRow(row []float64, r int, reader numberReader) ([]float64, error) {
	t := b.table
cells:
	for k, s := range t.filled(r) {
		switch cell := t.cell(s); b.role(k) {
		case numbers:
			x, err := reader.read(cell)
			if err != nil {
				return nil, t.errorf(r, t.columnName(k), "%w", err)
			}
			row = append(row, x)
		case flags:
			x, ok := truth(cell)
			if !ok {
				return nil, t.errorf(r, t.columnName(k), "%.40q is neither yes nor no, as the rest of its column is", cell)
			}
			row = append(row, x)
		case notes:
			// A number may be a note only under a heading, in a row where nothing has slipped.
			if (b.heading(k) == "" || len(t.row(r)) > len(t.row(b.header))) && isNumber(cell) {
				return nil, t.errorf(r, t.columnName(k), "%.40q is one number more than the other rows have", cell)
			}
			if k >= len(b.roles)-1 && cell != "" {
				break cells // the note may hold separators
			}
		case ignored:
		}
	}
	if len(row) == 0 {
		return nil, t.errorf(r, t.columnName(b.columns(1)[0]), "%w", errEmpty)
	}
	return slices.Clip(row), nil
}

// readEven is like read, but all rows must have one length.
func (b *block) readEven() ([][]float64, error) {
	rows, err := b.read()
	if err != nil {
		return nil, err
	}
	t, widest := b.table, 0
	for i, row := range rows {
		if len(row) > len(rows[widest]) {
			widest = i
		}
	}
	width := len(rows[widest])
	for i, row := range rows {
		if len(row) < width {
			return nil, fmt.Errorf("%s: the cell is empty, though row %d has %d numbers", b.place(i, len(row)), t.rows[b.rows[widest]].line, width)
		}
	}
	// A heading above an empty last column shows that the column was lost.
	if k := b.columns(width + 1)[width]; b.heading(k) != "" && len(t.row(int(b.rows[0]))) > k && t.separator != ' ' {
		return nil, fmt.Errorf("%s: %w", b.place(0, width), errEmpty)
	}
	return rows, nil
}
